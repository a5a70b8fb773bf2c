/**
 * A sortable table that holds elements only for the rows in view, so its length costs nothing.
 *
 * It is given all its rows with setRows, or is fed by the server with setSource. Its order and its
 * selection are kept in the address, under its label.
 *
 * It is one stop for the Tab key. The arrows, Page Up, Page Down, Home and End move in it, and
 * Enter opens a row.
 */
import { explain } from "../activity";
import { fill, h, onResize, tail, type Child } from "../dom";
import { kept, type Kept } from "../view";
import { PagedRows, type RowSource } from "./paged-rows";

/** As in grid.css. */
const ROW_HEIGHT = 30;
const SPARE_ROWS = 4;
const LEAST_SHARED_WIDTH = 240;

export interface Column<Row> {
  title: string;
  /**
   * In pixels; a numeric column grows to fit. A column without one shares what the others leave,
   * and cuts a text that is too long at its start.
   */
  width?: number;
  /** The least that a column without a width gets. */
  leastWidth?: number;
  /** Has a column with a width cut its text at the start too. */
  cutsStart?: boolean;
  /** How many columns its cell covers in that row, if it may be more than one. */
  span?: (row: Row) => number;
  numeric?: boolean;
  /** What it is sorted by. Null goes last in either direction. */
  value: (row: Row) => string | number | null;
  /** What the server sorts it by. With a source, a column without one cannot be sorted. */
  field?: string;
  /** What it shows, if not the value. */
  cell?: (row: Row) => Child;
}

export interface GridOptions<Row> {
  label: string;
  columns: Column<Row>[];
  /** Keeps the selection on its row when the rows change. */
  key: (row: Row) => string | number;
  /** The title of the column to sort by at first. Without one the rows keep their order. */
  sortBy?: string;
  empty: string;
  onSelect?: (row: Row) => void;
  onOpen?: (row: Row) => void;
}

export function numeric<Row>(
  title: string,
  value: (row: Row) => number | null,
  format: (value: number | null) => string,
  width = 96,
): Column<Row> {
  return { title, width, numeric: true, value, cell: (row) => format(value(row)) };
}

type NumberField<Row> = { [F in keyof Row]: Row[F] extends number | null ? F : never }[keyof Row];

/** A numeric column for a field of the rows, by which the server can sort them too. */
export function stored<Row>(
  title: string,
  field: NumberField<Row> & string,
  format: (value: number | null) => string,
  width?: number,
): Column<Row> {
  return { ...numeric<Row>(title, (row) => row[field] as number | null, format, width), field };
}

let grids = 0;

export class Grid<Row> {
  readonly element: HTMLElement;
  private readonly head = h("div.grid-head", { role: "row", ariaRowIndex: "1" });
  private readonly body = h("div.grid-body", { role: "rowgroup" });
  private readonly empty = h("p.note", {}, "Loading…");
  private readonly id = `grid-${++grids}`;
  /** Row elements are reused, so a click still lands when the rows change under it. */
  private readonly pool: HTMLElement[] = [];
  /** The most characters that each numeric column has shown. */
  private readonly longest: number[];
  private given: readonly Row[] = [];
  /** With a source, it has holes where nothing has been read. */
  private rows: readonly (Row | undefined)[] = [];
  private paged: PagedRows<Row> | undefined;
  private selected = -1;
  /** The selected row's key, also while that row is filtered out. Empty if there is none. */
  private selectedKey: string;
  /** What onSelect waits for: the row that the address names, or the one at the selected place. */
  private awaited: "key" | "place" | undefined;
  private isKeyHeld = false;
  private sortColumn: Column<Row> | undefined;
  private descending: boolean;
  private readonly kept: Record<"sort" | "order" | "row", Kept>;

