import assert from "node:assert/strict";

/** A variable that tests/operator/dashboard sets. */
export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through tests/operator/dashboard`);
  return value;
}
