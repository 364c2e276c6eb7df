// Adding figures up, and writing them as the text reports do.

/** @type {<T>(items: T[], value: (item: T) => number) => number} */
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** @type {<T>(items: T[], value: (item: T) => number) => number} */
export const most = (items, value) => items.reduce((top, item) => Math.max(top, value(item)), 0);

/** @type {<T>(items: Iterable<T>, value: (item: T) => number) => T[]} */
export const largestFirst = (items, value) => [...items].sort((a, b) => value(b) - value(a));

/** @type {(part: number, whole: number) => number} */
export const fraction = (part, whole) => (whole ? Math.min(1, part / whole) : 0);

/** @param {number} ns */
export function time(ns) {
  if (ns < 0.005) return "0 ns";
  if (ns < 99.995) return `${ns.toFixed(2)} ns`;
  if (ns < 999.5) return `${ns.toFixed(0)} ns`;
  const [scale, unit] = ns < 999995 ? [1e3, "us"] : ns < 999995e3 ? [1e6, "ms"] : [1e9, "s"];
  return `${(ns / scale).toFixed(2)} ${unit}`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 2 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export const count = new Intl.NumberFormat("en", { maximumFractionDigits: 1 }).format;

/** Such as `12.3M`, for where there is little room. */
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${(share * 100).toFixed(1)}%`;
