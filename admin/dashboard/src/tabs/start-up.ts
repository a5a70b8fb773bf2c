/** Why it starts slowly: the causes of the time to ready, and the chart of its threads. */
import { download } from "../activity";
import type { ClassRecord } from "../api";
import { card, facts, fill, h, pill, type Child } from "../dom";
import { count, duration } from "../format";
import {
  followStart,
  readStart,
  READY_HINT,
  toneOf,
  type Account,
  type Start,
} from "../profile/start";
import { buildTimeline } from "../profile/timeline";
import { legend, splitBar } from "../profile/tones";
import { keptChoice, keptSearch, searchText } from "../view";
import { callStack } from "../widgets/call-stack";
import { ClassDetail } from "../widgets/class-detail";
import { Flame } from "../widgets/flame";
import type { Span } from "../widgets/spans";
import { causeFacts, causeGrid, classGrid, members, rank, type RankedCause } from "./causes";
import { totalTimes } from "./phases";
import { refreshButton, type Tab, type TabContext } from "./tab";

const WITHOUT_PROFILE =
  "It ran under an older Atoll, or the profile was lost. Only its classes are shown, " +
  "so the time in main and other code is missing.";

const LONG_START_NS = 15e9;

function isOverdue({ state, total_ns }: Account): boolean {
  return state === "cut" || (state === "starting" && total_ns > LONG_START_NS);
}

function standing({ state, total_ns }: Account): HTMLElement {
  const time = duration(total_ns);
  if (state === "starting") return pill("starting", `Still starting, ${time} so far`);
  if (state === "ready") return pill("running", `Ready after ${time}`);
  return pill("exited", state === "ended" ? `Ended after ${time}` : `Not ready after ${time}`);
}

function summary({ sampled, records }: Start, hasRule: boolean): Child[] {
  if (sampled) {
    const { account } = sampled;
    return [
      h("div.title", {}, h("h2", {}, account.summary), standing(account)),
      splitBar(account.kinds.map((kind) => [toneOf(kind), kind.ns])),
      isOverdue(account) && !hasRule && h("p.muted", {}, READY_HINT),
    ];
  }
  if (records.length === 0)
    return [h("h2", {}, "Nothing was recorded: it never ran, or ran with -Xrecords:off.")];
  const { load, link, resolve, init } = totalTimes(records);
  return [
    h("h2", {}, "This run has no start-up profile."),
    h("p.muted", {}, WITHOUT_PROFILE),
    splitBar([
      ["load", load],
      ["link", link + resolve],
      ["init", init],
    ]),
  ];
}

class StartUpView {
  readonly element: HTMLElement;
  private readonly flame: Flame;
  private readonly detail: ClassDetail;
  private readonly causes: ReturnType<typeof causeGrid>;
  private readonly classes: ReturnType<typeof classGrid>;
  private readonly search: HTMLInputElement;
  private readonly list: HTMLSelectElement;
  private readonly lost = h("div.banner");
  private readonly summary = h("section.card.verdict", { ariaLabel: "Summary" });
  private readonly figures = h("div.page");
  private readonly listTitle = h("span");
  private readonly wholeRun = h("button", { onclick: () => this.zoom("end") }, "Whole run");
  private readonly hasRule: boolean;
  private start: Start = { sampled: undefined, records: [], dropped: 0 };
  private limits = { home: 0, end: 0 };
  private longestNs = 0;
  /** Shows the user's selection again from newer figures. Until there is one, the largest cause. */
  private showSelected: (() => void) | undefined;

  constructor(context: TabContext) {
    const { signal, isolate, path } = context;
    this.hasRule = Boolean(isolate.spec?.ready?.port ?? isolate.spec?.ready?.log);
    this.flame = new Flame(signal);
    this.flame.onSelect = (span) => this.selectSpan(span);
    this.detail = new ClassDetail(signal, isolate.id, (id) => this.selectClass(id));
    this.causes = causeGrid(signal, (cause) => this.selectCause(cause));
    this.classes = classGrid(
      signal,
      () => this.longestNs,
      ({ id }) => this.selectClass(id),
    );
    this.search = keptSearch(signal, "q", "Find a class or method", () => this.filter());
    const lists = { causes: "Causes", classes: "Classes" };
    this.list = keptChoice(signal, "list", "List", lists, () => this.filter());

    const tools = [
      legend(["method", "library", "load", "link", "init", "waited"]),
      h("button", { onclick: () => this.zoom("home") }, "Reset zoom"),
      this.wholeRun,
      refreshButton(context),
      download("Trace", `${path}/trace`, `isolate-${isolate.id}-trace.json`),
    ];
    const grids = [this.causes.element, this.classes.element];
    const lister = card(this.listTitle, [this.search, this.list], ...grids);
    fill(
      this.figures,
      h("div.pair", {}, lister, this.detail.element),
      card("By thread", tools, this.flame.element),
    );
    this.element = h("div.page.start-up", {}, this.lost, this.summary, this.figures);
  }

