// The call tree as a flame graph sees it: frames with the same path of names, joined.

/** @import { Frame } from "./run.js" */
import { sum } from "./numbers.js";

/** @typedef {{ frame: Frame, value: number }} Member */
/** @typedef {{ bottomUp: boolean, weight: "running" | "wall" }} Growth */

/**
 * Groups items by a key, in order of first appearance.
 * @type {<T, K>(items: T[], key: (item: T) => K) => T[][]}
 */
export function groups(items, key) {
  const found = new Map();
  for (const item of items) {
    if (!found.has(key(item))) found.set(key(item), []);
    found.get(key(item)).push(item);
  }
  return [...found.values()];
}

/** Children are worked out when asked for, since a bottom-up tree can be far larger than the calls. */
export class Branch {
  /** @type {Branch[] | undefined} */
  #children;

  /**
   * @param {string} name
   * @param {Branch | null} parent
   * @param {Member[]} members
   * @param {Growth} growth
   */
  constructor(name, parent, members, growth) {
    this.name = name;
    this.parent = parent;
    this.members = members;
    this.growth = growth;
    this.value = sum(members, (member) => member.value);
  }

  /**
   * Top-down, its children are where threads began. Bottom-up, they are where the cost arose.
   * @param {string} name
   * @param {Frame[]} frames
   * @param {Growth} growth
   */
  static root(name, frames, growth) {
    const { bottomUp, weight } = growth;
    const members = bottomUp
      ? frames.map((frame) => ({ frame, value: frame[weight].own }))
      : frames.filter((frame) => !frame.parent).map((frame) => ({ frame, value: frame[weight].total }));
    return new Branch(name, null, members, growth);
  }

  /** @returns {Branch[]} */
  get children() {
    const { bottomUp, weight } = this.growth;
    /** @type {(member: Member) => Member[]} */
    const next = ({ frame, value }) =>
      bottomUp
        ? frame.parent
          ? [{ frame: frame.parent, value }]
          : []
        : frame.children.map((child) => ({ frame: child, value: child[weight].total }));
    this.#children ??= groups(
      (this.parent ? this.members.flatMap(next) : this.members).filter(({ value }) => value > 0),
      ({ frame }) => frame.name,
    ).map((members) => new Branch(members[0].frame.name, this, members, this.growth));
    return this.#children;
  }

  /**
   * The branches from the root down to this one.
   * @returns {Branch[]}
   */
  get path() {
    const path = [];
    for (let branch = /** @type {Branch | null} */ (this); branch; branch = branch.parent) path.push(branch);
    return path.reverse();
  }

  /**
   * The descendant at the end of a path of names, or the last one that exists.
   * @param {string[]} names
   * @returns {Branch}
   */
  follow(names) {
    /** @type {Branch} */
    let branch = this;
    for (const name of names) branch = branch.children.find((child) => child.name === name) ?? branch;
    return branch;
  }
}
