/** What the tabs of an isolate's page are given. */
import { action } from "../activity";
import { getAll, isAlive, url, type ClassRecord, type Isolate, type List } from "../api";
import { card, fill, h, note, type Child } from "../dom";

export type Classes = List<ClassRecord> & { dropped: number };

export interface TabContext {
  /** Fires when the user leaves the tab. */
  signal: AbortSignal;
  /** As it was when the tab was built, and as the page has last heard. Both are the same run. */
  isolate: Isolate;
  latest: () => Isolate;
  admin: boolean;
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

/** For a tab that pauses the isolate. While that is hibernated, the tab waits to be asked. */
export function pausing(title: string, tab: Tab): Tab {
  return (context) => {
    if (!context.isolate.hibernated) return tab(context);
    const holder = h("div.page");
    const show = action(`Show ${title.toLowerCase()}`, async () =>
      fill(holder, await tab(context)),
    );
    fill(holder, card(title, [show], note("It is hibernated, and looking may wake it.")));
    return holder;
  };
}
