/** One isolate: its state, what can be done to it, its charts, and tabs for the rest. */
import { action, explain, poll, toast } from "../activity";
import { get, isAlive, send, url, type Isolate, type List, type Schemas } from "../api";
import { fill, h, note } from "../dom";
import { age, count, duration, label, size } from "../format";
import { links, setTitle, visit, type Page } from "../page";
import { classesTab } from "../tabs/classes";
import { heapTab } from "../tabs/heap";
import { loadersTab } from "../tabs/loaders";
import { logsTab } from "../tabs/logs";
import { sourcesTab } from "../tabs/sources";
import { specTab } from "../tabs/spec";
import { startUpTab } from "../tabs/start-up";
import { classCache, pausing, type Tab } from "../tabs/tab";
import { threadsTab } from "../tabs/threads";
import { openDialog } from "../widgets/dialog";
import { statePill } from "../widgets/state-pill";
import { historyOf, Usage } from "../widgets/usage";

const TABS: Record<string, Tab> = {
  "Start-up": startUpTab,
  Classes: classesTab,
  Jars: sourcesTab,
  Loaders: pausing("Loaders", loadersTab),
  Threads: pausing("Threads", threadsTab),
  Heap: heapTab,
  Logs: logsTab,
  Spec: specTab,
};

/** The newest run of that name, of those that the rest of the query admits. */
async function namesake({ name }: Isolate, query: string, signal: AbortSignal) {
  if (!name) return undefined;
  const path = url`v1/isolates?state=all&spec=false&limit=1&name=${name}&` + query;
  return (await get<List<Isolate>>(path, signal)).items[0];
}

/** Pairs it with the run of the same name before it, if there is one. */
async function compare(isolate: Isolate, signal: AbortSignal): Promise<void> {
  const earlier = await namesake(isolate, url`cursor=${isolate.id}`, signal);
  visit(links.compare(earlier?.id, isolate.id));
}

function controls(isolate: Isolate, changed: (isolate: Isolate) => void) {
  const path = url`v1/isolates/${isolate.id}`;
  const confirm = (verb: string, text: string, work: () => Promise<void>) => () =>
    openDialog(`${verb} ${label(isolate)}?`, verb, [h("p", {}, text)], work);

  const collect = action("Collect garbage", async () => {
    const result = await send<Schemas["Collection"]>("POST", `${path}/gc`);
    const [before, after] = [size(result.heap_before_bytes), size(result.heap_after_bytes)];
    toast(`The heap went from ${before} to ${after} in ${duration(result.pause_ns)}.`);
  });
  const hibernate = action("Hibernate", async () => {
    const latest = await send<Isolate>("POST", `${path}/hibernate`);
    changed(latest);
    toast(`It now holds ${size(latest.resident_bytes)} of memory.`);
  });
  const restart = confirm(
    "Restart",
    "A new isolate with the same name and spec takes its place.",
    async () => {
      visit(links.isolate((await send<Isolate>("POST", `${path}/restart`)).id));
    },
  );
  const unload = confirm(
    "Unload",
    "It is stopped and its name is freed. Its logs and timings stay.",
    async () => {
      changed(await send<Isolate>("DELETE", path));
    },
  );
  return {
    collect,
    hibernate,
    restart: h("button", { onclick: restart }, "Restart"),
    unload: h("button.danger", { onclick: unload }, "Unload"),
  };
}

function subtitle(isolate: Isolate): string {
  const { spec } = isolate;
  return [
    spec?.main_class ?? spec?.jar ?? spec?.module ?? spec?.source_file,
    `id ${isolate.id}`,
    `created ${age(isolate.created_at)}`,
    isolate.startup_ns !== null && `${duration(isolate.startup_ns)} to main`,
    `${count(isolate.classes_loaded)} classes`,
    `${duration(isolate.cpu_ns)} of CPU`,
    isAlive(isolate) && `${size(isolate.resident_bytes)} resident`,
    isolate.wakes > 0 && `woken ${isolate.wakes === 1 ? "once" : `${count(isolate.wakes)} times`}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Shows the tab that the address names, now and whenever it changes. */
function tabs(page: Page, subject: string, latest: () => Isolate): HTMLElement[] {
  const anchors = Object.keys(TABS).map((title) =>
    h("a", { href: links.isolate(subject, title.toLowerCase()) }, title),
  );
  const panel = h("div.panel");
  let classes = classCache(page.signal, latest);
  let leave = new AbortController();
  const reload = () => {
    classes = classCache(page.signal, latest);
    void show();
  };

  const show = async () => {
    leave.abort();
    leave = new AbortController();
    const signal = AbortSignal.any([page.signal, leave.signal]);
    const wanted = location.hash.split("/")[3];
    const current = anchors.find(({ text }) => text.toLowerCase() === wanted) ?? anchors[0];
    for (const anchor of anchors) anchor.ariaCurrent = anchor === current ? "page" : null;
    fill(panel, note("Loading…"));
    try {
      const isolate = latest();
      const path = url`v1/isolates/${isolate.id}`;
      const context = { signal, isolate, path, classes, reload };
      const content = await TABS[current?.text ?? ""]?.(context);
      if (!signal.aborted) fill(panel, content);
    } catch (error) {
      if (!signal.aborted) fill(panel, h("section.card", {}, note(explain(error) ?? "")));
    }
  };
  addEventListener("hashchange", () => void show(), { signal: page.signal });
  void show();
  return [h("nav.tabs", { ariaLabel: "Views" }, ...anchors), panel];
}

export async function isolatePage(page: Page, subject: string): Promise<Node> {
  const { signal, admin } = page;
  let isolate = await get<Isolate>(url`v1/isolates/${subject}`, signal);
  setTitle(label(isolate));

  const usage = new Usage(signal, historyOf(isolate.id));
  const charts = h("div.tiles.compact", {}, ...usage.elements);
  const state = h("span");
  const details = h("p.muted");
  const reason = h("div.banner");
  const limits = h("div.banner.notice");
  const replaced = h("div.banner.notice");
  const update = (latest: Isolate) => {
    isolate = latest;
    fill(state, statePill(isolate));
    fill(details, subtitle(isolate));
    fill(reason, isolate.reason);
    const met = isolate.limits_met.join(", ");
    fill(limits, met && `It has met ${met}. Its log says what was refused.`);
    charts.hidden = !isAlive(isolate);
    collect.hidden = !admin || !isAlive(isolate);
    hibernate.hidden = !admin || isolate.state !== "running" || isolate.hibernated;
    restart.hidden = !admin;
    unload.hidden = !admin || isolate.state === "unloaded";
  };
  const { collect, hibernate, restart, unload } = controls(isolate, update);
  update(isolate);
  poll(signal, 1000, async () => {
    update(await get<Isolate>(url`v1/isolates/${isolate.id}`, signal));
    if (isAlive(isolate)) usage.update([isolate]);
    if (isAlive(isolate) || isolate.current) return true;
    const next = await namesake(isolate, "current=true", signal);
    const link = next && h("a", { href: links.isolate(next.id) }, `isolate ${next.id}`);
    if (link) fill(replaced, "This is an earlier run. The name now belongs to ", link, ".");
    return false;
  });

  const title = h("div", {}, h("div.title", {}, h("h1", {}, label(isolate)), state), details);
  const compareButton = action("Compare", () => compare(isolate, signal));
  const heading = h(
    "header.heading",
    {},
    title,
    compareButton,
    collect,
    hibernate,
    restart,
    unload,
  );
  return h(
    "div.page",
    {},
    heading,
    replaced,
    reason,
    limits,
    charts,
    ...tabs(page, subject, () => isolate),
  );
}
