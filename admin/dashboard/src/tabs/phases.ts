/** Self time by phase. These add up: no nanosecond is in two classes or two phases. */
import type { ClassRecord } from "../api";
import { bar, h } from "../dom";

export const TIMED_PHASES = ["load", "link", "resolve", "init"] as const;

export type PhaseTimes = Record<(typeof TIMED_PHASES)[number], number>;

export function phaseTimes(record: ClassRecord): PhaseTimes {
  return {
    load: record.load_self_ns ?? 0,
    link: (record.verify_ns ?? 0) + (record.prepare_ns ?? 0),
    resolve: record.resolve_ns ?? 0,
    init: record.init_self_ns ?? 0,
  };
}

export function totalTimes(records: ClassRecord[]): PhaseTimes {
  const total: PhaseTimes = { load: 0, link: 0, resolve: 0, init: 0 };
  for (const times of records.map(phaseTimes))
    for (const phase of TIMED_PHASES) total[phase] += times[phase];
  return total;
}

/** Fills its place if the times add up to whole. */
export function phaseBars(times: PhaseTimes, whole: number): HTMLElement {
  return h("div.stack", {}, ...TIMED_PHASES.map((phase) => bar(times[phase] / whole, phase)));
}

export function phaseLegend(): HTMLElement {
  return h("div.legend", {}, ...TIMED_PHASES.map((phase) => h(`span.key.${phase}`, {}, phase)));
}
