/** A thread dump, with its deadlocks first. */
import { getAll, isAlive, type List, type Schemas } from "../api";
import { card, h, note, pill } from "../dom";
import { clockTime, count } from "../format";
import { refreshButton, type Tab } from "./tab";

type Thread = Schemas["Thread"];
type Dump = List<Thread> & { deadlocks: Schemas["Deadlock"][] };

/** With more threads than this, their stacks start folded. */
const MOST_UNFOLDED = 8;

function frameText(frame: Thread["stack"][number]): string {
  const line = frame.line === null ? "" : `:${frame.line}`;
  const place = frame.native ? "Native Method" : (frame.file ?? "Unknown Source") + line;
  return `at ${frame.class}.${frame.method}(${place})`;
}

function threadView(thread: Thread, open: boolean): HTMLElement {
  const awaited = thread.waiting_for?.object;
  const summary = h(
    "summary",
    {},
    h("span.name", {}, thread.name ?? `Thread ${thread.id}`),
    pill(thread.deadlock === null ? thread.state.toLowerCase() : "failed", thread.state),
    h(
      "span.muted",
      {},
      thread.virtual ? "virtual " : thread.daemon && "daemon ",
      awaited && `waits for ${awaited}`,
    ),
  );
  const lines = [
    ...thread.stack.map(frameText),
    ...thread.monitors.map((object) => `holds ${object}`),
    ...thread.initializing.map((name) => `initialises ${name}`),
  ];
  return h("details.thread", { open }, summary, h("pre", {}, lines.join("\n")));
}

function deadlockView({ threads }: Schemas["Deadlock"]): HTMLElement {
  const steps = threads.map(
    ({ name, waits_for, held_by }) =>
      `${name ?? "a thread"} waits for ${waits_for ?? "a lock"}, held by ${held_by ?? "another"}`,
  );
  return h("div.banner", { role: "alert" }, `Deadlock: ${steps.join("; ")}.`);
}

export const threadsTab: Tab = async (context) => {
  if (!isAlive(context.isolate)) return card("Threads", [], note("It has ended."));
  const { items, deadlocks } = await getAll<Dump>(`${context.path}/threads`, context.signal);
  const views = items.map((thread) =>
    threadView(thread, items.length <= MOST_UNFOLDED || thread.deadlock !== null),
  );
  const leftOut = items.at(-1)?.left_out ?? 0;
  if (leftOut > 0) views.push(note(`${count(leftOut)} more virtual threads are left out.`));
  const title = h(
    "span",
    {},
    "Threads ",
    h("span.muted", {}, `${count(items.length)} at ${clockTime(new Date())}`),
  );
  return h(
    "div.page",
    {},
    ...deadlocks.map(deadlockView),
    card(title, [refreshButton(context)], ...views),
  );
};
