// Turns the rows that `data.rs` writes into linked objects.

/** @import { InstructionRow, Measure, RunData } from "./data.js" */
/** @import { Costed, Frame, Func, Line, Opcode, Place, Run, SourceFile } from "./run.js" */
import { count, counted, fraction, largestFirst, percent, sum, time } from "./numbers.js";

/** @type {Record<Measure, (cost: number) => string>} */
const IN_WORDS = {
  time,
  "wall time": time,
  work: (cost) => `${count(cost)} work`,
  opcodes: (cost) => counted(cost, "opcode"),
};

/**
 * @param {RunData} data
 * @returns {Run}
 */
export function readRun(data) {
  /** @type {SourceFile[]} */
  const files = data.files.map(([path, name, text, library], index) => {
    return { index, path, name, text: text.split("\n"), library, lines: new Map() };
  });
  /** @type {Func[]} */
  const functions = [];
  const builtins = [];
  for (const [name, place, calls = 0, own = 0, total = 0, margin] of data.functions) {
    const callee = { name, calls, own, total, margin };
    if (place) functions.push({ ...callee, file: files[place[0]], number: place[1], lines: [] });
    else builtins.push(callee);
  }
  /** @type {Opcode[]} */
  const opcodes = data.opcodes.map(([name, meaning, slowBecause]) => {
    return { name, meaning, slowBecause, count: 0, work: 0, own: 0 };
  });
  const lines = data.lines.map((row) => readLine(row, files, functions));
  for (const [index, rows] of data.instructions.entries()) {
    for (const row of rows) addInstruction(lines[index], typeof row === "number" ? [row] : row, opcodes);
  }
  for (const [site, callee, calls, total, recursive] of data.edges) {
    const target =
      typeof callee === "number"
        ? { name: functions[callee].name, callee: functions[callee] }
        : { name: callee, callee: null };
    lines[site].edges.push({ ...target, calls, total, recursive });
  }
  const causes = data.causes.map(([name, meaning, setAside], index) => ({ index, name, meaning, setAside }));
  const outliers = data.outliers.map(([line, place, thread, at, took, cause, detail, neighbours], index) => {
    const instruction = lines[line].instructions[place];
    return { index, instruction, thread, at, took, cause: causes[cause], detail, neighbours };
  });
  for (const outlier of outliers) outlier.instruction.line.outliers.push(outlier);
  const timed = IN_WORDS[data.measure] === time;
  return {
    data,
    files,
    functions,
    builtins,
    lines,
    opcodes,
    outliers,
    frames: readFrames(data, functions, lines),
    hottest: costliestFirst(lines.filter((line) => line.ran)),
    cost: data.cost,
    timed,
    amount: timed ? time : count,
    amountInWords: IN_WORDS[data.measure],
  };
}

/** @type {(row: RunData["lines"][0], files: SourceFile[], functions: Func[]) => Line} */
function readLine(row, files, functions) {
  const [file, number, owner = 0, count = 0, own = 0, margin, spread = null, total = null, ...rest] = row;
  const [allocations = 0, bytes = 0, blocked = 0] = rest;
  const text = (files[file].text[number - 1] ?? "").trim();
  const figures = { count, own, margin, spread, total, allocations, bytes, blocked, work: 0, ran: 0 };
  const place = { file: files[file], number, owner: functions[owner], text };
  const line = { ...place, ...figures, instructions: [], edges: [], outliers: [] };
  line.file.lines.set(number, line);
  line.owner.lines.push(line);
  return line;
}

/** @type {(line: Line, row: InstructionRow, opcodes: Opcode[]) => void} */
function addInstruction(line, row, opcodes) {
  const [
    opcode,
    operands = "",
    count = 0,
    work = 0,
    fused,
    own = 0,
    mean,
    min = mean,
    max = mean,
    deviation = mean && 0,
  ] = row;
  const op = opcodes[opcode];
  const instruction = { line, op, operands, count, work, fused: Boolean(fused), own, mean, min, max, deviation };
  line.instructions.push(instruction);
  line.ran += Number(count > 0);
  line.work += work;
  op.work += work;
  op.count += count;
  op.own += own;
  if (max != null) op.max = Math.max(op.max ?? 0, max);
}

/**
 * The call tree, with a frame of its own for waiting, for unknown callers, and for what the VM does between
 * instructions.
 * @type {(data: RunData, functions: Func[], lines: Line[]) => Frame[]}
 */
function readFrames(data, functions, lines) {
  /** @type {Frame[]} */
  const frames = [];
  /** @param {Pick<Frame, "parent" | "name" | "kind" | "thread"> & Partial<Frame>} known */
  function add(known, own = 0, blocked = 0) {
    const weights = { running: { own, total: own }, wall: { own: own + blocked, total: own + blocked } };
    const frame = { children: [], callee: null, site: null, recursive: false, calls: 0, ...weights, ...known };
    known.parent?.children.push(frame);
    frames.push(frame);
    return frame;
  }

  /** @type {Frame[]} */
  const rows = [];
  for (const [above, target, thread, line, role, calls = 0, own = 0, blocked = 0] of data.frames) {
    const [name, callee] = [data.functions[target][0], functions.at(target) ?? null];
    const unknown = role === "folded" ? add({ parent: null, name: "(callers folded)", kind: role, thread }) : null;
    const [parent, site] = [above == null ? unknown : rows[above], line == null ? null : lines[line]];
    const kind = !callee ? "builtin" : callee.file.library ? "library" : "own";
    const frame = add({ parent, name, kind, thread, callee, site, calls, recursive: role === "recursive" }, own);
    if (blocked) add({ parent: frame, name: "(waiting)", kind: "waiting", thread }, 0, blocked);
    rows.push(frame);
  }
  const between = data.cost - sum(lines, (line) => line.own);
  if (between > data.cost / 1000)
    add({ parent: null, name: "(collector and scheduler)", kind: "builtin", thread: -1 }, between);
  for (const { parent, running, wall } of frames.toReversed()) {
    if (!parent) continue;
    parent.running.total += running.total;
    parent.wall.total += wall.total;
  }
  return frames;
}

/** @type {<T extends Costed>(items: T[]) => T[]} */
export const costliestFirst = (items) => largestFirst(items, (item) => item.own);

/**
 * Such as `bench.b:79`.
 * @param {Place} place
 */
export const placeName = ({ file, number }) => `${file.name}:${number}`;

/**
 * Such as `12.5%`, or `12.5% ±2.1` where the measurement leaves room for doubt.
 * @type {(run: Run, item: Costed) => string}
 */
export const shareText = (run, { own, margin }) =>
  percent(fraction(own, run.cost)) + (margin ? ` ±${(margin * 100).toFixed(1)}` : "");

/**
 * A line's cost beside the hottest line's, from 0 to 1.
 * @type {(run: Run, line: Line) => number}
 */
export const warmth = (run, line) => fraction(line.own, run.hottest[0]?.own ?? 0);

/**
 * Where to look in a function: its hottest line.
 * @type {(func: Func) => Place}
 */
export const hottestIn = (func) => costliestFirst(func.lines)[0] ?? func;
