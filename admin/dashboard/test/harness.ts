/** A browser, and the server that tests/operator/dashboard has started. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Locator, type Page } from "playwright-core";

function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through tests/operator/dashboard`);
  return value;
}

const dataFile = (name: string) =>
  readFileSync(`${setting("ATOLL_DATA_DIR")}/${name}`, "utf8").trim();

export const server = dataFile("server.url");
export const tokens = { admin: dataFile("admin.token"), viewer: dataFile("viewer.token") };
export const apps = setting("APPS");
export const programs = setting("PROGRAMS");

/** A test must pass on a busy machine, so it waits long, and nothing here measures time. */
const PATIENCE_MS = 120_000;

export function atoll(...args: string[]): string {
  return execFileSync(setting("ATOLL"), args, { encoding: "utf8", stdio: "pipe" }).trim();
}

export async function eventually(check: () => Promise<void> | void): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(100);
  }
}

export function shows(element: Locator, text: RegExp): Promise<void> {
  return eventually(async () => assert.match(await element.innerText(), text));
}

/** The cells of a row are separated by line breaks. */
export function rows(page: Page, grid: string): Locator {
  return page.getByRole("grid", { name: grid, exact: true }).locator(".grid-row");
}

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

export async function open(page: Page, address: string, token = tokens.admin): Promise<void> {
  await page.goto(`${server}/#token=${token}`);
  await button(page, "Sign out").waitFor();
  await page.goto(`${server}/#${address}`);
}

const browser = chromium.launch({
  executablePath: setting("CHROMIUM"),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => (await browser).close());

/**
 * A test with a page of its own, which also fails if the page throws, breaks its content security
 * policy or asks any other server for anything. With SCREENSHOTS set, its last view is saved there.
 */
export function scenario(title: string, body: (page: Page) => Promise<void>): void {
  void test(title, async () => {
    const page = await (await browser).newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const refusedCall = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !refusedCall) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== server) faults.push(`fetched ${request.url()}`);
    });
    try {
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${title.replace(/\W+/g, "-")}.png` });
      await page.close();
    }
  });
}
