/** An isolate's state, or what is amiss with it, which matters more. */
import type { Isolate } from "../api";
import { pill } from "../dom";
import { isUnready, status } from "../format";

function tone(isolate: Isolate): string {
  if (isolate.crash_loop || isolate.deadlocked_threads > 0) return "alarm";
  if (isolate.rolled_back) return "failed";
  if (isolate.on_trial) return "starting";
  if (isolate.hibernated) return "hibernated";
  if (isUnready(isolate)) return "starting";
  return isolate.state === "exited" && isolate.exit_code !== 0 ? "failed" : isolate.state;
}

export function statePill(isolate: Isolate): HTMLElement {
  return pill(tone(isolate), status(isolate));
}
