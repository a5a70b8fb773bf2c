/** The top of the Compare page: what has changed from one run to the other, in words. */
import type { Schemas } from "../api";
import { h } from "../dom";
import { count, duration } from "../format";
import { READY_HINT } from "../profile/start";

const KINDS = ["slower", "faster", "added", "dropped"] as const;

type Comparison = Schemas["Comparison"];
type Run = Schemas["ComparedRun"];
export type Difference = Schemas["Change"] & { kind: (typeof KINDS)[number] };

export function differencesOf(comparison: Comparison): Difference[] {
  return KINDS.flatMap((kind) => comparison[kind].map((row) => ({ ...row, kind })));
}

export function tally({ counts }: Comparison): string {
  return KINDS.map((kind) => `${count(counts[kind])} ${kind}`).join(", ");
}

function outcome({ id, outcome, outcome_ns }: Run): string {
  const time = duration(outcome_ns);
  return {
    starting: `Run ${id} has been starting for ${time}.`,
    ready: `Run ${id} was ready after ${time}.`,
    finished: `Run ${id} ended after ${time}.`,
    stopped: `Run ${id} failed or was stopped after ${time}, and was never ready.`,
    cut: `Run ${id} runs on, but was not ready in time.`,
  }[outcome];
}

function largest(comparison: Comparison | undefined): Difference | undefined {
  const size = ({ delta_ns }: Difference) => Math.abs(delta_ns);
  return comparison && differencesOf(comparison).sort((a, b) => size(b) - size(a))[0];
}

function describe({ name, kind, delta_ns, open }: Difference): string {
  const time = duration(Math.abs(delta_ns)) + (open ? " so far" : "");
  const what = {
    slower: `is slower by ${time}`,
    faster: `is faster by ${time}`,
    added: `is new, and takes ${time}`,
    dropped: `is gone, and took ${time}`,
  };
  return `${name} ${what[kind]}`;
}

/** As with a program that never listens, and runs until it is stopped. */
function isNeverReady({ a, b }: Comparison): boolean {
  const outcomes = [a.outcome, b.outcome];
  const hasNoEnd = outcomes.every((each) => each !== "ready" && each !== "finished");
  return hasNoEnd && outcomes.some((each) => each !== "starting");
}

/** Shorter waits are not worth a place in the headline. */
const NOTED_WAIT = { leastNs: 10e6, share: 0.05 };

/** The verdict leaves out the launch. If one run's was much longer: by how much b's was, and why. */
function launchGap({ a, b }: Comparison): { ns: number; words: string } {
  const ns = b.launch_ns - a.launch_ns;
  const [late, early] = ns > 0 ? [b, a] : [a, b];
  const gap = Math.abs(ns);
  if (gap < NOTED_WAIT.leastNs + NOTED_WAIT.share * late.outcome_ns) return { ns: 0, words: "" };
  const isQueued = late.queued_ns - early.queued_ns > gap / 2;
  const what = isQueued ? "for the run that it replaced" : "to be launched";
  return { ns, words: `, apart from run ${late.id} waiting ${duration(gap)} longer ${what}` };
}

function headline(classes: Comparison, changes: Difference[]): HTMLElement {
  const { verdict, a, b } = classes;
  const whole = changes.find(({ kind, open }) => !open && (kind === "slower" || kind === "faster"));
  if (whole && isNeverReady(classes)) return h(`h2.${whole.kind}`, {}, describe(whole));
  const gap = launchGap(classes);
  const by = duration(Math.abs(b.outcome_ns - a.outcome_ns - gap.ns));
  const texts = {
    starting: "Still starting",
    slower: `Slower by ${by}`,
    faster: `Faster by ${by}`,
    same: changes[0] ? "Changed in parts, but the whole is within the noise" : "No real change",
    unknown: "No time to ready to compare",
  };
  const isJudged = verdict !== "starting" && verdict !== "unknown";
  return h(`h2.${verdict}`, {}, texts[verdict], isJudged && gap.words);
}

function noChange({ verdict }: Comparison, part: string): string {
  if (verdict === "slower" || verdict === "faster")
    return `No one ${part} accounts for it. “All from 0.1 ms”, below, lists where the time went.`;
  return `No ${part} differs by more than these runs' noise${verdict === "starting" ? " so far" : ""}.`;
}

function tile(title: string, before: string, after: string): HTMLElement {
  const figure = h("div.figure", {}, h("strong", {}, `${before} → ${after}`));
  return h("section.card.tile", { ariaLabel: title }, h("h2", {}, title), figure);
}

/** A figure that is still growing is marked, so that it does not pass for a smaller one. */
function tiles({ a, b }: Comparison): HTMLElement {
  const soFar = (run: Run, text: string) => (run.outcome === "starting" ? `${text} so far` : text);
  const both = (title: string, text: (run: Run) => string) => tile(title, text(a), text(b));
  const goal = a.outcome === "ready" || b.outcome === "ready" ? "ready" : "finished";
  const isKnown = [a, b].some((run) => run.outcome === goal);
  const reached = (run: Run) =>
    run.outcome === goal || run.outcome === "starting" ? soFar(run, duration(run.outcome_ns)) : "–";
  return h(
    "div.tiles",
    {},
    isKnown && both(goal === "ready" ? "Time to ready" : "Time to the end", reached),
    both("Time to main", (run) => duration(run.startup_ns)),
    both("Time in class phases", (run) => soFar(run, duration(run.total_ns))),
    both("Classes loaded", (run) => soFar(run, count(run.classes))),
  );
}

export function verdict(classes: Comparison, methods: Comparison | undefined): HTMLElement[] {
  const [byClass, byMethod] = [largest(classes), largest(methods)];
  const changes = [byClass, byMethod].flatMap((change) => change ?? []);
  const hasRule = classes.a.has_ready_rule || classes.b.has_ready_rule;
  const words = h(
    "section.card.verdict",
    { ariaLabel: "Verdict" },
    headline(classes, changes),
    h("p", {}, `${outcome(classes.a)} ${outcome(classes.b)}`),
    byClass && h("p", {}, `The largest change by class: ${describe(byClass)}.`),
    byMethod && h("p", {}, `The largest change by method: ${describe(byMethod)}.`),
    changes.length === 0 && h("p", {}, noChange(classes, methods ? "class or method" : "class")),
    ...classes.notes.map((text) => h("p.muted", {}, text)),
    isNeverReady(classes) && !hasRule && h("p.muted", {}, READY_HINT),
  );
  return [words, tiles(classes)];
}
