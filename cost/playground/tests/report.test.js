// The HTML report, used as a reader would use it.

/** @import { Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { click, cost, inEachBrowser, isInView, PROJECT, press, scratch, shows, texts } from "./browser.js";

const CURSOR = '[aria-selected="true"]';
const CURSOR_ROW = `${CURSOR} > .row`;

/** @type {(name: string, ...args: string[]) => string} */
function report(name, ...args) {
  cost("-o", `${name}.html`, ...args);
  return pathToFileURL(join(scratch, `${name}.html`)).href;
}

/** @type {(name: string, declarations: string, body: string, rest?: string) => string} */
function program(name, declarations, body, rest = "") {
  const head = `implement P;\ninclude "draw.m"; ${declarations}\nP: module { init: fn(nil: ref Draw->Context, nil: list of string); };`;
  writeFileSync(
    join(scratch, name),
    `${head}\ninit(nil: ref Draw->Context, nil: list of string)\n{\n${body}\n}\n${rest}`,
  );
  return name;
}

/** A saved profile that has a host interruption and an uncertain share, whatever this machine did. */
function interruptedReport() {
  cost("--mode", "exact", "-o", "saved.json", "sample.b");
  const profile = JSON.parse(readFileSync(join(scratch, "saved.json"), "utf8"));
  const instruction = profile.instructions.findIndex((/** @type {{ op: string }} */ { op }) => op === "subw");
  profile.outliers = [
    { instruction, thread: 1, at_ns: 5000, duration_ns: 77_000, cause: "host", before: [], after: [] },
  ];
  profile.instructions[instruction].set_aside = 1;
  profile.timing.observations = 100;
  writeFileSync(join(scratch, "saved.json"), JSON.stringify(profile));
  cost("report", "saved.json", "-o", "interrupted.html");
  return pathToFileURL(join(scratch, "interrupted.html")).href;
}

/** @type {(page: Page, text: string) => Promise<void>} */
async function find(page, text) {
  await press(page, "/");
  await page.keyboard.type(text);
  await press(page, "Enter");
}

copyFileSync(join(PROJECT, ".ci/readers.d/sample.b"), join(scratch, "sample.b"));
const numbers = Array.from({ length: 5000 }, (_, n) => n);
const bench = report("bench", "bench");
const counted = report("counted", "--mode", "count", "sample.b", "</title><img src=x>");
const interrupted = interruptedReport();
const library = report(
  "library",
  ...["--mode", "count"],
  program(
    "library.b",
    'include "string.m";',
    'str := load String String->PATH;\nfor(i := 0; i < 50; i++) str->toupper("some words to raise");',
  ),
);
const sleeper = report(
  "sleeper",
  program("sleeper.b", 'include "sys.m"; sys: Sys;', "sys = load Sys Sys->PATH;\nnap();", "nap() { sys->sleep(20); }"),
);
const leak = report(
  "leak",
  "--mode",
  "count",
  program("leak.b", "kept: list of array of int;", "for(i := 0; i < 500; i++)\nkept = array[100] of int :: kept;"),
);
const long = report(
  "long",
  ...["--mode", "count"],
  program(
    "long.b",
    "",
    numbers.map((n) => `\tf${n}(1);`).join("\n"),
    numbers.map((n) => `f${n}(x: int): int\n{\n${"\tx = x * 3 + 1;\n".repeat(5)}\treturn x + ${n};\n}\n`).join(""),
  ),
);

test("the paper's report is small", () => {
  const { size } = statSync(join(scratch, "bench.html"));
  assert.ok(size < 150_000, `${size} bytes`);
});

