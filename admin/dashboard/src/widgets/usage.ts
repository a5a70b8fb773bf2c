/** The heap, CPU and thread charts, for one isolate or for the sum of many. */
import { isAlive, type Isolate } from "../api";
import { count, percent, size } from "../format";
import { Chart, record, type Samples } from "./chart";

export type UsageHistory = Record<"heap" | "cpu" | "threads", Samples>;

export const newHistory = (): UsageHistory => ({ heap: [], cpu: [], threads: [] });

/** With more isolates than this, each one's charts begin only when its page is opened. */
const MOST_REMEMBERED = 500;

let histories = new Map<string, UsageHistory>();

export function historyOf(id: string): UsageHistory {
  const history = histories.get(id) ?? newHistory();
  histories.set(id, history);
  return history;
}

export class Usage {
  readonly elements: HTMLElement[];
  /** Each live isolate's use of the CPU since the update before, where 100 is one core. */
  cpuPercent = new Map<string, number>();
  private readonly heap: Chart;
  private readonly cpu: Chart;
  private readonly threads: Chart;
  private before: { timeMs: number; cpuNs: Map<string, number> } | undefined;

  constructor(signal: AbortSignal, history: UsageHistory) {
    const chart = (title: string, tone: keyof UsageHistory, format: typeof size, top: number) =>
      new Chart(signal, { title, tone, format, leastTop: top, samples: history[tone] });
    this.heap = chart("Heap", "heap", size, 2 ** 20);
    this.cpu = chart("CPU", "cpu", percent, 10);
    this.threads = chart("Threads", "threads", count, 4);
    this.elements = [this.heap.element, this.cpu.element, this.threads.element];
  }

  update(isolates: Isolate[]): void {
    const alive = isolates.filter(isAlive);
    const sum = (figure: (isolate: Isolate) => number) =>
      alive.reduce((total, isolate) => total + figure(isolate), 0);
    const limit = sum((isolate) => isolate.heap_max_bytes);
    const used = sum((isolate) => isolate.heap_used_bytes);
    this.heap.add(used, limit > 0 && `of ${size(limit)} allowed`);
    this.threads.add(sum((isolate) => isolate.threads));

    const timeMs = performance.now();
    const { before } = this;
    if (before) {
      const share = ({ id, cpu_ns }: Isolate) =>
        Math.max(0, cpu_ns - (before.cpuNs.get(id) ?? 0)) / (timeMs - before.timeMs) / 1e4;
      this.cpuPercent = new Map(alive.map((isolate) => [isolate.id, share(isolate)]));
      this.cpu.add(sum(share), "of one core");
    }
    this.before = { timeMs, cpuNs: new Map(alive.map(({ id, cpu_ns }) => [id, cpu_ns])) };
  }

  /** After an update with every isolate, adds to each one's own history and drops all others. */
  remember(isolates: Isolate[]): void {
    const alive = isolates.filter(isAlive);
    if (alive.length > MOST_REMEMBERED) return;
    histories = new Map(alive.map(({ id }) => [id, historyOf(id)]));
    for (const { id, heap_used_bytes, threads } of alive) {
      const history = historyOf(id);
      const cpu = this.cpuPercent.get(id);
      record(history.heap, heap_used_bytes);
      record(history.threads, threads);
      if (cpu !== undefined) record(history.cpu, cpu);
    }
  }
}
