/** Every page and tab, used as an operator would use it. */
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";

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
  shows,
  tokens,
} from "./harness";

copyFileSync(apps, "내 프로그램.jar");
copyFileSync(apps, "unused.jar");
atoll("load", "--wait", "--name", "slow", "-cp", "내 프로그램.jar:unused.jar", "SlowStart");
atoll("load", "--name", "counter", "--idle-seconds", "0", "-cp", apps, "Counter", "0");

scenario("signing in, reading only, and the themes", async (page) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(server);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await shows(page.locator(".problem"), /does not accept that token/);
  await page.getByLabel("Token").fill(` ${tokens.viewer} `);
  await page.keyboard.press("Enter");
  await rows(page, "Isolates").filter({ hasText: "counter" }).click();
  await button(page, "Compare").waitFor();
  for (const name of ["Collect garbage", "Hibernate", "Restart", "Unload"])
    assert.equal(await button(page, name).count(), 0);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await button(page, "Theme").click();
  const light = await background();
  assert.match(`${dark} ${light}`, /^rgb\(\d\d?, .* rgb\(2\d\d, /);
  await page.reload();
  await button(page, "Sign out").click();
  assert.equal(await background(), light);
  await page.getByLabel("Token").waitFor();
});

scenario("the list is live, and works by keyboard", async (page) => {
  await open(page, "/");
  const list = rows(page, "Isolates");
  await shows(list.filter({ hasText: "slow" }), /exited \(0\)/);
  await shows(page.getByRole("region", { name: "Heap" }), /[\d.]+ [KM]iB\sof 256 MiB allowed/);
  await shows(page.getByRole("region", { name: "CPU" }), /[\d.]+%\sof one core/);
  await shows(page.getByRole("region", { name: "Server memory" }), /iB shared\s.*iB private/);
  await shows(page.getByRole("region", { name: "Server memory" }), /Hibernated\s0 of 1, /);
  await button(page, "Resident").waitFor();
  assert.equal(await page.locator(".plot:has(canvas)").count(), 3);

  const id = atoll("load", "--name", "late", "-cp", apps, "Sleeper");
  await shows(list.first(), /late\srunning/);
  await button(page, "Name").press("Enter");
  await shows(list.first(), /counter/);
  await page.keyboard.press("/");
  await page.keyboard.type("LATE");
  assert.equal(await list.count(), 1);
  for (const key of ["Tab", "Tab", "Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows(page.locator("h1"), /^late$/);

  atoll("unload", id);
  await shows(page.locator(".heading .title"), /unloaded/);
  await page.getByRole("link", { name: "Isolates" }).click();
  await shows(list.first(), /counter/);
  await page.getByLabel("Show").selectOption("All runs");
  await shows(list.first(), /late\sunloaded/);
});

scenario("a slow start is explained", async (page) => {
  await open(page, "/isolates/slow");
  // A busy machine may make any class the costliest, so this one is looked up.
  await page.getByLabel("List", { exact: true }).selectOption("Classes");
  await page.getByLabel("Find a class").fill("$database");
  await rows(page, "Classes by self time").click();
  await shows(
    page.getByLabel("Trigger chain"),
    /Database\s.*getstatic in SlowStart\$Settings.<clinit>[^]*SlowStart.main[^]*the entry point/,
  );
  await page.getByLabel("Find a class").clear();

  const flame = page.getByRole("application");
  const readout = page.locator(".readout");
  const range = page.getByLabel("Time in view");
  const home = await range.innerText();
  await flame.press("ArrowUp");
  await shows(readout, /^init .* SlowStart\$Settings$/);
  await flame.press("ArrowDown");
  await shows(readout, /SlowStart\$Database$/);
  await flame.press("Enter");
  await shows(range, / from /);

  // Below the ruler and the thread's name is the line that says what the thread was doing.
  await flame.click({ position: { x: 700, y: 54 } });
  await shows(page.locator(".class-detail"), /On\sThread main/);
  const before = await range.innerText();
  await page.mouse.wheel(0, -300);
  await eventually(async () => assert.notEqual(await range.innerText(), before));
  await flame.press("0");
  assert.equal(await range.innerText(), home);

  const colours = await flame.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
    const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(image?.data.buffer ?? new ArrayBuffer(0))).size;
  });
  assert(colours > 10, "the chart is blank");
  await rows(page, "Classes by self time").filter({ hasText: "$Database" }).click();
  await button(page.getByLabel("Trigger chain"), "SlowStart").click();
  await shows(page.getByLabel("Trigger chain"), /^SlowStart\sthe entry point/);
});

