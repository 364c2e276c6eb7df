// Building pages. Text only ever enters a page as text nodes, so users' text stays text.

/** @typedef {Node | string | false | null | undefined} Piece */
/** @typedef {Piece | Piece[] | (Piece | Piece[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */
/** @typedef {Record<string, () => unknown>} Keys */

/**
 * An element from `tag.class.class`, its attributes and `on…` handlers, and its content.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function element(selector, attributes = {}, ...content) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length) node.className = classes.join(" ").trim();
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, String(value));
  }
  return fill(node, ...content);
}

/**
 * Replaces what an element holds.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  parent.replaceChildren();
  for (const piece of content.flat(2)) if (piece) parent.append(piece);
  return parent;
}

/**
 * The element of the page that has this id, and is of this class.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {Kind} */ (found);
}

/**
 * Runs the action for a key, unless the key belongs to the browser or to the control that has the focus.
 * @param {KeyboardEvent} event
 * @param {Keys} keys
 */
export function press(event, keys) {
  const { key, target } = event;
  if (!Object.hasOwn(keys, key) || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target instanceof HTMLElement && target !== event.currentTarget) {
    if (target.matches("input, textarea") || target.isContentEditable) return;
    if (target.matches("select") && key.length > 1) return;
    if (target.matches("a, button, summary") && ["Enter", " "].includes(key)) return;
  }
  event.preventDefault();
  keys[key]();
}

/** @param {Content[]} content */
export const note = (...content) => element("p.note", {}, ...content);

/**
 * Makes buttons of which one is pressed, and gives the function that presses one.
 * @template {string} Name
 * @param {HTMLElement} holder
 * @param {Partial<Record<Name, string>>} labels
 * @param {(name: Name) => void} onChoice
 * @returns {(name: string) => void}
 */
export function choices(holder, labels, onChoice) {
  const names = /** @type {Name[]} */ (Object.keys(labels));
  const buttons = names.map((name) => element("button", { onclick: () => onChoice(name) }, labels[name]));
  fill(holder, buttons);
  return (chosen) => {
    for (const [index, button] of buttons.entries()) button.ariaPressed = String(names[index] === chosen);
  };
}

/**
 * Large figures under their names.
 * @param {(false | [name: string, value: string])[]} figures
 */
export const figureList = (figures) =>
  figures.map((figure) => figure && element("div", {}, element("dt", {}, figure[0]), element("dd", {}, figure[1])));

/**
 * The style that colours a `.heat` element. The root keeps small shares visible.
 * @param {number} share
 */
export const heat = (share) => `--heat:${Math.sqrt(share).toFixed(3)};`;

/** Switches between the light and the dark theme. */
export function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}
