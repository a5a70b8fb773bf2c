/** The line below the top bar, which says when the page cannot be trusted, and then greys it. */
import { checkConnection, connection, onBeat } from "./connection";
import { fill, h } from "./dom";
import { clockTime } from "./format";

export const banner = h("div.banner", { role: "alert" });
export const serverNotice = h("div.banner.notice", { role: "status" });

/** Why each thing that should be live is not. */
const stalls = new Map<object, string>();

function staleness(): string | undefined {
  if (connection.isLost)
    return (
      `No answer from the server since ${clockTime(connection.heardAt)}. ` +
      "What this page shows is from then, and may be out of date. Trying again…"
    );
  const [cause] = stalls.values();
  return cause && `This page is out of date: ${cause}. Trying again…`;
}

function ailment(): string | undefined {
  const { health } = connection;
  if (health?.status === "stopping") return "The server is shutting down.";
  return health?.detail ? `The server is degraded: ${health.detail}.` : undefined;
}

function draw(): void {
  const stale = staleness();
  const text = stale ?? ailment() ?? "";
  if (banner.textContent !== text) fill(banner, text);
  document.body.classList.toggle("stale", Boolean(stale));
}

/** Says why owner's part of the page is not being updated or, with null, that it is again. */
export function reportStall(owner: object, cause: string | null): void {
  if (cause) stalls.set(owner, cause.replace(/\.$/, ""));
  else stalls.delete(owner);
  draw();
}

/** Starts the heartbeat. onRestart is called when another process has taken the server's place. */
export function watchServer(onRestart: () => void): void {
  let known: string | undefined;
  onBeat(() => {
    draw();
    const startedAt = connection.health?.started_at;
    if (known && startedAt && startedAt !== known) {
      const dismiss = h("button.link", { onclick: () => fill(serverNotice) }, "Dismiss");
      const text = `The server was restarted at ${clockTime(new Date(startedAt))}, which ended every run. `;
      fill(serverNotice, text, dismiss);
      onRestart();
    }
    known = startedAt;
  });
  document.addEventListener("visibilitychange", checkConnection);
  checkConnection();
}
