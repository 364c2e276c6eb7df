// Two versions of a file side by side, each with its heat margin.

/** @import { Run, SourceFile } from "../parts/run.js" */
import { element, heat } from "../parts/dom.js";
import { counted, fraction, most } from "../parts/numbers.js";
import { change } from "../parts/sides.js";
import { coloured } from "../parts/syntax.js";

/** @typedef {{ name: string, run: Run, runs: number }} Side */
/** @typedef {{ files: (SourceFile | undefined)[], became: (number | null)[] }} FilePair */
/** @typedef {[before: number, after: number]} Row Line numbers, or 0 where a side has none. */

/** A longer file shows only the lines near an edit or a notable cost, until the reader asks. */
const WHOLE_ROWS = 150;
const CONTEXT_ROWS = 3;
const NOTABLE_HEAT = 0.02;

/**
 * Lines that correspond share a row, and so do the lines that replace one another between them.
 * @type {(pair: FilePair) => Row[]}
 */
function alignedRows({ files, became }) {
  const [before, after] = files.map((file) => file?.text.length ?? 0);
  const anchors = became.flatMap((to, from) => (to == null ? [] : [[from + 1, to + 1]]));
  /** @type {Row[]} */
  const rows = [];
  let [left, right] = [1, 1];
  for (const [from, to] of [...anchors, [before + 1, after + 1]]) {
    if (to < right) continue;
    while (left < from || right < to) rows.push([left < from ? left++ : 0, right < to ? right++ : 0]);
    if (from <= before) rows.push([left++, right++]);
  }
  return rows;
}

/** @type {(sides: Side[], pair: FilePair) => HTMLElement[]} */
export function sideBySide(sides, pair) {
  const { amount } = sides[0].run;
  const hottest = most(sides, ({ run, runs }) => (run.hottest[0]?.own ?? 0) / runs);
  const rows = alignedRows(pair).map((numbers) => {
    const texts = numbers.map((number, side) => pair.files[side]?.text[number - 1]);
    const costs = numbers.map((number, side) => (pair.files[side]?.lines.get(number)?.own ?? 0) / sides[side].runs);
    return { numbers, texts, costs, edited: texts[0]?.trim() !== texts[1]?.trim() };
  });

  /** @param {(typeof rows)[0]} row */
  function drawRow({ numbers, texts, costs, edited }) {
    /** @param {number} side */
    const cells = (side) => [
      costs[side]
        ? element("span.heat", { style: heat(fraction(costs[side], hottest)) }, amount(costs[side]))
        : element("span"),
      element("span.note", {}, numbers[side] > 0 && String(numbers[side])),
      element("code", {}, coloured(texts[side] ?? "")),
    ];
    const [before, after] = costs;
    const gap = before === after ? "" : `${after < before ? "−" : "+"}${amount(Math.abs(after - before))}`;
    return element(edited ? "div.pair.edited" : "div.pair", {}, cells(0), change(before, after, gap), cells(1));
  }

  const notable = rows.map(({ edited, costs }) => edited || costs.some((cost) => cost > NOTABLE_HEAT * hottest));
  /** @param {number} index */
  const shown = (index) =>
    rows.length <= WHOLE_ROWS ||
    notable.slice(Math.max(0, index - CONTEXT_ROWS), index + CONTEXT_ROWS + 1).includes(true);

  /** @param {Side} side */
  const title = ({ name, run }) => [element("span", {}, run.data.measure), element("span"), element("code", {}, name)];
  const drawn = [element("div.pair.titles", {}, title(sides[0]), element("span", {}, "change"), title(sides[1]))];
  for (let index = 0; index < rows.length; ) {
    const first = index;
    while (index < rows.length && !shown(index)) index++;
    const skipped = rows.slice(first, index);
    const unfold = element("button.skipped.inset.link", {}, `Show ${counted(skipped.length, "unedited line")}`);
    unfold.onclick = () => unfold.replaceWith(element("div", {}, skipped.map(drawRow)));
    drawn.push(skipped.length ? element("div", {}, unfold) : drawRow(rows[index++]));
  }
  return drawn;
}
