/** Adds up samples by call: as a flame graph, as a table of methods, and as collapsed stacks. */
import { lineAt, type Lane, type Timeline } from "../widgets/spans";
import type { Activity, Call } from "./calls";
import { TONES, type Tone } from "./tones";

export interface Weight {
  call: Call | undefined;
  activity: Activity;
  ns: number;
}

/** A call, or below one the time in which it was not running. */
interface Branch {
  name: string;
  tone: Tone;
  call: Call | undefined;
  selfNs: number;
  totalNs: number;
  branches: Branch[];
}

export interface MethodTime {
  name: string;
  selfNs: number;
  totalNs: number;
}

const NO_FRAMES = "[no Java frames]";

const newBranch = (name: string, tone: Tone, call?: Call): Branch => ({
  name,
  tone,
  call,
  selfNs: 0,
  totalNs: 0,
  branches: [],
});

export class Graph {
  private readonly root = newBranch("All", "launch");
  private readonly branches = new Map<Call | undefined, Branch>([[undefined, this.root]]);

  constructor(weights: Weight[]) {
    for (const { call, activity, ns } of weights) {
      const branch = this.branchOf(call);
      branch.selfNs += ns;
      if (activity === "running") continue;
      const leaf =
        branch.branches.find(({ tone }) => tone === activity) ??
        newBranch(TONES[activity], activity);
      if (leaf.totalNs === 0) branch.branches.push(leaf);
      leaf.totalNs += ns;
    }
    // Callers were added before their callees.
    for (const [call, branch] of [...this.branches].reverse()) {
      branch.totalNs += branch.selfNs;
      if (call) this.branchOf(call.caller).totalNs += branch.totalNs;
    }
  }

  get totalNs(): number {
    return this.root.totalNs;
  }

  /** The largest call is on the left, and callees are below their caller. */
  timeline(): Timeline {
    const lane: Lane = { key: "", lines: [], marked: [] };
    const pending = [{ branch: this.root, start: 0, depth: 0 }];
    for (const { branch, start, depth } of pending) {
      const { name, tone, call, totalNs } = branch;
      const line = lineAt(lane, lane.lines, depth);
      line.spans.push({
        name,
        kind: "",
        tone,
        start,
        end: start + totalNs,
        line,
        frame: call?.frame,
      });
      let next = start;
      for (const callee of branch.branches.sort((a, b) => b.totalNs - a.totalNs)) {
        pending.push({ branch: callee, start: next, depth: depth + 1 });
        next += callee.totalNs;
      }
    }
    const end = this.totalNs;
    return { lanes: [lane], flags: [], home: end, end, chronological: false };
  }

  /** A method's total counts a recursive call once. */
  methods(): MethodTime[] {
    const methods = new Map<string, MethodTime>();
    for (const [call, { selfNs, totalNs }] of this.branches) {
      const name = call?.name ?? NO_FRAMES;
      const method = methods.get(name) ?? { name, selfNs: 0, totalNs: 0 };
      methods.set(name, method);
      let outer = call?.caller;
      while (outer && outer.name !== name) outer = outer.caller;
      method.selfNs += selfNs;
      if (!outer) method.totalNs += call ? totalNs : selfNs;
    }
    return [...methods.values()].filter(({ totalNs }) => totalNs > 0);
  }

  /** Lines of "a.B.c;d.E.f MICROSECONDS". */
  collapsed(): string {
    const lines = [...this.branches].flatMap(([innermost, { selfNs }]) => {
      const microseconds = Math.round(selfNs / 1000);
      if (microseconds === 0) return [];
      const names: string[] = [];
      for (let call = innermost; call; call = call.caller)
        names.push(call.name.replace(/[\s;]/g, "_"));
      return `${names.reverse().join(";") || NO_FRAMES} ${microseconds}\n`;
    });
    return lines.join("");
  }

  private branchOf(innermost: Call | undefined): Branch {
    const missing: Call[] = [];
    let known = innermost;
    for (; known && !this.branches.has(known); known = known.caller) missing.push(known);
    let branch = this.branches.get(known) ?? this.root;
    for (const call of missing.reverse()) {
      const callee = newBranch(call.name, call.isLibrary ? "library" : "method", call);
      branch.branches.push(callee);
      this.branches.set(call, callee);
      branch = callee;
    }
    return branch;
  }
}
