/**
 * One program: the state of its latest run, what can be done to it, its charts, and tabs for the
 * rest. The page moves on with each restart, unless it was opened on an earlier run.
 */
import { action, poll } from "../activity";
import { ApiError, get, isAlive, QUICK_MS, url, type Isolate, type List } from "../api";
import { fill, h, pill, refill, type Child } from "../dom";
import { age, count, duration, endpoint, label, size, startUp } from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { statePill } from "../widgets/state-pill";
import { isInTrouble, lastError, rollback, rollbackCause, trouble } from "../widgets/trouble";
import { historyOf, Usage } from "../widgets/usage";
import { IsolateActions, type Runs } from "./isolate-actions";
import { Tabs } from "./isolate-tabs";

/** Pairs it with the run before it: of the same name or, if it has none, of the same program. */
async function compare(isolate: Isolate, signal: AbortSignal): Promise<void> {
  const kin = isolate.name ? url`name=${isolate.name}` : url`first_id=${isolate.first_id}`;
  const path = url`v1/isolates?state=all&spec=false&limit=1&cursor=${isolate.id}&` + kin;
  const [earlier] = (await get<List<Isolate>>(path, signal)).items;
  visit(links.compare(earlier?.id, isolate.id));
}

const times = (number: number) => (number === 1 ? "once" : `${count(number)} times`);

