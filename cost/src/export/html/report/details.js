// What a line opens into: its opcodes, how its time varied, what it called, and its outliers.

/** @import { Spread } from "../parts/data.js" */
/** @import { Line, Outlier, Run } from "../parts/run.js" */
import { element, note } from "../parts/dom.js";
import { HISTOGRAM_SCALE, histogram, opcodeTable, resolvedTime } from "../parts/lines.js";
import { shareText } from "../parts/model.js";
import { counted, size, time } from "../parts/numbers.js";
import { functionLink } from "./address.js";

const OUTLIERS_OF_A_LINE = 2;

/** @type {(run: Run, spread: Spread) => HTMLElement[]} */
function spreadFacts(run, spread) {
  const [p50, p99, fastest, slowest] = spread;
  return [
    histogram(spread),
    element("p.note.ends", {}, element("span", {}, time(fastest)), element("span", {}, time(slowest))),
    element("p", {}, "p50 ", resolvedTime(run)(p50), ", p99 ", resolvedTime(run)(p99)),
    note(HISTOGRAM_SCALE),
  ];
}

/** @type {(outlier: Outlier, followed: boolean) => HTMLElement} */
function outlierFacts({ took, instruction, at, detail, cause }, followed) {
  return element(
    "p.outlier",
    { "aria-current": followed },
    element("b", {}, `An outlier of ${time(took)} at ${instruction.op.name}`),
    `, ${time(at)} into the run: ${detail}. `,
    (followed || cause.setAside) && element("span.note", {}, cause.meaning),
  );
}

/**
 * @param {Run} run
 * @param {Line} line
 * @param {Outlier | undefined} followed The outlier whose link led here.
 */
export function lineDetails(run, line, followed) {
  const outliers = line.outliers.filter((outlier, rank) => rank < OUTLIERS_OF_A_LINE || outlier === followed);
  const calls = line.edges.map(({ name, callee, calls, total, recursive }) => {
    const facts = [counted(calls, "call"), total > 0 && run.amountInWords(total), recursive && "recursive"];
    const target = callee ? functionLink(callee) : `${name} (built in)`;
    return element("p", {}, target, " ", element("span.note", {}, facts.filter(Boolean).join(", ")));
  });
  const facts = [
    line.margin != null && `Its share is ${shareText(run, line)} points, with 95% confidence`,
    line.total != null && `${run.amountInWords(line.total)} with its calls`,
    line.blocked > 0 && `Blocked for ${time(line.blocked)}, summed over threads`,
    line.allocations > 0 && `${counted(line.allocations, "allocation")}, ${size(line.bytes)}`,
  ];
  return element(
    "div.opened",
    { role: "group" },
    element(
      "div.opcodes",
      {},
      outliers.filter((outlier) => outlier === followed).map((outlier) => outlierFacts(outlier, true)),
      opcodeTable(run, line),
      outliers.filter((outlier) => outlier !== followed).map((outlier) => outlierFacts(outlier, false)),
    ),
    element(
      "div.facts",
      {},
      line.spread && spreadFacts(run, line.spread),
      facts.map((fact) => fact && note(fact)),
      calls,
    ),
  );
}
