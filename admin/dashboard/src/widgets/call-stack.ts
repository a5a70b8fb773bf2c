/** A call stack, innermost first, as Java prints one. The JDK's frames are faint. */
import { h } from "../dom";
import type { Frame } from "../profile/calls";

/** Names are a good enough guide for a colour. */
const JDK_PACKAGE = /^(java|jdk|sun|com\.sun)\./;

function frameItem(frame: Frame): HTMLElement {
  const place = frame.file && `(${frame.file}${frame.line ? `:${frame.line}` : ""})`;
  const className = JDK_PACKAGE.test(frame.class) ? "muted" : "";
  const name = `${frame.class}.${frame.method}`;
  return h("li", { className }, name, h("wbr"), place && h("span.muted", {}, place));
}

export function callStack(title: string, frames: Frame[]): HTMLElement {
  const list = h("ol.call-stack", { ariaLabel: title }, ...frames.map(frameItem));
  return h("div", {}, h("h3", {}, title), list);
}
