/** The `atoll serve` of one file of scenarios. It keeps its address and its data when restarted. */
import assert from "node:assert/strict";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { setting } from "./setting";

export class ServerProcess {
  url = "http://127.0.0.1:0";
  private child: ChildProcess | undefined;

  /** Does nothing if it runs. */
  async start(...options: string[]): Promise<void> {
    if (this.child) return;
    const serve = ["serve", "--listen", new URL(this.url).host, "--stop-grace", "1s", ...options];
    // It must not outlive this process, however that ends.
    const child = spawn("setpriv", ["--pdeathsig", "KILL", setting("ATOLL"), ...serve], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(child.stdout)) {
      const url = /^listening on (.*)/.exec(line)?.[1];
      if (!url) continue;
      this.url = url;
      this.child = child;
      break;
    }
    assert(this.child, "the server did not start");
    child.stdout.resume();
  }

  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    const { child } = this;
    if (!child) return;
    this.thaw();
    this.child = undefined;
    if (child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, "exit");
    }
    if (signal === "SIGTERM") assert.equal(child.exitCode, 0, "the server ended badly");
  }

  async restart(...options: string[]): Promise<void> {
    await this.stop();
    await this.start(...options);
  }

  /** Its connections stay open, and it answers nothing until it is thawed. */
  freeze(): void {
    this.child?.kill("SIGSTOP");
  }

  thaw(): void {
    this.child?.kill("SIGCONT");
  }
}
