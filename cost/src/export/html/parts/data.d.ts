// What `data.rs` writes. Rows are arrays, without their trailing zeros, to keep a page small.
// A cost is in the unit of `measure`. A file, function, line or instruction is named by its index.

export type Measure = "time" | "wall time" | "work" | "opcodes";

export interface RunData {
  title: string;
  mode: string;
  measure: Measure;
  /** The whole run, with what lies between instructions: in that measure, and then in each. */
  cost: number;
  time: number | null;
  work: number;
  steps: number;
  /** How the run ended, unless it finished. */
  failure: string | null;
  /** The clock's step, in nanoseconds. */
  step: number | null;
  wall: number | null;
  peakHeap: number;
  advice: string;
  /** The line to show first. */
  opening: number | null;
  notes: string[];
  caveats: string[];
  /** Whether the calls of a frame are estimates. */
  estimated: boolean;
  threads: [id: number, name: string][];
  opcodes: [name: string, meaning: string, slowBecause: string][];
  files: [path: string, name: string, text: string, library: boolean][];
  /** The program's functions, and then the built-in ones, which have no place. */
  functions: [
    name: string,
    place?: [file: number, line: number] | null,
    calls?: number,
    own?: number,
    total?: number,
    margin?: number | null,
  ][];
  lines: [
    file: number,
    line: number,
    owner?: number,
    count?: number,
    own?: number,
    margin?: number | null,
    spread?: Spread | null,
    total?: number | null,
    allocations?: number,
    bytes?: number,
    blocked?: number,
  ][];
  /** For each line, its instructions. One that never ran is only its opcode. */
  instructions: (number | InstructionRow)[][];
  /** A parent comes before its children. */
  frames: [
    parent: number | null,
    callee: number,
    thread: number,
    site: number | null,
    kind: "" | "recursive" | "folded",
    calls?: number,
    running?: number,
    blocked?: number,
  ][];
  /** A callee is a function, or the name of a built-in one. */
  edges: [line: number, callee: number | string, calls: number, total: number, recursive: boolean][];
  parts: [name: string, count: number | null, ns: number, share: number | null][];
  causes: [name: string, meaning: string, setAside: boolean][];
  outliers: [
    line: number,
    placeInLine: number,
    thread: number,
    at: number,
    took: number,
    cause: number,
    detail: string,
    neighbours: string,
  ][];
  memory: MemoryData | null;
}

/** If it ends at the mean, every execution took that long. */
export type InstructionRow = [
  opcode: number,
  operands?: string,
  count?: number,
  work?: number,
  fused?: number,
  own?: number,
  mean?: number,
  min?: number | null,
  max?: number | null,
  deviation?: number | null,
];

export interface MemoryData {
  timeline: [work: number, bytes: number][];
  peak: Holding[];
  end: Holding[];
  blocked: [spawned: number | null, waiting: number, threads: number][];
}

/** Live objects, the line that allocated them, and how a global or a thread reaches them. */
export type Holding = [line: number | null, objects: number, bytes: number, path: string[]];

/** How the time of one pass over a line varied. The bins are of equal width on a logarithmic scale. */
export type Spread = [p50: number, p99: number, fastest: number, slowest: number, bins: number[]];

/** What `comparison.rs` writes. Each pair is before, then after. */
export interface ComparisonData {
  names: [string, string];
  sides: [RunData, RunData];
  /** How many runs each side is the sum of. */
  runs: [number, number];
  /** The first sentence is the headline. */
  verdict: string[];
  notes: string[];
  /** For each line of the file before, from 0, the line that it became. */
  files: [before: number, after: number, became: (number | null)[]][];
  /** For each function before, the function that it became. */
  functions: (number | null)[];
}
