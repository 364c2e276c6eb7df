// The playground, used as a student would use it.

/** @import { Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { click, cost, inEachBrowser, press, scratch, shows, texts } from "./browser.js";
import { FOLDER, SITE } from "./site.js";

const EDITOR = ".cm-content";

/** @param {string} body Its first line is line 5. */
const program = (body) => `implement P;
include "sys.m"; include "draw.m";
P: module { init: fn(nil: ref Draw->Context, argv: list of string); };
init(nil: ref Draw->Context, argv: list of string) { sys := load Sys Sys->PATH;
${body}
}
`;

/** @param {Page} page */
const ready = (page) => page.waitForSelector("#controls:not([inert])");

/**
 * Drops a file on the editor.
 * @type {(page: Page, name: string, text: string) => Promise<void>}
 */
async function drop(page, name, text) {
  await ready(page);
  await page.$eval(
    EDITOR,
    (editor, name, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    name,
    text,
  );
}

/** @type {(page: Page, name: string, body: string) => Promise<void>} */
async function open(page, name, body) {
  await drop(page, name, program(body));
  await shows(page, "#file", new RegExp(name));
}

test("the download is at most 1.5 MB compressed", (context) => {
  const sizes = readdirSync(FOLDER).map((name) => gzipSync(readFileSync(join(FOLDER, name))).length);
  const total = sizes.reduce((a, b) => a + b);
  context.diagnostic(`${total} bytes`);
  assert.ok(total <= 1_500_000);
});

cost("-o", "bench.json", "bench");

inEachBrowser((visit) => {
  test("a lesson goes from a prediction to before against after", () =>
    visit(`${SITE}#lesson=strings`, async (page) => {
      await ready(page);
      await page.type("#prediction", "the join");
      await click(page, "#check", "Run");
      await shows(page, "#output", /20000 characters/);
      await shows(page, "#line-title", /strings\.b:\d+: 9\d\.\d% of the work/);
      await shows(page, "#opcodes", /Count.*Work.*addc/);
      await shows(page, "#pile", /Opcodes of line.*addc.*Functions of the run/);
      await shows(page, ".heat-margin", /9\d\.\d%/);
      await shows(page, "#figures", /Wall time/);
      assert.doesNotMatch((await texts(page, "#result, #line")).join(), /\d [nu]s\b/);

      await click(page, "#solve", "solution");
      await click(page, "#compare", "Run");
      await shows(page, "#outcome", /Work[\d,]+÷\d.*The output is the same/);
      await click(page, "#onward a", "");
      await shows(page, "#menu", /^(?!lesson=strings$)/);
    }));

  test("every lesson's solution takes less work, and bench.b runs", () =>
    visit(SITE, async (page) => {
      await ready(page);
      const lessons = await page.$$eval('#menu [value^="lesson="]', (all) =>
        all.map((option) => option.getAttribute("value") ?? ""),
      );
      assert.ok(lessons.length >= 6);
      for (const lesson of lessons) {
        await page.select("#menu", lesson);
        await shows(page, "#file", new RegExp(lesson.slice("lesson=".length)));
        await page.$eval("#solve", (button) => button.dispatchEvent(new Event("click")));
        await page.click("#run");
        await shows(page, '[data-step="compare"]:not([hidden]) #outcome', /Work[\d,]+[−÷]\d/);
      }
      await page.select("#menu", "bench");
      await shows(page, "#file", /bench\.b/);
      await page.click("#run");
      await shows(page, "#output", /^BASE:summary:Sample:n:Time:us 1000 /);
    }));

  test("opcodes and errors appear as the student types", () =>
    visit(SITE, async (page) => {
      await open(page, "typed.b", "世界 := len argv;");
      await shows(page, `${EDITOR} .keyword`, /implement/);
      await click(page, ".cm-line", "世界");
      await press(page, "End");
      await page.keyboard.type(" n := 世界 * absent;");
      await shows(page, ".cm-lintRange-error", /^absent$/);
      await shows(page, "#problems", /Line 5: .*absent/);
      for (const _ of "absent;") await press(page, "Backspace");
      await page.keyboard.type("7;");
      await shows(page, ".cm-activeLine .chips", /mulw/);
      await shows(page, "#problems", /^$/);
    }));

  test("a link carries the program, and edits survive a reload", async () => {
    let link = "";
    await visit(`${SITE}#new`, async (page) => {
      await ready(page);
      await click(page, ".cm-line", "implement");
      await press(page, "End");
      await page.keyboard.type(" # <img src=x> é");
      await page.type("#args", "one two");
      await page.reload();
      await shows(page, EDITOR, /# <img src=x> é/);
      await page.click("#share");
      await shows(page, "#link", /#program=/);
      link = await page.$eval("input#link", (box) => box.value);
    });
    await visit(link, async (page) => {
      await shows(page, EDITOR, /# <img src=x> é/);
      await shows(page, "#args", /^one two$/);
    });
    await visit(link.slice(0, -20), (page) => shows(page, "#notice", /damaged, or was cut short/));
  });

  test("endless loops, sleeps, allocation and output leave the page alive", () =>
    visit(SITE, async (page) => {
      const stopped = {
        loop: 'sys->print("in\\n");\nfor(i := 0;; i++) sys->sleep(i / 100);',
        sleep: 'sys->print("in\\n"); sys->sleep(1000000);',
      };
      for (const [name, body] of Object.entries(stopped)) {
        await open(page, `${name}.b`, body);
        await page.click("#run");
        await shows(page, "#output-card:not([hidden]) #output", /^in\n$/);
        await page.click("#stop");
        await shows(page, "#output, #notice", /Stopped/);
      }
      const limited = {
        memory: ["l: list of array of int; for(;;) l = array[100000] of int :: l;", /out of memory/],
        output: ['for(;;) sys->print("%1000d\\n", 1);', /limit of 1 MiB of output/],
        fine: ['sys->print("still here");', /^still here$/],
      };
      for (const [name, [body, outcome]] of Object.entries(limited)) {
        await open(page, `${name}.b`, String(body));
        await page.click("#run");
        await shows(page, "#output", new RegExp(outcome));
      }
    }));

  test("stepping draws frames and the heap, forwards and back and to the hottest opcode", () =>
    visit(SITE, async (page) => {
      await open(page, "steps.b", "a := array[3] of int;\nb := a;\nfor(i := 0; i < 99; i++) b[i%3] = i;");
      await page.click("#step");
      await shows(page, "#progress", /^Step 0 of/);
      await press(page, "n", "n");
      await shows(page, ".cm-line.current", /b := a;/);
      await shows(page, "[data-object] .title", /array of int1 ref$/m);
      const arrows = (await page.$$("#diagram path")).length;
      await press(page, "ArrowRight");
      await shows(page, "[data-object] .title", /array of int2 refs$/m);
      await shows(page, "#trace", /Lastran movp/);
      assert.equal((await page.$$("#diagram path")).length, arrows + 1);
      await click(page, "#moves button", "Back");
      await shows(page, "[data-object] .title", /array of int1 ref$/m);
      await page.type("#command", "goto 200");
      await press(page, "Enter");
      await shows(page, "#progress", /^Step 200 of/);
      await click(page, "#moves button", "Hottest");
      await shows(page, "#said", /hot 1: steps\.b:\d+/);
    }));

  test("a dropped profile opens with its measured times, and anything else is refused", () =>
    visit(SITE, async (page) => {
      await drop(page, "bench.json", readFileSync(join(scratch, "bench.json"), "utf8"));
      await shows(page, "#figures", /Measured time/);
      await shows(page, "#opcodes", /Mean.*\d [nu]s/);
      await page.select("#file", "sample.b");
      await shows(page, ".heat-margin", /%/);
      await drop(page, "other.json", "{}");
      await shows(page, "#notice", /other\.json: not a cost profile/);
    }));
});
