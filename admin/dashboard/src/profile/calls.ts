/** A profile's samples, and the tree of calls that they were taken in. */
import type { Schemas } from "../api";

export type Profile = Schemas["Profile"];
export type Frame = Schemas["Stack"][number];
export type Activity = Profile["activities"][number];

export interface Sample {
  thread: number;
  start: number;
  end: number;
  cpuNs: number;
  activity: Activity;
  /** Its innermost frame, or -1. */
  frame: number;
  call: Call | undefined;
}

/** A method as one chain of callers has reached it, from any of their lines. */
export interface Call {
  name: string;
  isLibrary: boolean;
  caller: Call | undefined;
  depth: number;
  /** The first of the profile's frames that it stands for. */
  frame: number;
}

export class Calls {
  readonly samples: Sample[];
  /** By id. Threads of one name have their ids added. */
  readonly threads: Map<number, string>;

  constructor(readonly profile: Profile) {
    const names = profile.methods.map((method) => `${method.class}.${method.method}`);
    const known = new Map<string, Call>();
    const calls: Call[] = [];
    for (const [frame, [callerFrame = -1, method = 0]] of profile.frames.entries()) {
      const [caller, name = ""] = [calls[callerFrame], names[method]];
      const key = `${caller?.frame ?? ""} ${name}`;
      const depth = caller ? caller.depth + 1 : 0;
      const isLibrary = profile.methods[method]?.jdk ?? false;
      const call = known.get(key) ?? { name, isLibrary, caller, depth, frame };
      known.set(key, call);
      calls.push(call);
    }
    this.samples = profile.samples.map((fields) => {
      const [thread = 0, start = 0, wallNs = 0, cpuNs = 0, index = 0, frame = -1] = fields;
      const activity = profile.activities[index] ?? "running";
      return { thread, start, end: start + wallNs, cpuNs, activity, frame, call: calls[frame] };
    });
    this.threads = distinctNames(new Map(profile.threads.map(({ id, name }) => [id, name])));
  }

  /** Innermost first. */
  stack(frame: number): Frame[] {
    const stack: Frame[] = [];
    for (let at = this.profile.frames[frame]; at; at = this.profile.frames[at[0] ?? -1]) {
      const [, index = 0, line = -1] = at;
      const method = this.profile.methods[index];
      if (method) stack.push({ ...method, line: line < 0 ? null : line });
    }
    return stack;
  }
}

export function distinctNames<Id extends string | number>(names: Map<Id, string>): Map<Id, string> {
  const uses = new Map<string, number>();
  for (const name of names.values()) uses.set(name, (uses.get(name) ?? 0) + 1);
  const distinct = ([id, name]: [Id, string]): [Id, string] => [
    id,
    uses.get(name) === 1 && name ? name : `${name} #${id}`.trim(),
  ];
  return new Map([...names].map(distinct));
}

/** The innermost call that is the program's own, if there is one. */
export function ownCall(call: Call | undefined): Call | undefined {
  let own = call;
  while (own?.isLibrary) own = own.caller;
  return own ?? call;
}
