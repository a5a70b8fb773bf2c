/** Numbers with human units, spelled as the command line spells them. Null is a dash. */
import type { Isolate } from "./api";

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

/** A class's source is a URL or, for a class made at run time, the name of the class that made it. */
export function place(source: string | null): string {
  if (!source?.includes(":")) return "(generated)";
  try {
    return decodeURIComponent(source.replace(/^file:(\/\/)?/, ""));
  } catch {
    return source;
  }
}

export function label(isolate: Pick<Isolate, "id" | "name">): string {
  return isolate.name ?? `Isolate ${isolate.id}`;
}

export function status(isolate: Isolate): string {
  if (isolate.hibernated) return "hibernated";
  return isolate.exit_code === null ? isolate.state : `${isolate.state} (${isolate.exit_code})`;
}
