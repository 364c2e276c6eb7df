// How cost piles up: opcodes into a line, lines into a function, functions into the run.

/** @import { Costed, Line, Place, Run } from "./run.js" */
import { element, fill, heat } from "./dom.js";
import { hottestIn } from "./model.js";
import { fraction, percent, sum } from "./numbers.js";

/** Narrower pieces are joined at the end of their row. */
const NARROWEST_PIECE = 0.004;

/**
 * @template {Costed} Item
 * @typedef {object} Level
 * @property {[string, string]} title
 * @property {Item[]} items
 * @property {(item: Item) => string} label
 * @property {Item} [chosen] The piece that the row above magnifies.
 * @property {(item: Item) => void} [choose]
 */

/**
 * @template {Costed} Item
 * @param {Run} run
 * @param {Level<Item>} level
 */
function pileLevel(run, { title, items, label, chosen, choose }) {
  const whole = sum(items, (item) => item.own);
  const shown = items.filter((item) => item === chosen || fraction(item.own, whole) >= NARROWEST_PIECE);
  const pieces = shown.map((item) => {
    const share = fraction(item.own, whole);
    const attributes = {
      title: `${label(item)}: ${run.amountInWords(item.own)}, ${percent(share)}`,
      style: `${heat(share)}width:${share * 100}%`,
      "aria-current": item === chosen,
      onclick: choose && (() => choose(item)),
    };
    const text = share > 0.12 ? `${label(item)} · ${run.amount(item.own)}` : share > 0.025 && label(item);
    return element(choose ? "button.heat" : "span.heat", attributes, text);
  });
  const left = fraction(
    sum(shown.slice(0, chosen && shown.indexOf(chosen)), (item) => item.own),
    whole,
  );
  const right = left + fraction(chosen?.own ?? 0, whole);
  const name = element("span.clip", {}, element("b", {}, title[0]), ` of ${title[1]}`);
  return element(
    "div.level",
    {},
    chosen &&
      element("div.funnel", { style: `clip-path:polygon(0 0, 100% 0, ${percent(right)} 100%, ${percent(left)} 100%)` }),
    element("div.caption", {}, name, element("span.note", {}, run.amount(whole))),
    element("div.pieces", {}, pieces, element("span.heat", { title: "All the rest", style: `${heat(0)}flex:1` })),
  );
}

/**
 * @param {HTMLElement} holder
 * @param {Run} run
 * @param {Line} line
 * @param {(place: Place) => void} choose
 */
export function drawPile(holder, run, line, choose) {
  const { owner } = line;
  // Here a built-in function's cost stays in the line that calls it.
  const functions = run.functions.map((func) => ({ func, own: sum(func.lines, (each) => each.own) }));
  const focused = [...holder.children].findIndex((level) => level.contains(document.activeElement));
  fill(
    holder,
    pileLevel(run, { title: ["Opcodes", `line ${line.number}`], items: line.instructions, label: ({ op }) => op.name }),
    pileLevel(run, {
      title: ["Lines", owner.name],
      items: owner.lines,
      label: ({ number }) => `line ${number}`,
      chosen: line,
      choose,
    }),
    pileLevel(run, {
      title: ["Functions", "the run"],
      items: functions,
      label: ({ func }) => func.name,
      chosen: functions.find(({ func }) => func === owner),
      choose: ({ func }) => choose(hottestIn(func)),
    }),
  );
  const piece = holder.children[focused]?.querySelector('[aria-current="true"]');
  if (piece instanceof HTMLElement) piece.focus();
}