  show(start: Start): void {
    this.start = start;
    const { sampled, records, dropped } = start;
    const timeline = buildTimeline(start);
    this.limits = timeline;
    this.longestNs = records.reduce((longest, { self_ns }) => Math.max(longest, self_ns), 0);
    fill(this.lost, dropped > 0 && `${count(dropped)} class records were lost.`);
    fill(this.summary, ...summary(start, this.hasRule));
    this.list.hidden = !sampled;
    this.figures.hidden = !sampled && records.length === 0;
    this.wholeRun.hidden = timeline.end <= timeline.home;
    this.flame.setTimeline(timeline);
    this.filter();
    if (this.showSelected) this.showSelected();
    else this.showLargest();
  }

  private get ranked(): RankedCause[] {
    return this.start.sampled ? rank(this.start.sampled.account) : [];
  }

  private zoom(limit: "home" | "end"): void {
    this.flame.show(0, this.limits[limit]);
  }

  /** Most classes are too small to be a cause, so a search that finds none goes on to them. */
  private filter(): void {
    const text = searchText(this.search);
    const causes = this.ranked.filter((cause) => cause.text.toLowerCase().includes(text));
    const listsClasses = this.list.value === "classes" || causes.length === 0;
    fill(this.listTitle, listsClasses ? "Costliest classes" : "Largest causes");
    this.causes.element.hidden = listsClasses;
    this.classes.element.hidden = !listsClasses;
    this.causes.setRows(causes);
    this.classes.setRows(
      this.start.records.filter(({ name }) => name.toLowerCase().includes(text)),
    );
    this.flame.search(text);
  }

  private showLargest(): void {
    const [cause] = this.ranked;
    const record = this.start.records.find(({ self_ns }) => self_ns === this.longestNs);
    if (cause) this.showCause(cause);
    else if (record) this.detail.show(record);
  }

  private recordOf({ kind, name }: RankedCause): ClassRecord | undefined {
    const namesakes = kind === "method" ? [] : this.start.records.filter((r) => r.name === name);
    return namesakes.sort((a, b) => b.self_ns - a.self_ns)[0];
  }

  private showCause(cause: RankedCause): void {
    const record = this.recordOf(cause);
    const stack = cause.stack.length > 0 ? callStack("Spent in", cause.stack) : undefined;
    const parts = !cause.name && members(cause, this.start, (id) => this.selectClass(id));
    if (record) this.detail.show(record, stack);
    else this.detail.showOther(cause.text, stack ?? parts, causeFacts(cause));
  }

  private selectCause(cause: RankedCause): void {
    const record = this.recordOf(cause);
    this.flame.reveal((span) => (record ? span.record === record : span.name === cause.name));
    this.showCause(cause);
    this.showSelected = () => {
      const latest = this.ranked.find(({ key }) => key === cause.key);
      if (latest) this.showCause(latest);
    };
  }

  private selectClass(id: number, reveal = true): void {
    if (reveal) this.flame.reveal(({ record }) => record?.id === id);
    this.classes.reveal(id);
    this.showSelected = () => {
      const record = this.start.records.find((each) => each.id === id);
      if (record) this.detail.show(record);
    };
    this.showSelected();
  }

  private selectSpan({ record, name, start, end, frame, line }: Span): void {
    if (record) {
      this.selectClass(record.id, false);
      return;
    }
    const frames = this.start.sampled?.calls.stack(frame ?? -1) ?? [];
    const times = facts([
      ["Time", `about ${duration(end - start)}`],
      ["From", duration(start)],
      ["On", line.lane.title],
    ]);
    this.detail.showOther(name, frames.length > 0 && callStack("First seen in", frames), times);
    this.showSelected = () => undefined;
  }
}

export const startUpTab: Tab = async (context) => {
  const view = new StartUpView(context);
  await followStart(context.signal, context.isolate.id, readStart, (start) => view.show(start));
  return view.element;
};
