/** Numbers with human units, spelled as the command line spells them. Null is a dash. */
import { isAlive, type Isolate } from "./api";

/** Each unit's size is given in the one before it. */
type Scale = [name: string, size: number][];

const SIZES: Scale = [
  ["B", 1],
  ["KiB", 1024],
  ["MiB", 1024],
  ["GiB", 1024],
  ["TiB", 1024],
];
const DURATIONS: Scale = [
  ["ns", 1],
  ["µs", 1000],
  ["ms", 1000],
  ["s", 1000],
  ["min", 60],
  ["h", 60],
  ["d", 24],
];
const COUNTS = new Intl.NumberFormat("en-US");

function scaled(value: number | null, scale: Scale, digits: (value: number) => string): string {
  if (value === null) return "–";
  let unit = "";
  for (const [name, size] of scale) {
    if (unit && value < size - 0.05) break;
    value /= size;
    unit = name;
  }
  return `${unit === scale[0]?.[0] ? Math.round(value) : digits(value)} ${unit}`;
}

const threeDigits = (value: number) => value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);

export const size = (bytes: number | null) => scaled(bytes, SIZES, threeDigits);
export const duration = (ns: number | null) => scaled(ns, DURATIONS, threeDigits);
export const count = (value: number | null) => (value === null ? "–" : COUNTS.format(value));
export const percent = (value: number | null) => (value === null ? "–" : `${value.toFixed(1)}%`);

export function change(ns: number): string {
  return (ns < 0 ? "−" : "+") + duration(Math.abs(ns));
}

export function age(timestamp: string): string {
  const seconds = Math.max(0, Date.now() - Date.parse(timestamp)) / 1000;
  return `${scaled(seconds, [["s", 1], ...DURATIONS.slice(4)], (value) => value.toFixed(0))} ago`;
}

/** Of a class or a method, alone or after some words. Packages are taken to be in lower case. */
export function withoutPackage(name: string): string {
  return name.replace(/(^| )(?:[a-z][a-z\d_]*\.)+/, "$1");
}

/** A class's source is a URL or, for a class made at run time, the name of the class that made it. */
export function place(source: string | null): string {
  if (!source || !/^\/|:\D/.test(source)) return "(generated)";
  const path = source
    .replace(/^jar:nested:(.*?)\/!/, "$1!/")
    .replace(/^(jar:)?file:(\/\/)?/, "")
    .replace(/\/?!\/$/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export function label(isolate: Pick<Isolate, "id" | "name">): string {
  return isolate.name ?? `Isolate ${isolate.id}`;
}

/** Whether it runs but does not serve, though it is known to be a program that should. */
export function isUnready(isolate: Isolate): boolean {
  const { state, ready, ready_awaited, ready_ns } = isolate;
  return state === "running" && !ready && (ready_awaited || ready_ns !== null);
}

export function status(isolate: Isolate): string {
  if (isolate.deadlocked_threads > 0) return "deadlocked";
  if (isolate.crash_loop) return "crash loop";
  if (isolate.rolled_back) return "rolled back";
  if (isolate.on_trial) return "on trial";
  if (isolate.hibernated) return "hibernated";
  if (isUnready(isolate)) return "not ready";
  return isolate.exit_code === null ? isolate.state : `${isolate.state} (${isolate.exit_code})`;
}

/** For so long, a program that has not listened on a port may be one that is still starting. */
const MAY_BE_STARTING_MS = 120_000;

export function mayBeStarting(isolate: Isolate): boolean {
  if (!isAlive(isolate) || isolate.ready_ns !== null) return false;
  const isYoung = Date.now() - Date.parse(isolate.created_at) < MAY_BE_STARTING_MS;
  return isolate.ready_awaited || (isYoung && !isolate.hibernated);
}

/** How long it took to start, and up to what. Reaching main is only the start of a service's start. */
export function startUp(isolate: Isolate): string {
  const how = isolate.restored ? ", restored" : "";
  if (isolate.ready_ns !== null) return `${duration(isolate.ready_ns)} to ready${how}`;
  if (isolate.ready_awaited) return "not ready yet";
  if (isolate.startup_ns === null) return isAlive(isolate) ? "not at main yet" : "–";
  const toMain = `${duration(isolate.startup_ns)} to ${isolate.restored ? "resume" : "main"}`;
  return mayBeStarting(isolate) ? `not ready; ${toMain}` : toMain;
}

type Listener = Isolate["ports"][number];

/** Such as 8080; or 18081→8080, if the program believes that it has 8080. */
export function portOf({ port, host_port }: Listener): string {
  return port === host_port ? `${port}` : `${host_port}→${port}`;
}

/** Such as 127.0.0.1:8080 and [::]:8443. */
export function endpoint(listener: Listener): string {
  const { address } = listener;
  return `${address.includes(":") ? `[${address}]` : address}:${portOf(listener)}`;
}

export function clockTime(date: Date): string {
  return date.toLocaleTimeString([], { hourCycle: "h23" });
}
