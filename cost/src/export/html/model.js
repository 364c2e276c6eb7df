// The profile as objects. A cost is in nanoseconds or, if nothing was timed, in opcodes.

const data = JSON.parse(document.getElementById("data").textContent);

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value) => items.reduce((top, item) => Math.max(top, value(item)), 0);
const costliestFirst = (items) => [...items].sort((a, b) => b.own - a.own);

const files = data.files.map(([path, name, text], index) => (
  { index, path, name, text: text.split("\n"), lines: new Map() }
));

const opcodes = data.opcodes.map(([name, meaning, slowBecause]) => (
  { name, meaning, slowBecause, count: 0, own: 0, max: null }
));

const functions = data.functions.map(([name, file, number, calls, own, total]) => (
  { name, file: files[file], number, calls, own, total, lines: [], callers: [], callees: [] }
));

const lines = data.lines.map((row) => {
  const [file = 0, number = 0, owner = 0, count = 0, own = 0, spread, total] = row;
  const [allocations = 0, bytes = 0, blocked = 0] = row.slice(7);
  const line = {
    file: files[file], number, owner: functions[owner], count, own, total, allocations, bytes, blocked,
    place: `${files[file].name}:${number}`,
    text: (files[file].text[number - 1] ?? "").trim(),
    spread: spread && { p50: spread[0], p99: spread[1], low: spread[2], high: spread[3], bins: spread[4] },
    instructions: [], ran: 0, callees: [],
  };
  line.file.lines.set(number, line);
  line.owner.lines.push(line);
  return line;
});

const instructions = data.instructions.map(([line, op, operands = "", count = 0, ns = 0, mean, min, max, deviation]) => {
  const own = data.timed ? ns : count;
  const instruction = { line: lines[line], op: opcodes[op], operands, count, own, mean, min, max, deviation };
  instruction.line.instructions.push(instruction);
  instruction.line.ran += count > 0;
  instruction.op.count += count;
  instruction.op.own += own;
  if (max != null) instruction.op.max = Math.max(instruction.op.max, max);
  return instruction;
});

for (const [site, target, calls, total, recursive] of data.edges) {
  const { line } = instructions[site];
  const callee = typeof target === "number" ? functions[target] : null;
  const edge = { line, callee, name: callee?.name ?? `${target} (built in)`, calls, total, recursive };
  line.callees.push(edge);
  line.owner.callees.push(edge);
  callee?.callers.push(edge);
}

const outliers = data.outliers.map(([instruction, thread, at, took, kind, cause, neighbours]) => (
  { ...instructions[instruction], thread, at, took, kind, cause, neighbours }
));

const runCost = sum(instructions, (instruction) => instruction.own);
const hottestLines = costliestFirst(lines.filter((line) => line.ran));
const shareOf = (cost, whole = runCost) => (whole ? Math.min(1, cost / whole) : 0);
