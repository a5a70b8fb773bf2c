/** The Start-up and Profile tabs account for the whole start, and follow one that goes on. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import type { Page } from "playwright-core";

import type { Isolate } from "../src/api";
import { api, apps, atoll, button, eventually, open, rows, scenario } from "./harness";
import { serverProcess, shows } from "./harness";
import { setting } from "./support/setting";
import { gate, loadReadyStarter, loadStarter } from "./support/starter";

const summary = (page: Page) => page.getByLabel("Summary");
/** The canvas holds its lanes' headings and its flags as text. */
const chart = async (page: Page) => (await page.locator(".flame canvas").textContent()) ?? "";

async function saved(page: Page, name: string): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path());
}

await loadReadyStarter("shop", "-Dconnect=2000");

scenario("a start that is spent in main is blamed on its method", async (page) => {
  await open(page, "/isolates/shop");
  await shows(summary(page), /^Sleeping in Starter\.connect took [^]*Ready after [\d.]+ s/);
  await shows(page.getByLabel("Time by kind"), /^Sleeping [\d.]+ s/);
  await shows(rows(page, "Causes").first(), /^Sleeping in Starter\.connect\s[\d.]+ s/);
  await shows(page.getByLabel("Spent in"), /sleep[^]*Starter\.connect[^]*Starter\.main/);

  // The pause does not cut the chart short: it ends where the program was ready.
  const [, ready] = /Ready after ([\d.]+ s)/.exec(await summary(page).innerText()) ?? [];
  assert.equal(await page.getByLabel("Time in view").innerText(), ready);
  assert.match(await chart(page), new RegExp(`main at .*\nready at ${ready ?? ""}$`));
  assert.equal(new Set((await chart(page)).match(/Thread worker #\d+/g)).size, 2);

  await rows(page, "Causes").first().click();
  await shows(page.locator(".readout"), /^method [\d.]+ s Starter\.connect$/);
  await page.getByRole("application").press("ArrowUp");
  await shows(page.locator(".readout"), /Starter\.main$/);

  await page.getByLabel("Find a class").fill("$routes");
  await rows(page, "Classes by self time").click();
  await shows(page.getByLabel("Initialised from"), /^Starter\.main\(Starter\.java:\d+\)$/);
  await page.reload();
  await shows(page.locator(".readout"), /Starter\$Routes$/);
});

scenario("an initialiser that still runs is first, and the tab follows it", async (page) => {
  const config = gate("opened");
  config.hold();
  const id = loadStarter("held", config.option);
  await open(page, "/isolates/held");
  await shows(summary(page), /initialiser of Starter\$Config[^]*Still starting, [\d.]+ s so far/);
  await shows(rows(page, "Causes").first(), /Starter\$Config\s[\d.]+ m?s so far/);
  await rows(page, "Causes").first().click();
  await shows(page.locator(".readout"), /^init .* and not finished Starter\$Config$/);

  config.release();
  await shows(summary(page), /Ready after/);
  await shows(page.locator(".readout"), /^init [\d.]+ s Starter\$Config$/);
  assert.match(await chart(page), /Thread worker[^]*ready at/);
  await api("DELETE", `/v1/isolates/${id}?grace=0`);
});

scenario("a start that is cut has ended, and a rule gets no advice to have one", async (page) => {
  const spec = { name: "unmet", classpath: [apps], main_class: "Sleeper" };
  await api("POST", "/v1/isolates", { ...spec, ready: { log: "never said", timeout_seconds: 1 } });
  await open(page, "/isolates/unmet");
  await shows(summary(page), /Not ready after/);
  assert.doesNotMatch(await summary(page).innerText(), /first listens/);
  assert.doesNotMatch(await rows(page, "Causes").first().innerText(), /so far/);
  atoll("unload", "--grace", "0", "unmet");
});

scenario("following a start leaves the isolate asleep", async (page) => {
  atoll("load", "--name", "dozer", "--idle-seconds", "0", "-cp", apps, "Sleeper");
  await eventually(() => assert.notEqual(atoll("logs", "dozer"), ""));
  atoll("hibernate", "dozer");
  await open(page, "/isolates/dozer");
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/\/startup$/);
  await shows(summary(page), /Still starting/);
  const isolate = (await (await api("GET", "/v1/isolates/dozer")).json()) as Isolate;
  assert.deepEqual([isolate.hibernated, isolate.wakes], [true, 0]);
  atoll("unload", "--grace", "0", "dozer");
});

scenario("the profile of a start, and a recording", async (page) => {
  const id = await loadReadyStarter("busy", "-Dconnect=1000", "-Dbusy=true");
  const recordings: string[] = [];
  page.on("request", (request) => {
    if (request.url().includes("seconds=")) recordings.push(request.url());
  });
  await open(page, "/isolates/busy/profile");
  const methods = rows(page, "Methods");
  await shows(methods.first(), /^java\.lang\.Thread\.sleep/);
  assert.match(
    (await saved(page, "Collapsed")).toString(),
    /^Starter.main;Starter.connect;\S+ \d+$/m,
  );
  assert((await saved(page, "pprof")).length > 100);
  await page.getByLabel("Find a method").fill("connect");
  await methods.filter({ hasText: "Starter.connect" }).click();
  await shows(page.locator(".readout"), /%\) Starter\.connect$/);
  await page.getByLabel("Find a method").clear();
  await page.getByLabel("Activity").selectOption("Running");
  await shows(page.locator(".filtered"), /^Running[^]*The activity filter hides [\d.]+ m?s/);
  assert.deepEqual(recordings, []);

  // Twenty idle threads and three that wait for connections stay out of the first view.
  await page.getByLabel("How long to record").selectOption("1 s");
  await button(page, "Record").click();
  await shows(page.locator(".profile h2").first(), /^A recording of/);
  await shows(methods.first(), /^Starter\.crunch/);
  assert.deepEqual(await methods.filter({ hasText: /accept|park/i }).allInnerTexts(), []);
  await page.getByLabel("Activity").selectOption("All activities");
  await shows(methods.first(), /park/);
  await page.getByLabel("Measure").selectOption("CPU");
  await shows(methods.first(), /^Starter\.crunch/);
  await page.getByLabel("Measure").selectOption("Wall time");
  await page.getByLabel("Thread", { exact: true }).selectOption("main");
  await shows(methods.first(), /accept/);
  assert.equal(recordings.length, 1);
  await api("DELETE", `/v1/isolates/${id}?grace=0`);
});

scenario("a run from the last release shows its classes, and says why no more", async (page) => {
  await serverProcess.stop();
  const folder = setting("ATOLL_DATA_DIR");
  for (const suffix of ["", "-wal", "-shm"]) rmSync(`${folder}/atoll.db${suffix}`, { force: true });
  execFileSync("tar", ["-xf", setting("RELEASED"), "-C", folder, "--wildcards", "./atoll.db*"]);
  await serverProcess.start();

  await open(page, "/isolates/1");
  await shows(summary(page), /^This run has no start-up profile/);
  await page.getByLabel("Find a class").fill("keeper");
  await rows(page, "Classes by self time").first().click();
  await shows(page.locator(".readout"), /Keeper/);
  assert.match(await chart(page), /^Thread main\n/);
  await page.getByRole("link", { name: "Profile" }).click();
  await shows(page.locator(".filtered"), /no start-up profile/);

  await open(page, "/compare/1/2?by=method");
  await shows(page.getByLabel("Verdict"), /Run 1 ended after/);
  await shows(page.locator(".card .banner"), /run 1 has no start-up profile/);
});