  constructor(
    private readonly signal: AbortSignal,
    private readonly options: GridOptions<Row>,
  ) {
    const { label, columns, sortBy } = options;
    const props = { role: "grid", ariaLabel: label, tabIndex: 0 };
    this.element = h("div.grid", props, this.head, this.body, this.empty);
    this.element.classList.toggle("selectable", Boolean(options.onSelect ?? options.onOpen));
    this.longest = columns.map(() => 0);
    this.layOut();

    const prefix = label.toLowerCase().replace(/\W+/g, "-");
    this.kept = {
      sort: kept(signal, `${prefix}.sort`, sortBy),
      order: kept(signal, `${prefix}.order`, "desc"),
      row: kept(signal, `${prefix}.row`),
    };
    const titled = (wanted?: string) => columns.find(({ title }) => title === wanted);
    this.sortColumn = titled(this.kept.sort.get()) ?? titled(sortBy);
    this.descending = this.kept.order.get() !== "asc";
    this.selectedKey = this.kept.row.get();
    this.awaited = this.selectedKey ? "key" : undefined;
    this.head.append(...columns.map((column) => this.heading(column)));
    this.markSort();

    this.element.onscroll = () => this.draw();
    this.element.onkeydown = (event) => this.onKey(event);
    this.element.onkeyup = () => {
      this.isKeyHeld = false;
      this.keepSelection();
    };
    onResize(this.element, signal, () => this.draw());
  }

  /** Whether a row has been selected, here or by the address. It may not be among the rows. */
  get hasSelection(): boolean {
    return this.selectedKey !== "";
  }

  /** The selected row's key. */
  get selection(): string {
    return this.selectedKey;
  }

  /** The order, as a source is asked for it. */
  get order(): { sort: string | undefined; descending: boolean } {
    return { sort: this.sortColumn?.field, descending: this.descending };
  }

  setRows(rows: readonly Row[]): void {
    this.usePaged(undefined);
    this.given = rows;
    this.show(this.sorted(rows));
  }

  /** Shows what the source gives, from the top. Call it again when a filter changes. */
  setSource(source: RowSource<Row>): void {
    const { columns, sortBy } = this.options;
    if (!this.sortColumn?.field) {
      this.sortColumn = columns.find(({ title, field }) => field && title === sortBy);
      this.descending = true;
    }
    const paged = new PagedRows(this.signal, source, this.order, {
      loaded: (rows) => this.show(rows),
      failed: (error) => this.show([], explain(error) ?? ""),
    });
    this.usePaged(paged);
    this.element.ariaBusy = "true";
    this.element.scrollTop = 0;
    this.draw();
  }

  /** Asks the source again for the rows in view, and stays where it is. It shows a failure itself. */
  async refresh(): Promise<void> {
    await this.paged?.refresh(...this.inView());
  }

  /** Marks a row and brings it into view, without telling onSelect. */
  reveal(key: string | number): void {
    this.selectedKey = String(key);
    this.awaited = undefined;
    this.keepSelection();
    this.moveTo(this.placeOfSelection());
  }

  private usePaged(paged: PagedRows<Row> | undefined): void {
    this.paged?.close();
    this.paged = paged;
    for (const [index, button] of this.head.querySelectorAll("button").entries())
      button.disabled = Boolean(paged) && !this.options.columns[index]?.field;
    this.markSort();
  }

  private show(rows: readonly (Row | undefined)[], emptyText = this.options.empty): void {
    this.rows = rows;
    this.element.ariaBusy = null;
    this.element.ariaRowCount = String(rows.length + 1);
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.empty.hidden = rows.length > 0;
    fill(this.empty, emptyText);
    if (this.awaited !== "place") this.selected = this.placeOfSelection();
    this.draw();
    if (!this.awaited || this.rows[this.selected] === undefined) return;
    // By then the caller has made what onSelect uses, and the grid has a height.
    requestAnimationFrame(() => {
      if (this.awaited && this.selected >= 0 && !this.signal.aborted) this.choose(this.selected);
    });
  }

  private placeOfSelection(): number {
    if (!this.hasSelection) return -1;
    const { key } = this.options;
    return this.rows.findIndex((row) => row !== undefined && String(key(row)) === this.selectedKey);
  }

  /** Browsers limit how often the address may change, so a key that repeats must be let go first. */
  private keepSelection(): void {
    if (!this.isKeyHeld) this.kept.row.set(this.selectedKey);
  }

  private layOut(): void {
    const { columns } = this.options;
    const least = columns.map(({ width, leastWidth = LEAST_SHARED_WIDTH }, place) =>
      width
        ? `max(${width}px, ${this.longest[place] ?? 0}ch + 2 * var(--cell-padding))`
        : `${leastWidth}px`,
    );
    const widths = least.map((each, place) =>
      columns[place]?.width ? each : `minmax(${each}, 1fr)`,
    );
    this.element.style.setProperty("--columns", widths.join(" "));
    this.element.style.setProperty("--least-width", `calc(${least.join(" + ")})`);
  }

