/** A flame chart or graph: its view, and the mouse and keys that change it. */
import { fill, h, onResize } from "../dom";
import { duration, percent } from "../format";
import { key } from "../profile/tones";
import { onThemeChange } from "../theme";
import { LINE_HEIGHT, paint, RULER_HEIGHT, type View } from "./flame-painter";
import { firstAfter, longestSpan, rowsOf } from "./spans";
import type { Lane, Row, Span, Timeline } from "./spans";

const NARROWEST_NS = 1000;
const DRAG_PIXELS = 3;

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

export class Flame {
  readonly element: HTMLElement;
  onSelect: (span: Span) => void = () => undefined;
  /** Called when the user changes the times in view. */
  onZoom: (from: number, to: number) => void = () => undefined;

  private readonly canvas = h("canvas");
  private readonly sheet = h("div.flame-sheet", {}, this.canvas);
  private readonly scroller: HTMLElement;
  private readonly readout = h("span.readout", { ariaLive: "polite" });
  private readonly range = h("output.muted", { ariaLabel: "Time in view", ariaLive: "off" });
  private readonly unfolded = new Set<string>();
  private readonly view: View = {
    from: 0,
    to: 0,
    scrollTop: 0,
    width: 0,
    height: 0,
    search: "",
    selected: undefined,
    rows: [],
    top: 0,
  };
  private timeline: Timeline = { lanes: [], flags: [], home: 0, end: 0, chronological: true };
  private frame = 0;

  constructor(signal: AbortSignal, label = "Flame chart") {
    const ariaLabel = `${label}. The arrows select, Enter, plus and minus zoom, and 0 resets.`;
    const props = { role: "application", ariaLabel, tabIndex: 0 };
    this.scroller = h("div.flame-view", props, this.sheet);
    this.element = h("div.flame", {}, this.scroller, h("footer", {}, this.readout, this.range));

    this.scroller.onscroll = () => this.redraw();
    this.scroller.onkeydown = (event) => this.onKey(event);
    this.canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.canvas.onpointerdown = (event) => this.onPress(event);
    this.canvas.onpointermove = (event) => this.describe(this.spanAt(event) ?? this.view.selected);
    this.canvas.onpointerleave = () => this.describe(this.view.selected);
    this.canvas.ondblclick = (event) => this.zoomToSpan(this.spanAt(event));
    onResize(this.scroller, signal, () => this.redraw());
    onThemeChange(signal, () => this.redraw());
  }

  /** A chart keeps the user's zoom and selection, since it has only grown. A graph starts afresh. */
  setTimeline(timeline: Timeline): void {
    const { view } = this;
    const old = timeline.chronological ? view.selected : undefined;
    const isHome = view.to === 0 || (view.from === 0 && view.to === this.timeline.home);
    this.timeline = timeline;
    view.top = timeline.chronological ? RULER_HEIGHT : 0;
    view.selected =
      old &&
      longestSpan(
        timeline,
        ({ start, name, kind }) => start === old.start && name === old.name && kind === old.kind,
      );
    this.layOut();
    this.describe(view.selected);
    if (isHome || !timeline.chronological) this.show(0, timeline.home);
    else this.show(view.from, view.to);
  }

  show(from: number, to: number): void {
    const limit = Math.max(this.timeline.end, NARROWEST_NS);
    const length = clamp(to - from, NARROWEST_NS, limit);
    this.view.from = clamp(from, 0, limit - length);
    this.view.to = this.view.from + length;
    const hasOffset = this.timeline.chronological && this.view.from > 0;
    fill(this.range, duration(length), hasOffset && ` from ${duration(this.view.from)}`);
    this.redraw();
  }

  search(text: string): void {
    this.view.search = text;
    this.redraw();
  }

  /** Marks the longest span that passes the test and brings it into view, without onSelect. */
  reveal(test: (span: Span) => boolean): void {
    this.mark(longestSpan(this.timeline, test));
  }

  private layOut(): void {
    const { view } = this;
    view.rows = rowsOf(this.timeline, this.unfolded);
    this.sheet.style.height = `${view.top + (view.rows.length + 1) * LINE_HEIGHT}px`;
    const headings = view.rows.flatMap(({ heading }) => heading ?? []);
    const flags = this.timeline.flags.map(({ time, text }) => `${text} at ${duration(time)}`);
    fill(this.canvas, [...headings, ...flags].join("\n"));
    this.redraw();
  }

  private toggle(lane: Lane | undefined): void {
    if (lane && !this.unfolded.delete(lane.key)) this.unfolded.add(lane.key);
    this.layOut();
  }

  private rowOf(span: Span): number {
    return this.view.rows.findIndex(({ line }) => line === span.line);
  }

