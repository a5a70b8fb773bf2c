/** The buttons of an isolate's page. Restart and Unload act on the program, whatever its run is by then. */
import { action, toast } from "../activity";
import { isAlive, send, url, type Isolate, type Schemas } from "../api";
import { h } from "../dom";
import { duration, label, size } from "../format";
import { openDialog } from "../widgets/dialog";

export interface Runs {
  /** The one that the page shows. */
  shown: Isolate;
  /** The latest of its program. It has the same id, unless an earlier run is shown on purpose. */
  latest: Isolate;
}

export class IsolateActions {
  private readonly collect = action("Collect garbage", () => this.collectGarbage());
  private readonly hibernate = action("Hibernate", () => this.hibernateNow());
  private readonly restart = h("button", { onclick: () => this.confirmRestart() }, "Restart");
  private readonly unload = h("button.danger", { onclick: () => this.confirmUnload() }, "Unload");
  readonly buttons = [this.collect, this.hibernate, this.restart, this.unload];

  /** onChanged is given the program's latest run, after a button has changed it. */
  constructor(
    private runs: Runs,
    private readonly onChanged: (latest: Isolate) => void,
  ) {}

  update(runs: Runs): void {
    this.runs = runs;
    const { shown, latest } = runs;
    this.collect.hidden = !isAlive(shown);
    this.hibernate.hidden = shown.state !== "running" || shown.hibernated;
    this.unload.hidden = latest.state === "unloaded" && !latest.current;
  }

  private get path(): string {
    return url`v1/isolates/${this.runs.shown.id}`;
  }

  private async collectGarbage(): Promise<void> {
    const result = await send<Schemas["Collection"]>("POST", `${this.path}/gc`);
    const [before, after] = [size(result.heap_before_bytes), size(result.heap_after_bytes)];
    toast(`The heap went from ${before} to ${after} in ${duration(result.pause_ns)}.`);
  }

  private async hibernateNow(): Promise<void> {
    const isolate = await send<Isolate>("POST", `${this.path}/hibernate`);
    this.onChanged(isolate);
    toast(`It now holds ${size(isolate.resident_bytes)} of memory.`);
  }

  private confirm(verb: string, text: string, method: string, path: string): void {
    const { shown, latest } = this.runs;
    const warning =
      shown.id !== latest.id &&
      h("p", {}, "This page shows an earlier run. This acts on the program as it is now.");
    const body = [warning, h("p", {}, text)];
    openDialog(`${verb} ${label(latest)}?`, verb, body, async ({ commit }) => {
      commit();
      this.onChanged(await send<Isolate>(method, `${path}?latest=true`));
    });
  }

  private confirmRestart(): void {
    const text =
      "A new isolate with the same name and spec takes its place, with the code as it is now. If that fails at once, it is rolled back.";
    this.confirm("Restart", text, "POST", `${this.path}/restart`);
  }

  private confirmUnload(): void {
    const text = "It is stopped for good and its name is freed. Its logs and timings stay.";
    this.confirm("Unload", text, "DELETE", this.path);
  }
}