function subtitle(isolate: Isolate): string {
  const { spec } = isolate;
  return [
    spec?.main_class ?? spec?.jar ?? spec?.module ?? spec?.source_file,
    `id ${isolate.id}`,
    isolate.java_version !== null && `Java ${isolate.java_version}`,
    isolate.cell !== null && `in cell ${isolate.cell}, process ${isolate.pid}`,
    `created ${age(isolate.created_at)}`,
    (isAlive(isolate) || isolate.startup_ns !== null) && startUp(isolate),
    isolate.ports.length > 0 && `listens on ${isolate.ports.map(endpoint).join(", ")}`,
    isolate.restarts > 0 && `restarted ${times(isolate.restarts)}`,
    `${count(isolate.classes_loaded)} ${isolate.classes_loaded === 1 ? "class" : "classes"} loaded`,
    `${duration(isolate.cpu_ns)} of CPU`,
    isAlive(isolate) && `${size(isolate.resident_bytes)} resident`,
    isolate.wakes > 0 && `woken ${times(isolate.wakes)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** What has gone wrong with it, if anything. */
function problem(isolate: Isolate): Child[] {
  if (isInTrouble(isolate)) return trouble(isolate);
  if (isolate.rolled_back) return [`It was rolled back: ${rollbackCause(isolate)}`];
  return isAlive(isolate) ? [] : [isolate.reason ?? lastError(isolate)];
}

/** What is worth knowing of its place among its program's runs. */
function lineage({ shown, latest }: Runs): Child[] {
  if (shown.id !== latest.id) {
    const link = h("a", { href: links.program(latest.id) }, `isolate ${latest.id}`);
    const verb = latest.current ? "goes on as " : "last ran as ";
    const which = shown.rolled_back ? "This version is not in use" : "This is an earlier run";
    return [`${which}. The program ${verb}`, link, "."];
  }
  if (shown.on_trial) return ["This version is on trial. If it fails now, the last is put back."];
  if (shown.crash_loop || !shown.supervised) return [];
  if (!isAlive(shown)) return ["Its restart policy will start it again."];
  return [shown.last_error && `The run before this one crashed: ${lastError(shown)}`];
}

/** Where it has come from if it was restored, and otherwise why not. */
function origin({ restored, restored_from: id, snapshot_note: note }: Isolate): Child[] {
  const remark = note && `${note.charAt(0).toUpperCase()}${note.slice(1)}.`;
  if (!restored) return [remark && `It was not restored. ${remark}`];
  const captured = id
    ? h("a", { href: links.isolate(id) }, `isolate ${id}`)
    : "a run that is no longer in the history";
  const rest = "Its timings and classes are only those since.";
  return ["It was restored from a snapshot of ", captured, `. ${rest} ${remark ?? ""}`];
}

/** The part of the page that belongs to one run, and goes when the next takes its place. */
class RunView {
  private readonly leave = new AbortController();
  private readonly usage: Usage;
  private readonly charts: HTMLElement;
  private readonly tabs: Tabs;
  readonly elements: HTMLElement[];

  constructor(
    page: Page,
    public isolate: Isolate,
  ) {
    const signal = AbortSignal.any([page.signal, this.leave.signal]);
    this.usage = new Usage(signal, historyOf(isolate.id));
    this.charts = h("div.tiles.compact", {}, ...this.usage.elements);
    this.tabs = new Tabs(signal, page.admin, () => this.isolate);
    this.elements = [this.charts, ...this.tabs.elements];
  }

  update(isolate: Isolate): void {
    this.isolate = isolate;
    // Charts that came and went with each crash would move the tabs under the pointer.
    this.charts.hidden = !isAlive(isolate) || isolate.crash_loop;
    if (isAlive(isolate)) this.usage.update([isolate]);
    this.tabs.update();
  }

  close(): void {
    this.leave.abort();
  }
}

const read = (subject: string, query: string, signal: AbortSignal) =>
  get<Isolate>(url`v1/isolates/${subject}` + query, signal, QUICK_MS);

/** An address with a name stands for whoever holds the name, also after an unload and a new load. */
async function readLatest(subject: string, known: Isolate, signal: AbortSignal): Promise<Isolate> {
  const latest = await read(known.id, "?latest=true", signal);
  if (latest.current || subject !== latest.name) return latest;
  return read(subject, "", signal).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return latest;
    throw error;
  });
}

/** The failed version is its program's newest run, or the one before the run that was put back. */
async function readRollback(latest: Isolate, signal: AbortSignal): Promise<Isolate | undefined> {
  const path = url`v1/isolates?state=all&spec=false&limit=2&first_id=${latest.first_id}`;
  const [newest, before] = (await get<List<Isolate>>(path, signal)).items;
  if (newest?.rolled_back) return newest;
  return before?.rolled_back && !newest?.on_trial ? before : undefined;
}

function labels({ spec }: Isolate): HTMLElement[] {
  return Object.entries(spec?.labels ?? {}).map(([key, value]) => h("li", {}, `${key}=${value}`));
}

/** Makes the address name the program, so that a reload does not go back to an earlier run. */
function addressProgram(isolate: Isolate): void {
  const rest = location.hash.replace(/^#\/[^/]*\/[^/?]*/, "");
  history.replaceState(null, "", url`#/programs/${isolate.id}` + rest);
}

export async function isolatePage(page: Page, subject: string, isProgram: boolean): Promise<Node> {
  const { signal, admin } = page;
  const first = await read(subject, isProgram ? "?latest=true" : "", signal);
  const isNamed = subject === first.name;
  const latest = isProgram || first.current ? first : await readLatest(subject, first, signal);
  let runs: Runs = { shown: first, latest };
  let follows = latest.id === first.id;

  const name = h("h1");
  const state = h("span");
  const details = h("p.muted");
  const tags = h("ul.labels", { ariaLabel: "Labels" });
  const rolledBack = h("div.banner");
  const place = h("div.banner.notice");
  const snapshot = h("div.banner.notice");
  const reason = h("div.banner");
  const limits = h("div.banner.notice");
  let view = new RunView(page, first);
  const body = h("div.page", {}, ...view.elements);

  const update = (next: Runs) => {
    const { shown } = (runs = next);
    if (shown.id !== view.isolate.id) {
      if (!isNamed) addressProgram(shown);
      view.close();
      view = new RunView(page, shown);
      fill(body, ...view.elements);
    }
    view.update(shown);
    actions.update(runs);
    setTitle(label(shown));
    refill(name, label(shown));
    fill(
      state,
      statePill(shown),
      shown.restored && " ",
      shown.restored && pill("restored", "restored"),
    );
    refill(details, subtitle(shown));
    refill(tags, ...labels(shown));
    refill(place, ...lineage(runs));
    refill(snapshot, ...origin(shown));
    refill(reason, ...problem(shown));
    const met = shown.limits_met.join(", ");
    refill(limits, met && `It has met ${met}. Its log says what was refused.`);
  };
  /** Counts the user's changes, which an answer that was already on its way must not undo. */
  let changes = 0;
  const actions = new IsolateActions(runs, (changed) => {
    changes++;
    follows = true;
    if (!signal.aborted) update({ shown: changed, latest: changed });
  });
  update(runs);

  poll(signal, 1000, async () => {
    const before = changes;
    const latest = await readLatest(subject, runs.latest, signal);
    let shown = follows ? latest : runs.shown;
    if (!follows && isAlive(shown)) shown = await read(shown.id, "", signal);
    if (changes === before) update({ shown, latest });
  });

  poll(signal, 3000, async () => {
    const failed = follows && runs.latest.current && (await readRollback(runs.latest, signal));
    refill(rolledBack, ...(failed ? rollback(failed) : []));
  });

  const title = h("div", {}, h("div.title", {}, name, state), details, tags);
  const compareButton = action("Compare", () => compare(runs.shown, signal));
  const heading = h("header.heading", {}, title, compareButton, ...(admin ? actions.buttons : []));
  return h("div.page", {}, heading, place, snapshot, rolledBack, reason, limits, body);
}
