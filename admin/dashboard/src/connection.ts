/**
 * Whether the server answers. A heartbeat finds out, since a server that has frozen, or a network
 * that has gone, closes no connection: requests would only wait.
 */
import type { components } from "./schema";

type Health = components["schemas"]["Health"];

const BEAT_MS = 2000;
const RETRY_MS = 1000;
const PATIENCE_MS = 3500;
const GRACE_MS = 500;
/** After so many beats in a row have failed, the requests that still wait are given up. */
const MISSES_TO_GIVE_UP = 2;

const changes = new EventTarget();
let outage = new AbortController();
let misses = 0;
let isBeating = false;
let timer: ReturnType<typeof setTimeout> | undefined;

export const connection = {
  /** The last answer, and when it came. */
  health: null as Health | null,
  heardAt: new Date(),
  /** When a beat last failed, by performance.now. */
  lostAt: 0,
  get isLost(): boolean {
    return misses > 0;
  },
  /** Fires when the server has been silent for so long that no answer is to be expected. */
  get outage(): AbortSignal {
    return outage.signal;
  },
};

/** The callback is called after each beat. */
export function onBeat(callback: () => void, options?: AddEventListenerOptions): void {
  changes.addEventListener("beat", callback, options);
}

/** Asks at once. Call it to start the heartbeat, and when a request has had no answer. */
export function checkConnection(): void {
  if (!isBeating) void beat();
}

/** In two steps, so that a page that was itself held up first takes an answer that has come. */
function impatience(): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => setTimeout(() => controller.abort(), GRACE_MS), PATIENCE_MS);
  return controller.signal;
}

async function beat(): Promise<void> {
  clearTimeout(timer);
  isBeating = true;
  try {
    const response = await fetch("healthz", { signal: impatience() });
    // An error comes from a proxy that cannot reach the server.
    if (!response.ok) throw new Error(response.statusText);
    connection.health = (await response.json()) as Health;
    connection.heardAt = new Date();
    misses = 0;
  } catch {
    connection.lostAt = performance.now();
    if (++misses >= MISSES_TO_GIVE_UP) {
      outage.abort();
      outage = new AbortController();
    }
  }
  isBeating = false;
  timer = setTimeout(checkConnection, connection.isLost ? RETRY_MS : BEAT_MS);
  changes.dispatchEvent(new Event("beat"));
}

/** Resolves when it is worth trying again: after a short rest, once the server answers. */
export async function untilReachable(signal: AbortSignal): Promise<void> {
  do {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS / 2));
    signal.throwIfAborted();
  } while (connection.isLost);
}
