/** The shell: signing in, the bar at the top, and choosing the page from the address. */
import { explain, toasts, TOKEN_REFUSED } from "./activity";
import { get, token, type Schemas } from "./api";
import { fill, h, note } from "./dom";
import { links, type Page } from "./page";
import { comparePage } from "./pages/compare";
import { isolatePage } from "./pages/isolate";
import { overviewPage } from "./pages/overview";
import { signInPage } from "./pages/sign-in";
import { statisticsPage } from "./pages/statistics";
import { banner, serverNotice, watchServer } from "./status-line";
import { followTheme, toggleTheme } from "./theme";
import { addressPath } from "./view";

const SLOW_PAGE_MS = 300;

const main = h("main", { tabIndex: -1 });
const navigation = h("nav", { ariaLabel: "Pages" });
const account = h("div.account");

let leave = new AbortController();
let server: Schemas["Server"] | null = null;
let showsIsolate = false;

const isOfIsolate = (section?: string) => section === "isolates" || section === "programs";

/** The address up to the tab. */
const subjectOf = (address: string) => address.split("/", 3).join("/");

function signOut(reason?: string): void {
  token.clear();
  server = null;
  void show(reason);
}

function drawBar(section: string): void {
  const link = (href: string, text: string, current: boolean) =>
    h("a", { href, ariaCurrent: current ? "page" : null }, text);
  fill(
    navigation,
    server && link(links.isolates, "Isolates", ["", "isolates", "programs"].includes(section)),
    server && link(links.compare(), "Compare", section === "compare"),
    server && link(links.statistics, "Statistics", section === "statistics"),
  );
  const versions = server?.jdks.map((jdk) => jdk.java_version).join(", ");
  fill(
    account,
    server && h("span.muted", {}, `Atoll ${server.version} · Java ${versions}`),
    server?.role === "viewer" && h("span.pill", {}, "read only"),
    h("button.quiet", { onclick: toggleTheme }, "Theme"),
    server && h("button.quiet", { onclick: () => signOut() }, "Sign out"),
  );
}

function pageOf({ role, jdks }: Schemas["Server"], signal: AbortSignal): Page {
  return { signal, admin: role === "admin", releases: jdks.map((jdk) => jdk.release) };
}

function route(page: Page, [section, first = "", second = ""]: string[]): Promise<Node> | Node {
  if (isOfIsolate(section) && first) return isolatePage(page, first, section === "programs");
  if (section === "compare") return comparePage(page, first, second);
  if (section === "statistics") return statisticsPage(page);
  return overviewPage(page);
}

/** An address that ends in #token=... signs in. Browsers send that part to no server. */
function takeTokenFromAddress(): void {
  const given = /^#token=([!-~]+)$/.exec(location.hash)?.[1];
  if (!given) return;
  token.set(given);
  server = null;
  history.replaceState(null, "", links.isolates);
}

async function show(signInReason?: string): Promise<void> {
  takeTokenFromAddress();
  const [, section = ""] = addressPath().split("/");
  showsIsolate = false;
  leave.abort();
  leave = new AbortController();
  const { signal } = leave;
  // The last page must not stand in for one that is slow to come.
  const slow = setTimeout(() => signal.aborted || fill(main, note("Loading…")), SLOW_PAGE_MS);
  try {
    if (token.get()) server ??= await get<Schemas["Server"]>("v1/server", signal);
    drawBar(section);
    const path = addressPath().split("/").slice(1).map(decodeURIComponent);
    const page = server
      ? await route(pageOf(server, signal), path)
      : signInPage(signInReason, () => void show());
    signal.throwIfAborted();
    fill(main, page);
    showsIsolate = Boolean(server && isOfIsolate(section) && path[1]);
    (main.querySelector<HTMLElement>("[autofocus]") ?? main).focus({ preventScroll: true });
  } catch (error) {
    const message = explain(error);
    if (message) fill(main, h("section.card", { role: "alert" }, note(message)));
  } finally {
    clearTimeout(slow);
  }
}

/** The isolate page changes its own tabs, so that its charts keep their history. */
function onAddressChange({ oldURL }: HashChangeEvent): void {
  const before = addressPath(new URL(oldURL).hash);
  if (!showsIsolate || subjectOf(before) !== subjectOf(addressPath())) void show();
}

/** A new version of the server has a dashboard of its own. */
async function onServerRestart(): Promise<void> {
  const version = server?.version;
  if (!version) return;
  server = null;
  await show();
  const now = server as Schemas["Server"] | null;
  if (now && now.version !== version) location.reload();
}

function focusSearch(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches("input, textarea");
  if (event.key !== "/" || typing) return;
  event.preventDefault();
  main.querySelector<HTMLElement>("input[type=search]")?.focus();
}

followTheme();
const brand = h(
  "a.brand",
  { href: links.isolates },
  h("img", { src: "icon.svg", alt: "" }),
  "Atoll",
);
document.body.append(
  h("header.top", {}, brand, navigation, account),
  banner,
  serverNotice,
  main,
  toasts,
);
addEventListener("hashchange", onAddressChange);
addEventListener("keydown", focusSearch);
addEventListener(TOKEN_REFUSED, () => signOut("The server does not accept that token."));
watchServer(() => void onServerRestart());
void show();
