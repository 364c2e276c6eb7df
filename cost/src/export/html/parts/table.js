// Tables. The first column says what a row is, and stays in view when the rest scroll.

/** @import { Content } from "./dom.js" */
import { element, fill, note } from "./dom.js";
import { count, percent } from "./numbers.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null | undefined} value What it sorts by.
 * @property {(row: Row) => Content} show
 * @property {string} style Classes, for a column of text.
 */

/**
 * A column of numbers. It is left out if no row has one.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} value
 * @param {(value: number, row: Row) => Content} write
 * @returns {Column<Row>}
 */
export function numbers(title, value, write = count) {
  /** @param {Row} row */
  function show(row) {
    const number = value(row);
    return number != null && write(number, row);
  }
  return { title, value, show, style: "" };
}

/**
 * A column of text.
 * @template Row
 * @param {string} title
 * @param {string} style
 * @param {(row: Row) => string} value
 * @param {(row: Row) => Content} show
 * @returns {Column<Row>}
 */
export const words = (title, style, value, show = value) => ({ title, value, show, style: `words ${style}` });

/** @param {number} share */
export const meter = (share, text = percent(share)) => [
  text,
  element("span.meter", { style: `--fill:${percent(share)}` }),
];

/** @type {<Row>(title: string, value: (row: Row) => number | null) => Column<Row>} */
export const shares = (title, value) => numbers(title, value, (share) => meter(share));

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(column: Column<Row>) => HTMLElement} header
 */
export function table(columns, rows, header = ({ title, style }) => element("th", { class: style }, title)) {
  const used = columns.filter(({ value }) => rows.some((row) => (value(row) ?? "") !== ""));
  /** @param {Row} row */
  const cells = (row) => used.map(({ show, style }) => element("td", { class: style }, show(row)));
  const head = element("thead", {}, element("tr", {}, used.map(header)));
  const body = element(
    "tbody",
    {},
    rows.map((row) => element("tr", {}, cells(row))),
  );
  return element("div.scrolls", {}, element("table", {}, head, body));
}

/**
 * A table that sorts by any column, and shows more of its rows on request.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {string} firstOrder The title of a column.
 */
export function sortableTable(columns, rows, firstOrder, shown = 15) {
  const holder = element("div");
  let order = columns.find(({ title }) => title === firstOrder) ?? columns[0];
  let descending = !order.style;

  /** @param {Column<Row>} column */
  function header(column) {
    const onclick = () => {
      descending = column === order ? !descending : !column.style;
      order = column;
      draw("[aria-sort] button");
    };
    const direction = column === order ? (descending ? "descending" : "ascending") : null;
    return element("th", { class: column.style, "aria-sort": direction }, element("button", { onclick }, column.title));
  }

  /** @param {string} [focused] Selects the button that the reader pressed. */
  function draw(focused) {
    const keyed = rows.map((row) => ({ row, key: order.value(row) ?? -1 }));
    keyed.sort((a, b) => (Number(a.key > b.key) - Number(a.key < b.key)) * (descending ? -1 : 1));
    const onclick = () => {
      shown += 200;
      draw(".note button");
    };
    const more = note(element("button.link", { onclick }, `Show more of ${count(rows.length)} rows`));
    const top = keyed.slice(0, shown).map(({ row }) => row);
    fill(holder, table(columns, top, header), rows.length > shown && element("div.padded", {}, more));
    const button = focused && holder.querySelector(focused);
    if (button instanceof HTMLElement) button.focus();
  }

  if (!rows.length) return element("div.padded", {}, note("None."));
  draw();
  return holder;
}
