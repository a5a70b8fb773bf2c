/** Chooses the samples of a profile that a view is to show, and weighs them. */
import { firstAfter, type Stretch } from "../widgets/spans";
import type { Activity, Calls, Sample } from "./calls";
import type { Weight } from "./graph";
import type { Account } from "./start";

export type Mode = "wall" | "cpu";

/** Where a thread waits for a connection, or for any of many, it has no request to work on. */
const IDLE_IO = /^(sun\.nio\.|java\.net\.).*\.(\w*accept0?|wait|\w*select\w*|run)$|\.epollWait/i;

/** Spare acceptors queue on a lock inside the JDK's accept. */
const ACCEPT = /^(sun\.nio\.|java\.net\.).*\.\w*accept$/i;
const HOW_IT_WAITS = /^java\.util\.concurrent\.locks\.|\.(poll|park|tryLock)$/;

function isIdle({ activity, call }: Weight): boolean {
  if (activity !== "io" && activity !== "lock")
    return activity === "sleeping" || activity === "waiting";
  // A socket with a timeout polls, so only the caller tells a read from an accept.
  let place = call;
  while (place && HOW_IT_WAITS.test(place.name)) place = place.caller;
  return (activity === "io" ? IDLE_IO : ACCEPT).test(place?.name ?? "");
}

function overlap({ start, end }: Sample, stretches: Stretch[]): number {
  let ns = 0;
  for (let index = firstAfter(stretches, start); index < stretches.length; index++) {
    const stretch = stretches[index] as Stretch;
    if (stretch.start >= end) break;
    ns += Math.min(end, stretch.end) - Math.max(start, stretch.start);
  }
  return ns;
}

/** `threads` is one thread's id, the stretches that a start waited on, or undefined for all. */
export function weigh(calls: Calls, mode: Mode, threads?: number | Account["path"]): Weight[] {
  const waited = new Map<number, Stretch[]>();
  for (const { thread_id, start_ns, ns } of Array.isArray(threads) ? threads : []) {
    const stretches = waited.get(thread_id) ?? [];
    waited.set(thread_id, stretches);
    stretches.push({ start: start_ns, end: start_ns + ns });
  }
  return calls.samples.flatMap((sample) => {
    const { thread, start, end, cpuNs, call, activity } = sample;
    if (typeof threads === "number" && thread !== threads) return [];
    const share = Array.isArray(threads)
      ? overlap(sample, waited.get(thread) ?? []) / Math.max(1, end - start)
      : 1;
    const ns = share * (mode === "cpu" ? cpuNs : end - start);
    return ns > 0 ? { call, activity, ns } : [];
  });
}

export function isWanted(weight: Weight, activities: Activity | "all" | "busy"): boolean {
  if (activities === "all") return true;
  return activities === "busy" ? !isIdle(weight) : weight.activity === activities;
}
