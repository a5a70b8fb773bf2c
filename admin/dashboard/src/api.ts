/** The HTTP API. Paths are relative, so the dashboard also works below a proxy's prefix. */
import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Isolate = Schemas["Isolate"];
export type ClassRecord = Schemas["ClassRecord"];

export interface List<Item> {
  items: Item[];
  total: number;
  next: string | null;
}

/** The most items that the server puts in a page. */
export const PAGE = 10_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

/** The token lasts as long as the tab. It is never a cookie, so no other site can make use of it. */
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value: string) => sessionStorage.setItem("token", value),
  clear: () => sessionStorage.removeItem("token"),
};

/** A tag for templates, which encodes what is put into them. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** Resolves only to an answer that is not an error. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${token.get() ?? ""}` };
  const response = await fetch(path, { ...init, headers });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => null)) as Schemas["Problem"] | null;
  throw new ApiError(response.status, problem?.detail ?? `the server answered ${response.status}`);
}

export async function get<Answer>(path: string, signal: AbortSignal): Promise<Answer> {
  return (await request(path, { signal })).json() as Promise<Answer>;
}

export async function send<Answer>(method: string, path: string, body?: BodyInit): Promise<Answer> {
  return (await request(path, { method, body })).json() as Promise<Answer>;
}

/** The first page, with the items of all the others added. */
export async function getAll<Page extends List<unknown>>(
  path: string,
  signal: AbortSignal,
): Promise<Page> {
  const start = `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE}`;
  const list = await get<Page>(start, signal);
  while (list.next !== null) {
    const page = await get<Page>(start + url`&cursor=${list.next}`, signal);
    list.items = list.items.concat(page.items);
    list.next = page.next;
  }
  return list;
}

export function isAlive(isolate: Isolate): boolean {
  return isolate.state === "starting" || isolate.state === "running";
}
