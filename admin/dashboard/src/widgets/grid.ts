/**
 * A sortable table that holds elements only for the rows in view, so its length costs nothing.
 *
 * It is one stop for the Tab key. The arrows, Page Up, Page Down, Home and End move in it, and
 * Enter opens a row.
 */
import { fill, h, onResize, type Child } from "../dom";

/** As in grid.css. */
const ROW_HEIGHT = 30;
const SPARE_ROWS = 4;

export interface Column<Row> {
  title: string;
  /** In pixels. A column without one shares what the others leave. */
  width?: number;
  numeric?: boolean;
  /** What it is sorted by. Null goes last in either direction. */
  value: (row: Row) => string | number | null;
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

let grids = 0;

export class Grid<Row> {
  readonly element: HTMLElement;
  private readonly head = h("div.grid-head", { role: "row", ariaRowIndex: "1" });
  private readonly body = h("div.grid-body", { role: "rowgroup" });
  private readonly empty = h("p.note", {}, "Loading…");
  private readonly id = `grid-${++grids}`;
  /** Row elements are reused, so a click still lands when the rows change under it. */
  private readonly pool: HTMLElement[] = [];
  private given: readonly Row[] = [];
  private rows: readonly Row[] = [];
  private selected = -1;
  private sortColumn: Column<Row> | undefined;
  private descending = true;

  constructor(
    signal: AbortSignal,
    private readonly options: GridOptions<Row>,
  ) {
    const { label, columns, sortBy } = options;
    const props = { role: "grid", ariaLabel: label, tabIndex: 0 };
    this.element = h("div.grid", props, this.head, this.body, this.empty);
    this.element.classList.toggle("selectable", Boolean(options.onSelect ?? options.onOpen));
    const widths = columns.map(({ width }) => (width ? `${width}px` : "minmax(200px, 1fr)"));
    this.element.style.setProperty("--columns", widths.join(" "));
    const least = columns.reduce((sum, { width }) => sum + (width ?? 200), 0);
    this.element.style.setProperty("--least-width", `${least}px`);
    this.sortColumn = columns.find(({ title }) => title === sortBy);
    this.head.append(...columns.map((column) => this.heading(column)));
    this.markSort();

    this.element.onscroll = () => this.draw();
    this.element.onkeydown = (event) => this.onKey(event);
    onResize(this.element, signal, () => this.draw());
  }

  setRows(rows: readonly Row[]): void {
    const { key, empty } = this.options;
    const chosen = this.rows[this.selected];
    this.given = rows;
    this.rows = this.sorted(rows);
    this.selected =
      chosen === undefined ? -1 : this.rows.findIndex((row) => key(row) === key(chosen));
    this.element.ariaRowCount = String(rows.length + 1);
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.empty.hidden = rows.length > 0;
    fill(this.empty, empty);
    this.draw();
  }

  /** Marks a row and brings it into view, without telling onSelect. */
  reveal(key: string | number): void {
    this.moveTo(this.rows.findIndex((row) => this.options.key(row) === key));
  }

  private heading(column: Column<Row>): HTMLElement {
    const onclick = () => {
      this.descending = column === this.sortColumn ? !this.descending : Boolean(column.numeric);
      this.sortColumn = column;
      this.markSort();
      this.element.scrollTop = 0;
      this.setRows(this.given);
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

  private draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const length = Math.ceil(clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const visible = this.rows.slice(first, first + length);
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

  private drawRow(element: HTMLElement, row: Row, index: number): void {
    element.id = `${this.id}-${index}`;
    element.ariaRowIndex = String(index + 2);
    element.ariaSelected = String(index === this.selected);
    element.style.top = `${index * ROW_HEIGHT}px`;
    for (const [place, column] of this.options.columns.entries()) {
      const cell = element.children[place] as HTMLElement;
      fill(cell, column.cell ? column.cell(row) : String(column.value(row) ?? "–"));
      cell.title = column.numeric ? "" : cell.textContent;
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
    this.moveTo(Math.min(this.rows.length - 1, Math.max(0, index)));
    const row = this.rows[this.selected];
    if (row !== undefined) this.options.onSelect?.(row);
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
      this.choose(this.selected + step);
    } else if (event.key === "Enter" && event.target === this.element) {
      this.open();
    }
  }
}
