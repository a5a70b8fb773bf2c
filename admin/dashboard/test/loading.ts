/** The Load dialog: nothing changes unless the load succeeds. */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";

import {
  api,
  apps,
  atoll,
  button,
  eventually,
  open,
  scenario,
  server,
  shows,
  tokens,
} from "./harness";
import { Relay } from "./support/relay";

const jar = readFileSync(apps);
const artifacts = async () => (await api("GET", "/v1/artifacts")).text();

await api("PUT", "/v1/artifacts/app.jar", new Blob([jar]));
atoll("load", "--name", "shop", "-cp", "artifact:app.jar", "Sleeper");

async function begin(
  page: Page,
  filename: string,
  buffer = jar,
  origin = server,
): Promise<Locator> {
  await open(page, "/", tokens.admin, origin);
  await button(page, "Load a program").click();
  const dialog = page.getByRole("dialog");
  const file = { name: filename, mimeType: "application/java-archive", buffer };
  await dialog.getByLabel("Upload a jar").setInputFiles(file);
  return dialog;
}

async function isRefused(dialog: Locator, problem: RegExp): Promise<void> {
  await button(dialog, "Load").click();
  await shows(dialog.locator(".problem"), problem);
}

scenario(
  "a load that is refused leaves nothing, and says why in the form's words",
  async (page) => {
    const before = await artifacts();
    const dialog = await begin(page, "app.jar");
    await dialog.getByLabel(/^Name/).fill("shop");
    await isRefused(dialog, /^Name: 'shop' is in use by isolate \d+\. Choose another/);
    await dialog.getByLabel(/^Name/).fill("123");
    await isRefused(dialog, /^Name: must not be all digits/);
    await dialog.getByLabel(/^Name/).clear();
    await dialog.getByLabel("Working directory").fill("relative");
    await isRefused(dialog, /^Working directory: must be an absolute path\.$/);
    assert(
      await dialog.getByLabel("Working directory").evaluate((input) => input.matches(":focus")),
    );
    await dialog.getByLabel("Working directory").clear();
    await dialog.getByLabel(/^Program/).fill("Hello");
    await dialog.getByLabel(/^Class path/).fill("lib.jar");
    await isRefused(dialog, /^Class path: lib.jar is a relative path; give a full path/);

    const text = { name: "notes.jar", mimeType: "text/plain", buffer: Buffer.from("not a jar") };
    await dialog.getByLabel("Upload a jar").setInputFiles(text);
    await isRefused(dialog, /^Upload a jar: this file is not a whole jar(?!.*curl)/);
    assert.equal(await artifacts(), before);
    assert.equal(atoll("ps", "--names"), "shop");
  },
);

scenario("a path is not taken for a class, and a ready rule can be given", async (page) => {
  await open(page, "/");
  await button(page, "Load a program").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel(/^Program/).fill("/srv/Hello.class");
  await isRefused(dialog, /^Program: this is a path/);
  await dialog.getByLabel(/^Program/).fill(apps);
  await dialog.getByLabel("Ready at URL path").fill("/health");
  await isRefused(dialog, /^Ready at URL path: .*port/);
  assert.equal(await dialog.getByLabel("Start from").inputValue(), "jar");
});

scenario("Cancel stops an upload and its load", async (page) => {
  const before = await artifacts();
  const relay = await Relay.to(server);
  // By the time of Cancel the first has left the browser whole, and the second has not.
  for (const buffer of [jar, Buffer.concat([randomBytes(24 << 20), jar])]) {
    relay.holds = /^PUT/;
    const dialog = await begin(page, "new.jar", buffer, relay.url);
    await button(dialog, "Load").click();
    await shows(dialog, buffer === jar ? /Uploading: 100%/ : /Uploading: [1-9]\d?%/);
    const cleanUp = page.waitForResponse((answer) => answer.request().method() === "DELETE");
    await button(dialog, "Cancel").click();
    relay.release();
    await cleanUp;
    await eventually(async () => assert.equal(await artifacts(), before));
    assert.equal(atoll("ps", "--names"), "shop");
  }
});

scenario(
  "an upload goes on the class path, and never takes another program's jar",
  async (page) => {
    const before = JSON.parse(await artifacts()) as { items: object[] };
    let dialog = await begin(page, "app.jar");
    await dialog.getByLabel("Start from").selectOption("Main class");
    await dialog.getByLabel(/^Program/).fill("Hello");
    await shows(dialog, /It goes on the class path/);
    await button(dialog, "Load").click();
    await shows(page.locator(".toasts"), /app.jar is stored as app-2.jar/);
    await shows(page.getByRole("log"), /Hello, world/);
    const after = JSON.parse(await artifacts()) as { items: { name: string }[] };
    assert.deepEqual(
      after.items.filter(({ name }) => name === "app.jar"),
      before.items,
    );

    // shop would restart from a new artifact of that name.
    await api("DELETE", "/v1/artifacts/app.jar");
    dialog = await begin(page, "app.jar");
    await button(dialog, "Load").click();
    await shows(page.locator(".heading"), /artifact:app-3.jar/);
  },
);

scenario("the form offers the server's releases of Java", async (page) => {
  const { jdks } = (await (await api("GET", "/v1/server")).json()) as {
    jdks: { release: number }[];
  };
  const release = jdks[0]?.release;
  const dialog = await begin(page, "released.jar");
  await dialog.getByLabel(/^Name/).fill("released");
  await dialog.getByLabel("Java", { exact: true }).selectOption(String(release));
  await button(dialog, "Load").click();
  await shows(page.locator("main"), new RegExp(`Java ${release}\\.`));
  const { spec } = (await (await api("GET", "/v1/isolates/released")).json()) as {
    spec: { jdk: number };
  };
  assert.equal(spec.jdk, release);
});
