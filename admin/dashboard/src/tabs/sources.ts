/** Time by jar and by package, and the jars from which no class came. */
import { getAll, type ClassRecord, type List, type Schemas } from "../api";
import { card, h, note } from "../dom";
import { count, duration, place } from "../format";
import { phaseLegend } from "../widgets/flame";
import { Grid, numeric } from "../widgets/grid";
import { phaseBars, TIMED_PHASES, totalTimes, type PhaseTimes } from "./phases";
import { refreshButton, type Tab } from "./tab";

interface Group {
  name: string;
  classes: number;
  self: number;
  times: PhaseTimes;
}

function groupBy(records: ClassRecord[], nameOf: (record: ClassRecord) => string): Group[] {
  const members = new Map<string, ClassRecord[]>();
  for (const record of records) {
    const name = nameOf(record);
    const group = members.get(name) ?? [];
    members.set(name, group);
    group.push(record);
  }
  return [...members].map(([name, group]) => ({
    name,
    classes: group.length,
    self: group.reduce((sum, record) => sum + record.self_ns, 0),
    times: totalTimes(group),
  }));
}

function groupGrid(signal: AbortSignal, title: string, groups: Group[]): HTMLElement {
  const longest = groups.reduce((most, { self }) => Math.max(most, self), 0);
  const grid = new Grid<Group>(signal, {
    label: `Time by ${title.toLowerCase()}`,
    columns: [
      { title, value: (row) => row.name },
      numeric("Classes", (row) => row.classes, count, 84),
      numeric("Self", (row) => row.self, duration, 84),
      {
        title: "By phase",
        width: 130,
        value: (row) => -row.self,
        cell: (row) => phaseBars(row.times, longest),
      },
    ],
    key: (row) => row.name,
    sortBy: "Self",
    empty: "It has loaded no class of its own.",
  });
  grid.setRows(groups);
  return grid.element;
}

const sourceOf = ({ source }: ClassRecord) => place(source);
const packageOf = ({ name }: ClassRecord) =>
  name.slice(0, Math.max(0, name.lastIndexOf("."))) || "(unnamed)";

export const sourcesTab: Tab = async (context) => {
  const { signal, path } = context;
  const [{ items: records }, classpath] = await Promise.all([
    context.classes(),
    getAll<List<Schemas["ClassPathEntry"]>>(`${path}/classpath`, signal),
  ]);
  const unused = classpath.items.filter((entry) => entry.classes === 0);
  const items = unused.map((entry) => h("li", {}, entry.path, !entry.exists && " (missing)"));
  const tally = h("span.muted", {}, `${count(unused.length)} of ${count(classpath.total)}`);
  return h(
    "div.page",
    {},
    h(
      "div.pair",
      {},
      card(
        "Time by jar",
        [phaseLegend(TIMED_PHASES)],
        groupGrid(signal, "Source", groupBy(records, sourceOf)),
      ),
      card("Time by package", [], groupGrid(signal, "Package", groupBy(records, packageOf))),
    ),
    card(
      h("span", {}, "Never used ", tally),
      [refreshButton(context)],
      items.length > 0 && h("ul.paths", { ariaLabel: "Never used" }, ...items),
      note(
        items.length > 0
          ? "No class came from these. They may still hold resources, or classes for later."
          : "Every entry of the class path gave a class.",
      ),
    ),
  );
};
