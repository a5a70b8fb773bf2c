/** A figure and its last few minutes, drawn by dygraphs. */
import Dygraph, { type dygraphs } from "dygraphs";

import { fill, h, onResize, type Child } from "../dom";
import { colour, onThemeChange } from "../theme";

const KEPT_MS = 5 * 60_000;

// The legend's plugin writes inline styles, which the content security policy refuses.
const library = Dygraph as unknown as { PLUGINS: unknown[]; Plugins: Record<string, unknown> };
library.PLUGINS = [library.Plugins.Axes, library.Plugins.Grid];

/** Kept by whoever wants a chart to outlive its page. */
export type Samples = [time: Date, value: number][];

/** Adds a value for now, and forgets those that are too old. */
export function record(samples: Samples, value: number): void {
  samples.push([new Date(), value]);
  const firstKept = samples.findIndex(([time]) => time.getTime() > Date.now() - KEPT_MS);
  samples.splice(0, firstKept);
}

export interface ChartOptions {
  title: string;
  /** A colour of the theme. */
  tone: string;
  format: (value: number) => string;
  /** The top of the scale is a power of two times this. */
  leastTop: number;
  samples: Samples;
}

export class Chart {
  readonly element: HTMLElement;
  private readonly figure = h("strong", {}, "–");
  private readonly caption = h("span.muted");
  private readonly plot = h("div.plot", { ariaHidden: "true" });
  private graph: Dygraph | undefined;
  private latest: Child;
  private hovering = false;

  constructor(
    signal: AbortSignal,
    private readonly options: ChartOptions,
  ) {
    const figures = h("div.figure", {}, this.figure, this.caption);
    const props = { ariaLabel: options.title };
    this.element = h("section.card.tile", props, h("h2", {}, options.title), figures, this.plot);
    onThemeChange(signal, () => this.draw());
    onResize(this.plot, signal, () => {
      this.graph?.resize();
      this.draw();
    });
    signal.addEventListener("abort", () => this.graph?.destroy());
  }

  add(value: number, caption?: Child): void {
    record(this.options.samples, value);
    this.latest = caption;
    this.draw();
  }

  private showLatest(): void {
    const last = this.options.samples.at(-1);
    if (!last || this.hovering) return;
    fill(this.figure, this.options.format(last[1]));
    fill(this.caption, this.latest);
  }

  private draw(): void {
    this.showLatest();
    const { samples, title } = this.options;
    if (samples.length === 0 || this.plot.clientWidth === 0) return;
    if (this.graph) this.graph.updateOptions({ file: samples, ...this.settings() });
    else this.graph = new Dygraph(this.plot, samples, { labels: ["", title], ...this.settings() });
  }

  private settings(): dygraphs.Options {
    const { samples, tone, format, leastTop } = this.options;
    let top = leastTop;
    while (samples.some(([, value]) => value * 1.1 > top)) top *= 2;
    const end = samples.at(-1)?.[0].getTime() ?? 0;
    const start = Math.min(samples[0]?.[0].getTime() ?? 0, end - 30_000);
    const ticks = [0, top / 2, top].map((v) => ({ v, label: format(v).replace(/\.0+\b/, "") }));
    return {
      colors: [colour(tone)],
      gridLineColor: colour("line"),
      gridLineWidth: 1,
      axisLineColor: "transparent",
      fillGraph: true,
      strokeWidth: 1.75,
      yRangePad: 8,
      rightGap: 0,
      valueRange: [0, top],
      dateWindow: [start, end],
      interactionModel: {},
      axes: {
        x: { drawAxis: false, drawGrid: false },
        y: { axisLabelWidth: 48, axisLabelFontSize: 10, ticker: () => ticks },
      },
      highlightCallback: (_: MouseEvent, time: number, [point]: readonly { yval?: number }[]) => {
        this.hovering = true;
        fill(this.figure, format(point?.yval ?? 0));
        fill(this.caption, `at ${new Date(time).toLocaleTimeString()}`);
      },
      unhighlightCallback: () => {
        this.hovering = false;
        this.showLatest();
      },
    };
  }
}
