/** The isolate's output, as it is written. */
import { download, start } from "../activity";
import { request } from "../api";
import { card, choice, fill, h } from "../dom";
import type { Tab } from "./tab";

const STREAMS = { both: "Both streams", stdout: "stdout", stderr: "stderr" };
const KEPT_LINES = 2000;
const KEPT_CHARACTERS = 250_000;
const DRAW_EVERY_MS = 100;
const CUT_MARK = "[atoll: earlier output is cut from this page; Download has what is kept]\n";

/** How much of the start of text does not fit. */
function excess(text: string): number {
  const lines = text.split(/(?<=\n)/);
  return Math.max(lines.slice(0, -KEPT_LINES).join("").length, text.length - KEPT_CHARACTERS);
}

/** A program may write faster than a page can lay text out, so only the end is kept and drawn. */
async function follow(view: HTMLElement, path: string, signal: AbortSignal): Promise<void> {
  const { body } = await request(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const mark = new Text();
  const text = new Text();
  let pending = "";
  const draw = () => {
    const atEnd = view.scrollTop + view.clientHeight >= view.scrollHeight - 8;
    text.appendData(pending);
    const cut = excess(text.data);
    text.deleteData(0, cut);
    if (cut > 0) mark.data = CUT_MARK;
    pending = "";
    if (atEnd) view.scrollTop = view.scrollHeight;
  };
  fill(view, mark, text);
  for (let read; (read = await reader?.read()) && !read.done; ) {
    if (!pending) setTimeout(draw, DRAW_EVERY_MS);
    pending = (pending + read.value).slice(-KEPT_CHARACTERS - 1);
  }
}

export const logsTab: Tab = ({ signal, isolate, path }) => {
  const view = h("pre.log", { role: "log", ariaLabel: "Output", ariaLive: "off", tabIndex: 0 });
  const progress = h("span.muted");
  let stop = new AbortController();
  const show = async (stream: string) => {
    stop.abort();
    stop = new AbortController();
    fill(progress, "following");
    // The line too many shows that there is more.
    const query = `follow=true&tail=${KEPT_LINES + 1}&stream=${stream}`;
    const left = AbortSignal.any([signal, stop.signal]);
    try {
      await follow(view, `${path}/logs?${query}`, left);
      fill(progress, "complete");
    } catch (error) {
      if (!left.aborted) fill(progress, "cut off");
      throw error;
    }
  };
  start(show("both"));
  const tools = [
    choice("Stream", STREAMS, (stream) => start(show(stream))),
    download("Download", `${path}/logs`, `isolate-${isolate.id}.log`),
  ];
  return card(h("span", {}, "Output ", progress), tools, view);
};
