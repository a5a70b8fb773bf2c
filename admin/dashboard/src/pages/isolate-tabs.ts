/** The tabs of an isolate's page, and the choice among them. */
import { explain } from "../activity";
import { url, type Isolate } from "../api";
import { fill, h, note } from "../dom";
import { mayBeStarting } from "../format";
import { classesTab } from "../tabs/classes";
import { heapTab } from "../tabs/heap";
import { loadersTab } from "../tabs/loaders";
import { logsTab } from "../tabs/logs";
import { profileTab } from "../tabs/profile";
import { sourcesTab } from "../tabs/sources";
import { specTab } from "../tabs/spec";
import { startUpTab } from "../tabs/start-up";
import { classCache, pausing, type Tab } from "../tabs/tab";
import { threadsTab } from "../tabs/threads";
import { addressPath } from "../view";

const TABS: Record<string, Tab> = {
  "Start-up": startUpTab,
  Profile: profileTab,
  Classes: classesTab,
  Jars: sourcesTab,
  Loaders: pausing("Loaders", loadersTab),
  Threads: pausing("Threads", threadsTab),
  Heap: heapTab,
  Logs: logsTab,
  Spec: specTab,
};

const stage = ({ state, ready_ns }: Isolate) => `${state} ${ready_ns ?? ""}`;

/** The tabs that show one moment. Each is built again when its text here changes. */
const MOMENTS: Record<string, (isolate: Isolate) => string> = {
  Jars: (isolate) => `${stage(isolate)} ${mayBeStarting(isolate) ? isolate.classes_loaded : ""}`,
  Loaders: stage,
  Threads: (isolate) => `${stage(isolate)} ${isolate.deadlocked_threads}`,
};

/** The tabs of one run. Shows the one that the address names, now and whenever that changes. */
export class Tabs {
  private readonly anchors = Object.keys(TABS).map((title) => h("a", {}, title));
  private readonly panel = h("div.panel");
  readonly elements = [h("nav.tabs", { ariaLabel: "Views" }, ...this.anchors), this.panel];
  private classes: ReturnType<typeof classCache>;
  private leave = new AbortController();
  private title = "";
  private moment: string | undefined;

  constructor(
    private readonly signal: AbortSignal,
    private readonly admin: boolean,
    private readonly latest: () => Isolate,
  ) {
    this.classes = classCache(signal, latest);
    addEventListener("hashchange", () => void this.show(), { signal });
    void this.show();
  }

  /** Call after the isolate, or the address's subject, has changed. */
  update(): void {
    this.pointAnchors();
    if (MOMENTS[this.title]?.(this.latest()) !== this.moment) void this.show(true);
  }

  private pointAnchors(): void {
    const subject = addressPath().split("/", 3).join("/");
    for (const anchor of this.anchors) anchor.href = `${subject}/${anchor.text.toLowerCase()}`;
  }

  private readonly reload = () => {
    this.classes = classCache(this.signal, this.latest);
    void this.show();
  };

  private async show(isRenewal = false): Promise<void> {
    const { admin, anchors, panel, latest, classes, reload } = this;
    this.leave.abort();
    this.leave = new AbortController();
    const signal = AbortSignal.any([this.signal, this.leave.signal]);
    const wanted = addressPath().split("/")[3];
    const current = anchors.find(({ text }) => text.toLowerCase() === wanted) ?? anchors[0];
    for (const anchor of anchors) anchor.ariaCurrent = anchor === current ? "page" : null;
    this.pointAnchors();
    const isolate = latest();
    this.title = current?.text ?? "";
    this.moment = MOMENTS[this.title]?.(isolate);
    if (!isRenewal) fill(panel, note("Loading…"));
    try {
      const path = url`v1/isolates/${isolate.id}`;
      const content = await TABS[this.title]?.({
        signal,
        admin,
        isolate,
        latest,
        path,
        classes,
        reload,
      });
      if (!signal.aborted) fill(panel, content);
    } catch (error) {
      const again = h("button.link", { onclick: reload }, "Try again");
      if (!signal.aborted)
        fill(panel, h("section.card", {}, h("p.note", {}, explain(error), " ", again)));
    }
  }
}
