/** Long lists are filtered and sorted as a whole, keep their state, and show what tells rows apart. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Locator } from "playwright-core";

import {
  apps,
  atoll,
  button,
  eventually,
  open,
  rows,
  scenario,
  serverProcess,
  shows,
} from "./harness";
import { setting } from "./support/setting";

const PACKAGE = "org.example.framework.beans.factory.annotation.support.internal.generated";

// Copies of one run, and of one of its classes, make a long history in a moment.
atoll("load", "--wait", "--name", "seed", "-cp", apps, "Hello");
await serverProcess.stop();
execFileSync("sqlite3", [
  `${setting("ATOLL_DATA_DIR")}/atoll.db`,
  `CREATE TEMP TABLE n AS SELECT value AS i FROM generate_series(1, 10500);
   CREATE TEMP TABLE run AS SELECT isolates.* FROM isolates, n;
   UPDATE run SET id = 900000 + rowid, first_id = 900000 + rowid, name = 'job-' || rowid,
     current = 0, cpu_ns = rowid;
   INSERT INTO isolates SELECT * FROM run;
   CREATE TEMP TABLE class AS SELECT classes.* FROM classes, n WHERE name = 'Hello';
   UPDATE class SET id = 1000 + rowid, self_ns = rowid,
     name = format('${PACKAGE}.Bean%05d', rowid);
   INSERT INTO classes SELECT * FROM class;`,
]);
await serverProcess.start();
atoll("load", "--name", "live", "-cp", apps, "Sleeper");

/** Whether the last letters of a cell lie inside it. */
function showsItsEnd(cell: Locator, letters: number): Promise<boolean> {
  return cell.evaluate((element, letters) => {
    const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode() as Text;
    const range = new Range();
    range.setStart(text, text.length - letters);
    range.setEnd(text, text.length);
    const [part, whole] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    const inset = parseFloat(getComputedStyle(element).paddingLeft) - 1;
    return part.left >= whole.left + inset && part.right <= whole.right - inset;
  }, letters);
}

scenario("all runs are searched, and Back and reload keep the view", async (page) => {
  await open(page, "/");
  const list = rows(page, "Isolates");
  const filter = page.getByLabel("Filter by name, id or state");
  await page.getByLabel("Show").selectOption("All runs");
  await shows(page.locator(".tall h2"), /10,502/);
  await shows(list.first(), /^910500\s/);
  assert(await showsItsEnd(list.first().getByRole("gridcell").first(), 6));
  await page.getByRole("grid").press("End");
  await shows(list.last(), /seed/);
  await filter.fill("running");
  await shows(list.first(), /live\srunning/);

  await filter.fill("job-10");
  await button(page, "CPU time").click();
  await button(page, "CPU time").click();
  await shows(list.first(), /job-10\s/);
  await list.nth(1).click();
  await shows(page.locator("h1"), /^job-100$/);
  for (const step of [() => page.goBack(), () => page.reload()]) {
    await step();
    await shows(page.locator(".tall h2"), /Isolates\s+612$/);
    await shows(list.first(), /job-10\s/);
    await shows(page.locator(".grid-row[aria-selected=true]"), /job-100\s/);
    assert.equal(await filter.inputValue(), "job-10");
  }
});

scenario("statistics are searched beyond the first 10,000", async (page) => {
  await open(page, "/statistics");
  const list = rows(page, "Self time across runs");
  await page.getByLabel("Filter by name").fill("bean00001");
  await shows(list.first(), /Bean00001\s1\s1 ns/);
  await page.getByLabel("Filter by name").fill("bean");
  await button(page, "Median").click();
  await page.getByLabel("Period").selectOption("All time");
  await page.reload();
  await shows(page.locator("h2"), /10,500 in /);
  await shows(list.first(), /Bean00001/);
  assert.equal(await page.getByLabel("Period").inputValue(), "3650d");
  await page.getByRole("grid").press("End");
  await shows(list.last(), /Bean10500/);
});

scenario("classes are searched, saved as they are shown, and cut at their start", async (page) => {
  await page.setViewportSize({ width: 700, height: 900 });
  await open(page, "/isolates/seed/classes");
  const list = rows(page, "Classes");
  await page.getByLabel("Filter by name or jar").fill("bean0000");
  await button(page, "Class").click();
  await shows(page.locator(".panel h2").first(), /Class records\s+9 of 10,5\d\d/);
  await shows(list.first(), /Bean00001/);
  const name = list.first().getByRole("gridcell").first();
  assert(await showsItsEnd(name, "generated.Bean00001".length));
  assert(!(await showsItsEnd(name, PACKAGE.length)), "the name fits, so this tests nothing");

  const [csv] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
  const saved = readFileSync(await csv.path(), "utf8")
    .trim()
    .split("\n")
    .slice(1);
  assert.deepEqual(
    saved.map((line) => /Bean(\d+)/.exec(line)?.[1]),
    Array.from({ length: 9 }, (_, index) => `0000${index + 1}`),
  );

  await list.nth(4).click();
  await page.getByRole("link", { name: "Spec" }).click();
  await page.goBack();
  await shows(page.locator(".grid-row[aria-selected=true]"), /Bean00005/);
  const title = page.locator(".panel h2").last();
  await shows(title, /Bean00005/);
  await eventually(async () => assert(await showsItsEnd(title, 9)));
});
