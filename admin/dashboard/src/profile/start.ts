/** All that the server knows of one run's start. */
import { poll } from "../activity";
import { ApiError, get, getAll, isAlive, url } from "../api";
import type { ClassRecord, Isolate, List, Schemas } from "../api";
import { Calls, type Profile } from "./calls";
import type { Tone } from "./tones";

export type Account = Schemas["Start"];
export type Cause = Account["causes"][number];

export interface Sampled {
  account: Account;
  calls: Calls;
}

export interface Start {
  /** Missing if the run has no start-up profile. */
  sampled: Sampled | undefined;
  records: ClassRecord[];
  dropped: number;
}

export const READY_HINT =
  "A program is ready when it first listens on a port. " +
  "If this one never does, load it again, and fill in “Ready when it prints” with a text from its log.";

const PERIOD_MS = 1000;

/** The account is read first, so if it says that the start is over, all that follows is whole. */
async function readAccount(id: string, signal: AbortSignal): Promise<Account | undefined> {
  try {
    return await get<Account>(url`v1/isolates/${id}/startup`, signal);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}

async function withCalls(id: string, signal: AbortSignal, account: Account | undefined) {
  const path = url`v1/isolates/${id}/profile?phase=startup&format=json`;
  return account && { account, calls: new Calls(await get<Profile>(path, signal)) };
}

export async function readSampled(id: string, signal: AbortSignal) {
  return { sampled: await withCalls(id, signal, await readAccount(id, signal)) };
}

export async function readStart(id: string, signal: AbortSignal): Promise<Start> {
  const account = await readAccount(id, signal);
  const [sampled, { items, dropped }] = await Promise.all([
    withCalls(id, signal, account),
    getAll<List<ClassRecord> & { dropped: number }>(url`v1/isolates/${id}/classes`, signal),
  ]);
  return { sampled, records: items, dropped };
}

/**
 * Shows what `read` gives, and goes on doing so until the start is over. Resolves after the first
 * time. None of this wakes an isolate.
 */
export async function followStart<Value extends Pick<Start, "sampled">>(
  signal: AbortSignal,
  id: string,
  read: (id: string, signal: AbortSignal) => Promise<Value>,
  show: (value: Value) => void,
): Promise<void> {
  let isOver = false;
  let reading: Promise<void> | undefined;
  const update = async () => {
    const value = await read(id, signal);
    isOver = value.sampled?.account.state !== "starting";
    show(value);
  };
  const step = async () => {
    if (!isOver) await (reading ??= update().finally(() => (reading = undefined)));
    return !isOver;
  };
  // A large start is read seldom, so its end is looked for by a cheaper question.
  const watch = async () => {
    const isolate = await get<Isolate>(url`v1/isolates/${id}`, signal);
    return isolate.ready_ns === null && isAlive(isolate) ? !isOver : step();
  };
  if (await step())
    setTimeout(() => [step, watch].forEach((each) => poll(signal, PERIOD_MS, each)), PERIOD_MS / 2);
}

/** Time goes by what the thread was doing, unless that was to run. */
export function toneOf({ kind, activity }: Pick<Cause, "kind" | "activity">): Tone {
  if (kind !== "launch" && activity && activity !== "running") return activity;
  return kind === "method" ? "running" : kind;
}
