// A profile as linked objects. `model.js` makes them.

import type { RunData, Spread } from "./data.js";

export interface Run {
  data: RunData;
  files: SourceFile[];
  functions: Func[];
  builtins: Callee[];
  lines: Line[];
  opcodes: Opcode[];
  frames: Frame[];
  outliers: Outlier[];
  /** The lines that ran, costliest first. */
  hottest: Line[];
  cost: number;
  /** Whether costs are times. */
  timed: boolean;
  /** A cost as a bare figure, and with its unit. */
  amount(cost: number): string;
  amountInWords(cost: number): string;
}

/** Something that has a share of the run. */
export interface Costed {
  own: number;
  /** How far its share may be off, where that matters. */
  margin?: number | null;
}

export interface SourceFile {
  index: number;
  path: string;
  name: string;
  text: string[];
  library: boolean;
  /** The lines that have code, by number. */
  lines: Map<number, Line>;
}

/** Any line of a file, with code or without. */
export interface Place {
  file: SourceFile;
  number: number;
}

/** A function, built in or not. Its own cost leaves out the built-in functions that it calls. */
export interface Callee extends Costed {
  name: string;
  calls: number;
  total: number;
}

export interface Func extends Place, Callee {
  lines: Line[];
}

export interface Line extends Place, Costed {
  owner: Func;
  text: string;
  count: number;
  /** With its calls, if it makes any. */
  total: number | null;
  work: number;
  allocations: number;
  bytes: number;
  blocked: number;
  spread: Spread | null;
  instructions: Instruction[];
  /** How many of its instructions ran. */
  ran: number;
  edges: Edge[];
  outliers: Outlier[];
}

export interface Opcode extends Costed {
  name: string;
  meaning: string;
  slowBecause: string;
  count: number;
  work: number;
  max?: number;
}

export interface Instruction extends Costed {
  line: Line;
  op: Opcode;
  operands: string;
  count: number;
  work: number;
  fused: boolean;
  mean?: number;
  min?: number | null;
  max?: number | null;
  deviation?: number | null;
}

/** The calls from one line to one function. A built-in function has only a name. */
export interface Edge {
  name: string;
  callee: Func | null;
  calls: number;
  total: number;
  recursive: boolean;
}

/** A function as reached by one path of calls. */
export interface Frame {
  parent: Frame | null;
  children: Frame[];
  name: string;
  kind: "own" | "library" | "builtin" | "waiting" | "folded";
  callee: Func | null;
  /** Its place in `RunData.threads`, or -1 for the VM itself. */
  thread: number;
  /** The line that made the call or the `spawn`. */
  site: Line | null;
  /** Whether its function is already on the path. */
  recursive: boolean;
  calls: number;
  running: Weight;
  /** Running and waiting. */
  wall: Weight;
}

export interface Weight {
  own: number;
  total: number;
}

export interface Outlier {
  index: number;
  instruction: Instruction;
  thread: number;
  at: number;
  took: number;
  cause: Cause;
  detail: string;
  neighbours: string;
}

export interface Cause {
  index: number;
  name: string;
  meaning: string;
  /** Whether such executions are left out of the other figures. */
  setAside: boolean;
}
