// The page of `cost diff`: the verdict, a differential flame graph, both sources, and the functions.

/** @import { ComparisonData } from "../parts/data.js" */
/** @import { Frame } from "../parts/run.js" */
/** @import { FilePair, Side } from "./sources.js" */
import { Branch, groups } from "../parts/branch.js";
import { byId, choices, element, fill, press, switchTheme } from "../parts/dom.js";
import { FlameGraph } from "../parts/flame.js";
import { readRun } from "../parts/model.js";
import { fraction, largestFirst, most, percent, sum } from "../parts/numbers.js";
import { change, changeText } from "../parts/sides.js";
import { numbers, sortableTable, words } from "../parts/table.js";
import { sideBySide } from "./sources.js";

/** @param {Side[]} sides */
function drawDifferences(sides) {
  const framesOf = sides.map(({ run }) => new Set(run.frames));
  /** @type {(branch: Branch, part: keyof Frame["running"]) => number[]} */
  const costs = ({ members }, part) =>
    sides.map(({ runs }, side) =>
      sum(members, ({ frame }) => (framesOf[side].has(frame) ? frame.running[part] / runs : 0)),
    );
  const root = Branch.root(
    "whole run",
    sides.flatMap(({ run }) => run.frames),
    { bottomUp: false, weight: "running" },
  );
  /** @param {Branch} branch */
  function rise(branch) {
    const [before, after] = costs(branch, "own");
    return branch.parent ? after - before : 0;
  }
  const branches = [root];
  for (const branch of branches) branches.push(...branch.children);
  // A change is pale unless it is a fair part of the run, so that noise does not glow.
  const largest = Math.max(
    most(branches, (branch) => Math.abs(rise(branch))),
    most(costs(root, "total"), Number) / 10,
  );

  let side = 1;
  const graph = new FlameGraph(byId("flame"), {
    width: (branch) => costs(branch, "total")[side],
    colour(branch) {
      const strength = percent(Math.sqrt(fraction(Math.abs(rise(branch)), largest)));
      return `color-mix(in oklab, var(${rise(branch) > 0 ? "--rose" : "--fell"}) ${strength}, var(--rule))`;
    },
    facts(branch) {
      const [before, after] = costs(branch, "total");
      return `${sides[0].run.amount(before)} → ${sides[0].run.amountInWords(after)}, ${changeText(before, after)}`;
    },
  });
  /** @param {"before" | "after"} name */
  function drawAs(name) {
    side = Number(name === "after");
    pressWidths(name);
    graph.draw(root);
  }
  const pressWidths = choices(byId("widths"), { before: "Widths before", after: "Widths after" }, drawAs);
  byId("flame").onkeydown = (event) => press(event, graph.keys);
  drawAs("after");
}

/** @type {(sides: Side[], data: ComparisonData) => void} */
function drawSources(sides, data) {
  /** @type {FilePair[]} */
  const pairs = data.files.map(([before, after, became]) => ({
    files: [sides[0].run.files[before], sides[1].run.files[after]],
    became,
  }));
  for (const [side, { run }] of sides.entries()) {
    const alone = run.files.filter((file) => !pairs.some(({ files }) => files[side] === file));
    pairs.push(...alone.map((file) => ({ files: side ? [undefined, file] : [file, undefined], became: [] })));
  }
  const sorted = largestFirst(pairs, ({ files }) => {
    const [before, after] = files.map(
      (file, side) => sum([...(file?.lines.values() ?? [])], (line) => line.own) / sides[side].runs,
    );
    return files[0]?.library || files[1]?.library ? -1 / (1 + Math.abs(after - before)) : Math.abs(after - before);
  });
  const names = sorted.map(({ files }) => [...new Set(files.map((file) => file?.name ?? "nothing"))].join(" → "));
  const picker = fill(
    byId("file", HTMLSelectElement),
    names.map((name) => element("option", {}, name)),
  );
  const draw = () => fill(byId("sources"), sorted.length > 0 && sideBySide(sides, sorted[picker.selectedIndex]));
  picker.onchange = draw;
  draw();
}

/** @param {Side[]} sides */
function drawFunctions(sides) {
  const { amount } = sides[0].run;
  const all = sides.flatMap(({ run, runs }, side) =>
    [...run.functions, ...run.builtins].map(({ name, own }) => ({ name, side, cost: own / runs })),
  );
  const rows = groups(
    all.filter(({ cost }) => cost),
    ({ name }) => name,
  ).map((both) => {
    const [before, after] = [0, 1].map((side) => sum(both, (each) => (each.side === side ? each.cost : 0)));
    return { name: both[0].name, before, after };
  });
  const table = sortableTable(
    [
      words("Function", "mono wide", (row) => row.name),
      numbers("Self before", (row) => row.before, amount),
      numbers("Self after", (row) => row.after, amount),
      numbers(
        "Change",
        (row) => Math.abs(row.after - row.before),
        (_, row) => change(row.before, row.after),
      ),
    ],
    rows,
    "Change",
  );
  fill(byId("functions"), table);
}

/** @param {ComparisonData} data */
function startComparison(data) {
  const [before, after] = data.sides;
  for (const [index, became] of data.functions.entries()) {
    if (became != null) before.functions[index][0] = after.functions[became][0];
  }
  const sides = data.sides.map((side, index) => ({
    name: data.names[index],
    run: readRun(side),
    runs: data.runs[index],
  }));
  const [headline, ...rest] = data.verdict;
  document.title = `${data.names.join(" → ")} · cost`;
  fill(byId("title"), data.names.join(" → "));
  fill(
    byId("verdict"),
    element("strong", {}, headline),
    rest.map((text) => element("p", {}, text)),
  );
  fill(
    byId("notes"),
    data.notes.map((text) => element("p", {}, text)),
  );
  byId("theme").onclick = switchTheme;
  drawDifferences(sides);
  drawSources(sides, data);
  drawFunctions(sides);
}

startComparison(JSON.parse(byId("data").textContent ?? ""));
