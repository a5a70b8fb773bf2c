/** A crash loop, a deadlock or a rollback, in words, with a link to where more can be seen. */
import type { Isolate } from "../api";
import { h, type Child } from "../dom";
import { count } from "../format";
import { links } from "../page";
import { withoutControls } from "../terminal";

export function isInTrouble(isolate: Isolate): boolean {
  return isolate.crash_loop || isolate.deadlocked_threads > 0;
}

export function lastError(isolate: Isolate): string {
  return withoutControls(isolate.last_error ?? "");
}

/** Empty unless it is in trouble. */
export function trouble(isolate: Isolate): Child[] {
  const link = (tab: string, text: string) =>
    h("a", { href: links.program(isolate.id, tab) }, text);
  const threads = isolate.deadlocked_threads;
  if (threads > 0) {
    const what =
      threads === 1
        ? "a thread waits for itself"
        : `${count(threads)} threads wait for one another`;
    return [`Deadlock: ${what}. `, link("threads", "See the stacks")];
  }
  if (!isolate.crash_loop) return [];
  const what = `Crash loop: ${count(isolate.crashes)} crashes in a row. Last error: `;
  return [what, lastError(isolate), " ", link("logs", "See the output")];
}

/** Why a run that was rolled back has failed its trial. */
export function rollbackCause(failed: Isolate): string {
  return withoutControls(failed.reason ?? failed.last_error ?? "it ended before it was ready");
}

/** For the page of the version that was put back. */
export function rollback(failed: Isolate): Child[] {
  const link = h("a", { href: links.isolate(failed.id, "logs") }, "See its output");
  return [`A new version, isolate ${failed.id}, was rolled back: ${rollbackCause(failed)} `, link];
}
