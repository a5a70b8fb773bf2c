/** The first page: the server's totals, and a live list of isolates. */
import { poll, start } from "../activity";
import { get, getAll, PAGE, type Isolate, type List, type Schemas } from "../api";
import { card, choice, fill, h, searchBox } from "../dom";
import { age, count, duration, label, percent, size, status } from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { Grid, numeric, type Column } from "../widgets/grid";
import { statePill } from "../widgets/state-pill";
import { newHistory, Usage } from "../widgets/usage";
import { openLoadDialog } from "./load";
import { drawServerTile } from "./server-tile";

/** Outlives the page, so that the charts are not empty on coming back to it. */
const history = newHistory();

function columns(usage: Usage): Column<Isolate>[] {
  const figure = numeric<Isolate>;
  return [
    figure("Id", (row) => Number(row.id), String, 72),
    {
      title: "Name",
      value: (row) => row.name,
      cell: (row) => h(row.name ? "span.name" : "span.muted", {}, label(row)),
    },
    { title: "State", width: 144, value: status, cell: statePill },
    figure("Start-up", (row) => row.startup_ns, duration),
    figure("Heap", (row) => (row.ended_at ? null : row.heap_used_bytes), size),
    figure("Resident", (row) => (row.ended_at ? null : row.resident_bytes), size),
    figure("CPU", (row) => usage.cpuPercent.get(row.id) ?? null, percent, 84),
    figure("CPU time", (row) => row.cpu_ns, duration, 104),
    figure("Threads", (row) => (row.ended_at ? null : row.threads), count),
    figure("Classes", (row) => row.classes_loaded, count),
    figure("Restarts", (row) => row.restarts, count),
    {
      title: "Created",
      width: 112,
      numeric: true,
      value: (row) => row.created_at,
      cell: (row) => age(row.created_at),
    },
  ];
}

export function overviewPage({ signal, admin }: Page): Node {
  setTitle("Isolates");
  const usage = new Usage(signal, history);
  const serverTile = h("section.card.tile", { ariaLabel: "Server memory" });
  const warning = h("div.banner", { role: "alert" });
  const tally = h("span.muted");
  const grid = new Grid<Isolate>(signal, {
    label: "Isolates",
    columns: columns(usage),
    key: (row) => row.id,
    sortBy: "Id",
    empty: "No isolate to show. Start one with “atoll load”, or change the filter.",
    onOpen: (row) => visit(links.isolate(row.id)),
  });

  let listed: List<Isolate> = { items: [], total: 0, next: null };
  let search = "";
  const draw = () => {
    const words = (row: Isolate) => `${label(row)} ${status(row)} ${row.state}`.toLowerCase();
    const rows = listed.items.filter((row) => row.id === search || words(row).includes(search));
    grid.setRows(rows);
    fill(tally, count(rows.length), rows.length < listed.total && ` of ${count(listed.total)}`);
  };
  const refresh = async () => {
    const wanted = scope.value;
    const current = await getAll<List<Isolate>>("v1/isolates?current=true&spec=false", signal);
    usage.update(current.items);
    usage.remember(current.items);
    const list =
      wanted === "all"
        ? await get<List<Isolate>>(`v1/isolates?state=all&spec=false&limit=${PAGE}`, signal)
        : current;
    if (wanted !== scope.value) return;
    listed = list;
    draw();
  };
  const scope = choice("Show", { current: "Current", all: "All runs" }, () => start(refresh()));
  const filter = searchBox("Filter by name, id or state", (text) => {
    search = text;
    draw();
  });

  poll(signal, 1000, refresh);
  poll(signal, 5000, async () => {
    const server = await get<Schemas["Server"]>("v1/server", signal);
    drawServerTile(serverTile, server);
    fill(warning, server.store.error && `The history cannot be written: ${server.store.error}`);
  });

  const load = admin && h("button.primary", { onclick: openLoadDialog }, "Load a program");
  const list = card(h("span", {}, "Isolates ", tally), [filter, scope, load], grid.element);
  list.classList.add("tall");
  return h("div.page", {}, warning, h("div.tiles", {}, ...usage.elements, serverTile), list);
}