  private redraw(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { scrollTop, clientWidth: width, clientHeight: height } = this.scroller;
      this.canvas.style.height = `${height}px`;
      paint(this.canvas, this.timeline, Object.assign(this.view, { scrollTop, width, height }));
    });
  }

  private describe(span: Span | undefined): void {
    if (!span) {
      fill(this.readout, h("span.muted", {}, "Scroll to zoom, drag to pan, click to select."));
      return;
    }
    const { chronological, end } = this.timeline;
    const ns = span.end - span.start;
    const words = [
      span.kind,
      duration(ns),
      span.open && "and not finished",
      !chronological && `(${percent((100 * ns) / end)})`,
    ];
    fill(this.readout, key(span.tone, words.filter(Boolean).join(" ")), " ", span.name);
  }

  private zoom(from: number, to: number): void {
    this.show(from, to);
    this.onZoom(this.view.from, this.view.to);
  }

  private zoomBy(factor: number, centre: number): void {
    const { from, to } = this.view;
    factor = Math.max(factor, NARROWEST_NS / (to - from));
    this.zoom(centre - (centre - from) * factor, centre + (to - centre) * factor);
  }

  private zoomToSpan(span: Span | undefined): void {
    const margin = span ? (span.end - span.start) * 0.03 : 0;
    this.zoom((span?.start ?? 0) - margin, (span?.end ?? this.timeline.home) + margin);
  }

  private pan(ns: number): void {
    this.zoom(this.view.from + ns, this.view.to + ns);
  }

  private mark(span: Span | undefined): void {
    const { view, scroller } = this;
    view.selected = span;
    this.describe(span);
    this.redraw();
    if (!span) return;
    if (span.end <= view.from || span.start >= view.to)
      this.pan(span.start - (view.from + view.to) / 2);
    if (this.rowOf(span) < 0) this.toggle(span.line.lane);
    const top = this.rowOf(span) * LINE_HEIGHT;
    const lowest = top + 2 * LINE_HEIGHT + view.top - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, lowest, top - LINE_HEIGHT);
  }

  private select(span: Span | undefined): void {
    if (!span) return;
    this.mark(span);
    this.onSelect(span);
  }

  private get nsPerPixel(): number {
    return (this.view.to - this.view.from) / this.view.width;
  }

  private timeAt(event: MouseEvent): number {
    return this.view.from + event.offsetX * this.nsPerPixel;
  }

  private rowAt({ offsetY }: MouseEvent): Row | undefined {
    const { rows, top, scrollTop } = this.view;
    return offsetY < top ? undefined : rows[Math.floor((offsetY - top + scrollTop) / LINE_HEIGHT)];
  }

  /** Allows a pixel either way, since that is how wide the shortest spans are drawn. */
  private spanAt(event: MouseEvent): Span | undefined {
    const spans = this.rowAt(event)?.line?.spans ?? [];
    const time = this.timeAt(event);
    const span = spans[firstAfter(spans, time - this.nsPerPixel)];
    return span && span.start <= time + this.nsPerPixel ? span : undefined;
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    if (event.shiftKey) this.scroller.scrollTop += event.deltaY + event.deltaX;
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.pan(event.deltaX * this.nsPerPixel);
    else this.zoomBy(2 ** (event.deltaY / 300), this.timeAt(event));
  }

  private onPress(press: PointerEvent): void {
    const released = new AbortController();
    const { signal } = released;
    let last = press;
    const drag = (event: PointerEvent) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === press && Math.hypot(dx, dy) < DRAG_PIXELS) return;
      this.pan(-dx * this.nsPerPixel);
      this.scroller.scrollTop -= dy;
      last = event;
    };
    const release = () => {
      const row = last === press ? this.rowAt(press) : undefined;
      if (row?.line) this.select(this.spanAt(press));
      else if (row) this.toggle(row.lane);
      released.abort();
    };
    this.canvas.setPointerCapture(press.pointerId);
    this.canvas.addEventListener("pointermove", drag, { signal });
    this.canvas.addEventListener("lostpointercapture", release, { signal });
  }

  /** The span nearest in time on the next line that has any; on the same line, the one beside it. */
  private neighbour(down: number, along: number): Span | undefined {
    const { rows, selected, from } = this.view;
    let row = selected ? this.rowOf(selected) + down : 0;
    if (rows[row]?.heading !== undefined) row += down < 0 && selected ? -1 : 1;
    const spans = rows[row]?.line?.spans ?? [];
    const index = firstAfter(spans, selected?.start ?? from);
    return selected && along ? spans[index + along] : (spans[index] ?? spans.at(-1));
  }

  private onKey(event: KeyboardEvent): void {
    const { from, to, selected } = this.view;
    const centre = clamp(
      selected ? (selected.start + selected.end) / 2 : (from + to) / 2,
      from,
      to,
    );
    const move = (along: number) => () =>
      event.shiftKey ? this.pan((along * (to - from)) / 4) : this.select(this.neighbour(0, along));
    const actions: Record<string, () => void> = {
      ArrowLeft: move(-1),
      ArrowRight: move(1),
      ArrowUp: () => this.select(this.neighbour(-1, 0)),
      ArrowDown: () => this.select(this.neighbour(1, 0)),
      " ": () => this.toggle(selected?.line.lane),
      Enter: () => this.zoomToSpan(selected),
      "+": () => this.zoomBy(0.5, centre),
      "=": () => this.zoomBy(0.5, centre),
      "-": () => this.zoomBy(2, centre),
      "0": () => this.zoomToSpan(undefined),
    };
    const act = actions[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }
}
