/** What a flame chart or graph draws: lanes of lines of spans. Times are in nanoseconds. */
import type { ClassRecord } from "../api";
import type { Tone } from "../profile/tones";

export interface Span {
  name: string;
  /** What it is, in a word: "init", say. */
  kind: string;
  tone: Tone;
  start: number;
  end: number;
  line: Line;
  /** It has not ended, and `end` is only as far as is known. */
  open?: boolean;
  /** For a class's phase. */
  record?: ClassRecord;
  /** For a sampled stretch: its innermost frame in the profile. */
  frame?: number;
}

export interface Line {
  lane: Lane;
  /** They are in order, and do not overlap. */
  spans: Span[];
  /** It is shown only when its lane is unfolded. */
  minor: boolean;
}

export interface Stretch {
  start: number;
  end: number;
}

export interface Lane {
  key: string;
  /** A lane without one has no heading. */
  title?: string;
  lines: Line[];
  /** Marked in the heading. They are in order. */
  marked: Stretch[];
}

export interface Timeline {
  lanes: Lane[];
  flags: { time: number; text: string }[];
  /** The view is from 0 to here at first, and can go on to `end`. */
  home: number;
  end: number;
  /** False if only the spans' lengths mean anything, and not their places. */
  chronological: boolean;
}

/** One row of pixels: a lane's line or, without one, its heading. */
export interface Row {
  lane: Lane;
  line?: Line;
  heading?: string;
}

/** The line at that depth among some of a lane's lines, which grow to have one. */
export function lineAt(lane: Lane, lines: Line[], depth: number): Line {
  while (lines.length <= depth) lines.push({ lane, spans: [], minor: false });
  return lines[depth] as Line;
}

export function rowsOf({ lanes }: Timeline, unfolded: Set<string>): Row[] {
  return lanes.flatMap((lane): Row[] => {
    const isUnfolded = unfolded.has(lane.key);
    const rows = lane.lines.flatMap((line) => (line.minor && !isUnfolded ? [] : { lane, line }));
    if (lane.title === undefined) return rows;
    const minor = lane.lines.filter((line) => line.minor).length;
    const more = `${minor} more ${minor === 1 ? "level" : "levels"}`;
    const folding = isUnfolded ? `▾ ${lane.title}` : `▸ ${lane.title} · ${more}`;
    return [{ lane, heading: minor > 0 ? folding : lane.title }, ...rows];
  });
}

/** The index of the first stretch that ends after that time. */
export function firstAfter(stretches: Stretch[], time: number): number {
  let low = 0;
  for (let high = stretches.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((stretches[middle]?.end ?? 0) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function longestSpan({ lanes }: Timeline, test: (span: Span) => boolean): Span | undefined {
  let longest: Span | undefined;
  for (const { spans } of lanes.flatMap(({ lines }) => lines))
    for (const span of spans)
      if ((!longest || span.end - span.start > longest.end - longest.start) && test(span))
        longest = span;
  return longest;
}
