/** One class: its timings, and the chain of triggers that led to it. */
import { start } from "../activity";
import { get, url, type ClassRecord, type Schemas } from "../api";
import { card, facts, fill, h, note } from "../dom";
import { duration, place, size } from "../format";

const timed = (ns: number | null) => ns !== null && duration(ns);

function withSelf(total: number | null, self: number | null) {
  return total !== null && `${duration(total)} (self ${duration(self)})`;
}

function summary(record: ClassRecord): HTMLElement {
  return facts([
    ["Error", record.error],
    ["Load", withSelf(record.load_ns, record.load_self_ns)],
    ["Verify", timed(record.verify_ns)],
    ["Prepare", timed(record.prepare_ns)],
    ["Resolve", timed(record.resolve_ns)],
    ["Init", withSelf(record.init_ns, record.init_self_ns)],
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

export class ClassDetail {
  private readonly title = h("span", {}, "Class");
  private readonly body = h(
    "div.class-detail",
    { tabIndex: 0 },
    note("Select a class to see what led to it."),
  );
  readonly element = card(this.title, [], this.body);
  /** Holding an arrow key selects many classes, of which only the last one's chain is wanted. */
  private superseded = new AbortController();

  constructor(
    private readonly signal: AbortSignal,
    private readonly isolateId: string,
    private readonly onFollow: (classId: number) => void,
  ) {}

  show(record: ClassRecord): void {
    this.superseded.abort();
    this.superseded = new AbortController();
    const chain = h("ol.chain", { ariaLabel: "Trigger chain" });
    fill(this.title, record.name);
    fill(this.body, h("div", {}, h("h3", {}, "Trigger chain"), chain), summary(record));
    start(this.fillChain(record, chain));
  }

  private async fillChain(record: ClassRecord, list: HTMLElement): Promise<void> {
    const path = url`v1/isolates/${this.isolateId}/classes/${record.name}?loader=${record.loader ?? ""}`;
    const signal = AbortSignal.any([this.signal, this.superseded.signal]);
    const { chain = [] } = await get<ClassRecord>(path, signal);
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
