/** The spec, in the form that the API takes back. */
import { card, h } from "../dom";
import type { Tab } from "./tab";

export const specTab: Tab = ({ isolate }) =>
  card("Spec", [], h("pre.log", { tabIndex: 0 }, JSON.stringify(isolate.spec, null, 2)));
