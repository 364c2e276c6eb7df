// The heap over time, what it held, and the threads that were left waiting.

/** @import { Holding, MemoryData } from "../parts/data.js" */
/** @import { Run } from "../parts/run.js" */
import { groups } from "../parts/branch.js";
import { byId, choices, element, fill, note } from "../parts/dom.js";
import { compact, counted, fraction, most, percent, size, sum } from "../parts/numbers.js";
import { numbers, shares, sortableTable, words } from "../parts/table.js";
import { placeLink } from "./address.js";
import { plot } from "./plot.js";

/** @param {MemoryData["timeline"]} points */
function heapChart(points) {
  const end = most(points, ([work]) => work);
  const peak = most(points, ([, bytes]) => bytes);
  const step = 2 ** Math.ceil(Math.log2(Math.max(1, peak / 4)));
  const top = Math.max(1, Math.ceil(peak / step));
  const corners = points.map(([work, bytes]) => `${percent(fraction(work, end))} ${percent(1 - bytes / (top * step))}`);
  /** @type {[number, string][]} */
  const rules = Array.from({ length: top + 1 }, (_, up) => [up / top, size(up * step).replace(".00", "")]);
  const area = element("div.area", {
    role: "img",
    "aria-label": `The heap over time: at most ${size(peak)}, and ${size(points[points.length - 1][1])} at the end`,
    style: `clip-path:polygon(0 100%,${corners.join()},100% 100%)`,
  });
  return plot(rules, (part) => compact(Math.round(end * part)), area);
}

/** @type {(run: Run, holdings: Holding[]) => HTMLElement} */
function holdingsTable(run, holdings) {
  const all = sum(holdings, ([, , bytes]) => bytes);
  const rows = groups(holdings, ([line]) => line).map((some) => ({
    line: run.lines[some[0][0] ?? -1],
    objects: sum(some, ([, objects]) => objects),
    bytes: sum(some, ([, , bytes]) => bytes),
    path: some[0][3].join(" → "),
  }));
  return sortableTable(
    [
      words(
        "Allocated at",
        "mono",
        ({ line }) => line?.file.name ?? "loading",
        ({ line }) => (line ? placeLink(line) : "(at loading)"),
      ),
      numbers("Bytes", (row) => row.bytes, size),
      shares("Share", (row) => fraction(row.bytes, all)),
      numbers("Objects", (row) => row.objects),
      words("Kept alive by", "wraps", (row) => row.path),
      words("Source", "mono", ({ line }) => line?.text.slice(0, 300) ?? ""),
    ],
    rows,
    "Bytes",
    8,
  );
}

/** @param {Run} run */
export function drawMemory(run) {
  const { memory } = run.data;
  if (!memory?.timeline.length) {
    fill(byId("memory"), element("div.padded", {}, note("This profile does not say what the heap held.")));
    return;
  }
  const [tabs, held] = [element("div.bar.tabs"), element("div")];
  /** @param {"peak" | "end"} moment */
  const show = (moment) => {
    pressMoment(moment);
    fill(held, holdingsTable(run, memory[moment]));
  };
  const pressMoment = choices(tabs, { end: "Held at the end", peak: "Held at the peak" }, show);
  const blocked = memory.blocked.map(([spawned, waiting, threads]) => {
    const origin = spawned != null && [" spawned at ", placeLink(run.lines[spawned])];
    return element("p", {}, counted(threads, "thread"), origin, " still waiting at ", placeLink(run.lines[waiting]));
  });
  const axes = element("div.padded", {}, note("Across is the work done so far; up is the bytes in use."));
  fill(byId("memory"), heapChart(memory.timeline), axes, element("div.padded", {}, blocked), tabs, held);
  show("end");
}
