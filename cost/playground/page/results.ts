// What a run cost: its totals, the change from the run before, and the chosen line's opcodes.

import { byId, element, figureList, fill, note } from "../../src/export/html/parts/dom.js";
import { hottestLines, opcodeTable } from "../../src/export/html/parts/lines.js";
import { placeName, shareText } from "../../src/export/html/parts/model.js";
import { count, counted, size, sum, time } from "../../src/export/html/parts/numbers.js";
import { drawPile } from "../../src/export/html/parts/pile.js";
import type { Line, Place, Run } from "../../src/export/html/parts/run.js";
import { change } from "../../src/export/html/parts/sides.js";
import { table, words } from "../../src/export/html/parts/table.js";
import type { Output } from "./protocol.js";
import type { Result } from "./runner.js";

const HOTTEST_LISTED = 5;

const TOTALS: [name: string, of: (run: Run) => number, write: (total: number) => string][] = [
  ["Work", (run) => run.data.work, count],
  ["Opcodes", (run) => run.data.steps, count],
  ["Allocations", (run) => sum(run.lines, (line) => line.allocations), count],
  ["Peak heap", (run) => run.data.peakHeap, size],
];

/** A browser's clock is too coarse for anything finer than milliseconds. */
const wallTime = (ms: number) => (ms < 1 ? "under 1 ms" : `${count(Math.round(ms))} ms`);

export function showOutput([stdout, stderr]: Output, failure: string | null = null) {
  const pane = byId("output");
  const follows = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
  const complaints = [stderr, failure].filter(Boolean).join("\n");
  fill(pane, stdout, complaints && element("span.worse", {}, complaints), !stdout && !complaints && note("No output."));
  if (follows) pane.scrollTop = pane.scrollHeight;
  byId("output-card").hidden = false;
}

export function showResult({ run, live }: Result, choose: (place: Place) => void) {
  const figures = figureList([
    run.data.time != null && ["Measured time", time(run.data.time)],
    ...TOTALS.map(
      ([name, of, write]): [string, string] | false => (name !== "Work" || of(run) > 0) && [name, write(of(run))],
    ),
    live ? ["Wall time", wallTime(live.wallMs)] : ["Mode", run.data.mode],
  ]);
  const method = live
    ? "Work models the cost, and is the same on every machine. A browser has no clock fine enough to time an opcode."
    : `A saved profile of ${run.data.title}. ${run.data.notes.join(" ")}`;
  fill(byId("figures"), figures);
  fill(byId("advice"), run.data.advice);
  fill(byId("method"), method);
  fill(byId("hottest"), hottestLines(run, HOTTEST_LISTED, choose));
  if (live) showOutput(live.output, live.failure);
  byId("output-card").hidden = !live;
  byId("result").hidden = false;
}

export function showLine(run: Run, line: Line, choose: (place: Place) => void) {
  const facts = line.ran
    ? `${shareText(run, line)} of the ${run.data.measure}, run ${counted(line.count, "time")}`
    : "never ran";
  fill(byId("line-title"), `${placeName(line)}: ${facts}`);
  byId("line").hidden = false;
  fill(byId("opcodes"), opcodeTable(run, line));
  drawPile(byId("pile"), run, line, choose);
}

/** Two runs of a program, and whether they did the same thing. */
export function beforeAgainstAfter(before: Required<Result>, after: Required<Result>) {
  const rows = TOTALS.map(([name, of, write]) => {
    const [was, is] = [of(before.run), of(after.run)];
    return { name, was: write(was), is: write(is), change: change(was, is) };
  });
  rows.push({
    name: "Wall time",
    was: wallTime(before.live.wallMs),
    is: wallTime(after.live.wallMs),
    change: element("span.note", {}, "varies"),
  });
  type Row = (typeof rows)[0];
  const figure = (title: string, show: (row: Row) => string | HTMLElement) => ({
    title,
    value: () => 1,
    show,
    style: "",
  });
  const columns = [
    words("Figure", "", (row: Row) => row.name),
    figure("Before", (row) => row.was),
    figure("After", (row) => row.is),
    figure("Change", (row) => row.change),
  ];
  const doubt =
    before.live.failure || after.live.failure
      ? "A run did not finish, so the two cannot be compared."
      : before.live.output[0] !== after.live.output[0] && "The output has changed, so the two may not do the same job.";
  return element(
    "div.comparison",
    {},
    table(columns, rows),
    doubt ? element("p.worse", {}, doubt) : note("The output is the same."),
  );
}
