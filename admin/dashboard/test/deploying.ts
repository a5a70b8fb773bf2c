/** Mapped ports, labels, and versions that are rolled back. */
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { apps, atoll, button, open, rows, scenario, shows } from "./harness";

scenario("the form takes ports and labels, and the pages show them", async (page) => {
  await open(page, "/");
  await button(page, "Load a program").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel(/^Name/).fill("mapped");
  await dialog.getByLabel(/^Program/).fill("Counter");
  await dialog.getByLabel(/^Class path/).fill(apps);
  await dialog.getByLabel(/^Arguments/).fill("8080");
  await dialog.getByLabel(/^Labels/).fill("team = <b>a=b</b>\ntier=web");
  await dialog.getByLabel("Update", { exact: true }).selectOption("start-first");
  await dialog.getByLabel(/^Priority/).fill("-3");
  await dialog.getByLabel(/^Ports/).fill("8080=any");
  await button(dialog, "Load").click();
  await shows(dialog.locator(".problem"), /^Ports: 8080 must lead to a port/);
  await dialog.getByLabel(/^Ports/).fill("8080");
  await button(dialog, "Load").click();

  await shows(page.locator(".heading"), /listens on 127\.0\.0\.1:\d+→8080/);
  await shows(page.getByRole("list", { name: "Labels" }), /^team=<b>a=b<\/b>\s+tier=web$/);
  assert.match(atoll("inspect", "mapped"), /Update +start-first\nPriority +-3/);
  await page.getByRole("link", { name: "Isolates" }).click();
  await shows(rows(page, "Isolates").filter({ hasText: "mapped" }), /\d+→8080/);
});

for (const update of ["start-first", ...(process.env.ATOLL_TEST_FULL ? ["stop-first"] : [])]) {
  scenario(`a restart that is rolled back says why, ${update}`, async (page) => {
    const jar = resolve(`${update}.jar`);
    copyFileSync(apps, jar);
    const options = ["--wait-ready", "--update", update, "--ports", "8080"];
    atoll("load", "--name", update, ...options, "-cp", jar, "Counter", "8080");
    await open(page, `/isolates/${update}/logs`);
    const emptyZip = Buffer.concat([Buffer.from("PK\x05\x06"), Buffer.alloc(18)]);
    writeFileSync(jar, emptyZip);

    await button(page, "Restart").click();
    const dialog = page.getByRole("dialog");
    await button(dialog, "Restart").click();
    await shows(dialog.locator(".problem"), /rolled back[^]*load main class Counter/);
    await button(dialog, "Cancel").click();
    await shows(page.locator("main"), /isolate \d+, was rolled back: .*load main class Counter/);
    await shows(page.locator(".heading .title"), /running/);

    await page.getByRole("link", { name: "See its output" }).click();
    await shows(page.locator(".heading .title"), /rolled back/);
    await shows(page.locator("main"), /It was rolled back: .*load main class Counter/);
  });
}
