/** The isolate's output, as it is written. */
import { download, start } from "../activity";
import { request } from "../api";
import { card, choice, fill, h } from "../dom";
import type { Tab } from "./tab";

const STREAMS = { both: "Both streams", stdout: "stdout", stderr: "stderr" };
const TAIL_LINES = 2000;
const KEPT_CHARACTERS = 250_000;
const DRAW_EVERY_MS = 100;

/** A program may write faster than a page can lay text out, so only the end is kept and drawn. */
async function follow(view: HTMLElement, path: string, signal: AbortSignal): Promise<void> {
  const { body } = await request(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const text = new Text();
  let pending = "";
  const draw = () => {
    const atEnd = view.scrollTop + view.clientHeight >= view.scrollHeight - 8;
    text.appendData(pending);
    text.deleteData(0, Math.max(0, text.length - KEPT_CHARACTERS));
    pending = "";
    if (atEnd) view.scrollTop = view.scrollHeight;
  };
  fill(view, text);
  for (let read; (read = await reader?.read()) && !read.done; ) {
    if (!pending) setTimeout(draw, DRAW_EVERY_MS);
    pending = (pending + read.value).slice(-KEPT_CHARACTERS);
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
    const query = `follow=true&tail=${TAIL_LINES}&stream=${stream}`;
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
