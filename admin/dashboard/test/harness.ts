/** A browser and a server for a file of scenarios. Every other file in this folder is one. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Locator, type Page } from "playwright-core";

import { ServerProcess } from "./support/server-process";
import { setting } from "./support/setting";

/** A scenario may stop, restart or freeze it. It runs again when the next one begins. */
export const serverProcess = new ServerProcess();
await serverProcess.start();

const dataFile = (name: string) =>
  readFileSync(`${setting("ATOLL_DATA_DIR")}/${name}`, "utf8").trim();

export const server = serverProcess.url;
const origins = new Set([server]);
export const tokens = { admin: dataFile("admin.token"), viewer: dataFile("viewer.token") };
export const apps = setting("APPS");
export const programs = setting("PROGRAMS");

/** A test must pass on a busy machine, so it waits long, and nothing here measures time. */
const PATIENCE_MS = 120_000;

export function atoll(...args: string[]): string {
  return execFileSync(setting("ATOLL"), args, { encoding: "utf8", stdio: "pipe" }).trim();
}

/** Calls the API with the admin token. A body that is not a Blob is sent as JSON. */
export function api(method: string, path: string, body?: object): Promise<Response> {
  const headers = { Authorization: `Bearer ${tokens.admin}`, Connection: "close" };
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  return fetch(`${server}${path}`, { method, headers, body: sent });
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

/** origin is the server, or a relay to it. */
export async function open(
  page: Page,
  address: string,
  token = tokens.admin,
  origin = server,
): Promise<void> {
  origins.add(origin);
  await page.goto(`${origin}/#token=${token}`);
  await button(page, "Sign out").waitFor();
  await page.goto(`${origin}/#${address}`);
}

const browser = chromium.launch({
  executablePath: setting("CHROMIUM"),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await (await browser).close();
  await serverProcess.stop();
});

const only = new RegExp(process.env.ONLY ?? "");
let chosen = 0;
process.on("exit", () => assert(chosen > 0, `no scenario's title matches ${only.source}`));

/**
 * A test with a page of its own, which also fails if the page throws, breaks its content security
 * policy or asks any other server for anything. With SCREENSHOTS set, its last view is saved there.
 */
export function scenario(title: string, body: (page: Page) => Promise<void>): void {
  if (!only.test(title)) return;
  chosen++;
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
      if (!origins.has(new URL(request.url()).origin)) faults.push(`fetched ${request.url()}`);
    });
    try {
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${title.replace(/\W+/g, "-")}.png` });
      await page.close();
      serverProcess.thaw();
      await serverProcess.start();
    }
  });
}
