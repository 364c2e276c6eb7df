// A function between its callers and its callees. Each row opens into the next level of calls.

/** @import { Frame, Run } from "../parts/run.js" */
import { groups } from "../parts/branch.js";
import { element, fill, note } from "../parts/dom.js";
import { placeName } from "../parts/model.js";
import { counted, largestFirst, sum } from "../parts/numbers.js";
import { functionLink, placeLink } from "./address.js";

const CALLS_LISTED = 8;

/**
 * A frame on the way up or down, and the frame whose cost it is shown with.
 * @typedef {{ via: Frame, of: Frame }} Call
 */

/**
 * What stands above a frame that no line called.
 * @type {(run: Run, frame: Frame) => (HTMLElement | string)[]}
 */
function origin(run, { parent, callee }) {
  if (parent) return ["Callers unknown"];
  const spawns = run.lines.filter(
    (line) =>
      line.edges.some((edge) => edge.callee === callee) &&
      line.instructions.some(({ op }) => op.name.endsWith("spawn")),
  );
  return spawns.length
    ? ["A spawn, at", ...spawns.flatMap((line) => [" ", placeLink(line)])]
    : ["The start of the run"];
}

/**
 * @param {Run} run
 * @param {Frame[]} frames All the frames of one function in the chosen threads.
 * @param {"running" | "wall"} weight
 * @param {boolean} everyThread
 */
export function callersPanel(run, frames, weight, everyThread) {
  /** Recursive calls are already in the cost of the outermost one. */
  const totalOf = (/** @type {Frame[]} */ some) => sum(some, (frame) => (frame.recursive ? 0 : frame[weight].total));
  /** @type {(some: Frame[], exact?: number) => string} */
  const callCount = (some, exact) =>
    (exact == null && run.data.estimated ? "about " : "") + counted(exact ?? sum(some, (frame) => frame.calls), "call");

  /** @type {(calls: Call[], upward: boolean, nested: boolean) => HTMLElement} */
  function row(calls, upward, nested) {
    const [{ via }] = calls;
    if (upward && !via.site) return element("p.leaf", {}, origin(run, via));
    const costed = calls.map((call) => call.of);
    const edges = everyThread && !nested ? via.site?.edges.filter((edge) => edge.name === via.name) : undefined;
    const facts = [
      via.site && callCount(costed, edges?.length ? sum(edges, (edge) => edge.calls) : undefined),
      totalOf(costed) > 0 && run.amountInWords(totalOf(costed)),
      costed.some((frame) => frame.recursive) && "recursive",
    ];
    const name = upward ? via.site?.owner.name : via.name;
    const label = [
      via.site ? placeLink(via.site, `${name} at ${placeName(via.site)}`) : name,
      " ",
      element("span.note", {}, facts.filter(Boolean).join(", ")),
    ];
    const further = upward
      ? calls.flatMap(({ via, of }) => (via.parent?.callee && !via.recursive ? [{ via: via.parent, of }] : []))
      : calleesOf(calls.map((call) => call.via));
    if (!further.length) return element("p.leaf", {}, label);
    const inside = element("div");
    const ontoggle = () => fill(inside, list(further, upward, true));
    return element("details", { ontoggle }, element("summary", {}, label), inside);
  }

  /** @type {(calls: Call[], upward: boolean, nested: boolean) => HTMLElement[]} */
  function list(calls, upward, nested) {
    const sites = groups(calls, ({ via }) => `${via.site && placeName(via.site)} ${via.name}`);
    const sorted = largestFirst(sites, (site) => totalOf(site.map((call) => call.of)));
    /** @param {Call[][]} some */
    const rows = (some) => some.map((site) => row(site, upward, nested));
    const rest = sorted.slice(CALLS_LISTED);
    /** @type {HTMLElement} */
    const more = element("button.link", { onclick: () => more.replaceWith(...rows(rest)) }, `Show ${rest.length} more`);
    return [...rows(sorted.slice(0, CALLS_LISTED)), ...(rest.length ? [more] : [])];
  }

  /** @type {(some: Frame[]) => Call[]} */
  const calleesOf = (some) =>
    some.flatMap((frame) => frame.children).flatMap((via) => (via.site || via[weight].total ? [{ via, of: via }] : []));

  /** @type {(title: string, calls: Call[], upward: boolean) => HTMLElement} */
  const side = (title, calls, upward) =>
    element("div", {}, element("h3", {}, title), calls.length ? list(calls, upward, false) : note("None."));

  const [{ name, callee, kind }] = frames;
  const own = run.amountInWords(sum(frames, (frame) => frame[weight].own));
  const called = frames.some((frame) => frame.calls)
    ? `${callCount(frames, everyThread ? callee?.calls : undefined)}; `
    : "";
  return [
    side(
      "Called from",
      frames.flatMap((via) => (via.site || via.callee ? [{ via, of: via }] : [])),
      true,
    ),
    element(
      "div",
      {},
      element("h3", {}, kind === "builtin" ? "Built-in function" : "Function"),
      element("p.mono", {}, callee ? [functionLink(callee), ` ${placeName(callee)}`] : name),
      element("p", {}, `${called}self ${own}, total ${run.amountInWords(totalOf(frames))}`),
    ),
    side("Calls", calleesOf(frames), false),
  ];
}
