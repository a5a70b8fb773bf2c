/** What costs the most time across all runs in the history, by class, package or jar. */
import { start } from "../activity";
import { get, PAGE, url, type List, type Schemas } from "../api";
import { card, choice, fill, h, searchBox } from "../dom";
import { count, duration, place } from "../format";
import { setTitle, type Page } from "../page";
import { Grid, numeric } from "../widgets/grid";

type Statistic = Schemas["Statistic"];

const GROUPS = { class: "By class", package: "By package", source: "By jar" };
const PERIODS = { "24h": "Last day", "1h": "Last hour", "7d": "Last week", "3650d": "All time" };
const FIELDS = {
  self_ns: "All phases",
  load_self_ns: "Load",
  verify_ns: "Verify",
  prepare_ns: "Prepare",
  resolve_ns: "Resolve",
  init_self_ns: "Init",
};

export function statisticsPage({ signal }: Page): Node {
  setTitle("Statistics");
  const figure = numeric<Statistic>;
  const grid = new Grid<Statistic>(signal, {
    label: "Self time across runs",
    columns: [
      { title: "Name", value: (row) => row.name || "(none)" },
      figure("Runs", (row) => row.count, count),
      figure("Median", (row) => row.median_ns, duration),
      figure("95th percentile", (row) => row.p95_ns, duration, 140),
      figure("Longest", (row) => row.max_ns, duration),
    ],
    key: (row) => row.name,
    sortBy: "Median",
    empty: "No run in that time has such a class.",
  });

  const tally = h("span.muted");
  let rows: Statistic[] = [];
  let search = "";
  const draw = () => grid.setRows(rows.filter(({ name }) => name.toLowerCase().includes(search)));

  // The server gives up a query whose caller has gone.
  let superseded = new AbortController();
  const query = async () => {
    superseded.abort();
    superseded = new AbortController();
    fill(tally, "reading…");
    const name = isolate.value.trim();
    const path =
      url`v1/stats/classes?by=${by.value}&field=${field.value}&since=${since.value}&limit=${PAGE}` +
      (name && url`&name=${name}`);
    const list = await get<List<Statistic> & { runs: number }>(
      path,
      AbortSignal.any([signal, superseded.signal]),
    );
    // A class that was made at run time has no jar, and medians cannot be added up.
    const jars = () => list.items.filter(({ name }) => name.includes(":"));
    rows =
      by.value === "source" ? jars().map((row) => ({ ...row, name: place(row.name) })) : list.items;
    fill(tally, `${count(list.runs)} runs`, list.next !== null && `, the top ${count(PAGE)}`);
    draw();
  };
  const refresh = () => start(query());
  const isolate = h("input", { placeholder: "Any isolate", ariaLabel: "Isolate name" });
  isolate.onchange = refresh;
  const by = choice("Group", GROUPS, refresh);
  const field = choice("Phase", FIELDS, refresh);
  const since = choice("Period", PERIODS, refresh);
  const filter = searchBox("Filter by name", (text) => {
    search = text;
    draw();
  });
  refresh();

  const title = h("span", {}, "Self time across runs ", tally);
  const element = card(title, [filter, isolate, by, field, since], grid.element);
  element.classList.add("whole");
  return element;
}
