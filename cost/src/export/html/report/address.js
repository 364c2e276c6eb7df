// What the page shows, kept in its address, so that Back, a reload and a link all return to it.

/** @import { Content } from "../parts/dom.js" */
/** @import { Func, Place, Run } from "../parts/run.js" */
import { element } from "../parts/dom.js";
import { hottestIn, placeName } from "../parts/model.js";
import { literally, replaceMatches } from "../parts/syntax.js";

/**
 * An empty value stands for the default. `in` names the section that the reader was brought to.
 * @typedef {Partial<Record<"in" | "line" | "outlier" | "thread" | "graph" | "weight" | "zoom" | "table", string>>} View
 */

/** Browsers refuse to rewrite the address much more often than this. */
const REWRITE_MS = 100;

/** @param {View} view */
function toHash(view) {
  const given = Object.entries(view).filter(([, value]) => value);
  return `#${new URLSearchParams(given).toString().replace(/%3A|%3B|%2F/g, decodeURIComponent)}`;
}

/** @type {(hash: string) => View} */
const fromHash = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

export class Address {
  view = fromHash(location.hash);
  #timer = 0;

  /** @param {(view: View, reveal: boolean) => void} show Shows a view, and may scroll to its section. */
  constructor(show) {
    this.show = show;
    addEventListener("popstate", (event) => {
      this.view = fromHash(location.hash);
      // An entry with no state was typed, so the browser has no scroll position for it.
      show(this.view, !event.state && location.hash !== "");
    });
    addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(fromHash(link.hash));
    });
  }

  /**
   * Changes the view, as a step that Back undoes.
   * @param {View} change
   */
  go(change) {
    this.push(change);
    this.show(this.view, Boolean(change.in));
  }

  /**
   * Records, as a step that Back undoes, a change that is already on the page.
   * @param {View} change
   */
  push(change) {
    this.#rewrite();
    const before = toHash(this.view);
    this.view = { ...this.view, ...(change.line && { outlier: "" }), ...change };
    if (toHash(this.view) !== before) history.pushState(true, "", toHash(this.view));
  }

  /**
   * Records a change that is too small to be a step.
   * @param {View} change
   */
  replace(change) {
    this.view = { ...this.view, ...change };
    if (this.#timer) return;
    this.#rewrite();
    this.#timer = window.setTimeout(() => {
      this.#timer = 0;
      this.#rewrite();
    }, REWRITE_MS);
  }

  #rewrite() {
    const hash = toHash(this.view);
    history.replaceState(true, "", hash === "#" ? null : hash);
  }
}

/** @type {(place: Place) => View} */
export const viewOf = (place) => ({ line: placeName(place), in: "source" });

/** @type {(view: View, text: Content) => HTMLElement} */
export const viewLink = (view, text) => element("a", { href: toHash(view) }, text);

/** @type {(place: Place, text?: Content) => HTMLElement} */
export const placeLink = (place, text = placeName(place)) => viewLink(viewOf(place), text);

/** @param {Func} func */
export const functionLink = (func) => placeLink(hottestIn(func), func.name);

/**
 * The place that text such as `bench.b:79` or `lib/bufio.b:12` names, if there is one.
 * @type {(run: Run, text: string) => Place | undefined}
 */
export function findPlace({ files }, text) {
  const [, name, digits] = text.match(/^(.+):(\d+)$/) ?? [];
  const file = files.find((file) => file.name === name) ?? files.find(({ path }) => `/${path}`.endsWith(`/${name}`));
  const number = Number(digits);
  return file && number >= 1 && number <= file.text.length ? { file, number } : undefined;
}

/**
 * Text in which each place that it names is a link.
 * @type {(run: Run, text: string) => (Node | string)[]}
 */
export function withLinks(run, text) {
  const places = new RegExp(`(?:${run.files.map(({ name }) => literally(name)).join("|")}):\\d+`, "g");
  return replaceMatches(text, places, ([name]) => {
    const place = findPlace(run, name);
    return place ? placeLink(place) : name;
  });
}
