/** Where its threads spend their time: during the start or, when asked, in the next seconds. */
import { action, save } from "../activity";
import { isAlive, request, withQuery } from "../api";
import { card, choice, fill, h, type Child } from "../dom";
import { duration, percent } from "../format";
import { Calls, type Activity, type Profile } from "../profile/calls";
import { isWanted, weigh, type Mode } from "../profile/filter";
import { Graph, type MethodTime } from "../profile/graph";
import { followStart, readSampled, type Account } from "../profile/start";
import { legend, splitBar, TONES } from "../profile/tones";
import { keptChoice, keptSearch, searchText } from "../view";
import { Flame } from "../widgets/flame";
import { Grid, numeric } from "../widgets/grid";
import type { Tab, TabContext } from "./tab";

const DURATIONS = { s5: "5 s", s1: "1 s", s10: "10 s", s30: "30 s" };
const MODES: Record<Mode, string> = { wall: "Wall time", cpu: "CPU" };

/** A start has an account, and a recording has seconds. */
interface Source {
  calls: Calls;
  account?: Account;
  seconds?: number;
}

function describe({ calls, account }: Source): string {
  const time = duration(account?.total_ns ?? calls.profile.duration_ns);
  if (!account) return `A recording of ${time}`;
  return account.state === "starting" ? `Still starting, ${time} so far` : `The start, ${time}`;
}

class ProfileView {
  readonly element: HTMLElement;
  private readonly flame: Flame;
  private readonly grid: Grid<MethodTime>;
  private readonly search: HTMLInputElement;
  private readonly mode: HTMLSelectElement;
  private readonly title = h("span", {}, "Profile");
  private readonly filters = h("div.tools");
  private readonly split = h("div.filtered");
  private readonly back = h(
    "button",
    { onclick: () => this.show(this.start) },
    "Back to the start",
  );
  private start: Source | undefined;
  private shown: Source | undefined;
  private graph = new Graph([]);
  private methods: MethodTime[] = [];
  /** The labels of the lists of threads and activities, which are made anew when those change. */
  private listed = "";
  private threads = h("select");
  private activities = h("select");

  constructor(private readonly context: TabContext) {
    const { signal, isolate } = context;
    this.flame = new Flame(signal, "Flame graph");
    this.flame.onSelect = ({ name }) => this.grid.reveal(name);
    this.grid = this.methodGrid();
    this.search = keptSearch(signal, "q", "Find a method", () => this.find());
    this.mode = keptChoice(signal, "mode", "Measure", MODES, () => this.draw());

    const length = choice("How long to record", DURATIONS);
    const record = action("Record", () => this.record(Number(length.value.slice(1))));
    const tools = [this.back, isAlive(isolate) && length, isAlive(isolate) && record];
    this.element = h(
      "div.page.profile",
      {},
      card(this.title, tools, this.filters, this.split, this.flame.element),
      card("Methods", [], this.grid.element),
    );
  }

  /** A newer reading of the start does not take the place of a recording. */
  setStart(start: Source | undefined): void {
    this.start = start;
    if (!this.shown?.seconds) this.show(start);
  }

  private async record(seconds: number): Promise<void> {
    const { path, signal } = this.context;
    const query = { seconds, format: "json" };
    // Unlike get, this does not record again by itself after an outage.
    const answer = await request(withQuery(`${path}/profile`, query), { signal });
    this.show({ calls: new Calls((await answer.json()) as Profile), seconds });
  }

  private methodGrid(): Grid<MethodTime> {
    const share = (ns: number | null) => percent((100 * (ns ?? 0)) / this.graph.totalNs);
    return new Grid<MethodTime>(this.context.signal, {
      label: "Methods",
      columns: [
        { title: "Method", value: (row) => row.name },
        numeric("Self", (row) => row.selfNs, duration),
        numeric("Self %", (row) => row.selfNs, share),
        numeric("Total", (row) => row.totalNs, duration),
        numeric("Total %", (row) => row.totalNs, share),
      ],
      key: (row) => row.name,
      sortBy: "Self",
      empty: "No such method was sampled.",
      onSelect: (row) => this.flame.reveal(({ name }) => name === row.name),
    });
  }

