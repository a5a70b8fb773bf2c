/** The server's memory: what all isolates share, against what is private. */
import type { Schemas } from "../api";
import { bar, facts, fill, h } from "../dom";
import { count, size } from "../format";

export function drawServerTile(tile: HTMLElement, server: Schemas["Server"]): void {
  const { pss_bytes: total, shared_bytes: shared, private_bytes: own } = server.memory;
  const { method_area: area, templates, hibernation } = server;
  const alive = server.isolates.starting + server.isolates.running;
  const each = alive > 1 && `${size(total / alive)} an isolate`;
  const key = (tone: string, bytes: number) => h(`span.key.${tone}`, {}, `${size(bytes)} ${tone}`);
  fill(
    tile,
    h("h2", {}, "Server memory"),
    h("div.figure", {}, h("strong", {}, size(total)), h("span.muted", {}, each)),
    h("div.stack", {}, bar(shared / total, "shared"), bar(own / total, "private")),
    h("div.legend", {}, key("shared", shared), key("private", own)),
    facts([
      ["Method area", `${size(area.used_bytes)}, ${count(area.classes)} classes`],
      ["Templates", `${size(templates.size_bytes)} in ${count(templates.count)}`],
      [
        "Hibernated",
        `${count(hibernation.isolates)} of ${count(alive)}, ${size(hibernation.disk_bytes)} on disk`,
      ],
    ]),
  );
}
