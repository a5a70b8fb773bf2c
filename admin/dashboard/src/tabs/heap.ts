/** What fills the heap, by class. Counting collects first, so it waits to be asked. */
import { action } from "../activity";
import { getAll, isAlive, type List, type Schemas } from "../api";
import { card, fill, h, note } from "../dom";
import { count, size } from "../format";
import { Grid, numeric } from "../widgets/grid";
import type { Tab } from "./tab";

type Entry = Schemas["HeapEntry"];

export const heapTab: Tab = ({ signal, isolate, path }) => {
  if (!isAlive(isolate)) return card("Heap", [], note("It has ended."));
  const grid = new Grid<Entry>(signal, {
    label: "Heap by class",
    columns: [
      { title: "Class", value: (row) => row.name },
      { title: "Loader", width: 160, value: (row) => row.loader },
      numeric("Instances", (row) => row.instances, count, 110),
      numeric("Size", (row) => row.size_bytes, size),
    ],
    key: (row) => `${row.loader ?? ""} ${row.name}`,
    sortBy: "Size",
    empty: "Counting the objects pauses this isolate for a full collection.",
  });
  grid.setRows([]);
  const tally = h("span.muted");
  const countObjects = action("Count objects", async () => {
    const list = await getAll<List<Entry> & { size_bytes: number }>(`${path}/heap`, signal);
    grid.setRows(list.items);
    fill(tally, size(list.size_bytes));
  });
  return card(h("span", {}, "Heap ", tally), [countObjects], grid.element);
};
