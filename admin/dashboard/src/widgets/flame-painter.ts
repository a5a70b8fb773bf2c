/** Draws the part of a timeline that is in view. The cost follows the pixels, not the spans. */
import { withoutPackage } from "../format";
import { TONES } from "../profile/tones";
import { colour } from "../theme";
import { firstAfter, type Row, type Span, type Stretch, type Timeline } from "./spans";

export const LINE_HEIGHT = 20;
export const RULER_HEIGHT = 24;

const FONT = "11.5px system-ui, sans-serif";
const LEAST_LABELLED_WIDTH = 28;
const LEAST_LABEL_LENGTH = 6;
const TICK_SPACING = 110;
const LONGEST_FLAG = 48;
const OPEN_END_WIDTH = 8;

export interface View {
  /** The times at the left and right edges. */
  from: number;
  to: number;
  /** In pixels. */
  scrollTop: number;
  width: number;
  height: number;
  /** Spans whose name lacks this, in lower case, are faded. */
  search: string;
  selected: Span | undefined;
  rows: Row[];
  /** The ruler's height, which is 0 if there is none. */
  top: number;
}

type Context = CanvasRenderingContext2D;
type Palette = Map<string, string>;

const xOf = (view: View, time: number) => ((time - view.from) / (view.to - view.from)) * view.width;
const yOf = (view: View, row: number) => view.top + row * LINE_HEIGHT - view.scrollTop;

/** Round times, written with as many digits as tell them apart. */
function ticks(view: View): [x: number, label: string][] {
  const least = ((view.to - view.from) * TICK_SPACING) / view.width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const [unit, size] = step >= 1e8 ? ["s", 1e9] : ["ms", 1e6];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const result: [number, string][] = [];
  for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step)
    result.push([Math.round(xOf(view, time)), `${(time / size).toFixed(decimals)} ${unit}`]);
  return result;
}

/**
 * Drops the package first. Words then lose their end, and a name its start, since its end tells the
 * most. What is too short to tell anything is left out.
 */
function fitLabel(context: Context, name: string, width: number): string {
  const simple = withoutPackage(name);
  const isWords = /^[A-Z][a-z]+( |$)/.test(name);
  const shorter = isWords ? simple.replace(/ in .*/, "") : simple.replace(/^.*\.(?=\w)/, "");
  const whole = [name, simple, shorter].find((text) => context.measureText(text).width <= width);
  if (whole !== undefined) return whole;
  const length = Math.floor((shorter.length * width) / context.measureText(shorter).width) - 2;
  if (length < LEAST_LABEL_LENGTH) return "";
  return isWords ? `${shorter.slice(0, length)}…` : `…${shorter.slice(-length)}`;
}

function extent(view: View, { start, end }: Stretch): [x: number, width: number] {
  const left = Math.max(0, xOf(view, start));
  const width = Math.min(view.width, xOf(view, end)) - left;
  return [left, Math.max(1, width > 3 ? width - 1 : width)];
}

/** A span that has not ended has a point, like an arrow. */
function paintBar(context: Context, x: number, y: number, width: number, open: boolean): void {
  const height = LINE_HEIGHT - 1;
  const point = open ? Math.min(OPEN_END_WIDTH, width / 2) : 0;
  context.fillRect(x, y, width - point, height);
  if (!open) return;
  context.beginPath();
  context.moveTo(x + width - point, y);
  context.lineTo(x + width, y + height / 2);
  context.lineTo(x + width - point, y + height);
  context.fill();
}

function paintSpans(context: Context, view: View, spans: Span[], y: number, palette: Palette) {
  // How far the line is painted, and how far with spans that the search has found.
  let painted = -1;
  let paintedFound = -1;
  for (let index = firstAfter(spans, view.from); index < spans.length; index++) {
    const span = spans[index] as Span;
    if (span.start >= view.to) break;
    const found = view.search !== "" && span.name.toLowerCase().includes(view.search);
    if (xOf(view, span.end) < (found ? paintedFound : painted)) continue;
    const [x, width] = extent(view, span);
    painted = x + width;
    if (found) paintedFound = painted;
    context.globalAlpha = found || !view.search ? 1 : 0.25;
    context.fillStyle = palette.get(span.tone) ?? "";
    paintBar(context, x, y, width, Boolean(span.open) && span.end <= view.to);
    if (width < LEAST_LABELLED_WIDTH) continue;
    const label = span.open ? `${span.name} (not finished)` : span.name;
    context.fillStyle = palette.get("on-phase") ?? "";
    context.fillText(fitLabel(context, label, width - 8), x + 4, y + LINE_HEIGHT / 2);
  }
  context.globalAlpha = 1;
}

function paintHeading(context: Context, view: View, { lane, heading }: Row, y: number): void {
  context.fillStyle = colour("waited");
  for (const stretch of lane.marked.slice(firstAfter(lane.marked, view.from))) {
    if (stretch.start >= view.to) break;
    const [x, width] = extent(view, stretch);
    context.fillRect(x, y + LINE_HEIGHT - 4, width, 3);
  }
  context.fillStyle = colour(lane.marked.length > 0 ? "text" : "muted");
  context.fillText(heading ?? "", 4, y + LINE_HEIGHT / 2 - 1);
}

/** Flags stand in the ruler, and one moves aside if it would cover the one before. */
function paintFlags(context: Context, view: View, flags: Timeline["flags"]): void {
  let taken = 0;
  for (const [index, { time, text }] of flags.entries()) {
    if (time < view.from || time > view.to) continue;
    const x = Math.min(view.width - 1, Math.round(xOf(view, time)));
    const width = context.measureText(text).width + 10;
    const room = view.width - (flags.length - 1 - index) * LONGEST_FLAG;
    const left = Math.max(taken, x + width > room ? Math.min(x + 1, room) - width : x);
    taken = left + width + 1;
    context.fillStyle = colour("muted");
    context.fillRect(x, 0, 1, view.height);
    context.fillRect(left, 0, width, view.top - 2);
    context.fillStyle = colour("card");
    context.fillText(text, left + 5, view.top / 2);
  }
}

export function paint(canvas: HTMLCanvasElement, timeline: Timeline, view: View): void {
  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context || view.width === 0) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  context.textBaseline = "middle";
  const palette = new Map([...Object.keys(TONES), "on-phase"].map((name) => [name, colour(name)]));
  const marks = timeline.chronological ? ticks(view) : [];

  context.fillStyle = colour("line");
  for (const [x] of marks) context.fillRect(x, 0, 1, view.height);

  const first = Math.floor(view.scrollTop / LINE_HEIGHT);
  const visible = view.rows.slice(first, first + Math.ceil(view.height / LINE_HEIGHT) + 1);
  for (const [offset, row] of visible.entries()) {
    const y = yOf(view, first + offset);
    if (row.line) paintSpans(context, view, row.line.spans, y, palette);
    else paintHeading(context, view, row, y);
  }

  const { selected } = view;
  const place = visible.findIndex(({ line }) => line === selected?.line);
  if (selected && place >= 0 && selected.end > view.from && selected.start < view.to) {
    const [x, width] = extent(view, selected);
    context.strokeStyle = colour("text");
    context.lineWidth = 2;
    context.strokeRect(x, yOf(view, first + place), width, LINE_HEIGHT - 1);
  }

  context.fillStyle = colour("inset");
  context.fillRect(0, 0, view.width, Math.max(0, view.top - 2));
  context.fillStyle = colour("muted");
  for (const [x, text] of marks) context.fillText(text, x + 4, view.top / 2);
  paintFlags(context, view, timeline.flags);
}
