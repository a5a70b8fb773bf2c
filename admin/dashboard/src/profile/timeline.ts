/**
 * Lays out a start by thread. Each lane has a line for what the thread was doing, then its sampled
 * methods, then its class phases. Times are from the request.
 */
import type { ClassRecord } from "../api";
import { lineAt, type Lane, type Line, type Span, type Timeline } from "../widgets/spans";
import { distinctNames, ownCall, type Call, type Sample } from "./calls";
import type { Start } from "./start";
import { TONES } from "./tones";

/** The levels that a folded lane shows, if the start has waited on it and if not. */
const LEVELS = { waited: { methods: 8, phases: 3 }, other: { methods: 0, phases: 1 } };
/** A level that covers less of the start than this is folded away too. */
const LEAST_SHARE = 0.01;
const LONG_PAUSE_NS = 10e9;

type Phase = Omit<Span, "line">;

interface Thread {
  name: string;
  samples: Sample[];
  phases: Phase[];
}

/** Threads go by id, or by name in a run from before there were ids. */
function gatherThreads({ sampled, records }: Start): Map<string, Thread> {
  const threads = new Map<string, Thread>();
  const thread = (id: number | null, name: string | null) => {
    const key = String(id ?? `${name ?? ""} `);
    const found = threads.get(key) ?? { name: name ?? "unknown", samples: [], phases: [] };
    threads.set(key, found);
    return found;
  };
  for (const { id, name } of sampled?.calls.profile.threads ?? []) thread(id, name);
  for (const sample of sampled?.calls.samples ?? []) thread(sample.thread, "").samples.push(sample);

  const launch = sampled?.account.launch_ns ?? 0;
  // The records were read a moment after the profile.
  const now = sampled?.account.state === "starting" ? sampled.account.total_ns : Infinity;
  for (const record of records) {
    const { name, thread_id, link_thread_id, init_thread_id } = record;
    const phases = [
      ["load", thread_id, record.thread, record.start_ns, record.load_ns],
      ["link", link_thread_id, record.link_thread, record.link_start_ns, record.link_ns],
      ["init", init_thread_id, record.init_thread, record.init_start_ns, record.init_ns],
    ] as const;
    for (const [kind, id, threadName, began, ns] of phases) {
      if (began === null || !ns || launch + began >= now) continue;
      const [start, open] = [launch + began, kind === "init" && record.state === "initializing"];
      const phase = { name, kind, tone: kind, start, end: Math.min(now, start + ns), open, record };
      thread(id, threadName).phases.push(phase);
    }
  }
  return threads;
}

/** Stretches of one activity. A wait also ends where the method that waits is another. */
function activityLine(lane: Lane, samples: Sample[]): Line {
  const line = lineAt(lane, [], 0);
  for (const { activity, start, end, frame, call } of samples) {
    const isWork = activity === "running" || activity === "class";
    const place = !isWork && ownCall(call)?.name;
    const name = isWork ? TONES.running : TONES[activity] + (place ? ` in ${place}` : "");
    const last = line.spans.at(-1);
    if (last?.name === name && last.end >= start) last.end = end;
    else if (isWork) line.spans.push({ name, kind: "", tone: "running", start, end, line });
    else line.spans.push({ name, kind: "", tone: activity, start, end, line, frame });
  }
  return line;
}

/** A call's span goes on for as long as one sample after another has it on the stack. */
function methodLines(lane: Lane, samples: Sample[]): Line[] {
  const lines: Line[] = [];
  const open: { call: Call; span: Span }[] = [];
  let reached = 0;
  const closeFrom = (depth: number) => {
    for (const { span } of open.splice(depth)) span.end = reached;
  };
  for (const { start, end, call: innermost } of samples) {
    if (start > reached) closeFrom(0);
    const entered: Call[] = [];
    let call = innermost;
    for (; call && open[call.depth]?.call !== call; call = call.caller) entered.push(call);
    closeFrom(call ? call.depth + 1 : 0);
    for (const call of entered.reverse()) {
      const line = lineAt(lane, lines, call.depth);
      const { name, frame } = call;
      const tone = call.isLibrary ? "library" : "method";
      const span: Span = { name, kind: "method", tone, start, end, line, frame };
      line.spans.push(span);
      open.push({ call, span });
    }
    reached = end;
  }
  closeFrom(0);
  return lines;
}

