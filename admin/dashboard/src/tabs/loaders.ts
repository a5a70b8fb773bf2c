/** The tree of class loaders. */
import { getAll, isAlive, type List, type Schemas } from "../api";
import { card, h, note, tail } from "../dom";
import { count, size } from "../format";
import { Grid, numeric } from "../widgets/grid";
import { refreshButton, type Tab } from "./tab";

type Loader = Schemas["Loader"];
type Branch = Loader & { depth: number; place: number };

/** Each loader after its parent. One whose parent is not listed is a root. */
function inTreeOrder(loaders: Loader[]): Branch[] {
  const children = new Map<string | null, Loader[]>(loaders.map(({ name }) => [name, []]));
  const roots: Loader[] = [];
  for (const loader of loaders) (children.get(loader.parent) ?? roots).push(loader);

  const branches: Branch[] = [];
  const pending = roots.reverse().map((loader) => ({ loader, depth: 0 }));
  for (let next; (next = pending.pop()); ) {
    const { loader, depth } = next;
    branches.push({ ...loader, depth, place: branches.length });
    for (const child of children.get(loader.name)?.reverse() ?? [])
      pending.push({ loader: child, depth: depth + 1 });
  }
  return branches;
}

function indented({ name, depth }: Branch): HTMLElement {
  const element = tail(h("span.name", {}, depth > 0 && h("span.muted", {}, "└ "), name));
  element.style.paddingLeft = `${Math.max(0, depth - 1) * 18}px`;
  return element;
}

export const loadersTab: Tab = async (context) => {
  const { items } = await getAll<List<Loader>>(`${context.path}/loaders`, context.signal);
  const grid = new Grid<Branch>(context.signal, {
    label: "Loaders",
    columns: [
      { title: "Loader", value: (row) => row.place, cell: indented },
      { title: "Class", value: (row) => row.class },
      numeric("Classes loaded", (row) => row.classes - row.template_classes, count, 130),
      numeric("From the template", (row) => row.template_classes, count, 150),
      numeric("Metaspace", (row) => row.metaspace_bytes, size, 120),
    ],
    key: (row) => row.name,
    empty: "No loaders.",
  });
  grid.setRows(inTreeOrder(items));
  const meaning =
    "The template's classes were there before this run began, and do not count as loaded." +
    (isAlive(context.isolate) ? " Classes that it has unloaded are left out here." : "");
  return card("Loaders", [refreshButton(context)], grid.element, note(meaning));
};
