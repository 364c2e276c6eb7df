// Before and after.

import { element } from "./dom.js";
import { percent } from "./numbers.js";

const ratio = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

/**
 * How a cost changed, such as `−12.5%` or `×3.1`.
 * @type {(before: number, after: number) => string}
 */
export function changeText(before, after) {
  if (before === after) return "same";
  if (!before || !after) return before ? "gone" : "new";
  if (after >= 2 * before) return `×${ratio(after / before)}`;
  if (before >= 10 * after) return `÷${ratio(before / after)}`;
  return `${after < before ? "−" : "+"}${percent(Math.abs(after / before - 1))}`;
}

/**
 * Text in the colour of a change.
 * @type {(before: number, after: number, text?: string) => HTMLElement}
 */
export const change = (before, after, text = changeText(before, after)) =>
  element(`span.${after < before ? "better" : after > before ? "worse" : "note"}`, {}, text);
