// The slowest single executions: on a time line, and in a table.

/** @import { Cause, Outlier, Run } from "../parts/run.js" */
/** @import { Column } from "../parts/table.js" */
import { byId, element, fill, note, press } from "../parts/dom.js";
import { placeName } from "../parts/model.js";
import { fraction, most, percent, time } from "../parts/numbers.js";
import { numbers, sortableTable, words } from "../parts/table.js";
import { viewLink, viewOf } from "./address.js";
import { plot } from "./plot.js";
import { placeColumn, sourceColumn } from "./tables.js";

const CAUSE_COLOURS = ["#e4572e", "#3a86d4", "#2aa876", "#a56bd8", "#d9a512", "#8a8f99"];

/** @param {Cause} cause */
const causeStyle = ({ index }) => `--colour:${CAUSE_COLOURS[index % CAUSE_COLOURS.length]};`;

/**
 * A link to an outlier's line, which then shows the outlier too.
 * @param {Outlier} outlier
 */
const outlierLink = ({ index, instruction: { line } }, text = placeName(line)) =>
  viewLink({ ...viewOf(line), outlier: String(index + 1) }, text);

/** @param {Outlier} outlier */
function describeOutlier(outlier) {
  const { took, instruction, at, detail, neighbours } = outlier;
  const where = [` in ${instruction.op.name} at `, outlierLink(outlier), `, ${time(at)} into the run: ${detail}`];
  fill(byId("outlier"), element("p", {}, element("b", {}, time(took)), where), element("p.note.mono", {}, neighbours));
}

/**
 * Time runs across; duration goes up, a power of ten at a time.
 * @param {Run} run
 */
function timeline({ outliers, data }) {
  const power = (/** @type {Outlier} */ outlier) => Math.log10(Math.max(1, outlier.took));
  const high = Math.floor(most(outliers, power)) + 1;
  const span = Math.ceil(most(outliers, (outlier) => high - power(outlier)));
  const end = Math.max(
    data.wall ?? 0,
    most(outliers, (outlier) => outlier.at),
  );

  const dots = outliers
    .toSorted((a, b) => a.at - b.at)
    .map((outlier, index) => {
      const dot = outlierLink(outlier, "");
      const [top, left] = [percent((high - power(outlier)) / span), percent(fraction(outlier.at, end))];
      const ariaLabel = `${time(outlier.took)} at ${placeName(outlier.instruction.line)}: ${outlier.detail}`;
      const describe = () => describeOutlier(outlier);
      dot.style.cssText = `top:${top};left:${left};${causeStyle(outlier.cause)}`;
      return Object.assign(dot, {
        className: "dot",
        tabIndex: index ? -1 : 0,
        ariaLabel,
        onfocus: describe,
        onmouseenter: describe,
      });
    });
  /** @type {[number, string][]} */
  const rules = Array.from({ length: span + 1 }, (_, up) => [
    up / span,
    time(10 ** (high - span + up)).replace(".00", ""),
  ]);
  const chart = plot(rules, (part) => time(end * part), dots);
  const beside = (/** @type {number} */ step) => () =>
    dots[dots.findIndex((dot) => dot.matches(":focus")) + step]?.focus();
  chart.onkeydown = (event) => press(event, { ArrowLeft: beside(-1), ArrowRight: beside(1) });
  return chart;
}

/** @param {Run} run */
export function drawOutliers(run) {
  const { outliers, data } = run;
  if (!outliers.length) {
    fill(
      byId("outliers"),
      element("div.padded", {}, note(data.time != null ? "None was recorded." : "Nothing was timed.")),
    );
    return;
  }
  const causes = [...new Set(outliers.map((outlier) => outlier.cause))].map((cause) =>
    note(element("b.key", { style: causeStyle(cause) }, `${cause.name}: `), cause.meaning),
  );
  /** @type {Column<Outlier>[]} */
  const columns = [
    { ...placeColumn((outlier) => outlier.instruction.line), show: (outlier) => outlierLink(outlier) },
    numbers("Took", (outlier) => outlier.took, time),
    words("Opcode", "mono", (outlier) => outlier.instruction.op.name),
    words("Cause", "", (outlier) => outlier.detail),
    numbers("Mean", (outlier) => outlier.instruction.mean, time),
    numbers("At", (outlier) => outlier.at, time),
    numbers("Thread", (outlier) => (data.threads.length > 1 ? outlier.thread : null), String),
    sourceColumn((outlier) => outlier.instruction.line),
  ];
  fill(
    byId("outliers"),
    element("div", { id: "timeline" }, timeline(run)),
    element("div.padded.causes", {}, causes),
    element("div.padded.inset", { id: "outlier", "aria-live": "polite" }),
    sortableTable(columns, outliers, "Took", 8),
  );
  describeOutlier(outliers[0]);
}
