/** Why it starts slowly: the flame chart, the costliest classes, and what triggered each. */
import { download } from "../activity";
import type { ClassRecord } from "../api";
import { bar, card, h, note, searchBox } from "../dom";
import { count, duration } from "../format";
import { ClassDetail } from "../widgets/class-detail";
import { Flame } from "../widgets/flame";
import { Grid, numeric } from "../widgets/grid";
import { buildTimeline } from "../widgets/spans";
import { phaseBars, phaseTimes, TIMED_PHASES, totalTimes } from "./phases";
import { refreshButton, type Tab } from "./tab";

function phaseSummary(records: ClassRecord[]): HTMLElement {
  const times = totalTimes(records);
  const total = TIMED_PHASES.reduce((sum, phase) => sum + times[phase], 0);
  const keys = TIMED_PHASES.map((phase) =>
    h(`span.key.${phase}`, {}, `${phase} `, h("strong", {}, duration(times[phase]))),
  );
  const bars = TIMED_PHASES.map((phase) => bar(times[phase] / total, phase));
  return h("div.summary", {}, h("div.legend", {}, ...keys), h("div.stack", {}, ...bars));
}

export const startUpTab: Tab = async (context) => {
  const { signal, isolate, path } = context;
  const { items: records, dropped } = await context.classes();
  const title = "Class phases";
  if (records.length === 0)
    return card(title, [refreshButton(context)], note("It has loaded no class of its own."));

  const timeline = buildTimeline(records);
  const flame = new Flame(signal, timeline);
  const slowest = records.reduce((a, b) => (b.self_ns > a.self_ns ? b : a));
  const select = (classId: number) => {
    const record = records.find(({ id }) => id === classId);
    if (!record) return;
    detail.show(record);
    flame.reveal(classId);
    grid.reveal(classId);
  };
  const detail = new ClassDetail(signal, isolate.id, select);
  const grid = new Grid<ClassRecord>(signal, {
    label: "Classes by self time",
    columns: [
      { title: "Class", value: (row) => row.name },
      numeric("Self", (row) => row.self_ns, duration),
      {
        title: "By phase",
        width: 150,
        value: (row) => -row.self_ns,
        cell: (row) => phaseBars(phaseTimes(row), slowest.self_ns),
      },
    ],
    key: (row) => row.id,
    sortBy: "Self",
    empty: "No class has that name.",
    onSelect: (row) => select(row.id),
  });
  grid.setRows(records);
  flame.onSelect = (record) => {
    detail.show(record);
    grid.reveal(record.id);
  };
  requestAnimationFrame(() => select(slowest.id));

  const search = searchBox("Find a class", (text) => {
    flame.search(text);
    grid.setRows(records.filter(({ name }) => name.toLowerCase().includes(text)));
  });
  const zoom = (text: string, end: number) =>
    h("button", { onclick: () => flame.show(0, end) }, text);
  const tools = [
    search,
    zoom("Reset zoom", timeline.settled),
    timeline.end > timeline.settled && zoom("Whole run", timeline.end),
    refreshButton(context),
    download("Trace", `${path}/trace`, `isolate-${isolate.id}-trace.json`),
  ];
  return h(
    "div.page",
    {},
    h("div.banner", {}, dropped > 0 && `${count(dropped)} class records were lost.`),
    card(title, tools, phaseSummary(records), flame.element),
    h("div.pair", {}, card("Costliest classes", [], grid.element), detail.element),
  );
};