  private show(source: Source | undefined): void {
    this.shown = source;
    this.back.hidden = !this.start || source === this.start;
    fill(this.title, source ? describe(source) : "Profile");
    if (source) this.offerFilters(source);
    this.draw();
  }

  /** At first a start shows what it waited on, and a recording what was not idle. */
  private offerFilters(source: Source): void {
    const { calls, account } = source;
    const { signal } = this.context;
    const threads: Record<string, string> = {
      ...(account && { path: "Threads that the start waited on" }),
      all: "All threads",
      ...Object.fromEntries([...calls.threads].map(([id, name]) => [`t${id}`, name])),
    };
    const listed = JSON.stringify([threads, source.seconds]);
    if (listed === this.listed) return;
    this.listed = listed;
    const [all, busy] = [{ all: "All activities" }, { busy: "Without idle time" }];
    const activities = {
      ...(account ? { ...all, ...busy } : { ...busy, ...all }),
      ...Object.fromEntries(calls.profile.activities.map((name) => [name, TONES[name]])),
    };
    const prefix = account ? "" : "recorded.";
    const draw = () => this.draw();
    this.threads = keptChoice(signal, `${prefix}thread`, "Thread", threads, draw);
    this.activities = keptChoice(signal, `${prefix}activity`, "Activity", activities, draw);
    const choices = [this.search, this.mode, this.threads, this.activities];
    fill(this.filters, ...choices, legend(["method", "library"]), ...this.downloads(source));
  }

  /** The server keeps no recording, so to have one as pprof is to record again. */
  private downloads({ seconds }: Source): Child[] {
    const { path, isolate } = this.context;
    const name = () => `isolate-${isolate.id}-${this.mode.value}`;
    const collapsed = h(
      "button",
      { title: "Saves the stacks that the filters leave." },
      "Collapsed",
    );
    collapsed.onclick = () => save(new Blob([this.graph.collapsed()]), `${name()}.collapsed`);
    const pprof = action(seconds ? "Record as pprof" : "pprof", async () => {
      const span = seconds ? { seconds } : { phase: "startup" };
      const query = { ...span, mode: this.mode.value, format: "pprof" };
      const answer = await request(withQuery(`${path}/profile`, query));
      save(await answer.blob(), `${name()}.pprof`);
    });
    pprof.title = "Saves all threads and activities.";
    return [collapsed, pprof];
  }

  private draw(): void {
    const source = this.shown;
    this.filters.hidden = !source;
    const thread = this.threads.value;
    const threads = { path: source?.account?.path, all: undefined };
    const chosen =
      thread === "path" || thread === "all" ? threads[thread] : Number(thread.slice(1));
    const weights = source ? weigh(source.calls, this.mode.value as Mode, chosen) : [];
    const wanted = weights.filter((each) => isWanted(each, this.activities.value as Activity));
    this.graph = new Graph(wanted);
    this.methods = this.graph.methods();

    const hiddenNs = weights.reduce((sum, { ns }) => sum + ns, 0) - this.graph.totalNs;
    const hidden =
      wanted.length < weights.length && `The activity filter hides ${duration(hiddenNs)}.`;
    const nothing = source ? "No sample passes the filters." : "This run has no start-up profile.";
    fill(
      this.split,
      wanted.length > 0
        ? splitBar(wanted.map(({ activity, ns }) => [activity, ns]))
        : h("p", {}, nothing),
      hidden && h("p.muted", {}, hidden),
    );
    this.flame.element.hidden = wanted.length === 0;
    this.flame.setTimeline(this.graph.timeline());
    this.find();
  }

  private find(): void {
    const text = searchText(this.search);
    this.flame.search(text);
    this.grid.setRows(this.methods.filter(({ name }) => name.toLowerCase().includes(text)));
  }
}

export const profileTab: Tab = async (context) => {
  const view = new ProfileView(context);
  await followStart(context.signal, context.isolate.id, readSampled, ({ sampled }) =>
    view.setStart(sampled),
  );
  return view.element;
};
