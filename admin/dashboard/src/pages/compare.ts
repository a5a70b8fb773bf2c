/** Two runs side by side: their flame charts on one scale, and the classes that differ. */
import {
  get,
  getAll,
  PAGE,
  url,
  type ClassRecord,
  type Isolate,
  type List,
  type Schemas,
} from "../api";
import { explain } from "../activity";
import { card, field, h, note, pill, searchBox } from "../dom";
import { age, change, count, duration, label } from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { Flame, phaseLegend } from "../widgets/flame";
import { Grid, numeric } from "../widgets/grid";
import { buildTimeline } from "../widgets/spans";

const KINDS = ["slower", "faster", "added", "dropped"] as const;
const SUGGESTIONS = 200;

type Comparison = Schemas["Comparison"];
type Difference = Schemas["Change"] & { kind: (typeof KINDS)[number] };

function chooser(runs: Isolate[], a: string, b: string): HTMLElement {
  const options = runs.map((run) =>
    h("option", { value: run.id }, `${label(run)}, ${age(run.created_at)}`),
  );
  const input = (value: string) => {
    const element = h("input", { value, required: true, placeholder: "An id or a name" });
    element.setAttribute("list", "runs");
    return element;
  };
  const [first, second] = [input(a), input(b)];
  const form = h(
    "form.heading.chooser",
    {},
    h("div", {}, h("h1", {}, "Compare two runs")),
    field("Before", first),
    field("After", second),
    h("datalist", { id: "runs" }, ...options),
    h("button.primary", {}, "Compare"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    visit(links.compare(first.value.trim(), second.value.trim()));
  };
  return form;
}

function totals({ a, b }: Comparison): HTMLElement {
  const tile = (
    title: string,
    before: number | null,
    after: number | null,
    format: typeof count,
  ) => {
    const ratio = before && after !== null && `${(after / before).toFixed(2)} ×`;
    const figure = h("strong", {}, `${format(before)} → ${format(after)}`);
    const figures = h("div.figure", {}, figure, h("span.muted", {}, ratio || null));
    return h("section.card.tile", {}, h("h2", {}, title), figures);
  };
  return h(
    "div.tiles",
    {},
    tile("Time to main", a.startup_ns, b.startup_ns, duration),
    tile("Time in class phases", a.total_ns, b.total_ns, duration),
    tile("Classes", a.classes, b.classes, count),
  );
}

async function charts(signal: AbortSignal, { a, b }: Comparison) {
  const sides = await Promise.all(
    [a, b].map(async (run) => {
      const list = await getAll<List<ClassRecord>>(url`v1/isolates/${run.id}/classes`, signal);
      return { run, timeline: buildTimeline(list.items) };
    }),
  );
  const home = Math.max(...sides.map(({ timeline }) => timeline.settled));
  const end = Math.max(...sides.map(({ timeline }) => timeline.end));
  const flames: Flame[] = [];
  const cards = sides.map(({ run, timeline }) => {
    const flame = new Flame(signal, timeline, home, end);
    flames.push(flame);
    flame.onZoom = (from, to) => flames.forEach((each) => each.show(from, to));
    const title = h("a", { href: links.isolate(run.id) }, `${label(run)} (id ${run.id})`);
    return card(title, [phaseLegend()], flame.element);
  });
  return { element: h("div.pair", {}, ...cards), flames };
}

function differences(signal: AbortSignal, comparison: Comparison, flames: Flame[]): HTMLElement {
  const rows = KINDS.flatMap((kind) => comparison[kind].map((row) => ({ ...row, kind })));
  const highlight = (text: string) => flames.forEach((flame) => flame.search(text));
  const figure = numeric<Difference>;
  const grid = new Grid<Difference>(signal, {
    label: "Differences",
    columns: [
      { title: "Class", value: (row) => row.name },
      { title: "Kind", width: 110, value: (row) => row.kind, cell: (row) => pill(row.kind) },
      figure("Before", (row) => row.a_ns, duration),
      figure("After", (row) => row.b_ns, duration),
      {
        ...figure("Change", (row) => Math.abs(row.delta_ns), duration, 110),
        cell: (row) => change(row.delta_ns),
      },
    ],
    key: (row) => row.name,
    sortBy: "Change",
    empty: "No class differs by 0.1 ms or more.",
    onSelect: (row) => highlight(row.name.toLowerCase()),
  });
  grid.setRows(rows);
  const search = searchBox("Find a class", (text) => {
    grid.setRows(rows.filter(({ name }) => name.toLowerCase().includes(text)));
    highlight(text);
  });
  const tally = KINDS.map((kind) => `${count(comparison.counts[kind])} ${kind}`).join(", ");
  return card(
    h("span", {}, "Self time by class ", h("span.muted", {}, tally)),
    [search],
    grid.element,
  );
}

async function results(signal: AbortSignal, a: string, b: string): Promise<HTMLElement[]> {
  if (!a || !b) return [h("section.card", {}, note("Choose two runs to see what changed."))];
  try {
    const path = url`v1/stats/compare?a=${a}&b=${b}&limit=${PAGE}`;
    const comparison = await get<Comparison>(path, signal);
    const { element, flames } = await charts(signal, comparison);
    return [totals(comparison), element, differences(signal, comparison, flames)];
  } catch (error) {
    return [h("div.banner", { role: "alert" }, explain(error))];
  }
}

export async function comparePage({ signal }: Page, a: string, b: string): Promise<Node> {
  setTitle("Compare");
  const path = `v1/isolates?state=all&spec=false&limit=${SUGGESTIONS}`;
  const [runs, shown] = await Promise.all([
    get<List<Isolate>>(path, signal),
    results(signal, a, b),
  ]);
  return h("div.page", {}, chooser(runs.items, a, b), ...shown);
}
