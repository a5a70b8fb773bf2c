/** What retains the heap, and what fills it by class. Counting collects, so it waits to be asked. */
import { action, download } from "../activity";
import { getAll, isAlive, type List, type Schemas } from "../api";
import { bar, card, fill, h, note, type Child } from "../dom";
import { count, duration, percent, size } from "../format";
import { Grid, numeric } from "../widgets/grid";
import type { Tab } from "./tab";

type Entry = Schemas["HeapEntry"];
type Retainer = Schemas["Retainer"];
type Heap = List<Entry> & {
  size_bytes: number;
  retained_bytes: number | null;
  retained_error: string | null;
  retainers: Retainer[];
  pause_ns: number;
};

/** After the first few, a retainer is listed only if it has this share of the heap. */
const ALWAYS_LISTED = 3;
const LEAST_SHARE = 0.02;

function retainerView({ name, path, retained_bytes }: Retainer, whole: number): HTMLElement {
  const share = retained_bytes / whole;
  return h(
    "li",
    {},
    h("strong", {}, size(retained_bytes)),
    h("span.muted", {}, percent(100 * share)),
    h("div.stack", {}, bar(share, "shared")),
    h("span", {}, ...path.map((step) => `${step} → `), h("strong", {}, name)),
  );
}

function retainersView(heap: Heap): Child[] {
  const { size_bytes, retained_bytes, retained_error, retainers, pause_ns } = heap;
  if (retained_bytes === null)
    return [note(`There are only counts, since ${retained_error ?? ""}.`)];
  const items = retainers
    .filter((each, rank) => rank < ALWAYS_LISTED || each.retained_bytes >= LEAST_SHARE * size_bytes)
    .map((each) => retainerView(each, size_bytes));
  const loose = size_bytes - retained_bytes;
  const looseText = ` ${size(loose)} is held only softly, or awaits a finalizer or cleaner.`;
  return [
    h("ol.retainers", { ariaLabel: "Retainers" }, ...items),
    note(
      `Each size is what would be freed with that object, of ${size(size_bytes)} in the heap.` +
        (loose >= LEAST_SHARE * size_bytes && loose >= 1 << 20 ? looseText : "") +
        ` Counting paused the isolate for ${duration(pause_ns)}.`,
    ),
  ];
}

export const heapTab: Tab = ({ signal, isolate, path, admin }) => {
  if (!isAlive(isolate)) return card("Heap", [], note("It has ended."));
  const grid = new Grid<Entry>(signal, {
    label: "Heap by class",
    columns: [
      { title: "Class", value: (row) => row.name },
      { title: "Loader", width: 160, value: (row) => row.loader },
      numeric("Instances", (row) => row.instances, count, 110),
      numeric("Size", (row) => row.size_bytes, size),
      numeric("Retained", (row) => row.retained_bytes, size),
    ],
    key: (row) => `${row.loader ?? ""} ${row.name}`,
    sortBy: "Size",
    empty: "Nothing has been counted yet.",
  });
  grid.setRows([]);
  const retainers = h("div", {}, note("Counting pauses this isolate for a full collection."));
  const countObjects = action("Count objects", async () => {
    const heap = await getAll<Heap>(`${path}/heap`, signal);
    grid.setRows(heap.items);
    fill(retainers, ...retainersView(heap));
  });
  const dump = download(
    "Download dump",
    `${path}/heap?format=hprof`,
    `isolate-${isolate.id}.hprof`,
  );
  dump.title = "An HPROF file for Eclipse MAT or VisualVM. It holds the program's secrets.";
  return h(
    "div.page",
    {},
    card("What retains the most", [countObjects, admin && dump], retainers),
    card("By class", [], grid.element),
  );
};
