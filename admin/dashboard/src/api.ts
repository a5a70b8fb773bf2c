/** The HTTP API. Paths are relative, so the dashboard also works below a proxy's prefix. */
import { checkConnection, connection, untilReachable } from "./connection";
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

/** A request has had no answer, so it may or may not have been carried out. */
export class NoAnswer extends Error {}

/** How long a read may take before it is asked again, with twice the patience. */
const PATIENCE_MS = 120_000;
/** The same for a read that is always quick. */
export const QUICK_MS = 15_000;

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

/** Adds the parameters that have a value to a path, which may have some already. */
export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : url`${name}=${value}`,
  );
  return pairs.length > 0 ? `${path}${path.includes("?") ? "&" : "?"}${pairs.join("&")}` : path;
}

/** What an answer that is not a success means. One without a problem's detail is a proxy's. */
export function refusal(status: number, body: string): Error {
  try {
    const { detail } = JSON.parse(body) as Partial<Schemas["Problem"]>;
    if (detail) return new ApiError(status, detail);
  } catch {
    // It is not JSON.
  }
  const isFromGateway = status >= 502 && status <= 504;
  return isFromGateway ? new NoAnswer() : new ApiError(status, `the server answered ${status}`);
}

export const authorization = () => `Bearer ${token.get() ?? ""}`;

/**
 * One request, from sending it until read has taken the answer, which is not an error. If the
 * connection fails, the server falls silent or `impatience` fires, it throws NoAnswer.
 */
export async function exchange<Result>(
  path: string,
  init: RequestInit,
  read: (response: Response) => Promise<Result>,
  impatience?: AbortSignal,
): Promise<Result> {
  const signals = [init.signal, connection.outage, impatience].flatMap((each) => each ?? []);
  const signal = AbortSignal.any(signals);
  try {
    const headers = { Authorization: authorization() };
    const response = await fetch(path, { ...init, headers, signal });
    if (response.ok) return await read(response);
    throw refusal(response.status, await response.text());
  } catch (error) {
    init.signal?.throwIfAborted();
    // TypeError is how fetch reports a failure of the network.
    if (!signal.aborted && !(error instanceof TypeError || error instanceof NoAnswer)) throw error;
    checkConnection();
    throw new NoAnswer();
  }
}

/** For a file to save. The whole of it has come when this resolves. */
export function request(path: string, init: RequestInit = {}): Promise<Response> {
  return exchange(path, init, async (response) => new Response(await response.blob(), response));
}

/** Waits out any time in which the server does not answer, so its caller recovers by itself. */
export async function get<Answer>(
  path: string,
  signal: AbortSignal,
  patienceMs = PATIENCE_MS,
): Promise<Answer> {
  for (;;) {
    const impatience = AbortSignal.timeout(patienceMs);
    try {
      return await exchange(path, { signal }, json<Answer>, impatience);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
    }
    if (impatience.aborted) patienceMs *= 2;
    await untilReachable(signal);
  }
}

/** A change is never sent twice, nor to a server that is known not to answer. */
export async function send<Answer>(method: string, path: string, body?: BodyInit): Promise<Answer> {
  if (connection.isLost)
    throw new ApiError(503, "The server does not answer, so nothing was sent.");
  return exchange(path, { method, body }, json<Answer>);
}

function json<Answer>(response: Response): Promise<Answer> {
  return response.json() as Promise<Answer>;
}

/** The first page, with the items of all the others added. */
export async function getAll<Page extends List<unknown>>(
  path: string,
  signal: AbortSignal,
  patienceMs?: number,
): Promise<Page> {
  const start = withQuery(path, { limit: PAGE });
  const list = await get<Page>(start, signal, patienceMs);
  while (list.next !== null) {
    const page = await get<Page>(start + url`&cursor=${list.next}`, signal, patienceMs);
    list.items = list.items.concat(page.items);
    list.next = page.next;
  }
  return list;
}

/** A part of a list, in an order. Without `sort` the order is the list's own. */
export interface Slice {
  offset: number;
  limit: number;
  sort: string | undefined;
  descending: boolean;
}

/** The parameters that ask for a slice's order. */
export function orderOf({ sort, descending }: Pick<Slice, "sort" | "descending">) {
  return { sort, order: sort && (descending ? "desc" : "asc") };
}

/** Reads a slice of a list that takes `sort` and `order`, and whose cursor counts items. */
export function getSlice<Page extends List<unknown>>(
  path: string,
  slice: Slice,
  signal: AbortSignal,
): Promise<Page> {
  const query = { limit: slice.limit, cursor: slice.offset || undefined, ...orderOf(slice) };
  return get<Page>(withQuery(path, query), signal);
}

export function isAlive(isolate: Isolate): boolean {
  return isolate.state === "starting" || isolate.state === "running";
}
