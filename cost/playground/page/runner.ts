// Runs a program to its end, a turn at a time.

import { readRun } from "../../src/export/html/parts/model.js";
import type { Run } from "../../src/export/html/parts/run.js";
import type { Engine } from "./engine.js";
import type { Draft, Output } from "./protocol.js";

export interface Result {
  run: Run;
  /** Absent for a saved profile. */
  live?: { draft: Draft; output: Output; failure: string | null; wallMs: number };
}

const LONGEST_PAUSE_MS = 50;

/** Once `stop` is aborted it gives the figures so far, which show where an endless loop is. */
export async function runDraft(
  engine: Engine,
  draft: Draft,
  stop: AbortSignal,
  onOutput?: (output: Output) => void,
): Promise<Required<Result>> {
  await engine.ask("start", draft);
  const started = performance.now();
  let output: Output = ["", ""];
  let failure: string | null = "Stopped. The figures cover the run so far.";
  while (!stop.aborted) {
    const progress = await engine.ask("resume", {});
    if (progress.output) {
      output = progress.output;
      onOutput?.(output);
    }
    if (progress.pauseMs == null) {
      failure = progress.failure;
      break;
    }
    const pause = Math.min(progress.pauseMs, LONGEST_PAUSE_MS);
    if (pause > 0) await new Promise((wake) => setTimeout(wake, Math.ceil(pause)));
  }
  const wallMs = performance.now() - started;
  return { run: readRun(await engine.ask("finish", {})), live: { draft, output, failure, wallMs } };
}
