/** The kinds of time, each with its colour in theme.css and its words. */
import { bar, h } from "../dom";
import { duration } from "../format";

export const TONES = {
  launch: "Launching",
  restore: "Restoring",
  load: "Loading classes",
  link: "Linking",
  init: "Initialisers",
  running: "Running",
  class: "Class work in the VM",
  sleeping: "Sleeping",
  waiting: "Waiting for a thread",
  io: "Input and output",
  lock: "Waiting for a lock",
  gc: "Collecting garbage",
  turn: "Waiting for a turn",
  unknown: "Unexplained",
  method: "The program's methods",
  library: "The JDK's",
  waited: "The start waited on this thread",
} as const;

export type Tone = keyof typeof TONES;

function toned(element: HTMLElement, tone: Tone): HTMLElement {
  element.style.setProperty("--tone", `var(--${tone})`);
  return element;
}

/** A swatch with its words. */
export function key(tone: Tone, text: string = TONES[tone], figure?: string): HTMLElement {
  return toned(h("span.key", {}, text, figure && " ", figure && h("strong", {}, figure)), tone);
}

export function legend(tones: Tone[]): HTMLElement {
  return h("div.legend", {}, ...tones.map((tone) => key(tone)));
}

export function toneBar(share: number, tone: Tone): HTMLElement {
  return toned(bar(share, "toned"), tone);
}

/** One bar for all the time, and its legend. The largest part is first. */
export function splitBar(parts: [Tone, number][]): HTMLElement {
  const sums = new Map<Tone, number>();
  for (const [tone, ns] of parts) if (ns > 0) sums.set(tone, (sums.get(tone) ?? 0) + ns);
  const sorted = [...sums].sort(([, a], [, b]) => b - a);
  const total = sorted.reduce((sum, [, ns]) => sum + ns, 0);
  return h(
    "div.split",
    { role: "group", ariaLabel: "Time by kind" },
    h("div.stack", {}, ...sorted.map(([tone, ns]) => toneBar(ns / total, tone))),
    h("div.legend", {}, ...sorted.map(([tone, ns]) => key(tone, TONES[tone], duration(ns)))),
  );
}
