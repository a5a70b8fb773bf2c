/** Runs of the program Starter, whose start goes as the test says. */
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { api, atoll, eventually, programs } from "../harness";

/** Starter's initialiser waits from hold() until release(). */
export function gate(name: string) {
  const file = resolve(name);
  return {
    option: `-Dhold=${file}`,
    hold: () => writeFileSync(file, ""),
    release: () => rmSync(file),
  };
}

/** Gives the run's id. */
export function loadStarter(name: string, ...options: string[]): string {
  return atoll("load", "--replace", "--name", name, ...options, "-cp", programs, "Starter");
}

export async function loadReadyStarter(name: string, ...options: string[]): Promise<string> {
  const id = loadStarter(name, ...options);
  await eventually(async () => {
    const isolate = (await (await api("GET", `/v1/isolates/${id}`)).json()) as { ready: boolean };
    assert(isolate.ready);
  });
  return id;
}
