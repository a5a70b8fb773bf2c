/** Every class record, to sort and search. The server does both, for the table and for its CSV. */
import { download, poll, start } from "../activity";
import { get, getSlice, isAlive, orderOf, withQuery, type ClassRecord } from "../api";
import { card, fill, h, note, pill } from "../dom";
import { count, duration, size } from "../format";
import { keptChoice, keptSearch } from "../view";
import { ClassDetail } from "../widgets/class-detail";
import { Grid, stored, type Column } from "../widgets/grid";
import type { Classes, Tab, TabContext } from "./tab";

const ORIGINS = {
  own: "Parsed and shared",
  parsed: "Parsed",
  shared: "Shared",
  template: "Template",
};

const MEANING =
  "There can be more records than classes loaded: a failed load has one too, and so has a class of the template that this run linked or initialised.";

const isOpen = (record: ClassRecord) => record.state === "initializing";
const keyOf = (record: ClassRecord) => (record.origin === "template" ? -record.id : record.id);

function columns({ latest }: TabContext): Column<ClassRecord>[] {
  const figure = stored<ClassRecord>;
  /** An initialiser that has not returned has taken at least so long. */
  const growing = (title: string, field: "self_ns" | "init_ns" | "init_self_ns") => ({
    ...figure(title, field, duration, 92),
    cell: (row: ClassRecord) =>
      (isOpen(row) && row[field] !== null ? "≥ " : "") + duration(row[field]),
  });
  const state = (row: ClassRecord) =>
    isOpen(row) ? pill("starting", isAlive(latest()) ? "still running" : "unfinished") : row.state;
  return [
    { title: "Class", field: "name", value: (row) => row.name },
    growing("Self", "self_ns"),
    figure("At", "start_ns", duration, 84),
    figure("Load", "load_ns", duration, 84),
    figure("Verify", "verify_ns", duration, 84),
    figure("Prepare", "prepare_ns", duration, 88),
    figure("Resolve", "resolve_ns", duration, 88),
    growing("Init", "init_ns"),
    growing("Init self", "init_self_ns"),
    figure("Agents", "transform_ns", duration, 84),
    figure("Size", "size_bytes", size, 84),
    { title: "State", width: 126, field: "state", value: (row) => row.state, cell: state },
    { title: "Origin", width: 88, field: "origin", value: (row) => row.origin },
    { title: "Loader", width: 96, field: "loader", value: (row) => row.loader, cutsStart: true },
  ];
}

export const classesTab: Tab = (context) => {
  const { signal, isolate, path, latest } = context;
  let shown: ClassRecord | undefined;
  const show = (record: ClassRecord) => detail.show((shown = record));
  /** The record need not be among the rows that have been read. */
  const showByKey = async (key: number) => {
    const query = { id: Math.abs(key), origin: key < 0 ? "template" : undefined };
    const before = shown;
    const [record] = (await get<Classes>(withQuery(`${path}/classes`, query), signal)).items;
    if (record && shown === before) show(record);
  };
  const detail = new ClassDetail(signal, isolate.id, (classId) => {
    grid.reveal(classId);
    start(showByKey(classId));
  });
  const grid = new Grid<ClassRecord>(signal, {
    label: "Classes",
    columns: columns(context),
    key: keyOf,
    sortBy: "Self",
    empty: "No class matches.",
    onSelect: show,
  });

  const tally = h("span.muted");
  /** Whether a row that has been read grows with time alone. */
  let hasOpenRows = false;
  const ofOrigin = () =>
    withQuery(`${path}/classes`, { origin: origin.value === "own" ? undefined : origin.value });
  const matching = () => withQuery(ofOrigin(), { search: filter.value.trim() });
  const query = () => {
    const [all, wanted] = [ofOrigin(), matching()];
    grid.setSource(async (slice, reading) => {
      const [list, whole] = await Promise.all([
        getSlice<Classes>(wanted, slice, reading),
        all === wanted ? null : get<Classes>(withQuery(all, { limit: 1 }), reading),
      ]);
      hasOpenRows ||= list.items.some(isOpen);
      const lost = list.dropped > 0 && `; ${count(list.dropped)} records were lost`;
      fill(tally, count(list.total), whole && ` of ${count(whole.total)}`, lost);
      return list;
    });
  };
  const origin = keptChoice(signal, "origin", "Origin", ORIGINS, query);
  const filter = keptSearch(signal, "q", "Filter by name or jar", query);
  query();
  if (!grid.hasSelection) grid.choose(0);
  else if (/^-?\d+$/.test(grid.selection)) start(showByKey(Number(grid.selection)));

  let seen = isolate;
  poll(signal, 1000, async () => {
    const now = latest();
    const hasWorked = now.cpu_ns !== seen.cpu_ns || now.state !== seen.state;
    seen = now;
    if (hasWorked || hasOpenRows) {
      hasOpenRows = false;
      await grid.refresh();
      if (shown && isOpen(shown)) await showByKey(keyOf(shown));
    }
    return isAlive(now);
  });

  const csvPath = () => withQuery(matching(), { format: "csv", ...orderOf(grid.order) });
  const csv = download("CSV", csvPath, `isolate-${isolate.id}-classes.csv`);
  return h(
    "div.page",
    {},
    card(
      h("span", {}, "Class records ", tally),
      [filter, origin, csv],
      grid.element,
      note(MEANING),
    ),
    detail.element,
  );
};
