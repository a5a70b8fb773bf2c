/** Two runs side by side: what has changed, their charts on one scale, and what differs in them. */
import { explain, poll, start } from "../activity";
import { ApiError, get, PAGE, withQuery, type Isolate, type List, type Schemas } from "../api";
import { card, field, fill, h, note, pill } from "../dom";
import { age, change, count, duration, label } from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { followStart, readStart } from "../profile/start";
import { buildTimeline } from "../profile/timeline";
import { keptChoice, keptSearch, searchText } from "../view";
import { Flame } from "../widgets/flame";
import { Grid, numeric } from "../widgets/grid";
import type { Timeline } from "../widgets/spans";
import { differencesOf, tally, verdict, type Difference } from "./verdict";

const SUGGESTIONS = 200;
const SMALL_CHANGE_NS = 100_000;
const SETTLE_MS = 120;

type Comparison = Schemas["Comparison"];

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

/** Each chart follows its own run while that starts. Both have the longer one's scale. */
function charts(signal: AbortSignal, { a, b }: Comparison) {
  const timelines = new Map<Flame, Timeline>();
  const rescale = () => {
    const home = Math.max(...[...timelines.values()].map((timeline) => timeline.home));
    const end = Math.max(...[...timelines.values()].map((timeline) => timeline.end));
    for (const [flame, timeline] of timelines) flame.setTimeline({ ...timeline, home, end });
  };
  const flames: Flame[] = [];
  const cards = [a, b].map((run) => {
    const flame = new Flame(signal);
    flames.push(flame);
    flame.onZoom = (from, to) => flames.forEach((each) => each.show(from, to));
    start(
      followStart(signal, run.id, readStart, (latest) => {
        timelines.set(flame, buildTimeline(latest));
        rescale();
      }),
    );
    const title = h("a", { href: links.isolate(run.id) }, `${label(run)} (id ${run.id})`);
    return card(title, [], flame.element);
  });
  const highlight = (text: string) => flames.forEach((flame) => flame.search(text));
  return { element: h("div.pair", {}, ...cards), highlight };
}

function differenceGrid(signal: AbortSignal, onSelect: (row: Difference) => void) {
  const figure = numeric<Difference>;
  return new Grid<Difference>(signal, {
    label: "Differences",
    columns: [
      { title: "Name", value: (row) => row.name },
      { title: "Kind", width: 110, value: (row) => row.kind, cell: (row) => pill(row.kind) },
      figure("Before", (row) => row.a_ns, duration),
      figure("After", (row) => row.b_ns, duration),
      {
        ...figure("Change", (row) => Math.abs(row.delta_ns), duration, 130),
        cell: (row) => change(row.delta_ns) + (row.open ? " so far" : ""),
      },
    ],
    key: (row) => row.name,
    sortBy: "Change",
    empty: "No such difference.",
    onSelect,
  });
}

/** The first is the one that the table opens on: the methods, if only they have changed. */
function groupings(classes: Comparison, methods: Comparison | undefined): Record<string, string> {
  const hasChanges = (comparison?: Comparison) =>
    comparison && differencesOf(comparison).length > 0;
  const [byClass, byMethod] = [{ class: "By class" }, { method: "By method" }];
  return classes.verdict !== "starting" && !hasChanges(classes) && hasChanges(methods)
    ? { ...byMethod, ...byClass }
    : { ...byClass, ...byMethod };
}

/** The server filters, since it sends only the largest of each kind. */
function differences(
  signal: AbortSignal,
  path: string,
  groups: Record<string, string>,
  highlight: (text: string) => void,
) {
  const grid = differenceGrid(signal, (row) => highlight(row.name.toLowerCase()));
  const counts = h("span.muted");
  const problem = h("div.banner");
  let superseded = new AbortController();
  const refresh = async (afterMs = 0) => {
    superseded.abort();
    superseded = new AbortController();
    const reading = AbortSignal.any([signal, superseded.signal]);
    await new Promise((resolve) => setTimeout(resolve, afterMs));
    const min_delta_ns = least.value === "small" ? SMALL_CHANGE_NS : undefined;
    const query = { by: by.value, q: searchText(search), min_delta_ns, limit: PAGE };
    try {
      const comparison = await get<Comparison>(withQuery(path, query), reading);
      const rows = differencesOf(comparison);
      const isCut = Object.values(comparison.counts).some((length) => length > PAGE);
      grid.setRows(rows);
      fill(counts, tally(comparison), isCut && `; the largest ${count(PAGE)} of a kind are listed`);
      fill(problem);
    } catch (error) {
      if (reading.aborted) return;
      grid.setRows([]);
      fill(counts);
      fill(problem, explain(error));
    }
  };
  const redraw = () => void refresh();
  const by = keptChoice(signal, "by", "By", groups, redraw);
  const amounts = { noise: "Beyond the noise", small: "All from 0.1 ms" };
  const least = keptChoice(signal, "least", "Changes to list", amounts, redraw);
  const search = keptSearch(signal, "q", "Find a class or method", (text) => {
    highlight(text);
    void refresh(SETTLE_MS);
  });
  highlight(searchText(search));
  const title = h("span", {}, "Differences ", counts);
  return { element: card(title, [search, by, least], problem, grid.element), refresh };
}

/** The same question by class and by method. Runs without a profile have no answer to the second. */
async function judge(signal: AbortSignal, a: string, b: string) {
  const ask = (query: Record<string, string>) =>
    get<Comparison>(withQuery("v1/stats/compare", { ...query, limit: 1 }), signal);
  const classes = await ask({ a, b });
  const ids = { a: classes.a.id, b: classes.b.id };
  const methods = await ask({ ...ids, by: "method" }).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
  return { ids, classes, methods };
}

async function results(signal: AbortSignal, a: string, b: string): Promise<HTMLElement[]> {
  if (!a || !b) return [h("section.card", {}, note("Choose two runs to see what changed."))];
  try {
    const { ids, classes, methods } = await judge(signal, a, b);
    const summary = h("div.page", {}, ...verdict(classes, methods));
    const { element, highlight } = charts(signal, classes);
    const list = differences(
      signal,
      withQuery("v1/stats/compare", ids),
      groupings(classes, methods),
      highlight,
    );
    await list.refresh();
    if (classes.verdict === "starting")
      poll(signal, 1000, async () => {
        const latest = await judge(signal, ids.a, ids.b);
        await list.refresh();
        fill(summary, ...verdict(latest.classes, latest.methods));
        return latest.classes.verdict === "starting";
      });
    return [summary, element, list.element];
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
  return h("div.page.compare", {}, chooser(runs.items, a, b), ...shown);
}