inEachBrowser((visit) => {
  test("source and arguments stay text", () =>
    visit(counted, async (page) => {
      await shows(page, "#source", /"<\/script><!--<img src=x onerror=alert\(1\)> 世界"/);
      assert.match(await page.title(), /<\/title><img src=x>/);
      assert.deepEqual(await texts(page, "img"), []);
    }));

  test("Back, Forward and a reload return to the line, the file and the thread", () =>
    visit(counted, async (page) => {
      const opening = (await texts(page, CURSOR_ROW))[0];
      await page.select("#file", (await texts(page, "#file option"))[1]);
      await page.select("#thread", "2");
      await page.reload();
      await shows(page, "#file", /string\.b/);
      await shows(page, "#flame button", /^thread 2/);
      await page.evaluate(() => history.go(-2));
      await shows(page, "#file", /sample\.b/);
      await shows(page, "#thread", /^$/);
      await shows(page, "#flame button", /^whole run/);
      assert.deepEqual(await texts(page, CURSOR_ROW), [opening]);
      await page.evaluate(() => history.go(2));
      await shows(page, "#file", /string\.b/);
      await shows(page, "#thread", /^2$/);
    }));

  test("it opens on the headline's line, in whichever file, and the headline is a link", () =>
    visit(library, async (page) => {
      const [place] = await texts(page, "#advice a");
      const [file, line] = place.split(":");
      assert.equal(file, "string.b");
      await shows(page, "#file", /string\.b/);
      await shows(page, `#line-${line}${CURSOR}`, /./);
      await press(page, "End");
      await click(page, "#advice a", place);
      await shows(page, `#line-${line}${CURSOR}`, /./);
    }));

  test("search covers every file, takes places, and shows its matches", () =>
    visit(counted, async (page) => {
      await find(page, "tolower");
      await shows(page, "#file", /string\.b/);
      await shows(page, `${CURSOR} mark`, /tolower/);
      await shows(page, "#side .match", /string\.b:\d+/);
      await press(page, "Escape");
      await find(page, "sample.b:24");
      await shows(page, CURSOR_ROW, /never.*raise/);
      await find(page, "18");
      await shows(page, "#find", /^18$/);
      await shows(page, CURSOR_ROW, /fib\(18\)/);
      await press(page, "Escape");
      await find(page, "99999");
      await shows(page, "#found", /No match/);
    }));

  test("the keys work before anything is clicked, and after a file is chosen", () =>
    visit(counted, async (page) => {
      await shows(page, CURSOR, /return fib\(n-1\).*call a function of this module/);
      await press(page, "ArrowUp", "ArrowUp", "Enter");
      await shows(page, CURSOR, /if\(n < 2\).*branch if/);
      await press(page, "ArrowLeft");
      await shows(page, `${CURSOR}[aria-expanded="false"]`, /if\(n < 2\)/);
      await page.focus("#file");
      await page.select("#file", (await texts(page, "#file option"))[1]);
      await press(page, "Home");
      await shows(page, CURSOR_ROW, /^1\D/);
      await press(page, "n");
      await shows(page, CURSOR_ROW, /return fib\(n-1\)/);

      await click(page, "nav a", "Calls");
      await press(page, "ArrowDown", "ArrowDown", "Enter");
      await shows(page, '#flame [style*="width:100%"]:focus', /^fib/);
      await press(page, "Escape");
      await shows(page, "#flame :focus", /^whole run/);
    }));

  test("the flame graph has colours, a search and a bottom-up view", () =>
    visit(counted, async (page) => {
      const colours = await page.$$eval("#flame button", (bars) =>
        bars.map((bar) => getComputedStyle(bar).backgroundColor),
      );
      assert.ok(new Set(colours).size >= 4, colours.join());
      await page.type("#flame-find", "FIB");
      await shows(page, '#flame [data-found="true"]', /^fib/);
      await shows(page, "#flame-found", /^9\d\.\d% /);
      await click(page, "#direction button", "Bottom-up");
      await shows(page, '#flame [style*="top:24px"]', /^fib/);
    }));

  test("callers follow the thread, open further, and lead to the call", () =>
    visit(`${interrupted}#zoom=init;fib&in=calls`, async (page) => {
      const callers = "#callers > :first-child";
      await shows(page, callers, /init at sample\.b:22/);
      await page.select("#thread", "2");
      await click(page, "#flame button", "fib");
      assert.doesNotMatch((await texts(page, callers))[0], /init at/);
      await shows(page, callers, /worker at sample\.b:30/);

      await page.select("#thread", "");
      await click(page, "#flame button", "even");
      await click(page, "#flame button", "odd");
      await click(page, `${callers} summary .note`, "call");
      await shows(page, callers, /even at sample\.b:44.*init at sample\.b:22/);
      await click(page, `${callers} a`, "init at");
      await shows(page, CURSOR_ROW, /n := fib\(18\)/);
    }));

  test("an outlier that was set aside is shown and explained at its line", () =>
    visit(interrupted, async (page) => {
      await click(page, "#outliers td a", "sample.b");
      await shows(page, `${CURSOR} .outlier`, /77\.00 us.*host interruption.*took the processor away/);
      await shows(page, `${CURSOR} .facts`, /logarithmic/);
      await shows(page, "#notes", /set aside/);
      assert.doesNotMatch((await texts(page, "#notes, #caveats, #advice")).join(), /--\w/);
    }));

  test("the heap is drawn over time, with what holds it", () =>
    visit(leak, async (page) => {
      assert.ok(await page.$("#memory .area"));
      await shows(page, "#memory tbody tr:first-child", /leak\.b:7.*1,000.*kept/);
    }));

  test("the wall-clock flame graph shows where the program waited", () =>
    visit(`${sleeper}#weight=wall`, (page) => shows(page, "#flame", /nap.*Sys\.sleep.*\(waiting\)/)));

  test("a share that rests on few observations says how far it may be off", () =>
    visit(interrupted, async (page) => {
      for (const part of [CURSOR_ROW, "#side", "#table"]) await shows(page, part, /\d% ±\d/);
    }));

  test("a phone sees the charts, and what each row of each table is", () =>
    visit(bench, async (page) => {
      await page.setViewport({ width: 360, height: 740 });
      assert.ok(await page.$eval(".pieces", (pieces) => pieces.clientWidth > 280));
      const ticks = await page.$$eval("#timeline .tick", (all) =>
        all.map((tick) => tick.getBoundingClientRect()).flatMap(({ left, right }) => (right ? [left, right] : [])),
      );
      assert.ok(ticks.length >= 4);
      assert.deepEqual(
        ticks,
        ticks.toSorted((a, b) => a - b),
      );
      for (const tab of await texts(page, "#tabs button")) {
        await click(page, "#tabs button", tab);
        await page.$eval("#table .scrolls", (table) => table.scrollTo(1000, 0));
        await page.$eval("#table td", (cell) => cell.scrollIntoView({ block: "center" }));
        assert.ok(await isInView(page, "#table td.words:first-child"), tab);
        assert.ok(await page.$eval("html", (html) => html.scrollWidth <= html.clientWidth), tab);
      }
    }));

  test("at 200% on a 720p projector the chosen line is in view", () =>
    visit(bench, async (page) => {
      await page.setViewport({ width: 640, height: 360 });
      for (const key of /** @type {const} */ (["n", "n", "ArrowUp", "p"])) {
        await press(page, key);
        assert.ok(await isInView(page, CURSOR_ROW), key);
      }
      await click(page, "#table a", ".b:");
      assert.ok(await isInView(page, CURSOR_ROW));
    }));

  test("text on bars has a contrast of 4.5 in both themes", () =>
    visit(bench, async (page) => {
      const backgrounds = new Set();
      for (const _ of ["one theme", "the other"]) {
        await press(page, "t");
        backgrounds.add(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor));
        const least = await page.$$eval(".heat, #flame button", (bars) => {
          const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
            new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
          );
          /** @param {string} colour */
          function luminance(colour) {
            canvas.fillStyle = colour;
            canvas.fillRect(0, 0, 1, 1);
            const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
              (part) => ((part / 255 + 0.055) / 1.055) ** 2.4,
            );
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
          }
          const ratios = bars.map(
            (bar) => luminance(getComputedStyle(bar).color) / luminance(getComputedStyle(bar).backgroundColor),
          );
          return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
        });
        assert.ok(least >= 4.5, `${least}`);
      }
      assert.equal(backgrounds.size, 2);
    }));

  test("tables sort by any column", () =>
    visit(`${counted}#table=Functions`, async (page) => {
      await click(page, "#table th button", "Function");
      const names = await texts(page, "#table td a");
      assert.ok(names.length >= 5);
      assert.deepEqual(names, names.toSorted());
    }));

  test("only a small part of 50,000 lines is ever drawn", () =>
    visit(long, async (page) => {
      await find(page, "x + 4999;");
      await shows(page, CURSOR_ROW, /50005\s+return x \+ 4999;/);
      assert.ok(await isInView(page, CURSOR_ROW));
      await page.$eval("#source", (source) => source.scrollTo(0, 21 * 25_000));
      await page.waitForSelector("#line-25000");
      assert.ok((await page.$$eval("*", (all) => all.length)) < 30_000);
    }));
});
