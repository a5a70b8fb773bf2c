/** Programs that crash, deadlock or are slow to be ready, and pages that follow them across runs. */
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Page } from "playwright-core";

import {
  apps,
  atoll,
  button,
  eventually,
  open,
  programs,
  rows,
  scenario,
  shows,
  tokens,
} from "./harness";

const current = () => atoll("ps", "-q").split("\n").filter(Boolean);

async function confirm(page: Page, verb: string): Promise<void> {
  await button(page, verb).click();
  await button(page.getByRole("dialog"), verb).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

for (const [kind, naming] of Object.entries({ named: ["--name", "flaky"], unnamed: [] })) {
  scenario(`the page of a crash loop restarts and unloads it, ${kind}`, async (page) => {
    const first = atoll("load", ...naming, "--restart", "always", "-cp", programs, "Painter");
    await open(page, "/");
    await rows(page, "Isolates").filter({ hasText: "crash loop" }).click();
    await shows(page.locator("main"), /Crash loop: \d+ crashes in a row.*ArrayIndexOutOfBounds/);

    // This resets the pause, so that several runs go by while the next dialog is open.
    await confirm(page, "Restart");
    assert.equal(current().length, 1);
    await button(page, "Restart").click();
    const [before] = current();
    await eventually(() => assert.notEqual(current()[0], before));
    await button(page.getByRole("dialog"), "Restart").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    assert.equal(current().length, 1);
    await page.reload();
    await shows(page.locator(".heading .title"), /crash loop/);

    await open(page, `/isolates/${first}/logs`);
    await shows(page.locator("main"), /This is an earlier run. The program goes on as isolate/);
    await shows(page.locator(".heading"), new RegExp(`exited \\(1\\)[^]*id ${first} `));
    await page.locator("main .notice a").click();
    await shows(page.locator(".heading .title"), /crash loop/);
    await confirm(page, "Unload");
    await shows(page.locator(".heading .title"), /unloaded/);
    assert.deepEqual(current(), []);
  });
}

scenario("a page moves on when its program is restarted elsewhere", async (page) => {
  const first = atoll("load", "-cp", programs, "Ticker");
  await open(page, `/isolates/${first}/logs?stream=stdout`);
  await shows(page.getByRole("log"), /tick 1\n/);
  const second = atoll("restart", first);
  await shows(page.locator(".heading"), new RegExp(`running[^]*id ${second} `));
  await page.reload();
  await shows(page.locator(".heading"), new RegExp(`running[^]*id ${second} `));
  assert.equal(await page.getByLabel("Stream").inputValue(), "stdout");
  await button(page, "Compare").click();
  await page.waitForURL(new RegExp(`compare/${first}/${second}`));
  atoll("unload", second);
});

scenario("time to ready, and an initialiser that is still running", async (page) => {
  mkdirSync("gate");
  atoll("load", "--name", "service", "--cwd", resolve("gate"), "-cp", programs, "Gated");
  atoll("load", "--name", "job", "--wait", "-cp", apps, "Hello");
  await open(page, "/");
  const row = (name: string) => rows(page, "Isolates").filter({ hasText: name });
  await shows(row("job"), /\s[\d.]+ .?s to main/);
  await shows(row("service"), /not ready; [\d.]+ .?s to main/);

  await open(page, "/isolates/service/classes?q=gated");
  const pool = rows(page, "Classes").filter({ hasText: "Gated$Pool" });
  await shows(pool, /≥ [^]*still running/);
  const early = await pool.innerText();
  await eventually(async () => assert.notEqual(await pool.innerText(), early));
  writeFileSync("gate/go", "");
  await shows(pool, /^[^≥]*initialized/);
  await rows(page, "Classes").filter({ hasText: "Gated$Late" }).waitFor();
  await shows(page.locator(".heading"), /s to ready · listens on 127\.0\.0\.1:\d+/);

  await page.getByRole("link", { name: "Isolates" }).click();
  await shows(row("service"), /running\s[\d.]+ \w+ to ready\s\d+\s/);
  atoll("load", "--name", "never", "--ready-log", "Started", "-cp", apps, "Sleeper");
  await shows(row("never"), /not ready\snot ready yet/);
  await page.setViewportSize({ width: 1366, height: 900 });
  const grid = page.getByRole("grid", { name: "Isolates" });
  assert(await grid.evaluate((element) => element.scrollWidth <= element.clientWidth));
  atoll("hibernate", "never");
  await page.getByLabel("Filter by name, id or state").fill("not ready");
  await shows(row("never"), /hibernated\snot ready yet/);
});

scenario("a crash loop and a deadlock stand out in the list", async (page) => {
  const pauses: string[] = [];
  page.on("request", (request) => {
    if (/\/(threads|loaders|heap|gc)\b/.test(request.url())) pauses.push(request.url());
  });
  atoll("load", "--name", "stuck", "--idle-seconds", "1", "-cp", programs, "Deadlock");
  atoll("load", "--name", "failing", "--restart", "on-failure", "-cp", programs, "Painter");
  atoll("load", "--name", "absent", "-cp", programs, "Absent");
  await open(page, "/", tokens.viewer);
  const row = (name: string) => rows(page, "Isolates").filter({ hasText: name });
  await shows(row("failing"), /crash loop[^]*ArrayIndexOutOfBoundsException.*exit code 1/);
  await shows(row("absent"), /failed[^]*Could not find or load main class Absent/);
  await shows(row("stuck"), /deadlocked/);
  await eventually(() => assert.match(atoll("inspect", "stuck"), /Hibernated +yes/));
  await shows(page.getByRole("region", { name: "Server memory" }), /Hibernated\s[1-9]/);
  await shows(row("stuck"), /deadlocked/);
  assert.equal(await page.locator(".pill.alarm").count(), 2);

  await page.getByLabel("Filter by name, id or state").fill("nothing");
  await shows(
    page.getByRole("region", { name: "Needs attention" }),
    /stuck · Deadlock: 2 threads[^]*failing · Crash loop: \d+ crashes in a row. Last error: Exception/,
  );
  await page.getByLabel("Filter by name, id or state").clear();
  assert.deepEqual(pauses, []);
  assert.match(atoll("inspect", "stuck"), /Wakes +0/);
});
