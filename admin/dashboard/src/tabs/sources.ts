/** Time by jar and by package, and the jars from which no class came. */
import { getAll, type ClassRecord, type List, type Schemas } from "../api";
import { card, h, note } from "../dom";
import { count, duration, place } from "../format";
import { Grid, numeric } from "../widgets/grid";
import { phaseBars, phaseLegend, totalTimes, type PhaseTimes } from "./phases";
import { refreshButton, type Tab, type TabContext } from "./tab";

interface Group {
  name: string;
  classes: number;
  self: number;
  times: PhaseTimes;
}

type Entry = Schemas["ClassPathEntry"];
type ClassPath = List<Entry> & { known: boolean; complete: boolean };

/** The other records are for failed loads, and for work on the template's classes. */
const wasLoaded = (record: ClassRecord) => record.load_ns !== null && record.size_bytes !== null;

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
    classes: group.filter(wasLoaded).length,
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
      numeric("Loaded", (row) => row.classes, count, 84),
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

function entryItem(
  { path, exists, origin, parent }: Entry,
  parents: Set<string | null>,
): HTMLElement {
  const remarks = [
    !exists && "missing",
    parents.has(path) && "brings in other jars",
    origin === "manifest" && `in the manifest of ${parent?.split("/").pop()}`,
    origin === "module_path" && "on the module path",
  ].filter(Boolean);
  return h("li", {}, path, remarks.length > 0 && h("span.muted", {}, ` (${remarks.join("; ")})`));
}

function verdict({ known, complete, total }: ClassPath, unused: number): string {
  if (!known) return "Not known: this run's class path was not recorded.";
  if (total === 0) return "It had no class path.";
  if (unused === 0) return "Every entry of the class path gave a class.";
  if (!complete)
    return "Not known: class records are missing, so any entry may have given a class.";
  return "It had these at its launch, and no class came from them. They may still hold resources, or classes for later.";
}

function unusedCard(context: TabContext, classpath: ClassPath): HTMLElement {
  const unused = classpath.items.filter((entry) => entry.classes === 0);
  const parents = new Set(classpath.items.map((entry) => entry.parent));
  const isSure = classpath.known && classpath.complete;
  const tally =
    isSure && h("span.muted", {}, `${count(unused.length)} of ${count(classpath.total)}`);
  return card(
    h("span", {}, "Never used ", tally),
    [refreshButton(context)],
    isSure &&
      unused.length > 0 &&
      h(
        "ul.paths",
        { ariaLabel: "Never used" },
        ...unused.map((entry) => entryItem(entry, parents)),
      ),
    note(verdict(classpath, unused.length)),
  );
}

export const sourcesTab: Tab = async (context) => {
  const { signal, path } = context;
  const { items: records } = await context.classes();
  // Read last, so that no jar with a record above can be listed as unused.
  const classpath = await getAll<ClassPath>(`${path}/classpath`, signal);
  return h(
    "div.page",
    {},
    h(
      "div.pair",
      {},
      card("Time by jar", [phaseLegend()], groupGrid(signal, "Source", groupBy(records, sourceOf))),
      card("Time by package", [], groupGrid(signal, "Package", groupBy(records, packageOf))),
    ),
    unusedCard(context, classpath),
  );
};
