/** Runs that were restored from a snapshot. */
import { apps, atoll, button, open, scenario, shows } from "./harness";

scenario("a restored run says so, and links to the run that was captured", async (page) => {
  const options = ["--snapshot", "--wait-ready", "--ports", "8080"];
  const first = atoll("load", "--name", "quick", ...options, "-cp", apps, "Counter", "8080").trim();
  await open(page, "/isolates/quick/start-up");
  await shows(page.locator("main"), /It was not restored\. There is no snapshot of it yet\./);

  await button(page, "Restart").click();
  await button(page.getByRole("dialog"), "Restart").click();
  await shows(page.locator(".heading .title"), /running restored/);
  await shows(page.getByRole("group", { name: "Time by kind" }), /Restoring/);

  await page.getByRole("link", { name: `isolate ${first}`, exact: true }).click();
  await shows(page.locator("main"), /This is an earlier run/);
});
