/** Every class record, to sort and search. */
import { download, start } from "../activity";
import { getAll, type ClassRecord } from "../api";
import { card, choice, fill, h, searchBox } from "../dom";
import { count, duration, place, size } from "../format";
import { ClassDetail } from "../widgets/class-detail";
import { Grid, numeric, type Column } from "../widgets/grid";
import { refreshButton, type Classes, type Tab } from "./tab";

const ORIGINS = {
  own: "Parsed and shared",
  parsed: "Parsed",
  shared: "Shared",
  template: "Template",
};

const figure = numeric<ClassRecord>;
const COLUMNS: Column<ClassRecord>[] = [
  { title: "Class", value: (row) => row.name },
  figure("Self", (row) => row.self_ns, duration, 84),
  figure("At", (row) => row.start_ns, duration, 84),
  figure("Load", (row) => row.load_ns, duration, 84),
  figure("Verify", (row) => row.verify_ns, duration, 84),
  figure("Prepare", (row) => row.prepare_ns, duration, 92),
  figure("Resolve", (row) => row.resolve_ns, duration, 92),
  figure("Init", (row) => row.init_ns, duration, 84),
  figure("Init self", (row) => row.init_self_ns, duration, 92),
  figure("Size", (row) => row.size_bytes, size, 84),
  { title: "State", width: 92, value: (row) => row.state },
  { title: "Origin", width: 84, value: (row) => row.origin },
  { title: "Loader", width: 96, value: (row) => row.loader },
];

export const classesTab: Tab = async (context) => {
  const { signal, isolate, path } = context;
  const own = (await context.classes()).items;
  let template: ClassRecord[] | undefined;
  let search = "";

  const detail = new ClassDetail(signal, isolate.id, (classId) => {
    const record = own.find(({ id }) => id === classId);
    if (record) detail.show(record);
    grid.reveal(classId);
  });
  const grid = new Grid<ClassRecord>(signal, {
    label: "Classes",
    columns: COLUMNS,
    key: (row) => (row.origin === "template" ? -row.id : row.id),
    sortBy: "Self",
    empty: "No class matches.",
    onSelect: (row) => detail.show(row),
  });

  const tally = h("span.muted");
  const draw = async () => {
    if (origin.value === "template")
      template ??= (await getAll<Classes>(`${path}/classes?origin=template`, signal)).items;
    const all = (origin.value === "template" ? template : own) ?? [];
    const rows = all.filter(
      (row) =>
        (origin.value === "own" || row.origin === origin.value) &&
        `${row.name} ${place(row.source)}`.toLowerCase().includes(search),
    );
    grid.setRows(rows);
    fill(tally, count(rows.length), rows.length < all.length && ` of ${count(all.length)}`);
  };
  const origin = choice("Origin", ORIGINS, () => start(draw()));
  const filter = searchBox("Filter by name or jar", (text) => {
    search = text;
    start(draw());
  });
  await draw();
  grid.choose(0);

  const csv = download("CSV", `${path}/classes?format=csv`, `isolate-${isolate.id}-classes.csv`);
  const tools = [filter, origin, refreshButton(context), csv];
  return h(
    "div.page",
    {},
    card(h("span", {}, "Classes ", tally), tools, grid.element),
    detail.element,
  );
};
