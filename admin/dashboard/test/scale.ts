/** With 10,000 isolates or 30,000 classes, every row can be reached and the page stays small. */
import assert from "node:assert/strict";
import type { Page } from "playwright-core";

import { apps, atoll, button, open, rows, scenario, server, shows, tokens } from "./harness";

async function assertSmall(page: Page): Promise<void> {
  const elements = await page.locator("*").count();
  assert(elements < 1500, `the page holds ${elements} elements`);
}

scenario("30,000 classes", async (page) => {
  atoll("load", "--wait", "--name", "many", "-cp", apps, "ManyClasses", "30000");
  await open(page, "/isolates/many");
  await page.getByLabel("List", { exact: true }).selectOption("Classes");
  await page.getByLabel("Find a class").fill("numbered029999");
  await rows(page, "Classes by self time").click();
  await shows(page.locator(".readout"), /Numbered029999/);
  await assertSmall(page);

  await page.getByRole("link", { name: "Classes" }).click();
  await page.getByLabel("Filter by name or jar").fill("numbered");
  await shows(page.locator(".panel h2").first(), /30,000 of/);
  await button(page, "Class").click();
  await page.getByRole("grid").press("End");
  await shows(rows(page, "Classes").last(), /^Numbered029999/);
  await assertSmall(page);
});

scenario("10,000 isolates", async (page) => {
  const headers = { Authorization: `Bearer ${tokens.admin}` };
  for (let number = 0; number < 10_000; number++) {
    const spec = { name: `sleeper-${number}`, main_class: "Sleeper", classpath: [apps] };
    const body = JSON.stringify(spec);
    const response = await fetch(`${server}/v1/isolates`, { method: "POST", headers, body });
    assert.equal(response.status, 201, await response.text());
  }
  await open(page, "/");
  await page.getByLabel("Filter by name, id or state").fill("sleeper");
  await shows(page.locator(".tall h2"), /10,000/);
  await page.getByRole("grid").press("End");
  await shows(rows(page, "Isolates").last(), /sleeper-0\srunning/);
  await assertSmall(page);
});
