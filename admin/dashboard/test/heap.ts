/** The Heap tab. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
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

scenario("the heap tab leads with what retains the most", async (page) => {
  const id = atoll("load", "--name", "hoarder", "-Xmx24m", "-cp", programs, "Hoarder");
  await eventually(() => assert.match(atoll("logs", id), /full/));
  await open(page, "/isolates/hoarder/heap");
  await button(page, "Count objects").click();
  await shows(
    page.getByRole("list", { name: "Retainers" }).getByRole("listitem").first(),
    /^2\d\.\d MiB\s+[89]\d\.\d%\s+static field Hoarder\.HOARD → java\.util\.ArrayList$/,
  );
  await shows(rows(page, "Heap by class").first(), /^\[B\s+bootstrap\s+[\d,]+(\s+2\d\.\d MiB){2}$/);

  const arrival = page.waitForEvent("download");
  await button(page, "Download dump").click();
  const download = await arrival;
  assert.equal(download.suggestedFilename(), `isolate-${id}.hprof`);
  const dump = readFileSync(await download.path());
  assert.equal(dump.toString("latin1", 0, 18), "JAVA PROFILE 1.0.2");
  assert(dump.length > 20 << 20);
});

scenario("a viewer may count the heap but is offered no dump", async (page) => {
  atoll("load", "--name", "sleeper", "-cp", programs, "Deadlock");
  await open(page, "/isolates/sleeper/heap", tokens.viewer);
  await button(page, "Count objects").click();
  await shows(page.getByRole("list", { name: "Retainers" }), /static field .* → /);
  assert.equal(await button(page, "Download dump").count(), 0);
});
