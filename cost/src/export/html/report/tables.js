// The sortable tables.

/** @import { Callee, Costed, Func, Line, Opcode, Run } from "../parts/run.js" */
/** @import { Column } from "../parts/table.js" */
/** @import { Address, View } from "./address.js" */
import { byId, choices, element, fill, note } from "../parts/dom.js";
import { HISTOGRAM_SCALE, histogram, resolvedTime } from "../parts/lines.js";
import { shareText } from "../parts/model.js";
import { fraction, size, sum, time } from "../parts/numbers.js";
import { meter, numbers, shares, sortableTable, words } from "../parts/table.js";
import { functionLink, placeLink } from "./address.js";

/** @type {<Row>(lineOf: (row: Row) => Line) => Column<Row>} */
export const placeColumn = (lineOf) => ({
  title: "Line",
  value: (row) => lineOf(row).file.index * 2 ** 32 + lineOf(row).number,
  show: (row) => placeLink(lineOf(row)),
  style: "words mono",
});

/** @type {<Row>(lineOf: (row: Row) => Line) => Column<Row>} */
export const sourceColumn = (lineOf) => words("Source", "mono wide", (row) => lineOf(row).text.slice(0, 300));

/** @type {(columns: Column<Line>[], lines: Line[], order: string) => HTMLElement} */
const lineTable = (columns, lines, order) =>
  sortableTable([placeColumn((line) => line), ...columns, sourceColumn((line) => line)], lines, order);

/** @type {(run: Run) => Column<Costed & { work?: number }>[]} */
const costColumns = (run) => [
  numbers(
    "Share",
    (row) => fraction(row.own, run.cost),
    (share, row) => meter(share, shareText(run, row)),
  ),
  numbers(run.timed ? "Self" : run.data.measure === "work" ? "Work" : "Opcodes", (row) => row.own, run.amount),
  numbers("Work", (row) => (run.data.measure !== "work" && row.work) || null),
];

/** @type {Record<string, (run: Run) => HTMLElement | (HTMLElement | false)[]>} */
const TABLES = {
  Lines: (run) => [
    lineTable(
      [
        ...costColumns(run),
        numbers("Count", (line) => line.count),
        numbers("With calls", (line) => line.total, run.amount),
        numbers("Blocked", (line) => line.blocked || null, time),
        numbers("p50", (line) => line.spread?.[0], resolvedTime(run)),
        numbers("p99", (line) => line.spread?.[1], resolvedTime(run)),
        numbers(
          "Spread",
          ({ spread }) => spread && spread[1] / (spread[0] || 1),
          (_, { spread }) => spread && histogram(spread),
        ),
      ],
      run.hottest,
      "Share",
    ),
    run.hottest.some((line) => line.spread) &&
      element(
        "div.padded",
        {},
        note(
          `Half of a line's passes took at most p50, and 99 in 100 at most p99. Spread is their histogram. ${HISTOGRAM_SCALE}`,
        ),
      ),
  ],

  Functions(run) {
    /** @type {Column<Func | Callee>[]} */
    const columns = [
      words(
        "Function",
        "mono",
        (func) => func.name,
        (func) => ("file" in func ? functionLink(func) : func.name),
      ),
      ...costColumns(run),
      numbers("Calls", (func) => func.calls),
      numbers("With calls", (func) => func.total, run.amount),
      numbers("Self a call", (func) => (func.calls ? func.own / func.calls : null), run.amount),
      numbers("Total a call", (func) => (func.calls ? func.total / func.calls : null), run.amount),
      words("File", "mono wide", (func) => ("file" in func ? func.file.path : "built in")),
    ];
    return sortableTable(
      columns,
      [...run.functions, ...run.builtins].filter((func) => func.calls || func.total),
      "Share",
    );
  },

  Opcodes(run) {
    /** @type {Column<Opcode>[]} */
    const columns = [
      words("Opcode", "mono", (op) => op.name),
      ...costColumns(run),
      numbers("Count", (op) => (run.data.measure === "opcodes" ? null : op.count)),
      numbers("Mean", (op) => (run.data.measure === "time" ? op.own / op.count : null), time),
      numbers("Max", (op) => op.max, resolvedTime(run)),
      words("What it does", "wide", (op) => op.meaning),
    ];
    return sortableTable(
      columns,
      run.opcodes.filter((op) => op.count),
      "Share",
    );
  },

  Allocations(run) {
    const bytes = sum(run.lines, (line) => line.bytes);
    return lineTable(
      [
        shares("Share", (line) => fraction(line.bytes, bytes)),
        numbers("Bytes", (line) => line.bytes, size),
        numbers("Allocations", (line) => line.allocations),
      ],
      run.lines.filter((line) => line.allocations),
      "Share",
    );
  },

  Coverage: (run) =>
    lineTable(
      [
        words("Ran", "", (line) => (line.ran ? "in part" : "never")),
        numbers(
          "Instructions",
          (line) => line.ran,
          (ran, line) => `${ran} of ${line.instructions.length}`,
        ),
        words("Function", "mono", (line) => line.owner.name),
      ],
      run.lines.filter((line) => line.ran < line.instructions.length),
      "Line",
    ),

  VM: ({ data }) =>
    sortableTable(
      [
        words("Part", "wide", (part) => part.name),
        shares("Share", (part) => part.share),
        numbers("Count", (part) => part.times),
        numbers("Time", (part) => (data.time != null ? part.ns : null), time),
      ],
      data.parts.map(([name, times, ns, share]) => ({ name, times, ns, share })),
      "Share",
      40,
    ),
};

/**
 * Starts the tabs, and gives the function that shows a view's table.
 * @type {(run: Run, address: Address) => (view: View) => void}
 */
export function startTables(run, address) {
  const labels = Object.fromEntries(Object.keys(TABLES).map((name) => [name, name]));
  const pressTab = choices(byId("tabs"), labels, (table) => address.go({ table, in: "tables" }));
  let shown = "";
  return ({ table = "" }) => {
    const name = Object.hasOwn(TABLES, table) ? table : "Lines";
    if (name !== shown) fill(byId("table"), TABLES[name](run));
    shown = name;
    pressTab(name);
  };
}
