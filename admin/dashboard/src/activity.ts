/** Work that goes on in the background, and telling the user how it went. */
import { ApiError, NoAnswer, request } from "./api";
import { connection } from "./connection";
import { h } from "./dom";
import { reportStall } from "./status-line";

/** The shell shows each for a few seconds. */
export const toasts = h("div.toasts", { role: "status" });

export const TOKEN_REFUSED = "atoll:token-refused";

const TOAST_MS = 6000;
const LONGEST_REST_MS = 15_000;
const LONGEST_STEP_MS = 8000;

export function toast(text: string, tone: "good" | "bad" = "good"): void {
  const element = toasts.appendChild(h(`div.toast.${tone}`, {}, text));
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Null for a failure that needs no message: the page was left, or the user must sign in again. */
export function explain(error: unknown): string | null {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  if (error instanceof ApiError && error.status === 401) {
    dispatchEvent(new Event(TOKEN_REFUSED));
    return null;
  }
  if (error instanceof ApiError) return error.message;
  if (error instanceof URIError) return "This is not the address of a page.";
  if (error instanceof NoAnswer)
    return "No answer from the server. If this was a change, it may still be carried out.";
  return error instanceof Error ? error.message : String(error);
}

/** Lets work run on, and shows why if it fails. */
export function start(work: Promise<unknown>): void {
  work.catch((error: unknown) => {
    const message = explain(error);
    if (message) toast(message, "bad");
  });
}

/** A button that is busy while its work runs. It is not disabled, which would drop the focus. */
export function action(text: string, work: () => Promise<unknown>, tone = "plain"): HTMLElement {
  const button = h(`button.${tone}`, { type: "button" }, text);
  button.onclick = () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    start(work().finally(() => (button.ariaBusy = null)));
  };
  return button;
}

/** A link cannot carry the token, so the file is fetched first. */
export function download(
  text: string,
  path: string | (() => string),
  filename: string,
): HTMLElement {
  return action(text, async () => {
    const response = await request(typeof path === "string" ? path : path());
    save(await response.blob(), filename);
  });
}

export function save(content: Blob, filename: string): void {
  const href = URL.createObjectURL(content);
  h("a", { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

/**
 * Repeats step until the page is left or step returns false. A slow step is repeated less often,
 * so that a dashboard left open keeps a large server busy for about a tenth of the time. While
 * step fails or hangs, the page is marked as out of date.
 */
export function poll(signal: AbortSignal, periodMs: number, step: () => Promise<unknown>): void {
  const run = async () => {
    if (signal.aborted) return;
    const began = performance.now();
    const late = setTimeout(() => report("the server is slow to answer"), LONGEST_STEP_MS);
    try {
      const goOn = document.hidden || (await step()) !== false;
      report(null);
      if (!goOn) return;
    } catch (error) {
      report(explain(error));
    } finally {
      clearTimeout(late);
    }
    // A step that has waited out a silence says nothing of the server's load.
    const spentMs = connection.lostAt > began ? 0 : performance.now() - began;
    setTimeout(() => void run(), Math.max(periodMs, Math.min(LONGEST_REST_MS, 9 * spentMs)));
  };
  const report = (cause: string | null) => reportStall(run, signal.aborted ? null : cause);
  signal.addEventListener("abort", () => report(null));
  void run();
}
