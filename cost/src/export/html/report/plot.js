// The frame of a chart: ruled and labelled, with room for marks placed by percentages.

/** @import { Content } from "../parts/dom.js" */
import { element } from "../parts/dom.js";
import { percent } from "../parts/numbers.js";

/**
 * @param {[height: number, label: string][]} rules Each at a height from 0 to 1.
 * @param {(part: number) => string} across The label at a part of the width.
 * @param {Content} marks
 */
export const plot = (rules, across, marks) =>
  element(
    "div.plot",
    {},
    rules.map(([height, label]) =>
      element("div.rule.note", { style: `bottom:${percent(height)}` }, element("span", {}, label)),
    ),
    [0, 0.25, 0.5, 0.75, 1].map((part) => element("span.tick.note", { style: `--at:${percent(part)}` }, across(part))),
    marks,
  );
