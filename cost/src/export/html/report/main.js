// The report: its head and foot, and the wiring of its sections to the address and the keys.

/** @import { Keys } from "../parts/dom.js" */
/** @import { Run } from "../parts/run.js" */
import { byId, element, figureList, fill, press, switchTheme } from "../parts/dom.js";
import { readRun } from "../parts/model.js";
import { count, fraction, largestFirst, percent, size, sum, time } from "../parts/numbers.js";
import { Address, withLinks } from "./address.js";
import { Calls } from "./calls.js";
import { drawMemory } from "./memory.js";
import { drawOutliers } from "./outliers.js";
import { startSearch } from "./search.js";
import { Source } from "./source.js";
import { startTables } from "./tables.js";

/** @param {Run} run */
function drawHeadAndFoot(run) {
  const { data, lines } = run;
  const blocked = sum(lines, (line) => line.blocked);
  document.title = `${data.title} · cost`;
  fill(byId("title"), data.title);
  const figures = figureList([
    data.time != null && ["Running time", time(data.time)],
    data.work > 0 && ["Work", count(data.work)],
    ["Opcodes", count(data.steps)],
    blocked > 0 && [data.threads.length > 1 ? "Blocked, summed over threads" : "Blocked", time(blocked)],
    ["Peak heap", size(data.peakHeap)],
    ["Lines run", percent(fraction(run.hottest.length, lines.length))],
    ["Mode", data.mode],
  ]);
  fill(byId("figures"), figures);
  fill(
    byId("advice"),
    data.failure && element("strong", {}, withLinks(run, data.failure)),
    withLinks(run, data.advice),
  );
  fill(
    byId("notes"),
    data.notes.map((text) => element("p", {}, text)),
  );
  byId("pile-card").hidden = !run.hottest.length;
}

/**
 * The keys of the section that the reader is at: the one with the focus, or else the one most in view.
 * @param {[card: HTMLElement, keys: Keys][]} sections
 */
function keysInView(sections) {
  /** @param {[HTMLElement, Keys]} section */
  function claim([card]) {
    const { top, bottom } = card.getBoundingClientRect();
    const visible = Math.min(bottom, innerHeight) - Math.max(top, 0);
    return visible > 0 && card.contains(document.activeElement) ? Infinity : visible;
  }
  const [nearest] = largestFirst(sections, claim);
  return claim(nearest) > 0 ? nearest[1] : {};
}

/** @param {Run} run */
function startReport(run) {
  const address = new Address((view, reveal) => {
    source.show(view);
    calls.show(view);
    showTable(view);
    const section = view.in ?? (view.line && "source");
    if (!reveal || !section) return;
    if (section === "source") source.reveal();
    else if (section === "calls") calls.reveal();
    else document.getElementById(`${section}-card`)?.scrollIntoView({ block: "nearest" });
  });
  const source = new Source(run, address);
  const calls = new Calls(run, address);
  const showTable = startTables(run, address);
  const find = startSearch(run, address, source);
  drawMemory(run);
  drawOutliers(run);
  address.show(address.view, true);

  byId("theme").onclick = switchTheme;
  document.onkeydown = (event) =>
    press(event, {
      t: switchTheme,
      n: () => source.stepByHeat(1),
      p: () => source.stepByHeat(-1),
      "/": find,
      ...keysInView([
        [byId("source-card"), source.keys],
        [byId("calls-card"), calls.keys],
      ]),
    });
}

const run = readRun(JSON.parse(byId("data").textContent ?? ""));
drawHeadAndFoot(run);
if (run.files.length) startReport(run);
