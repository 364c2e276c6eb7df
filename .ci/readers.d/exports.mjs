// Each real reader must report the totals that the saved profile holds.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";
import { cost, run } from "./run.mjs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

for (const mode of ["exact", "sample", "count"]) {
  cost("--mode", mode, "-o", `${mode}.json`, "sample.b");
  const { instructions } = readJson(`${mode}.json`);
  const opcodes = sum(instructions, (i) => i.count);
  const total = Math.round(sum(instructions, (i) => (mode === "count" ? i.work : (i.total_ns ?? 0))));
  const exported = (format) => {
    cost("report", `${mode}.json`, "--format", format, "-o", `${mode}.${format}`);
    return `${mode}.${format}`;
  };

  test(`go tool pprof, ${mode} mode`, () => {
    const pprof = (...args) => run("go", "tool", "pprof", ...args, exported("pprof"));
    assert.match(pprof("-top", "-unit=ns"), new RegExp(`of ${total}(ns)? total`));
    const counts = pprof("-top", "-sample_index=opcodes");
    const fib = sum(instructions.filter((i) => i.function === "fib"), (i) => i.count);
    assert.match(counts, new RegExp(`of ${opcodes} total`));
    assert.match(counts, new RegExp(`^ *${fib} .* fib$`, "m"));
    assert.match(pprof("-list", "^fib$"), /return fib\(n-1\)/);
    assert.match(pprof("-tags"), /\bframe\b/);
    const space = (index) => pprof("-top", "-unit=B", `-sample_index=${index}`);
    const allocated = sum(instructions, (i) => i.allocated_bytes ?? 0);
    assert.match(space("alloc_space"), new RegExp(`of ${allocated}B total`));
    assert.match(space("inuse_space"), /^ *[1-9]\d*B .* init$/m);
  });

  test(`callgrind_annotate, ${mode} mode`, () => {
    const annotate = (...args) => run("callgrind_annotate", "--threshold=100", "--auto=no", ...args, exported("callgrind"));
    const figures = (line) => [...line.matchAll(/([\d,]+) (?:\( *[\d.]+%\)| {8})/g)].map(([, n]) => Number(n.replaceAll(",", "")));
    const rows = (text, pattern) => text.split("\n").filter((line) => pattern.test(line)).map(figures);
    const expected = [opcodes, total];
    const functionRow = /^ *\d.*\.b:\S+/;

    assert.deepEqual(rows(annotate(), /PROGRAM TOTALS/), [expected]);
    assert.deepEqual(expected.map((_, event) => sum(rows(annotate(), functionRow), (row) => row[event])), expected);
    for (const row of rows(annotate("--inclusive=yes"), functionRow)) {
      assert.ok(row.every((figure, event) => figure <= expected[event]), `${row} is more than the run`);
    }
  });

  test(`genhtml, ${mode} mode`, () => {
    const lines = (items) => new Set(items.filter((i) => i.file === 0).map((i) => i.line)).size;
    const said = run("genhtml", "--branch-coverage", "-o", `${mode}-coverage`, exported("lcov"));
    assert.match(said, new RegExp(`\\(${lines(instructions.filter((i) => i.count))} of ${lines(instructions)} lines\\)`));
    assert.match(said, /\(5 of 5 functions\)/);
    assert.match(said, /\(6 of 8 branches\)/);
  });

  test(`speedscope's schema, ${mode} mode`, () => {
    const schema = readJson("node_modules/speedscope/dist/release/file-format-schema.json");
    const file = readJson(exported("speedscope"));
    const ajv = new Ajv({ strict: false });
    assert.ok(ajv.validate(schema, file), ajv.errorsText());
    assert.equal(sum(file.profiles.flatMap((thread) => thread.weights), Number), total);
  });
}
