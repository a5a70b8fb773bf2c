/** A flame chart of class phases: its view, and the mouse and keys that change it. */
import type { ClassRecord } from "../api";
import { fill, h, onResize } from "../dom";
import { duration } from "../format";
import { onThemeChange } from "../theme";
import { LINE_HEIGHT, paint, RULER_HEIGHT, type View } from "./flame-painter";
import { firstAfter, longestSpan, PHASES, type Span, type Timeline } from "./spans";

const NARROWEST_NS = 1000;
const DRAG_PIXELS = 3;

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

export function phaseLegend(phases: readonly string[] = PHASES): HTMLElement {
  return h("div.legend", {}, ...phases.map((phase) => h(`span.key.${phase}`, {}, phase)));
}

export class Flame {
  readonly element: HTMLElement;
  onSelect: (record: ClassRecord) => void = () => undefined;
  /** Called when the user changes the times in view. */
  onZoom: (from: number, to: number) => void = () => undefined;

  private readonly canvas = h("canvas");
  private readonly scroller: HTMLElement;
  private readonly readout = h("span.readout", { ariaLive: "polite" });
  private readonly range = h("output.muted", { ariaLabel: "Time in view", ariaLive: "off" });
  private readonly view: View;
  private frame = 0;

  /** The view stays between time 0 and end, and starts at 0 to home. */
  constructor(
    signal: AbortSignal,
    private readonly timeline: Timeline,
    private readonly home = timeline.settled,
    private readonly end = timeline.end,
  ) {
    this.view = {
      from: 0,
      to: 1,
      scrollTop: 0,
      width: 0,
      height: 0,
      search: "",
      selected: undefined,
    };
    const sheet = h("div.flame-sheet", {}, this.canvas);
    sheet.style.height = `${RULER_HEIGHT + (timeline.lines.length + 0.5) * LINE_HEIGHT}px`;
    const ariaLabel = "Flame chart. The arrows select, Enter, plus and minus zoom, and 0 resets.";
    this.scroller = h("div.flame-view", { role: "application", ariaLabel, tabIndex: 0 }, sheet);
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
    this.describe(undefined);
    this.show(0, home);
  }

  show(from: number, to: number): void {
    const limit = Math.max(this.end, NARROWEST_NS);
    const length = clamp(to - from, NARROWEST_NS, limit);
    this.view.from = clamp(from, 0, limit - length);
    this.view.to = this.view.from + length;
    fill(this.range, duration(length), this.view.from > 0 && ` from ${duration(this.view.from)}`);
    this.redraw();
  }

  search(text: string): void {
    this.view.search = text;
    this.redraw();
  }

  /** Marks a class and brings it into view, without telling onSelect. */
  reveal(classId: number): void {
    this.mark(longestSpan(this.timeline, classId));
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
    const phase = h(
      `span.key.${span.phase}`,
      {},
      `${span.phase} ${duration(span.end - span.start)}`,
    );
    fill(this.readout, phase, " ", span.record.name);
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
    this.zoom((span?.start ?? 0) - margin, (span?.end ?? this.home) + margin);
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
    const top = span.line * LINE_HEIGHT;
    const lowest = top + LINE_HEIGHT + RULER_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, lowest, top - LINE_HEIGHT);
  }

  private select(span: Span | undefined): void {
    if (!span) return;
    this.mark(span);
    this.onSelect(span.record);
  }

  private get nsPerPixel(): number {
    return (this.view.to - this.view.from) / this.view.width;
  }

  private timeAt(event: MouseEvent): number {
    return this.view.from + event.offsetX * this.nsPerPixel;
  }

  /** Allows a pixel either way, since that is how wide the shortest spans are drawn. */
  private spanAt(event: MouseEvent): Span | undefined {
    if (event.offsetY < RULER_HEIGHT) return undefined;
    const line = Math.floor((event.offsetY - RULER_HEIGHT + this.view.scrollTop) / LINE_HEIGHT);
    const spans = this.timeline.lines[line]?.spans ?? [];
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
      if (last === press) this.select(this.spanAt(press));
      released.abort();
    };
    this.canvas.setPointerCapture(press.pointerId);
    this.canvas.addEventListener("pointermove", drag, { signal });
    this.canvas.addEventListener("lostpointercapture", release, { signal });
  }

  /** The span nearest in time on the next line that has any; on the same line, the one beside it. */
  private neighbour(down: number, along: number): Span | undefined {
    const { lines } = this.timeline;
    const { selected, from } = this.view;
    let line = selected ? selected.line + down : 0;
    if (lines[line]?.thread !== undefined) line += down < 0 && selected ? -1 : 1;
    const spans = lines[line]?.spans ?? [];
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
