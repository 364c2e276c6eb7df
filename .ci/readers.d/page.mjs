// Drives the HTML report in Chromium. Screenshots are left beside it.

import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { cost } from "./run.mjs";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"],
});
after(() => browser.close());

/** Makes a report and uses it. It must ask for nothing, and complain of nothing. */
async function withReport(name, args, use) {
  cost("-o", `${name}.html`, ...args);
  const url = pathToFileURL(`${name}.html`).href;
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  const faults = [];
  page.on("request", (request) => request.url() === url || faults.push(`request for ${request.url()}`));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  await use(page);
  for (const tab of await page.locator("#tabs button").all()) await tab.click();
  assert.deepEqual(faults, []);
  await page.close();
}

const cursor = (page) => page.locator('[aria-selected="true"]');

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function find(page, text) {
  await press(page, "/");
  await page.locator("#find").fill(text);
  await press(page, "Enter", "Escape");
}

test("the paper's report is small, and has a light and a dark theme", () => withReport("bench", ["bench"], async (page) => {
  assert.ok(statSync("bench.html").size < 150_000, `${statSync("bench.html").size} bytes`);
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `bench-${colorScheme}.png`, fullPage: true });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
  assert.ok(await page.locator("#timeline button").count() > 0);
  assert.ok(await page.locator("#table .histogram").count() > 0);
  await page.setViewportSize({ width: 420, height: 800 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 420);
}));

test("source and arguments stay text", () => withReport("text", ["sample.b", "</title><img src=x>"], async (page) => {
  assert.ok((await page.locator("#source").textContent()).includes('"</script><!--<img src=x onerror=alert(1)> 世界"'));
  assert.match(await page.title(), /<\/title><img src=x>/);
  assert.equal(await page.locator("img").count(), 0);
}));

test("everything works from the keyboard", () => withReport("keys", ["--mode", "count", "sample.b"], async (page) => {
  assert.match(await cursor(page).textContent(), /return fib\(n-1\).*call a function of this module/);
  await press(page, "n");
  assert.match(await cursor(page).textContent(), /return n;.*return to the caller/);
  await press(page, "ArrowUp", "Enter");
  assert.match(await cursor(page).textContent(), /if\(n < 2\).*branch if/);
  await press(page, "ArrowLeft");
  assert.equal(await cursor(page).getAttribute("aria-expanded"), "false");
  await find(page, "fail:");
  assert.match(await cursor(page).textContent(), /never.*raise/);

  const frame = page.locator("#flame :focus");
  for (let tabs = 0; tabs < 100 && !(await frame.count()); tabs++) await press(page, "Tab");
  await press(page, "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.match(await frame.textContent(), /^even/);
  assert.equal(await frame.evaluate((button) => button.style.width), "100%");
  await press(page, "s");
  assert.match(await cursor(page).textContent(), /return odd/);

  await page.getByRole("button", { name: "Functions", exact: true }).press("Enter");
  await page.getByRole("button", { name: "Function", exact: true }).press("Enter");
  const names = await page.locator("#table td .link").allTextContents();
  assert.ok(names.length >= 5);
  assert.deepEqual(names, [...names].sort());

  await press(page, "t");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
}));

test("only a small part of 50,000 lines is ever drawn", () => {
  const numbers = Array.from({ length: 5000 }, (_, n) => n);
  const body = (n) => `f${n}(x: int): int\n{\n${"\tx = x * 3 + 1;\n".repeat(5)}\treturn x + ${n};\n}\n`;
  writeFileSync("long.b", `implement Long;
include "draw.m";
Long: module { init: fn(nil: ref Draw->Context, nil: list of string); };
init(nil: ref Draw->Context, nil: list of string)
{
${numbers.map((n) => `\tf${n}(1);\n`).join("")}}
${numbers.map(body).join("")}`);
  return withReport("long", ["long.b"], async (page) => {
    await find(page, "x + 4999;");
    assert.match(await cursor(page).textContent(), /50005\s+return x \+ 4999;/);
    const [pane, line] = [await page.locator("#source").boundingBox(), await cursor(page).boundingBox()];
    assert.ok(pane.y <= line.y && line.y < pane.y + pane.height, "the line is in view");
    await page.locator("#source").evaluate((source) => source.scrollTo(0, 21 * 25_000));
    await page.locator("#line-25000").waitFor();
    assert.ok(await page.locator("*").count() < 30_000);
  });
});
