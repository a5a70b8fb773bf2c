/** An isolate's state. One that is hibernated is running, but looks different. */
import type { Isolate } from "../api";
import { pill } from "../dom";
import { status } from "../format";

export function statePill(isolate: Isolate): HTMLElement {
  return pill(isolate.hibernated ? "hibernated" : isolate.state, status(isolate));
}
