/** The Compare page tells real changes from noise, and a finished start from one that goes on. */
import assert from "node:assert/strict";

import { apps, atoll, button, eventually, open, rows, scenario, shows } from "./harness";
import { gate, loadReadyStarter, loadStarter } from "./support/starter";

scenario("a run that is still starting is not faster", async (page) => {
  const config = gate("compared");
  await loadReadyStarter("shop", config.option, "-Dconnect=100");
  await open(page, "/isolates/shop");
  config.hold();
  const first = await page.locator(".heading p").innerText();
  await button(page, "Restart").click();
  await button(page.getByRole("dialog"), "Restart").click();
  await shows(
    page.locator(".heading p"),
    new RegExp(`id (?!${/id (\d+)/.exec(first)?.[1] ?? ""} )`),
  );
  await button(page, "Compare").click();

  const verdict = page.getByLabel("Verdict");
  await shows(verdict, /^Still starting[^]*Starter\$Config is slower by [\d.]+ s so far/);
  await shows(page.locator("h2", { hasText: "Differences" }), /0 faster, \d+ added, 0 dropped/);
  config.release();
  await shows(verdict, /^Slower by [\d.]+ s[^]*Starter\$Config is slower by [\d.]+ s\./);
  await shows(page.getByLabel("Time to ready"), /s → [\d.]+ s$/);
  await shows(rows(page, "Differences").first(), /^Starter\$Config\sslower/);
  await page.locator("canvas", { hasText: "ready at" }).nth(1).waitFor();
});

scenario("a program that is never ready is compared by its parts", async (page) => {
  const config = gate("never ready");
  const unready = [config.option, "--ready-log", "never said"];
  const before = loadStarter("daemon", ...unready);
  await eventually(() => assert.match(atoll("logs", before), /listening/));
  config.hold();
  const after = atoll("restart", "daemon");
  await open(page, `/compare/${before}/${after}`);
  const verdict = page.getByLabel("Verdict");
  await shows(verdict, /^Still starting[^]*Starter\$Config is slower by [\d.]+ s so far/);
  config.release();
  await shows(verdict, /^Starter\$Config is slower by [\d.]+ s\n/);
  assert.doesNotMatch(await verdict.innerText(), /Starter\.main|first listens on a port/);
  atoll("unload", "--grace", "0", "daemon");
});

scenario("a wait for the run that it replaced is named", async (page) => {
  const before = await loadReadyStarter("lingering", "-Dlinger=2000");
  const after = await loadReadyStarter("lingering");
  await open(page, `/compare/${before}/${after}`);
  const verdict = page.getByLabel("Verdict");
  await shows(verdict, new RegExp(`Run ${after} waited \\d+ ms for the run that it replaced`));
  await shows(
    verdict.locator("h2"),
    /, apart from run \d+ waiting .* for the run that it replaced$/,
  );
});

scenario("by method", async (page) => {
  const before = await loadReadyStarter("connecting", "-Dconnect=100");
  const after = await loadReadyStarter("connecting", "-Dconnect=1500");
  await open(page, `/compare/${before}/${after}`);
  await shows(page.getByLabel("Verdict"), /by method: Starter\.connect is slower by/);
  await page.getByLabel("By", { exact: true }).selectOption("By method");
  await shows(rows(page, "Differences").first(), /^Starter\.connect\sslower/);
  await page.reload();
  await shows(rows(page, "Differences").first(), /^Starter\.connect\sslower/);
});

scenario("an unchanged program, first parsed and then shared", async (page) => {
  const h2 = ["-cp", "/usr/share/java/h2.jar", "org.h2.tools.Shell", "-url", "jdbc:h2:mem:t"];
  for (let run = 0; run < 2; run++) {
    atoll("load", "--wait", "--name", "h2", ...h2, "-sql", "select 1");
    if (run === 0) atoll("unload", "h2");
  }
  await open(page, "/isolates/h2");
  await button(page, "Compare").click();
  await page.getByLabel("By", { exact: true }).selectOption("By class");
  await shows(page.getByLabel("Verdict"), /had to parse \d{3} classes that the other found/);
  // The machine may stall a class or two for longer than it has stalled any other.
  const title = page.locator("h2", { hasText: "Differences" });
  await shows(title, /\s[0-3] slower, [0-3] faster, 0 added, 0 dropped/);
  await page.getByLabel("Changes to list").selectOption("All from 0.1 ms");
  await shows(title, /\d\d faster/);
});

scenario("the filter reaches every row, and Back keeps it", async (page) => {
  atoll("load", "--wait", "--name", "many", "-cp", apps, "Hello");
  atoll("load", "--wait", "--replace", "--name", "many", "-cp", apps, "ManyClasses", "10100");
  await open(page, "/isolates/many/spec");
  await button(page, "Compare").click();
  const title = page.locator("h2", { hasText: "Differences" });
  await shows(title, /the largest 10,000 of a kind are listed/);
  await page.getByLabel("Find a class").fill("NUMBERED00");
  await shows(title, /\s10,000 added, 0 dropped$/);
  await page.getByLabel("Find a class").fill("numbered0100");
  await shows(title, /\s100 added/);
  await button(page, "Name").click();
  await button(page, "Name").click();
  await shows(rows(page, "Differences").first(), /^Numbered010099\sadded/);

  await page.getByRole("link", { name: "Statistics" }).click();
  await page.goBack();
  await shows(title, /\s100 added/);
  await shows(rows(page, "Differences").first(), /^Numbered010099\sadded/);
});
