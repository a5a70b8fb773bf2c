/** The lists of the Start-up tab: the causes of the time to ready, and the classes by self time. */
import type { ClassRecord } from "../api";
import { facts, h, tail } from "../dom";
import { count, duration, percent, withoutPackage } from "../format";
import { toneOf, type Account, type Cause, type Start } from "../profile/start";
import { toneBar, TONES } from "../profile/tones";
import { Grid, numeric } from "../widgets/grid";
import { phaseBars, phaseTimes } from "./phases";

export type RankedCause = Cause & { key: string; share: number };

/** A cause keeps its key while the start goes on, though its time and its count grow. */
export function rank({ causes, total_ns, state }: Account): RankedCause[] {
  return causes.map((cause) => ({
    ...cause,
    key: [cause.kind, cause.activity, cause.name && cause.text, cause.thread]
      .filter(Boolean)
      .join(" "),
    open: cause.open && state === "starting",
    share: cause.ns / Math.max(1, total_ns),
  }));
}

const soFar = (ns: number | null, open: boolean) => duration(ns) + (open ? " so far" : "");

export function causeGrid(signal: AbortSignal, onSelect: (cause: RankedCause) => void) {
  return new Grid<RankedCause>(signal, {
    label: "Causes",
    columns: [
      { title: "Cause", value: (row) => row.text, cell: (row) => causeCell(row) },
      {
        ...numeric<RankedCause>("Time", (row) => row.ns, duration, 80),
        cell: (row) => soFar(row.ns, row.open),
      },
      {
        title: "Share",
        width: 90,
        value: (row) => -row.ns,
        cell: (row) => h("div.stack", {}, toneBar(row.share, toneOf(row))),
      },
    ],
    key: (row) => row.key,
    sortBy: "Time",
    empty: "Nothing has been sampled yet.",
    onSelect,
  });
}

/** Without packages, so that both the verb and the end of the name fit. */
function causeCell({ text, name }: Cause): HTMLElement {
  const brief = name ? text.replace(name, () => withoutPackage(name)) : text;
  return h("span", {}, brief.replace(/ for \S+$/, withoutPackage));
}

export function causeFacts(cause: RankedCause): HTMLElement {
  return facts([
    ["Time", soFar(cause.ns, cause.open)],
    ["Of the start", percent(100 * cause.share)],
    ["Kind", TONES[toneOf(cause)]],
    ["Classes", cause.count > 1 && count(cause.count)],
    ["Thread", cause.thread],
  ]);
}

const MOST_MEMBERS = 20;

/** What a group of small causes is mostly made of: the costliest of its kind that are not named. */
export function members(
  { kind, activity }: Cause,
  { sampled, records }: Start,
  onFollow: (classId: number) => void,
): HTMLElement | undefined {
  if (!sampled || activity !== "running") return undefined;
  if (kind === "launch" || kind === "restore" || kind === "unknown") return undefined;
  const { causes, methods, total_ns, launch_ns } = sampled.account;
  const named = new Set(causes.flatMap((cause) => (cause.kind === kind ? [cause.name] : [])));
  const began = { load: "start_ns", link: "link_start_ns", init: "init_start_ns" } as const;
  const all: { name: string; ns: number; id?: number }[] =
    kind === "method"
      ? methods.filter(({ name }) => !name.endsWith(".<clinit>"))
      : records
          .filter((record) => launch_ns + (record[began[kind]] ?? Infinity) < total_ns)
          .map((record) => ({ name: record.name, ns: phaseTimes(record)[kind], id: record.id }));
  const cells = all
    .filter(({ name, ns }) => ns > 0 && !named.has(name))
    .sort((a, b) => b.ns - a.ns)
    .slice(0, MOST_MEMBERS)
    .flatMap(({ name, ns, id }) => [
      id === undefined
        ? tail(name)
        : h("button.link", { onclick: () => onFollow(id), title: name }, tail(name)),
      h("span", {}, duration(ns)),
    ]);
  if (cells.length === 0) return undefined;
  return h("div", {}, h("h3", {}, "The costliest"), h("div.members", {}, ...cells));
}

/** `longest` gives the self time that fills a bar. */
export function classGrid(
  signal: AbortSignal,
  longest: () => number,
  onSelect: (record: ClassRecord) => void,
) {
  return new Grid<ClassRecord>(signal, {
    label: "Classes by self time",
    columns: [
      { title: "Class", value: (row) => row.name },
      {
        ...numeric<ClassRecord>("Self", (row) => row.self_ns, duration),
        cell: (row) => soFar(row.self_ns, row.state === "initializing"),
      },
      {
        title: "By phase",
        width: 120,
        value: (row) => -row.self_ns,
        cell: (row) => phaseBars(phaseTimes(row), longest()),
      },
    ],
    key: (row) => row.id,
    sortBy: "Self",
    empty: "No such class.",
    onSelect,
  });
}