  private heading(column: Column<Row>): HTMLElement {
    const onclick = () => {
      this.descending = column === this.sortColumn ? !this.descending : Boolean(column.numeric);
      this.sortColumn = column;
      this.kept.sort.set(column.title);
      this.kept.order.set(this.descending ? "desc" : "asc");
      this.element.scrollTop = 0;
      if (this.paged) this.setSource(this.paged.source);
      else this.setRows(this.given);
    };
    const className = column.numeric ? "numeric" : "";
    return h("div", { role: "columnheader", className }, h("button", { onclick }, column.title));
  }

  private markSort(): void {
    const order = this.descending ? "descending" : "ascending";
    for (const [index, heading] of [...this.head.children].entries())
      heading.ariaSort = this.options.columns[index] === this.sortColumn ? order : null;
  }

  private sorted(rows: readonly Row[]): readonly Row[] {
    const column = this.sortColumn;
    if (!column) return rows;
    const sign = this.descending ? -1 : 1;
    return rows
      .map((row) => ({ row, value: column.value(row) }))
      .sort(({ value: a }, { value: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return a < b ? -sign : a > b ? sign : 0;
      })
      .map(({ row }) => row);
  }

  private inView(): [first: number, end: number] {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    return [first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS];
  }

  private draw(): void {
    const [first, end] = this.inView();
    this.paged?.need(first, end);
    const visible = this.rows.slice(first, end);
    for (const spare of this.pool.splice(visible.length)) spare.remove();
    for (const [slot, row] of visible.entries())
      this.drawRow((this.pool[slot] ??= this.newRow()), row, first + slot);
    const active = this.pool[this.selected - first];
    if (active) this.element.setAttribute("aria-activedescendant", active.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  private newRow(): HTMLElement {
    const cells = this.options.columns.map((column) =>
      h("div", { role: "gridcell", className: column.numeric ? "numeric" : "" }),
    );
    const element = h("div.grid-row", { role: "row" }, ...cells);
    element.onclick = () => {
      this.choose(Number(element.ariaRowIndex) - 2);
      this.open();
    };
    return this.body.appendChild(element);
  }

  private drawRow(element: HTMLElement, row: Row | undefined, index: number): void {
    element.id = `${this.id}-${index}`;
    element.ariaRowIndex = String(index + 2);
    element.ariaSelected = String(index === this.selected);
    element.style.top = `${index * ROW_HEIGHT}px`;
    let covered = 0;
    for (const [place, column] of this.options.columns.entries()) {
      const cell = element.children[place] as HTMLElement;
      cell.hidden = place < covered;
      if (cell.hidden) continue;
      covered = place + (row === undefined ? 1 : (column.span?.(row) ?? 1));
      if (column.span) cell.style.gridColumn = `${place + 1} / ${covered + 1}`;
      const content =
        row !== undefined && (column.cell ? column.cell(row) : String(column.value(row) ?? "–"));
      fill(
        cell,
        typeof content === "string" && (column.cutsStart ?? !column.width)
          ? tail(content)
          : content,
      );
      cell.title = column.numeric ? "" : cell.textContent;
      if (column.numeric && cell.textContent.length > (this.longest[place] ?? 0)) {
        this.longest[place] = cell.textContent.length;
        this.layOut();
      }
    }
  }

  private moveTo(index: number): void {
    this.selected = index;
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT + this.head.offsetHeight - clientHeight;
    if (index >= 0 && clientHeight > 0)
      this.element.scrollTop = Math.min(top, Math.max(scrollTop, lowest));
    this.draw();
  }

  /** Selects the row at that place, as the user would. */
  choose(index: number): void {
    this.moveTo(Math.max(0, Math.min(this.rows.length - 1, index)));
    const row = this.rows[this.selected];
    this.awaited = row === undefined && this.paged ? "place" : undefined;
    if (row === undefined) return;
    this.selectedKey = String(this.options.key(row));
    this.keepSelection();
    this.options.onSelect?.(row);
  }

  private open(): void {
    const row = this.rows[this.selected];
    if (row !== undefined) this.options.onOpen?.(row);
  }

  private onKey(event: KeyboardEvent): void {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step !== undefined) {
      event.preventDefault();
      this.element.focus();
      this.isKeyHeld = event.repeat;
      this.choose(this.selected + step);
    } else if (event.key === "Enter" && event.target === this.element) {
      this.open();
    }
  }
}