const outerFirst = (a: Phase, b: Phase) => a.start - b.start || b.end - a.end;

function phaseLines(lane: Lane, phases: Phase[]): Line[] {
  const lines: Line[] = [];
  const ends: number[] = [];
  for (const phase of phases.sort(outerFirst)) {
    while ((ends.at(-1) ?? Infinity) <= phase.start) ends.pop();
    const line = lineAt(lane, lines, ends.length);
    line.spans.push({ ...phase, line });
    ends.push(phase.end);
  }
  return lines;
}

const covered = (spans: Phase[]) => spans.reduce((sum, { start, end }) => sum + end - start, 0);

function fold(lines: Line[], levels: number, leastNs: number): Line[] {
  for (const [depth, line] of lines.entries())
    line.minor = depth >= levels || (depth > 0 && covered(line.spans) < leastNs);
  return lines;
}

/** For a run with no profile: its start is taken to be over at the first long pause in classes. */
function firstLongPause(phases: Phase[]): number {
  let end = 0;
  for (const phase of phases.sort(outerFirst)) {
    if (end > 0 && phase.start - end > Math.max(LONG_PAUSE_NS, 10 * end)) break;
    end = Math.max(end, phase.end);
  }
  return end;
}

/** `main` begins when its class has been initialised. */
function mainBegins(records: ClassRecord[]): number | undefined {
  const entry = records.find(({ init_trigger }) => init_trigger === "main");
  if (!entry?.init_start_ns || entry.state === "initializing" || entry.error) return undefined;
  return entry.init_start_ns + (entry.init_ns ?? 0);
}

const cpuNs = ({ samples }: Thread) => samples.reduce((sum, sample) => sum + sample.cpuNs, 0);

const LAST_FLAGS = { starting: "now", ready: "ready", ended: "end", cut: "cut" };

export function buildTimeline(start: Start): Timeline {
  const account = start.sampled?.account;
  const threads = gatherThreads(start);
  const names = distinctNames(new Map([...threads].map(([key, { name }]) => [key, name])));
  const phases = [...threads.values()].flatMap((thread) => thread.phases);
  const home = account?.total_ns ?? firstLongPause(phases);

  const busiest = [...threads].sort(([, a], [, b]) => cpuNs(b) - cpuNs(a));
  const lanes = busiest.map(([key, { samples, phases }]) => {
    const marked = (account?.path ?? [])
      .filter(({ thread_id }) => String(thread_id) === key)
      .map(({ start_ns, ns }) => ({ start: start_ns, end: start_ns + ns }));
    const lane: Lane = { key, title: `Thread ${names.get(key) ?? ""}`, lines: [], marked };
    const levels = marked.length > 0 ? LEVELS.waited : LEVELS.other;
    const classes = phaseLines(lane, phases);
    lane.lines = [
      ...(samples.length > 0 ? [activityLine(lane, samples)] : []),
      ...fold(methodLines(lane, samples), levels.methods, home * LEAST_SHARE),
      ...(account ? fold(classes, levels.phases, home * LEAST_SHARE) : classes),
    ];
    return lane;
  });
  const firstWait = ({ marked }: Lane) => marked[0]?.start ?? Number.MAX_SAFE_INTEGER;
  lanes.sort((a, b) => firstWait(a) - firstWait(b));

  const main = mainBegins(start.records);
  const flags = [
    ...(main === undefined ? [] : [{ time: (account?.launch_ns ?? 0) + main, text: "main" }]),
    ...(account ? [{ time: home, text: LAST_FLAGS[account.state] }] : []),
  ];
  const end = phases.reduce((latest, phase) => Math.max(latest, phase.end), home);
  const used = lanes.filter(({ lines }) => lines.length > 0);
  return { lanes: used, flags, home, end, chronological: true };
}
