// Every conformance case that needs no files gives, in a browser, what it gives natively.

/** @import { Page } from "puppeteer-core" */
/** @import { Draft } from "../page/protocol.js" */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { COST, inEachBrowser, PROJECT, scratch } from "./browser.js";
import { SITE } from "./site.js";

/** @typedef {{ function: string, line: number, op: string, count: number, work: number, allocated_bytes?: number }} Row */
/** @typedef {{ instructions: Row[], calls: { callee: { builtin?: string } }[], ending: object, peak_heap_bytes: number }} Profile */

/** Cases that call these need files. */
const USES_FILES = /^Sys\.(create|remove|dirread|chdir|f?wstat)$/;
/** How often these run depends on the clock, so only their output must agree. */
const READS_THE_CLOCK = /^(Sys\.sleep|Sys\.millisec|Bench\.)/;

/** @param {Profile} profile */
const figures = ({ instructions, ending, peak_heap_bytes }) => [
  ...instructions.map((row) => [row.function, row.line, row.op, row.count, row.work, row.allocated_bytes].join()),
  JSON.stringify(ending),
  peak_heap_bytes,
];

/** @param {string} folder */
function casesIn(folder) {
  const cwd = join(PROJECT, "tests/conformance", folder);
  const files = readdirSync(cwd);
  return files.flatMap((name) => {
    const stem = name.slice(0, -2);
    const hasParts = stem.endsWith("_part") || files.some((file) => file.startsWith(`${stem}_part.`));
    if (!name.endsWith(".b") || hasParts) return [];
    const read = (/** @type {string} */ file) =>
      existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8") : "";
    return [{ name, text: read(name), args: "", input: read(`${stem}.in`) }];
  });
}

/**
 * Runs a program in a worker of its own, as the page does.
 * @type {(page: Page, drafts: Draft[]) => Promise<{ stdout: string, profile?: string, error?: string }[]>}
 */
const runInBrowser = (page, drafts) =>
  page.evaluate(async (drafts) => {
    const module = await WebAssembly.compile(await (await fetch("cost.wasm")).arrayBuffer());
    const worker = new Worker("worker.js");
    /** @param {object} request */
    async function ask(request, fresh = false) {
      worker.postMessage({ request, module: fresh ? module : undefined });
      const { data } = await new Promise((resolve) => worker.addEventListener("message", resolve, { once: true }));
      if ("error" in data) throw data.error;
      return data.reply;
    }
    const results = [];
    for (const draft of drafts) {
      let stdout = "";
      try {
        await ask({ ask: "start", ...draft }, true);
        for (let pauseMs = 0; pauseMs != null; ) {
          const progress = await ask({ ask: "resume" });
          [stdout, pauseMs] = [progress.output?.[0] ?? stdout, progress.pauseMs];
        }
        await ask({ ask: "finish" });
        results.push({ stdout, profile: await ask({ ask: "export", html: false }) });
      } catch (error) {
        results.push({ stdout, error: String(error) });
      }
    }
    return results;
  }, drafts);

/** @param {Draft} draft */
function runNatively({ name, text, input }) {
  const cwd = mkdtempSync(join(scratch, "case-"));
  const saved = join(cwd, "profile.json");
  writeFileSync(join(cwd, name), text);
  const { stdout, stderr } = spawnSync(COST, ["--mode", "count", "-o", saved, name], {
    cwd,
    input,
    encoding: "utf8",
  });
  /** @type {Profile | null} */
  const profile = existsSync(saved) ? JSON.parse(readFileSync(saved, "utf8")) : null;
  return { stdout, stderr, profile };
}

/** @type {(profile: Profile | null, builtins: RegExp) => boolean} */
const calls = (profile, builtins) => Boolean(profile?.calls.some(({ callee }) => builtins.test(callee.builtin ?? "")));

const cases = ["language", "library", "faults", "rejected"]
  .flatMap(casesIn)
  .filter(({ text }) => !text.includes("\n# options: "))
  .map((draft) => ({ draft, ...runNatively(draft) }))
  .filter(({ profile }) => !calls(profile, USES_FILES));
const drafts = cases.map(({ draft }) => draft);

inEachBrowser((visit) => {
  test(`${drafts.length} cases give the native output, counts and work`, (context) =>
    visit(SITE, async (page) => {
      assert.ok(drafts.length > 150);
      for (const [index, { stdout, profile, error }] of (await runInBrowser(page, drafts)).entries()) {
        const expected = cases[index];
        await context.test(drafts[index].name, () => {
          if (!expected.profile) return assert.ok(error && expected.stderr.startsWith(error.split("= help")[0]), error);
          assert.ok(profile, error);
          assert.equal(stdout, expected.stdout);
          if (calls(expected.profile, READS_THE_CLOCK)) return;
          assert.deepEqual(figures(JSON.parse(profile)), figures(expected.profile));
        });
      }
    }));
});
