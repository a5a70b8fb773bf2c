/** What the tabs of an isolate's page are given. */
import { getAll, isAlive, url, type ClassRecord, type Isolate, type List } from "../api";
import { h, type Child } from "../dom";

export type Classes = List<ClassRecord> & { dropped: number };

export interface TabContext {
  /** Fires when the user leaves the tab. */
  signal: AbortSignal;
  isolate: Isolate;
  /** The isolate's path in the API. */
  path: string;
  classes: () => Promise<Classes>;
  /** Builds the tab again, from what is true now. */
  reload: () => void;
}

export type Tab = (context: TabContext) => Promise<Node> | Node;

/** Reads the class records for all tabs, and again only if the isolate has done anything since. */
export function classCache(signal: AbortSignal, latest: () => Isolate): TabContext["classes"] {
  let cached: { version: string; classes: Classes } | undefined;
  return async () => {
    const { id, state, cpu_ns } = latest();
    const version = `${state} ${cpu_ns}`;
    if (cached?.version !== version)
      cached = { version, classes: await getAll<Classes>(url`v1/isolates/${id}/classes`, signal) };
    return cached.classes;
  };
}

export function refreshButton({ isolate, reload }: TabContext): Child {
  return isAlive(isolate) && h("button", { onclick: reload }, "Refresh");
}
