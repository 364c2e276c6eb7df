// Drives pages in Chromium and Firefox. $COST names the command; $BROWSERS may name just one browser.

/** @import { Browser, KeyInput, Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { launch } from "puppeteer-core";

export const PROJECT = join(import.meta.dirname, "../../..");
export const COST = process.env.COST ?? assert.fail("set COST to the path of the cost command");

export const scratch = mkdtempSync(join(tmpdir(), "cost-pages-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * Runs the command in the scratch folder. It must succeed.
 * @param {string[]} args
 */
export const cost = (...args) => execFileSync(COST, args, { cwd: scratch, encoding: "utf8", maxBuffer: 1 << 28 });

/** @param {string} name */
const onPath = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

/** @type {Record<string, () => Promise<Browser>>} */
const LAUNCHERS = {
  chromium: () => {
    const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...asRoot];
    return launch({ executablePath: onPath("chromium"), args });
  },
  firefox: () => launch({ browser: "firefox", executablePath: onPath("firefox-esr") }),
};

/** @typedef {(url: string, use: (page: Page) => Promise<void>) => Promise<void>} Visit */

/**
 * Declares a suite once for each browser. A page that is visited must ask for nothing but what is
 * beside it, and complain of nothing.
 * @param {(visit: Visit) => void} suite
 */
export function inEachBrowser(suite) {
  for (const name of process.env.BROWSERS?.split(",") ?? Object.keys(LAUNCHERS)) {
    describe(name, () => {
      /** @type {Browser} */
      let browser;
      before(async () => {
        browser = await LAUNCHERS[name]();
      });
      after(() => browser.close());
      suite(async (url, use) => {
        const context = await browser.createBrowserContext();
        const page = await context.newPage();
        const own = url.startsWith("file:") ? url.split("#")[0] : new URL(".", url).href;
        /** @type {string[]} */
        const faults = [];
        page.on("request", (request) => {
          if (![own, "data:", "blob:"].some((start) => request.url().startsWith(start))) faults.push(request.url());
        });
        page.on("console", (message) => faults.push(message.text()));
        page.on("pageerror", (error) => faults.push(String(error)));
        try {
          await page.setViewport({ width: 1360, height: 860 });
          await page.goto(url);
          await use(page);
        } finally {
          await context.close();
          assert.deepEqual(faults, []);
        }
      });
    });
  }
}

/** @type {(page: Page, ...keys: KeyInput[]) => Promise<void>} */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const texts = (page, selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent ?? ""));

/**
 * Waits until the text of what a selector finds, or the value of a control, matches.
 * @type {(page: Page, selector: string, pattern: RegExp) => Promise<void>}
 */
export async function shows(page, selector, pattern) {
  const deadline = Date.now() + Number(process.env.PATIENCE_MS ?? 60_000);
  for (;;) {
    const seen = await page.$$eval(selector, (all) =>
      all
        .map((each) =>
          each instanceof HTMLSelectElement || each instanceof HTMLInputElement ? each.value : each.textContent,
        )
        .join("\n"),
    );
    if (pattern.test(seen) || Date.now() > deadline) return assert.match(seen, pattern);
    await new Promise((wake) => setTimeout(wake, 20));
  }
}

/**
 * Clicks the first element that a selector finds whose text holds this.
 * @type {(page: Page, selector: string, text: string) => Promise<void>}
 */
export async function click(page, selector, text) {
  const index = (await texts(page, selector)).findIndex((each) => each.includes(text));
  assert.ok(index >= 0, `no ${selector} says ${text}`);
  const target = (await page.$$(selector))[index];
  await target.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await target.click();
}

/**
 * Whether an element is in the window, with nothing drawn over its start.
 * @type {(page: Page, selector: string) => Promise<boolean>}
 */
export const isInView = (page, selector) =>
  page.$eval(selector, (element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 4, y)));
  });