scenario("classes, jars and loaders", async (page) => {
  await open(page, "/isolates/slow/classes");
  const classes = rows(page, "Classes");
  await page.getByLabel("Filter by name or jar").fill("프로그램");
  await eventually(async () => assert.equal(await classes.count(), 4));
  await button(page, "Init").click();
  await shows(classes.first(), /^SlowStart\$Settings/);
  await button(page, "Init").click();
  await shows(classes.first(), /^SlowStart\s/);
  await page.getByLabel("Filter by name or jar").fill("java.lang.object");
  await page.getByLabel("Origin").selectOption("Template");
  await shows(classes.first(), /template\sbootstrap/);
  const [csv] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
  assert.match(readFileSync(await csv.path(), "utf8"), /,java\.lang\.Object,.*,template,/);

  await page.getByRole("link", { name: "Loaders" }).click();
  await shows(page.getByRole("grid"), /bootstrap[^]*└ platform[^]*└ app/);

  await page.getByRole("link", { name: "Jars" }).click();
  await shows(rows(page, "Time by source").filter({ hasText: "/내 프로그램.jar" }), /\s4\s/);
  await shows(rows(page, "Time by package").filter({ hasText: "(unnamed)" }), /\s4\s/);
  await shows(page.getByLabel("Never used"), /^\/[^\n]*\/unused.jar$/);
});

scenario("the heap and a deadlock", async (page) => {
  atoll("load", "--name", "stuck", "--idle-seconds", "0", "-cp", programs, "Deadlock");
  await open(page, "/isolates/stuck/logs");
  await shows(page.getByRole("log"), /stuck/);
  await page.getByRole("link", { name: "Heap" }).click();
  await button(page, "Count objects").click();
  await shows(rows(page, "Heap by class").first(), /KiB/);
  await page.getByRole("link", { name: "Threads" }).click();
  await shows(page.locator(".panel"), /Deadlock: (left|right) waits for[^]*Deadlock.java:14/);
  atoll("unload", "--grace", "0", "stuck");
});

scenario("an isolate hibernates, and open pages leave it asleep", async (page) => {
  atoll("load", "--name", "dozer", "--idle-seconds", "0", "-cp", apps, "Sleeper");
  await open(page, "/isolates/dozer/logs");
  await button(page, "Hibernate").click();
  await shows(page.locator(".toasts"), /It now holds .*B of memory/);
  await shows(page.locator(".heading .title"), /hibernated/);
  assert.equal(await button(page, "Hibernate").count(), 0);

  const pauses: string[] = [];
  page.on("request", (request) => {
    if (/\/(threads|loaders|heap|gc)\b/.test(request.url())) pauses.push(request.url());
  });
  for (const name of ["Loaders", "Threads"]) {
    await page.getByRole("link", { name }).click();
    await button(page, `Show ${name.toLowerCase()}`).waitFor();
  }
  await page.getByRole("link", { name: "Isolates" }).click();
  await shows(rows(page, "Isolates").filter({ hasText: "dozer" }), /hibernated/);
  await shows(page.getByRole("region", { name: "Server memory" }), /Hibernated\s1 of \d+, /);
  assert.deepEqual(pauses, []);

  await open(page, "/isolates/dozer/threads");
  await button(page, "Show threads").click();
  await shows(page.locator(".panel"), /at Sleeper.main/);
  atoll("unload", "--grace", "0", "dozer");
});

