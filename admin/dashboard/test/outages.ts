/** A server that stops, freezes or restarts, and a log whose connection breaks. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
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
  server,
  serverProcess,
  shows,
  tokens,
} from "./harness";
import { Relay } from "./support/relay";

const banner = (page: Page) => page.locator("body > .banner[role=alert]");
const isGreyed = (page: Page) =>
  page.locator("main").evaluate((main) => getComputedStyle(main).filter !== "none");

async function saysLost(page: Page): Promise<void> {
  await shows(banner(page), /No answer from the server since \d\d:.*may be out of date/);
  assert(await isGreyed(page));
}

async function recovers(page: Page): Promise<void> {
  await banner(page).waitFor({ state: "hidden" });
  assert(!(await isGreyed(page)));
}

/** Waits for more ticks, and checks that none is missing or there twice. */
async function ticksOn(page: Page): Promise<void> {
  const read = async () => (await page.getByRole("log").innerText()).match(/^tick \d+$/gm) ?? [];
  const before = (await read()).length;
  await eventually(async () => assert((await read()).length > before + 3));
  const ticks = await read();
  assert.deepEqual(
    ticks,
    ticks.map((_, index) => `tick ${index + 1}`),
  );
}

scenario("a frozen server is not shown as healthy", async (page) => {
  atoll("load", "--name", "ticker", "-cp", programs, "Ticker");
  await open(page, "/isolates/ticker/logs");
  await ticksOn(page);
  serverProcess.freeze();
  await saysLost(page);
  await shows(page.locator(".panel h2"), /cut off, reconnecting/);
  await button(page, "Unload").click();
  await button(page.getByRole("dialog"), "Unload").click();
  await shows(page.locator("dialog .problem"), /does not answer, so nothing was sent/);
  await page.keyboard.press("Escape");

  serverProcess.thaw();
  await recovers(page);
  await shows(page.locator(".panel h2"), /following/);
  await ticksOn(page);
  atoll("unload", "ticker");
  await shows(page.locator(".panel h2"), /complete/);
  await shows(page.getByRole("log"), /hook/);
});

scenario("a page that was itself frozen does not blame the server", async (page) => {
  const relay = await Relay.to(server);
  await open(page, "/", tokens.admin, relay.url);
  relay.holds = /healthz/;
  await page.waitForRequest(/healthz/);
  const frozen = page.waitForEvent("console");
  const blamed = banner(page).evaluate(async (notice) => {
    let hasShown = false;
    const look = () => (hasShown ||= notice.textContent.includes("No answer"));
    new MutationObserver(look).observe(notice, { childList: true, subtree: true });
    console.log("freezing");
    for (const end = performance.now() + 6000; performance.now() < end; );
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return hasShown;
  });
  await frozen;
  relay.release();
  assert.equal(await blamed, false);
});

scenario("pages that are opened while the server is down come when it does", async (page) => {
  const id = atoll("load", "--name", "steady", "--restart", "always", "-cp", apps, "Sleeper");
  await open(page, "/statistics");
  await rows(page, "Self time across runs").first().waitFor();
  await serverProcess.stop();
  await saysLost(page);
  await page.getByLabel("Filter by name").fill("sleeper");
  await serverProcess.start();
  await recovers(page);
  await shows(page.locator("body > .notice"), /The server was restarted at \d\d:/);
  await shows(rows(page, "Self time across runs").first(), /^Sleeper/);
  assert.equal(await page.getByLabel("Filter by name").inputValue(), "sleeper");
  await button(page, "Dismiss").click();

  await serverProcess.stop("SIGKILL");
  await page.goto(`${server}/#/programs/${id}/threads`);
  await saysLost(page);
  await shows(page.locator("main"), /^Loading…$/);
  await serverProcess.start();
  await shows(page.locator(".panel"), /at Sleeper.main/);
  await recovers(page);
  await button(page, "Dismiss").click();

  await serverProcess.restart();
  await shows(page.locator("body > .notice"), /The server was restarted/);
  await shows(page.locator(".heading"), /running[^]*restarted 3 times/);
  atoll("unload", "steady");
});

scenario("a list that the server refuses is marked as out of date", async (page) => {
  await open(page, "/");
  const json = { detail: "the database is locked" };
  await page.route(/v1\/isolates\?/, (route) => route.fulfill({ status: 503, json }));
  await shows(banner(page), /out of date: the database is locked/);
  assert(await isGreyed(page));
  await page.unrouteAll();
  await recovers(page);
});

scenario("a log goes on where its connection broke", async (page) => {
  const relay = await Relay.to(server);
  atoll(
    "load",
    "--name",
    "shaky",
    "--env",
    "JAVA_TOOL_OPTIONS=-Dkey=hunter2",
    "-cp",
    programs,
    "Ticker",
  );
  await open(page, "/isolates/shaky/logs", tokens.viewer, relay.url);
  await ticksOn(page);
  relay.refuses = /\/logs/;
  relay.cut(/\/logs/);
  await shows(page.locator(".panel h2"), /cut off, reconnecting/);
  relay.refuses = undefined;
  await ticksOn(page);
  relay.cut(/./);
  await shows(page.locator(".panel h2"), /following/);
  await ticksOn(page);
  await ticksOn(page);
  await shows(page.getByRole("log"), /^Picked up JAVA_TOOL_OPTIONS: \[redacted\]\ntick 1\n/);
  atoll("unload", "shaky");
});

scenario("a log shows colours, and no other control sequence", async (page) => {
  atoll("load", "--name", "painter", "-cp", programs, "Painter", resolve("paint"));
  await open(page, "/isolates/painter/logs");
  const log = page.getByRole("log");
  await shows(log, /before $/);
  writeFileSync("paint", "");
  await shows(log, /after/);
  assert.equal(
    await log.textContent(),
    "ERROR plain blue green\nnot hidden\n<b>link</b>\nbefore split after\n",
  );
  assert.equal(await log.locator(":not(span)").count(), 0);

  const colours = async () => {
    const words = ["ERROR", "plain", "blue", "green", "split", "not hidden"];
    const colourOf = (word: string) =>
      log.getByText(word).evaluate((span) => getComputedStyle(span).color);
    return Promise.all(words.map(colourOf));
  };
  const light = await colours();
  await button(page, "Theme").click();
  assert.equal(new Set([...light, ...(await colours())]).size, 12);
});
