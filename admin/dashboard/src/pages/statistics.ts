/** What costs the most time across all runs in the history, by class, package or jar. */
import { getSlice, withQuery, type List, type Schemas } from "../api";
import { card, fill, h } from "../dom";
import { count, duration, place } from "../format";
import { setTitle, type Page } from "../page";
import { kept, keptChoice, keptSearch } from "../view";
import { Grid, stored } from "../widgets/grid";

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
  const figure = stored<Statistic>;
  const grid = new Grid<Statistic>(signal, {
    label: "Self time across runs",
    columns: [
      {
        title: "Name",
        field: "name",
        value: ({ name }) => (by.value === "source" ? place(name) : name || "(none)"),
      },
      figure("Runs", "count", count),
      figure("Median", "median_ns", duration),
      figure("95th percentile", "p95_ns", duration, 140),
      figure("Longest", "max_ns", duration),
    ],
    key: (row) => row.name,
    sortBy: "Median",
    empty: "Nothing in the runs of that time matches.",
  });

  const tally = h("span.muted");
  const query = () => {
    fill(tally, "reading…");
    const path = withQuery("v1/stats/classes", {
      by: by.value,
      field: field.value,
      since: since.value,
      name: isolate.value.trim(),
      q: filter.value.trim(),
    });
    grid.setSource(async (slice, reading) => {
      const list = await getSlice<List<Statistic> & { runs: number }>(path, slice, reading);
      fill(tally, `${count(list.total)} in ${count(list.runs)} runs`);
      return list;
    });
  };
  const name = kept(signal, "isolate");
  const isolate = h("input", { placeholder: "Any isolate", ariaLabel: "Isolate name" });
  isolate.value = name.get();
  isolate.onchange = () => {
    name.set(isolate.value.trim());
    query();
  };
  const by: HTMLSelectElement = keptChoice(signal, "by", "Group", GROUPS, query);
  const field = keptChoice(signal, "phase", "Phase", FIELDS, query);
  const since = keptChoice(signal, "since", "Period", PERIODS, query);
  const filter = keptSearch(signal, "q", "Filter by name", query);
  query();

  const title = h("span", {}, "Self time across runs ", tally);
  const element = card(title, [filter, isolate, by, field, since], grid.element);
  element.classList.add("whole");
  return element;
}
