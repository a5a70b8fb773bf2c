/** The isolate's output, as it is written. */
import { download, explain } from "../activity";
import { card, fill, h, pill } from "../dom";
import { followOutput } from "../output";
import { keptChoice } from "../view";
import { KEPT_LINES, LogView } from "../widgets/log-view";
import type { Tab } from "./tab";

const STREAMS = { both: "Both streams", stdout: "stdout", stderr: "stderr" };

export const logsTab: Tab = ({ signal, isolate, path }) => {
  const element = h("pre.log", { role: "log", ariaLabel: "Output", ariaLive: "off", tabIndex: 0 });
  const progress = h("span.muted", { role: "status" });
  let stop = new AbortController();
  const show = async () => {
    stop.abort();
    stop = new AbortController();
    const left = AbortSignal.any([signal, stop.signal]);
    const view = new LogView(left, element);
    fill(progress, "connecting…");
    try {
      // The line too many shows that there is more.
      await followOutput(`${path}/logs?tail=${KEPT_LINES + 1}&stream=${stream.value}`, left, {
        onFrame: (frame) => view.add(frame),
        onConnected: (isConnected) =>
          fill(progress, isConnected ? "following" : pill("failed", "cut off, reconnecting…")),
      });
      view.draw();
      fill(progress, "complete");
    } catch (error) {
      if (!left.aborted) fill(progress, pill("failed", `cut off: ${explain(error) ?? ""}`));
    }
  };
  const stream = keptChoice(signal, "stream", "Stream", STREAMS, () => void show());
  void show();
  const tools = [stream, download("Download", `${path}/logs`, `isolate-${isolate.id}.log`)];
  return card(h("span", {}, "Output ", progress), tools, element);
};