scenario("names and logs stay text", async (page) => {
  const markup = `<img src=x onerror="throw 1"> & '#?%' 한글`;
  atoll("load", "--wait", "--name", markup, "-cp", programs, "Echo", markup);
  await open(page, "/");
  await rows(page, "Isolates").filter({ hasText: markup }).click();
  await button(page, "Compare").waitFor();
  assert.equal(await page.locator("h1").innerText(), markup);
  await open(page, `/isolates/${encodeURIComponent(markup)}/logs`);
  await page.getByRole("log").getByText(`[${markup}]`).waitFor();
  await page.getByLabel("Stream").selectOption("stderr");
  await shows(page.getByRole("log"), /^done\s*$/);
  assert.equal(await page.locator("main img").count(), 0);
});

scenario("a log that is cut says so", async (page) => {
  const lines = Array.from({ length: 2001 }, (_, i) => String(i));
  atoll("load", "--wait", "--name", "long", "-cp", programs, "Echo", ...lines);
  await open(page, "/isolates/long/logs");
  await shows(page.getByRole("log"), /^\[atoll: earlier output is cut[^\n]*\n\[2\]\n[^]*done\s*$/);
  atoll("unload", "long");
});

scenario("load, collect, restart and unload", async (page) => {
  await open(page, "/");
  await button(page, "Load a program").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel(/^Name/).fill("ticker");
  await dialog.getByLabel(/^Program/).fill("Ticker");
  await dialog.getByLabel("Class path").fill(`${programs}\n`);
  await dialog.getByLabel("Working directory").fill("/absent");
  await button(dialog, "Load").click();
  await shows(dialog.locator(".problem"), /\/absent/);
  await dialog.getByLabel("Working directory").clear();
  await button(dialog, "Load").click();
  await shows(page.getByRole("log"), /tick 1\n[^]*tick 9\n/);

  await button(page, "Collect garbage").click();
  await shows(page.locator(".toasts"), /The heap went from .* to .* in /);
  const first = page.url();
  await button(page, "Restart").click();
  await button(dialog, "Restart").click();
  await page.waitForURL((address) => address.href !== first);
  await page.goto(first.replace("/programs/", "/isolates/"));
  await page.locator(".notice a").click();
  await shows(page.locator(".heading .title"), /running/);
  await button(page, "Unload").click();
  await button(dialog, "Unload").click();
  await shows(page.locator(".heading .title"), /unloaded/);

  await page.getByRole("link", { name: "Isolates" }).click();
  await button(page, "Load a program").click();
  await dialog.getByLabel("Upload a jar").setInputFiles("내 프로그램.jar");
  await button(dialog, "Load").click();
  await shows(page.getByRole("log"), /Hello, world/);
});

scenario("two runs side by side, and all runs together", async (page) => {
  atoll("load", "--wait", "--replace", "--name", "changing", "-cp", apps, "Hello");
  atoll("load", "--wait", "--replace", "--name", "changing", "-cp", apps, "SlowStart");
  await open(page, "/isolates/changing");
  await button(page, "Compare").click();
  await rows(page, "Differences").first().waitFor();
  await page.getByRole("application").last().press("+");
  const [left, right] = await page.getByLabel("Time in view").allInnerTexts();
  assert.match(left ?? "", / from /);
  assert.equal(left, right);
  await page.getByLabel("Find a class").fill("$database");
  await shows(rows(page, "Differences"), /^SlowStart\$Database\sadded/);
  await page.getByLabel("Find a class").fill("hello");
  await shows(rows(page, "Differences"), /^Hello\sdropped/);

  await page.getByRole("link", { name: "Statistics" }).click();
  await page.getByLabel("Filter by name").fill("$database");
  await shows(rows(page, "Self time across runs"), /^SlowStart\$Database\s2\s/);
  await page.getByLabel("Isolate name").fill("slow");
  await page.keyboard.press("Enter");
  await shows(rows(page, "Self time across runs"), /^SlowStart\$Database\s1\s/);
});

scenario("a missing isolate and a lost server are explained", async (page) => {
  await open(page, "/isolates/absent");
  await shows(page.locator("main"), /no isolate is named 'absent'/);
  await open(page, "/");
  await rows(page, "Isolates").first().waitFor();
  await page.context().setOffline(true);
  await shows(page.locator("body > .banner[role=alert]"), /No answer from the server/);
  await page.context().setOffline(false);
  await page.locator("body > .banner[role=alert]").waitFor({ state: "hidden" });
});
