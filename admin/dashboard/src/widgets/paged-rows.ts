/** The rows of a list that the server filters and sorts, read a page at a time as they are needed. */
import type { Slice } from "../api";

export type RowSource<Row> = (
  slice: Slice,
  signal: AbortSignal,
) => Promise<{ items: Row[]; total: number }>;

const PAGE_ROWS = 200;
/** A first request waits this long, so that typing a filter does not ask once for each key. */
const SETTLE_MS = 120;

interface Listener<Row> {
  /** The array is as long as the list, with holes where nothing has been read. */
  loaded: (rows: readonly (Row | undefined)[]) => void;
  failed: (error: unknown) => void;
}

/** The offsets of the pages that hold the rows from first to before end. */
function pagesOf(first: number, end: number): number[] {
  const offsets = [];
  for (let offset = first - (first % PAGE_ROWS); offset < end; offset += PAGE_ROWS)
    offsets.push(offset);
  return offsets;
}

export class PagedRows<Row> {
  private readonly closed = new AbortController();
  private readonly signal: AbortSignal;
  private rows: (Row | undefined)[] = [];
  private read = new Set<number>();
  private wanted: number[] = [];
  /** One read runs at a time, so dragging the scroll bar skips the pages on its way. */
  private reading: Promise<void> | undefined;
  private hasFailed = false;

  constructor(
    signal: AbortSignal,
    readonly source: RowSource<Row>,
    private readonly order: Pick<Slice, "sort" | "descending">,
    private readonly listener: Listener<Row>,
  ) {
    this.signal = AbortSignal.any([signal, this.closed.signal]);
    this.occupy(new Promise((resolve) => setTimeout(resolve, SETTLE_MS)));
  }

  close(): void {
    this.closed.abort();
  }

  need(first: number, end: number): void {
    this.wanted = pagesOf(first, end);
    this.readMissing();
  }

  /** Reads those rows again, and forgets all others. */
  async refresh(first: number, end: number): Promise<void> {
    while (this.reading) await this.reading;
    this.wanted = pagesOf(first, end);
    const work = this.load(this.wanted, true);
    this.occupy(work);
    await work;
  }

  private occupy(work: Promise<void>): void {
    this.reading = work.then(() => {
      this.reading = undefined;
      this.readMissing();
    });
  }

  private readMissing(): void {
    if (this.reading || this.hasFailed || this.signal.aborted) return;
    const missing = this.wanted.filter((offset) => !this.read.has(offset));
    if (missing.length > 0) this.occupy(this.load(missing, false));
  }

  private async load(offsets: number[], afresh: boolean): Promise<void> {
    try {
      const pages = await Promise.all(
        offsets.map(async (offset) => ({
          offset,
          ...(await this.source({ ...this.order, offset, limit: PAGE_ROWS }, this.signal)),
        })),
      );
      this.signal.throwIfAborted();
      if (afresh) [this.rows, this.read] = [[], new Set()];
      for (const { offset, items, total } of pages) {
        for (const [index, item] of items.entries()) this.rows[offset + index] = item;
        this.rows.length = total;
        this.read.add(offset);
      }
      this.hasFailed = false;
      this.listener.loaded(this.rows);
    } catch (error) {
      this.hasFailed = true;
      if (!this.signal.aborted) this.listener.failed(error);
    }
  }
}
