// Pictures of lines: the hottest ones, and one line's opcodes and spread.

/** @import { Spread } from "./data.js" */
/** @import { Instruction, Line, Run } from "./run.js" */
/** @import { Column } from "./table.js" */
import { element, heat, note } from "./dom.js";
import { costliestFirst, placeName, shareText, warmth } from "./model.js";
import { count, fraction, most, sum, time } from "./numbers.js";
import { numbers, shares, table, words } from "./table.js";

/**
 * The run's hottest lines, as buttons.
 * @type {(run: Run, rows: number, choose: (line: Line) => void) => HTMLElement[]}
 */
export const hottestLines = (run, rows, choose) =>
  run.hottest
    .slice(0, rows)
    .map((line) =>
      element(
        "button.hot-line",
        { onclick: () => choose(line) },
        element("span.heat", { style: heat(warmth(run, line)) }, shareText(run, line)),
        element("span.note.clip", {}, `${placeName(line)} in ${line.owner.name}`),
        element("span.note", {}, run.amount(line.own)),
        element("span.mono.clip", {}, line.text.slice(0, 100)),
      ),
    );

/**
 * Writes the time of a single execution, marked if the clock cannot resolve it.
 * @type {(run: Run) => (ns: number) => HTMLElement | string}
 */
export const resolvedTime =
  ({ data: { step } }) =>
  (ns) =>
    step && ns < step
      ? element("span.noise", { title: `Below the clock's step of ${time(step)}, so noise` }, time(ns))
      : time(ns);

export const FUSED = "fused: a plain run reaches it from the opcode before with no dispatch";

/**
 * A line's instructions, and what the costliest of them pays for.
 * @type {(run: Run, line: Line) => (HTMLElement | false)[]}
 */
export function opcodeTable(run, line) {
  /** @param {Instruction} instruction */
  const name = ({ op, fused }) => element("b", fused ? { class: "fused", title: FUSED } : {}, op.name);
  const timed = run.data.time != null;
  /** @type {Column<Instruction>[]} */
  const columns = [
    words("Opcode", "mono", (i) => i.op.name, name),
    numbers("Count", (i) => i.count),
    numbers("Work", (i) => i.work || null),
    numbers(
      "Mean",
      (i) => i.mean ?? (timed && i.count ? -1 : null),
      (ns) => (ns < 0 ? "never timed" : time(ns)),
    ),
    numbers("Min", (i) => i.min, resolvedTime(run)),
    numbers("Max", (i) => i.max, resolvedTime(run)),
    numbers("Deviation", (i) => i.deviation, resolvedTime(run)),
    shares("Of line", (i) => fraction(i.own, line.own)),
    words(
      "What it does",
      "wraps",
      (i) => i.op.meaning,
      (i) => [i.op.meaning, " ", element("code.note", {}, i.operands)],
    ),
  ];
  const [{ op, own }] = costliestFirst(line.instructions);
  const explained = run.data.measure !== "opcodes" && own > 0 && op.slowBecause !== "";
  return [
    table(columns, line.instructions),
    line.instructions.some((i) => i.fused) && note(element("b.fused"), ` ${FUSED}.`),
    explained && note(element("b", {}, `What ${op.name} pays for. `), op.slowBecause),
  ];
}

export const HISTOGRAM_SCALE =
  "Across is the time of one pass over the line, on a logarithmic scale; up is how many passes took that long.";

/** @param {Spread} spread */
export function histogram([, , , , bins]) {
  const [tallest, all] = [most(bins, Number), sum(bins, Number)];
  const bars = bins.map((passes) =>
    element("div", {
      title: `${count(passes)} of ${count(all)} passes`,
      style: `height:${passes ? Math.max(6, (100 * passes) / tallest) : 0}%`,
    }),
  );
  return element("div.histogram", { role: "img", "aria-label": `Histogram. ${HISTOGRAM_SCALE}` }, bars);
}
