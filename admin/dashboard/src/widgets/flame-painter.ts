/** Draws the part of a timeline that is in view. The cost follows the pixels, not the classes. */
import { colour } from "../theme";
import { firstAfter, PHASES, type Span, type Timeline } from "./spans";

export const LINE_HEIGHT = 20;
export const RULER_HEIGHT = 24;

const FONT = "11.5px system-ui, sans-serif";
const LEAST_LABELLED_WIDTH = 28;
const TICK_SPACING = 110;

export interface View {
  /** The times at the left and right edges. */
  from: number;
  to: number;
  /** In pixels. */
  scrollTop: number;
  width: number;
  height: number;
  /** Spans whose class's name lacks this, in lower case, are faded. */
  search: string;
  selected: Span | undefined;
}

type Context = CanvasRenderingContext2D;

const xOf = (view: View, time: number) => ((time - view.from) / (view.to - view.from)) * view.width;
const yOf = (view: View, line: number) => RULER_HEIGHT + line * LINE_HEIGHT - view.scrollTop;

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

/** Drops the package before it cuts the name. */
function fitLabel(context: Context, name: string, width: number): string {
  if (context.measureText(name).width <= width) return name;
  const simple = name.slice(name.lastIndexOf(".") + 1);
  const needed = context.measureText(simple).width;
  if (needed <= width) return simple;
  return `${simple.slice(0, Math.max(1, Math.floor((simple.length * width) / needed) - 2))}…`;
}

function box(view: View, span: Span): [x: number, y: number, width: number, height: number] {
  const left = Math.max(0, xOf(view, span.start));
  const width = Math.min(view.width, xOf(view, span.end)) - left;
  return [left, yOf(view, span.line), Math.max(1, width > 3 ? width - 1 : width), LINE_HEIGHT - 1];
}

function paintSpans(context: Context, view: View, spans: Span[], palette: Map<string, string>) {
  // How far the line is painted, and how far with spans that the search has found.
  let painted = -1;
  let paintedFound = -1;
  for (let index = firstAfter(spans, view.from); index < spans.length; index++) {
    const span = spans[index] as Span;
    if (span.start >= view.to) break;
    const found = view.search !== "" && span.record.name.toLowerCase().includes(view.search);
    if (xOf(view, span.end) < (found ? paintedFound : painted)) continue;
    const [x, y, width, height] = box(view, span);
    painted = x + width;
    if (found) paintedFound = painted;
    context.globalAlpha = found || !view.search ? 1 : 0.25;
    context.fillStyle = palette.get(span.phase) ?? "";
    context.fillRect(x, y, width, height);
    if (width < LEAST_LABELLED_WIDTH) continue;
    context.fillStyle = palette.get("on-phase") ?? "";
    context.fillText(fitLabel(context, span.record.name, width - 8), x + 4, y + LINE_HEIGHT / 2);
  }
  context.globalAlpha = 1;
}

function paintFlag(context: Context, view: View, time: number, text: string): void {
  const x = Math.round(xOf(view, time));
  const width = context.measureText(text).width + 10;
  const left = x + width > view.width ? x - width + 1 : x;
  context.fillStyle = colour("muted");
  context.fillRect(x, RULER_HEIGHT - 2, 1, view.height);
  context.fillRect(left, view.height - LINE_HEIGHT, width, LINE_HEIGHT);
  context.fillStyle = colour("card");
  context.fillText(text, left + 5, view.height - LINE_HEIGHT / 2);
}

export function paint(canvas: HTMLCanvasElement, timeline: Timeline, view: View): void {
  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context || view.width === 0) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  context.textBaseline = "middle";
  const palette = new Map([...PHASES, "on-phase"].map((name) => [name, colour(name)]));
  const marks = ticks(view);

  context.fillStyle = colour("line");
  for (const [x] of marks) context.fillRect(x, 0, 1, view.height);

  const first = Math.floor(view.scrollTop / LINE_HEIGHT);
  const visible = timeline.lines.slice(first, first + Math.ceil(view.height / LINE_HEIGHT));
  for (const [offset, { thread, spans }] of visible.entries()) {
    paintSpans(context, view, spans, palette);
    if (thread === undefined) continue;
    context.fillStyle = colour("muted");
    context.fillText(`Thread ${thread}`, 4, yOf(view, first + offset + 0.55));
  }

  if (timeline.main !== undefined && timeline.main <= view.to)
    paintFlag(context, view, timeline.main, "main");

  const { selected } = view;
  if (selected && selected.end > view.from && selected.start < view.to) {
    context.strokeStyle = colour("text");
    context.lineWidth = 2;
    context.strokeRect(...box(view, selected));
  }

  context.fillStyle = colour("inset");
  context.fillRect(0, 0, view.width, RULER_HEIGHT - 2);
  context.fillStyle = colour("muted");
  for (const [x, text] of marks) context.fillText(text, x + 4, RULER_HEIGHT / 2);
}
