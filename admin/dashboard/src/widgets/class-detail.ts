/** One class: its timings, and the call stack and the chain of classes that led to it. */
import { start } from "../activity";
import { get, url, type ClassRecord, type Schemas } from "../api";
import { card, facts, fill, h, note, tail, type Child } from "../dom";
import { duration, place, size } from "../format";
import { callStack } from "./call-stack";

const timed = (ns: number | null) => ns !== null && duration(ns);

function withSelf(total: number | null, self: number | null) {
  return total !== null && `${duration(total)} (self ${duration(self)})`;
}

function summary(record: ClassRecord): HTMLElement {
  const isOpen = record.state === "initializing";
  return facts([
    ["Error", record.error],
    ["Load", withSelf(record.load_ns, record.load_self_ns)],
    ["In agents", Boolean(record.transform_ns) && timed(record.transform_ns)],
    ["Verify", timed(record.verify_ns)],
    ["Prepare", timed(record.prepare_ns)],
    ["Resolve", timed(record.resolve_ns)],
    [isOpen ? "Init so far" : "Init", withSelf(record.init_ns, record.init_self_ns)],
    ["Init on CPU", Boolean(record.init_ns) && timed(record.init_cpu_ns)],
    ["Others waited", Boolean(record.init_wait_ns) && timed(record.init_wait_ns)],
    ["State", `${record.state}, ${record.origin}`],
    ["Loader", record.loader],
    ["Source", record.source && place(record.source)],
    ["Size", record.size_bytes !== null && size(record.size_bytes)],
    ["Thread", record.thread],
  ]);
}

function cause(link: Schemas["ChainLink"]): string {
  if (link.phase === "load")
    return link.triggered_by ? `loaded for ${link.triggered_by}` : "loaded";
  if (link.init_trigger === "main") return "the entry point";
  const site = link.trigger_site ?? link.triggered_by;
  return `initialised by ${link.init_trigger ?? "the VM"}${site ? ` in ${site}` : ""}`;
}

/** Lets a line break between a method and its file. */
const breakable = (text: string) => text.split(/(?=\()/).flatMap((part) => [part, h("wbr")]);

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export class ClassDetail {
  private readonly title = h("bdi", { dir: "ltr" }, "Class");
  private readonly body = h(
    "div.class-detail",
    { tabIndex: 0 },
    note("Select a class to see what led to it."),
  );
  readonly element = card(tail(this.title), [], this.body);
  /** Holding an arrow key selects many classes, of which only the last one's chain is wanted. */
  private superseded = new AbortController();
  private readonly first = h("div");
  private readonly times = h("div");
  /** The class and its state. While those stay, newer times leave the stacks and the scrolling. */
  private shown = "";

  constructor(
    private readonly signal: AbortSignal,
    private readonly isolateId: string,
    private readonly onFollow: (classId: number) => void,
  ) {}

  /** `first` goes above the stack that triggered the class. */
  show(record: ClassRecord, first?: HTMLElement): void {
    fill(this.first, first);
    this.first.hidden = !first;
    fill(this.times, summary(record));
    if (this.shown === `${record.id} ${record.state}`) return;
    this.shown = `${record.id} ${record.state}`;
    this.superseded.abort();
    this.superseded = new AbortController();
    const stacks = h("div.stacks", {}, this.first);
    const chain = h("ol.chain", { ariaLabel: "Trigger chain" });
    const triggers = h("div", {}, h("h3", {}, "Trigger chain"), chain);
    fill(this.title, record.name);
    fill(this.body, stacks, h("div.stacks", {}, this.times, triggers));
    start(this.fillTriggers(record, stacks, chain));
  }

  /** Shows something that is not a class. */
  showOther(title: string, ...body: Child[]): void {
    this.superseded.abort();
    this.shown = "";
    fill(this.title, title);
    fill(this.body, ...body);
  }

  private async fillTriggers(record: ClassRecord, stacks: HTMLElement, list: HTMLElement) {
    const path = url`v1/isolates/${this.isolateId}/classes/${record.name}?loader=${record.loader ?? ""}`;
    const signal = AbortSignal.any([this.signal, this.superseded.signal]);
    const { chain = [], stack = [], load_stack = [] } = await get<ClassRecord>(path, signal);
    const isInitialised = record.init_start_ns !== null;
    if (isInitialised && stack.length > 0) stacks.append(callStack("Initialised from", stack));
    if (load_stack.length > 0 && !(isInitialised && isSame(stack, load_stack)))
      stacks.append(callStack("Loaded from", load_stack));
    for (const link of chain) {
      const { id, name } = link;
      const target =
        id === null || id === record.id
          ? h("strong", {}, name)
          : h("button.link", { onclick: () => this.onFollow(id) }, name);
      list.append(h("li", {}, target, h("small", {}, ...breakable(cause(link)))));
    }
  }
}
