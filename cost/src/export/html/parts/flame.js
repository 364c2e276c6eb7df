// A flame graph: each bar is as wide as its cost, under the bar that it is part of.

/** @import { Branch } from "./branch.js" */
/** @import { Keys } from "./dom.js" */
import { element, fill } from "./dom.js";
import { fraction, largestFirst } from "./numbers.js";

const BAR_PIXELS = 24;
/** What is deeper or narrower than this shows on zooming in. */
const MOST_BAR_ROWS = 30;
const NARROWEST_BAR = 0.002;
const MOST_ANCESTORS = 5;

/**
 * @typedef {object} FlameStyle
 * @property {(branch: Branch) => number} width
 * @property {(branch: Branch) => string} colour
 * @property {(branch: Branch) => string} facts
 * @property {(branch: Branch) => void} [onZoom]
 * @property {(branch: Branch) => void} [onFocus]
 */

export class FlameGraph {
  /** @type {Map<Branch, HTMLElement>} */
  #bars = new Map();
  /** @type {Branch | undefined} */
  current;
  #query = "";

  /** @type {Keys} */
  keys = {
    ArrowUp: () => this.focus(this.current?.parent),
    ArrowDown: () => this.focus(this.#drawnChildren(this.current)[0]),
    ArrowLeft: () => this.#focusBeside(-1),
    ArrowRight: () => this.#focusBeside(1),
    Enter: () => this.#choose(this.current),
    Escape: () => this.#choose(this.current?.path[0]),
  };

  /**
   * @param {HTMLElement} pane
   * @param {FlameStyle} style
   */
  constructor(pane, style) {
    this.pane = pane;
    this.style = style;
  }

  /**
   * Draws a branch at full width, under a few of its ancestors.
   * @param {Branch} top
   */
  draw(top) {
    const [root, ...ancestors] = top.path.slice(0, -1);
    const above = root ? [root, ...ancestors.slice(1 - MOST_ANCESTORS)] : [];
    this.#bars = new Map(above.map((branch, row) => [branch, this.#bar(branch, row, 0, 1)]));
    for (const bar of this.#bars.values()) bar.classList.add("above");

    const whole = this.style.width(top);
    const placed = [{ branch: top, row: above.length, left: 0, width: 1 }];
    for (let { branch, row, left, width } of placed) {
      this.#bars.set(branch, this.#bar(branch, row, left, width));
      for (const child of row - above.length < MOST_BAR_ROWS ? largestFirst(branch.children, this.style.width) : []) {
        const part = fraction(this.style.width(child), whole);
        if (part >= NARROWEST_BAR) placed.push({ branch: child, row: row + 1, left, width: part });
        left += part;
      }
    }
    fill(this.pane, [...this.#bars.values()]);
    // The graph never shrinks, so that the page does not move under the pointer.
    const height = (placed[placed.length - 1].row + 1) * BAR_PIXELS;
    this.pane.style.height = `${Math.max(this.pane.offsetHeight, height)}px`;
    this.mark(this.#query);
    this.#makeCurrent(top);
  }

  /**
   * Makes the bars whose names hold this text stand out.
   * @param {string} query
   */
  mark(query) {
    this.#query = query;
    for (const [branch, bar] of this.#bars) {
      if (query) bar.dataset.found = String(branch.parent != null && nameMatches(branch.name, query));
      else delete bar.dataset.found;
    }
  }

  /** @param {Branch | null | undefined} branch */
  focus(branch) {
    if (branch) this.#bars.get(branch)?.focus();
  }

  /** @type {(branch: Branch, row: number, left: number, width: number) => HTMLElement} */
  #bar(branch, row, left, width) {
    const facts = this.style.facts(branch);
    const attributes = {
      tabindex: -1,
      title: `${branch.name}: ${facts}`,
      style: `--colour:${this.style.colour(branch)};top:${row * BAR_PIXELS}px;left:${left * 100}%;width:${width * 100}%`,
      onclick: () => this.#choose(branch),
      onfocus: () => this.#makeCurrent(branch),
    };
    return element("button.clip", attributes, width > 0.15 ? `${branch.name} · ${facts}` : width > 0.02 && branch.name);
  }

  /** @param {Branch | undefined} branch */
  #choose(branch) {
    if (!branch) return;
    this.draw(branch);
    this.focus(branch);
    this.style.onZoom?.(branch);
  }

  /**
   * Makes a bar the graph's one tab stop.
   * @param {Branch} branch
   */
  #makeCurrent(branch) {
    if (this.current) this.#bars.get(this.current)?.setAttribute("tabindex", "-1");
    this.#bars.get(branch)?.setAttribute("tabindex", "0");
    this.current = branch;
    this.style.onFocus?.(branch);
  }

  /** @param {Branch | null | undefined} branch */
  #drawnChildren(branch) {
    return largestFirst(branch?.children ?? [], this.style.width).filter((child) => this.#bars.has(child));
  }

  /** @param {number} step */
  #focusBeside(step) {
    const row = this.#drawnChildren(this.current?.parent);
    if (this.current) this.focus(row[row.indexOf(this.current) + step]);
  }
}

/** @type {(name: string, query: string) => boolean} */
export const nameMatches = (name, query) => name.toLowerCase().includes(query.toLowerCase());
