/** The first page: the server's totals, and a live list of isolates. */
import { poll } from "../activity";
import {
  get,
  getAll,
  getSlice,
  QUICK_MS,
  withQuery,
  type Isolate,
  type List,
  type Schemas,
} from "../api";
import { card, fill, h, refill, tail } from "../dom";
import {
  age,
  count,
  duration,
  label,
  mayBeStarting,
  percent,
  portOf,
  size,
  startUp,
  status,
} from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { keptChoice, keptSearch, searchText } from "../view";
import { Grid, numeric, stored, type Column } from "../widgets/grid";
import { statePill } from "../widgets/state-pill";
import { isInTrouble, lastError, trouble } from "../widgets/trouble";
import { newHistory, Usage } from "../widgets/usage";
import { openLoadDialog } from "./load";
import { drawServerTile } from "./server-tile";

/** Outlives the page, so that the charts are not empty on coming back to it. */
const history = newHistory();

const SCOPES = { current: "Current", all: "All runs" };
const MOST_ALERTS = 5;

/** Where an error takes the place of figures that mean little by then: how many columns it covers. */
function errorSpan(row: Isolate): number {
  if (row.crash_loop) return 7;
  return row.ended_at && row.last_error ? 4 : 0;
}

function portsOrError(row: Isolate): HTMLElement | string {
  if (!errorSpan(row)) return [...new Set(row.ports.map(portOf))].join(", ") || "–";
  const brief = lastError(row).replace(/^Exception in thread "main" (?:[a-z\d_]+\.)*/, "");
  return h("span.problem", {}, brief);
}

function columns(usage: Usage): Column<Isolate>[] {
  const figure = stored<Isolate>;
  /** Something that only a live isolate has. */
  const held = (
    title: string,
    field: "heap_used_bytes" | "resident_bytes" | "threads",
    format: typeof size,
    width: number,
  ) => ({
    ...numeric<Isolate>(title, (row) => (row.ended_at ? null : row[field]), format, width),
    field,
  });
  return [
    { ...numeric<Isolate>("Id", (row) => Number(row.id), String, 48), field: "id" },
    {
      title: "Name",
      leastWidth: 130,
      field: "name",
      value: (row) => row.name,
      cell: (row) => tail(h(row.name ? "span.name" : "span.muted", {}, label(row))),
    },
    { title: "State", width: 124, field: "state", value: status, cell: statePill },
    {
      title: "Start-up",
      width: 206,
      field: "ready_ns",
      value: (row) => row.ready_ns ?? row.startup_ns,
      cell: (row) => h(mayBeStarting(row) ? "span.muted" : "span", {}, startUp(row)),
    },
    {
      title: "Ports",
      width: 116,
      value: (row) => row.ports[0]?.host_port ?? null,
      cell: portsOrError,
      span: (row) => errorSpan(row) || 1,
    },
    held("Heap", "heap_used_bytes", size, 80),
    held("Resident", "resident_bytes", size, 88),
    numeric("CPU", (row) => usage.cpuPercent.get(row.id) ?? null, percent, 60),
    figure("CPU time", "cpu_ns", duration, 92),
    held("Threads", "threads", count, 80),
    figure("Classes", "classes_loaded", count, 76),
    figure("Restarts", "restarts", count, 84),
    {
      title: "Created",
      width: 96,
      numeric: true,
      field: "created_at",
      value: (row) => row.created_at,
      cell: (row) => age(row.created_at),
    },
  ];
}

/** Above the list, so that no order, filter or scrolling can hide them. */
function alerts(isolates: Isolate[]): HTMLElement[] {
  const troubled = isolates
    .filter(isInTrouble)
    .sort((a, b) => Number(a.first_id) - Number(b.first_id));
  const lines = troubled
    .slice(0, MOST_ALERTS)
    .map((isolate) => h("p", {}, h("strong", {}, label(isolate)), " · ", ...trouble(isolate)));
  const rest = troubled.length - lines.length;
  const more = `And ${count(rest)} more: filter by “crash loop” or “deadlocked”.`;
  return rest > 0 ? [...lines, h("p", {}, more)] : lines;
}

function matches(row: Isolate, search: string): boolean {
  const awaited = /^not [a-z ]+/.exec(startUp(row))?.[0];
  const words = [label(row), status(row), row.state, row.hibernated ? "hibernated" : "", awaited];
  return row.id === search || words.join(" ").toLowerCase().includes(search);
}

export function overviewPage({ signal, admin, releases }: Page): Node {
  setTitle("Isolates");
  const usage = new Usage(signal, history);
  const serverTile = h("section.card.tile", { ariaLabel: "Server memory" });
  const warning = h("div.banner", { role: "alert" });
  const attention = h("div.banner", { role: "region", ariaLabel: "Needs attention" });
  const tally = h("span.muted");
  const grid = new Grid<Isolate>(signal, {
    label: "Isolates",
    columns: columns(usage),
    // A program keeps its selection when it is restarted.
    key: (row) => (row.current ? `program-${row.first_id}` : row.id),
    sortBy: "Id",
    empty: "No isolate to show. Start one with “atoll load”, or change the filter.",
    onOpen: (row) => visit(row.current ? links.program(row.id) : links.isolate(row.id)),
  });

  let current: Isolate[] | undefined;
  const showCurrent = () => {
    if (!current) return;
    const search = searchText(filter);
    const rows = current.filter((row) => matches(row, search));
    grid.setRows(rows);
    fill(tally, count(rows.length), rows.length < current.length && ` of ${count(current.length)}`);
  };
  /** The history may be of any length, so the server filters and sorts it. */
  const showHistory = () => {
    const path = withQuery("v1/isolates?state=all&spec=false", { q: filter.value.trim() });
    grid.setSource(async (slice, reading) => {
      const list = await getSlice<List<Isolate>>(path, slice, reading);
      fill(tally, count(list.total));
      return list;
    });
  };
  const query = () => (scope.value === "all" ? showHistory() : showCurrent());
  const scope = keptChoice(signal, "show", "Show", SCOPES, query);
  const filter = keptSearch(signal, "q", "Filter by name, id or state", query);
  query();

  poll(signal, 1000, async () => {
    const path = "v1/isolates?current=true&spec=false";
    current = (await getAll<List<Isolate>>(path, signal, QUICK_MS)).items;
    usage.update(current);
    usage.remember(current);
    refill(attention, ...alerts(current));
    if (scope.value === "all") await grid.refresh();
    else showCurrent();
  });
  poll(signal, 5000, async () => {
    const server = await get<Schemas["Server"]>("v1/server", signal, QUICK_MS);
    drawServerTile(serverTile, server);
    fill(warning, server.store.error && `The history cannot be written: ${server.store.error}`);
  });

  const load =
    admin && h("button.primary", { onclick: () => openLoadDialog(releases) }, "Load a program");
  const list = card(h("span", {}, "Isolates ", tally), [filter, scope, load], grid.element);
  list.classList.add("tall");
  return h(
    "div.page",
    {},
    warning,
    attention,
    h("div.tiles", {}, ...usage.elements, serverTile),
    list,
  );
}
