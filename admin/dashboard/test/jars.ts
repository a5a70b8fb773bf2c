/** The jars that a run had, and the count of its classes. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import type { Locator } from "playwright-core";

import { apps, atoll, open, rows, scenario, shows } from "./harness";

function writeRelease(folder: string, spare: string): void {
  mkdirSync(`${folder}/lib`, { recursive: true });
  copyFileSync(apps, `${folder}/lib/내 앱.jar`);
  copyFileSync(apps, `${folder}/lib/${spare}`);
  writeFileSync("manifest", `Main-Class: SlowStart\nClass-Path: lib/내%20앱.jar lib/${spare}\n`);
  execFileSync("jar", ["--create", "--file", `${folder}/main.jar`, "--manifest", "manifest"]);
}

async function sumOfColumn(gridRows: Locator, column: number): Promise<number> {
  await gridRows.first().waitFor();
  const lines = await gridRows.allInnerTexts();
  return lines.reduce((sum, line) => sum + Number(line.split("\n").at(column)), 0);
}

scenario("the unused jars are those of this run", async (page) => {
  writeRelease("v1", "old.jar");
  writeRelease("v2", "new.jar");
  symlinkSync("v1", "current");
  atoll("load", "--wait", "--name", "shop", "-jar", "current/main.jar");
  rmSync("current");
  symlinkSync("v2", "current");
  rmSync("v1", { recursive: true });

  await open(page, "/isolates/shop/jars");
  await shows(
    page.getByLabel("Never used"),
    /^\S*\/v1\/main.jar \(brings in other jars\)\n\S*\/v1\/lib\/old.jar \(in the manifest of main.jar\)$/,
  );
  await shows(rows(page, "Time by source").filter({ hasText: "/v1/lib/내 앱.jar" }), /\s4\s/);
});

scenario("a run without class records has no unused jars", async (page) => {
  atoll("load", "--wait", "--name", "blind", "-Xrecords:off", "-cp", apps, "Hello");
  await open(page, "/isolates/blind/jars");
  await shows(page.locator("main"), /Not known: class records are missing/);
  assert.equal(await page.getByLabel("Never used").count(), 0);
});

scenario("generated classes are no jars, and every tab has the same count", async (page) => {
  const text = atoll("load", "--wait", "--json", "--name", "many", "-cp", apps, "ManyClasses", "3");
  const run = JSON.parse(text) as { id: string; classes_loaded: number };
  const loaded = run.classes_loaded;
  assert.match(atoll("inspect", "many"), new RegExp(`Classes loaded +${loaded}\n`));

  await open(page, "/isolates/many/jars");
  await shows(page.locator("main"), new RegExp(`\\b${loaded} classes loaded`));
  const sources = rows(page, "Time by source");
  assert.equal(await sumOfColumn(sources, 1), loaded);
  const names = (await sources.allInnerTexts()).map((line) => line.split("\n")[0]);
  assert.deepEqual(names.sort(), ["(generated)", apps, "jrt:/java.base"]);

  await page.getByRole("link", { name: "Loaders" }).click();
  assert.equal(await sumOfColumn(rows(page, "Loaders"), -3), loaded);

  await page.getByRole("link", { name: "Classes" }).click();
  await shows(page.locator("main"), /Class records \d+[^]*more records than classes loaded/);

  await open(page, `/compare/${run.id}/${run.id}`);
  const tile = page.getByRole("region", { name: "Classes loaded" });
  await shows(tile, new RegExp(`\\s${loaded} → ${loaded}$`));
});
