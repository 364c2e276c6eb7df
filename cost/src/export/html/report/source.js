// The source with its heat margin. A long file is drawn a block at a time, near the window only.

/** @import { Keys } from "../parts/dom.js" */
/** @import { Line, Outlier, Place, Run } from "../parts/run.js" */
/** @import { Address, View } from "./address.js" */
import { byId, element, fill, heat } from "../parts/dom.js";
import { placeName, shareText, warmth } from "../parts/model.js";
import { compact, count, fraction, percent } from "../parts/numbers.js";
import { drawPile } from "../parts/pile.js";
import { coloured } from "../parts/syntax.js";
import { findPlace, viewOf } from "./address.js";
import { lineDetails } from "./details.js";

const BLOCK_LINES = 100;
/** A shorter file is drawn whole, so that the browser can search and print it. */
const WHOLE_FILE_LINES = 2000;
const MARKS_ON_THE_MAP = 100;

export class Source {
  #pane = byId("source");
  #picker = byId("file", HTMLSelectElement);
  /** @type {HTMLElement[]} */
  #blocks = [];
  /** @type {Set<Line>} */
  #open = new Set();
  /** @type {Outlier | undefined} */
  #followed;
  #marked = "";
  #observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes)
        this.#drawBlock(this.#blocks.indexOf(/** @type {HTMLElement} */ (target)), isIntersecting);
    },
    { root: this.#pane, rootMargin: "1500px" },
  );

  /** @type {Keys} */
  keys = {
    ArrowDown: () => this.#step(1),
    ArrowUp: () => this.#step(-1),
    j: () => this.#step(1),
    k: () => this.#step(-1),
    Enter: () => this.#toggle(),
    ArrowRight: () => this.#toggle(true),
    ArrowLeft: () => this.#toggle(false),
    Home: () => this.#walkTo(1),
    End: () => this.#walkTo(this.cursor.file.text.length),
  };

  /**
   * @param {Run} run
   * @param {Address} address
   */
  constructor(run, address) {
    this.run = run;
    this.address = address;
    /** @type {Place} */
    this.home = run.lines[run.data.opening ?? -1] ?? run.hottest[0] ?? { file: run.files[0], number: 1 };
    this.cursor = this.home;
    fill(
      this.#picker,
      run.files.map((file) => element("option", { title: file.path }, file.name)),
    );
    this.#picker.onchange = () => {
      const file = run.files[this.#picker.selectedIndex];
      address.go(viewOf(run.hottest.find((line) => line.file === file) ?? { file, number: 1 }));
    };
    this.#drawFile();
  }

  get #line() {
    return this.cursor.file.lines.get(this.cursor.number);
  }

  /** @param {View} view */
  show(view) {
    const place = findPlace(this.run, view.line ?? "") ?? this.home;
    const line = place.file.lines.get(place.number);
    this.#followed = view.outlier ? this.run.outliers[Number(view.outlier) - 1] : undefined;
    if (line) this.#open.add(line);
    this.#moveTo(place);
  }

  /** Scrolls the page so that the chosen line is in view, and gives the source the keys. */
  reveal(focus = true) {
    byId("source-card").scrollIntoView({ block: "nearest" });
    this.#item(this.cursor.number)?.firstElementChild?.scrollIntoView({ block: "nearest" });
    if (focus) this.#pane.focus({ preventScroll: true });
  }

  /**
   * Marks text wherever it occurs.
   * @param {string} text
   */
  mark(text) {
    this.#marked = text;
    for (const code of this.#pane.querySelectorAll(".row > code")) fill(code, coloured(code.textContent ?? "", text));
  }

  /**
   * Goes to the next hotter or cooler line.
   * @param {number} direction
   */
  stepByHeat(direction) {
    const { hottest } = this.run;
    const next = hottest[(this.#line ? hottest.indexOf(this.#line) : -1) + direction];
    if (!next) return;
    this.#toggle(false);
    this.address.go(viewOf(next));
  }

  #drawFile() {
    const { run } = this;
    const { file } = this.cursor;
    this.#picker.selectedIndex = file.index;
    this.#observer.disconnect();
    this.#blocks = Array.from({ length: Math.ceil(file.text.length / BLOCK_LINES) }, (_, index) => {
      const length = Math.min(BLOCK_LINES, file.text.length - index * BLOCK_LINES);
      return element("div", { role: "none", style: `height:calc(var(--row) * ${length})` });
    });
    for (const [index, block] of this.#blocks.entries()) {
      if (file.text.length > WHOLE_FILE_LINES) this.#observer.observe(block);
      else this.#drawBlock(index, true);
    }
    const titles = ["share", run.data.measure, "count", "line"].map((title) => element("span", {}, title));
    fill(this.#pane, element("div.row.titles", { "aria-hidden": true }, titles), this.#blocks);
    this.#pane.classList.toggle(
      "uncertain",
      run.lines.some((line) => line.margin),
    );

    const marks = run.hottest.filter((line) => line.file === file).slice(0, MARKS_ON_THE_MAP);
    const mark = (/** @type {Line} */ line) =>
      element("div", {
        title: `${placeName(line)}: ${shareText(run, line)}`,
        style: `top:${percent(0.99 * fraction(line.number, file.text.length))};opacity:${0.1 + Math.sqrt(warmth(run, line))}`,
        onclick: () => this.address.go(viewOf(line)),
      });
    fill(byId("map"), marks.reverse().map(mark));
  }

  /**
   * Draws a block's lines, or takes them away and keeps their room.
   * @param {number} index
   * @param {boolean} wanted
   */
  #drawBlock(index, wanted) {
    const block = this.#blocks[index];
    if (!block || block.hasChildNodes() === wanted) return;
    block.style.height = wanted ? "" : `${block.offsetHeight}px`;
    const first = index * BLOCK_LINES;
    const texts = wanted ? this.cursor.file.text.slice(first, first + BLOCK_LINES) : [];
    fill(
      block,
      texts.map((_, offset) => this.#drawLine(first + offset + 1)),
    );
  }

  /** @param {number} number */
  #drawLine(number) {
    const { run } = this;
    const { file } = this.cursor;
    const line = file.lines.get(number);
    const onclick = () => {
      if (!getSelection()?.isCollapsed) return;
      if (line && !this.#open.delete(line)) this.#open.add(line);
      this.#moveTo({ file, number });
      this.address.push(viewOf(this.cursor));
    };
    /** @param {number} figure */
    const fitted = (figure) => (figure < 1e8 ? count(figure) : compact(figure));
    const row = element(
      `div.row.${line ? (line.ran ? "code" : "code.never") : ""}`,
      { onclick },
      line?.ran ? element("span.heat", { style: heat(warmth(run, line)) }, shareText(run, line)) : element("span"),
      element("span", {}, line?.ran ? (run.timed ? run.amount : fitted)(line.own) : ""),
      element("span", {}, line && (line.ran ? fitted(line.count) : "never")),
      element("span", {}, String(number)),
      element("code", {}, coloured(file.text[number - 1], this.#marked)),
    );
    const open = line && this.#open.has(line);
    const attributes = { id: `line-${number}`, role: "treeitem", "aria-selected": number === this.cursor.number };
    return element(
      "div",
      { ...attributes, "aria-expanded": open },
      row,
      open && lineDetails(run, line, this.#followed),
    );
  }

  /** @param {number} number */
  #item(number) {
    return document.getElementById(`line-${number}`);
  }

  /**
   * Puts the cursor on a line, draws that line afresh, and scrolls the pane, not the page, to it.
   * @param {Place} place
   */
  #moveTo({ file, number }) {
    const left = this.cursor;
    this.#item(left.number)?.setAttribute("aria-selected", "false");
    this.cursor = { file, number: Math.min(number, file.text.length) };
    if (file !== left.file) this.#drawFile();
    const block = Math.floor((this.cursor.number - 1) / BLOCK_LINES);
    for (const near of [block - 1, block, block + 1]) this.#drawBlock(near, true);
    const [pane, item] = [this.#pane, this.#drawLine(this.cursor.number)];
    this.#item(this.cursor.number)?.replaceWith(item);
    pane.setAttribute("aria-activedescendant", item.id);
    const [top, titles] = [item.offsetTop - pane.scrollTop, pane.children[0].clientHeight];
    if (top < titles || top + item.offsetHeight > pane.clientHeight) {
      pane.scrollTop = item.offsetTop - Math.max(2 * titles, (pane.clientHeight - item.offsetHeight) / 2);
    }
    const piled = this.#line?.ran ? this.#line : !byId("pile").hasChildNodes() && this.run.hottest[0];
    if (piled) drawPile(byId("pile"), this.run, piled, (place) => this.address.go({ line: placeName(place) }));
  }

  /** @param {number} number */
  #walkTo(number) {
    this.#moveTo({ file: this.cursor.file, number });
    this.address.replace({ ...viewOf(this.cursor), outlier: "" });
    this.reveal();
  }

  /**
   * Moves to the next line that has code.
   * @param {number} direction
   */
  #step(direction) {
    const { file } = this.cursor;
    let number = this.cursor.number + direction;
    while (file.text[number - 1] != null && !file.lines.has(number)) number += direction;
    if (file.lines.has(number)) this.#walkTo(number);
  }

  /** @param {boolean} [open] */
  #toggle(open) {
    const line = this.#line;
    if (!line) return;
    this.#open[(open ?? !this.#open.has(line)) ? "add" : "delete"](line);
    this.#moveTo(this.cursor);
  }
}
