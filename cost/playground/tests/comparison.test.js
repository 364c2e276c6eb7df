// The page of `cost diff`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { click, cost, inEachBrowser, scratch, shows, texts } from "./browser.js";

cost("diff", "--mode", "count", "-o", "diff.html", "calls_slow", "calls_fast");
const url = pathToFileURL(join(scratch, "diff.html")).href;

inEachBrowser((visit) => {
  test("it has the verdict, both sources, and a flame graph of either side", () =>
    visit(url, async (page) => {
      await shows(page, "#verdict", /work/);
      await shows(page, ".pair.titles", /calls_slow.*calls_fast/);
      await shows(page, ".pair.edited .better", /^−[\d,]+$/m);
      await shows(page, "#flame button", /^whole run · [\d,]+ → [\d,]+ work, −\d/);
      const after = await texts(page, "#flame button");
      await click(page, "#widths button", "before");
      await shows(page, "#flame button", /gone/);
      assert.ok((await texts(page, "#flame button")).length > after.length);
      await shows(page, "#functions", /gone/);
    }));
});
