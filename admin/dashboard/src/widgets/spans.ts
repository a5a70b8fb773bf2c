/** Turns class records into the nested spans of a flame chart. Times are in nanoseconds. */
import type { ClassRecord } from "../api";

export const PHASES = ["load", "link", "init"] as const;
export type Phase = (typeof PHASES)[number];

export interface Span {
  record: ClassRecord;
  phase: Phase;
  start: number;
  end: number;
  /** Its place in Timeline.lines. */
  line: number;
}

/** Either the name of the thread whose spans follow, or spans that do not overlap, in order. */
export interface Line {
  thread?: string;
  spans: Span[];
}

export interface Timeline {
  lines: Line[];
  end: number;
  /** Where the first long pause in class activity begins; the end if there is none. */
  settled: number;
  /** When the main class had been initialised, and so main began. */
  main: number | undefined;
}

const LONG_PAUSE = 1e9;

function spansByThread(records: ClassRecord[]): Map<string, Span[]> {
  const threads = new Map<string, Span[]>();
  for (const record of records) {
    const add = (phase: Phase, thread: string | null, start: number | null, ns: number | null) => {
      if (start === null || !ns) return;
      const name = thread ?? "unknown";
      const spans = threads.get(name) ?? [];
      threads.set(name, spans);
      spans.push({ record, phase, start, end: start + ns, line: 0 });
    };
    add("load", record.thread, record.start_ns, record.load_ns);
    add("link", record.link_thread, record.link_start_ns, record.link_ns);
    add("init", record.init_thread, record.init_start_ns, record.init_ns);
  }
  return threads;
}

const outerFirst = (a: Span, b: Span) => a.start - b.start || b.end - a.end;

export function buildTimeline(records: ClassRecord[]): Timeline {
  const lines: Line[] = [];
  for (const [thread, spans] of spansByThread(records)) {
    const top = lines.push({ thread, spans: [] });
    const open: Span[] = [];
    for (const span of spans.sort(outerFirst)) {
      while ((open.at(-1)?.end ?? Infinity) <= span.start) open.pop();
      span.line = top + open.length;
      (lines[span.line] ??= { spans: [] }).spans.push(span);
      open.push(span);
    }
  }

  let end = 0;
  let settled: number | undefined;
  for (const span of lines.flatMap(({ spans }) => spans).sort(outerFirst)) {
    if (end > 0 && span.start - end > Math.max(LONG_PAUSE, end)) settled ??= end;
    end = Math.max(end, span.end);
  }
  const entry = records.find(({ init_trigger }) => init_trigger === "main");
  const main = entry?.init_start_ns ? entry.init_start_ns + (entry.init_ns ?? 0) : undefined;
  return { lines, end, settled: settled ?? end, main };
}

/** The index of the first span that ends after that time. */
export function firstAfter(spans: Span[], time: number): number {
  let low = 0;
  for (let high = spans.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.end ?? 0) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Of the spans of that class, the one that best stands for it. */
export function longestSpan({ lines }: Timeline, classId: number): Span | undefined {
  return lines
    .flatMap(({ spans }) => spans.filter(({ record }) => record.id === classId))
    .sort((a, b) => b.end - b.start - (a.end - a.start))[0];
}
