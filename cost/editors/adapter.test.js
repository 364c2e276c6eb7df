// `cost dap`, driven by VS Code's own test client. COST names the binary.

/** @import { DebugProtocol } from "@vscode/debugprotocol" */
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const HERE = dirname(fileURLToPath(import.meta.url));
const PROGRAMS = join(HERE, "../tests/stepping/programs");
const CALLS = join(PROGRAMS, "calls.b");
const HEAP = join(PROGRAMS, "heap.b");
const THREAD = { threadId: 1 };
const OPCODE = { threadId: 1, granularity: /** @type {const} */ ("instruction") };
/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

const scratch = mkdtempSync(join(tmpdir(), "cost-adapter-"));
after(() => rmSync(scratch, { recursive: true }));

/** Starts the adapter as VS Code's manifest says to. */
class Editor extends DebugClient {
  output = "";

  constructor() {
    const manifest = JSON.parse(readFileSync(join(HERE, "vscode/package.json"), "utf8"));
    const { args, type } = manifest.contributes.debuggers[0];
    assert.ok(process.env.COST, "COST must name the binary");
    super(args[0], args[1], type, { env: { PATH: dirname(process.env.COST) } });
    this.defaultTimeout = PATIENCE_MS;
    this.on("output", ({ body }) => {
      this.output += body.category === "stdout" ? body.output : "";
    });
  }

  /** Launches a program, and stops at its first opcode. @param {string} program */
  async open(program, more = {}) {
    const launched = Promise.all([this.configurationSequence(), this.launch({ program, stopOnEntry: true, ...more })]);
    assert.equal((await this.where(launched)).reason, "entry");
  }

  /** Where a request that was just sent stops. @param {Promise<unknown>} request */
  async where(request) {
    const [{ body }] = await Promise.all([this.waitForEvent("stopped"), request]);
    const { stackFrames } = (await this.stackTraceRequest({ threadId: body.threadId })).body;
    return { ...body, frames: stackFrames, frameId: stackFrames[0].id, line: stackFrames[0].line };
  }

  /** @param {string} path @param {DebugProtocol.SourceBreakpoint[]} breakpoints */
  async breakAt(path, breakpoints) {
    return (await this.setBreakpointsRequest({ source: { path }, breakpoints })).body.breakpoints;
  }

  /** Runs to a line, and leaves no breakpoint there. @param {string} path @param {number} line */
  async runTo(path, line) {
    await this.breakAt(path, [{ line }]);
    const stop = await this.where(this.continueRequest(THREAD));
    await this.breakAt(path, []);
    return stop;
  }

  /** @param {string} expression @param {number} [frameId] */
  async value(expression, frameId) {
    return (await this.evaluateRequest({ expression, frameId })).body.result;
  }

  /** @param {number} frameId @param {string} name */
  async scope(frameId, name) {
    const scope = (await this.scopesRequest({ frameId })).body.scopes.find((scope) => scope.name === name);
    assert.ok(scope, name);
    return scope;
  }

  /** A scope's or a variable's parts, by name. @param {{variablesReference: number}} whole */
  async parts({ variablesReference }, page = {}) {
    const { variables } = (await this.variablesRequest({ variablesReference, ...page })).body;
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  /** The exit status, once a request that was just sent has ended the program. @param {Promise<unknown>} request */
  async exit(request) {
    const [{ body }] = await Promise.all([this.waitForEvent("exited"), this.waitForEvent("terminated"), request]);
    return body.exitCode;
  }
}

/** @param {string} name @param {(editor: Editor) => Promise<void>} body */
function session(name, body) {
  test(name, { timeout: PATIENCE_MS }, async () => {
    const editor = new Editor();
    await editor.start();
    await body(editor).finally(() => editor.stop());
  });
}

session("a program runs to its end, with its arguments and input", async (editor) => {
  writeFileSync(join(scratch, "input"), "fed");
  writeFileSync(
    join(scratch, "echo.b"),
    `implement Echo; include "sys.m"; include "draw.m";
    Echo: module { init: fn(nil: ref Draw->Context, argv: list of string); };
    init(nil: ref Draw->Context, argv: list of string) {
      sys := load Sys Sys->PATH; input := array[9] of byte;
      n := sys->read(sys->fildes(0), input, len input);
      sys->print("%s %s\\n", hd tl argv, string input[:n]);
    }`,
  );
  const launch = editor.launch({ program: "echo.b", args: ["naïve"], cwd: scratch, stdin: "input" });
  assert.equal(await editor.exit(Promise.all([editor.configurationSequence(), launch])), 0);
  assert.equal(editor.output, "naïve fed\n");
});

session("a breakpoint that is set at the launch is hit", async (editor) => {
  await editor.hitBreakpoint({ program: CALLS }, { path: CALLS, line: 17 });
});

session("an editor may set its breakpoints before it launches", async (editor) => {
  await Promise.all([editor.waitForEvent("initialized"), editor.initializeRequest()]);
  const [early] = await editor.breakAt(CALLS, [{ line: 19 }]);
  await editor.configurationDoneRequest();
  const changed = editor.waitForEvent("breakpoint");
  const stop = await editor.where(editor.customRequest("launch", { program: CALLS }));
  const { breakpoint } = (await changed).body;
  assert.deepEqual([early.verified, breakpoint.verified, breakpoint.line], [false, true, 22]);
  assert.deepEqual([stop.line, stop.hitBreakpointIds], [22, [early.id]]);
});

session("conditional and function breakpoints, forwards and back", async (editor) => {
  await editor.open(CALLS);
  const set = await editor.breakAt(CALLS, [
    { line: 32, condition: "i > 0 && sum > 2" },
    { line: 33, condition: "summ" },
  ]);
  assert.deepEqual([set[0].verified, set[1].verified], [true, false]);
  assert.match(set[1].message ?? "", /did you mean `sum`/);
  assert.equal((await editor.where(editor.continueRequest(THREAD))).reason, "breakpoint");
  assert.deepEqual([await editor.value("i"), editor.output], ["2", "sum 2\nsum 8\n"]);

  await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "factorial", condition: "n == 1" }] });
  const stop = await editor.where(editor.reverseContinueRequest(THREAD));
  assert.deepEqual([stop.reason, stop.frames.length], ["function breakpoint", 4]);
  assert.equal(await editor.value("i", stop.frames[3].id), "1");
  await editor.setFunctionBreakpointsRequest({ breakpoints: [] });
  assert.equal((await editor.where(editor.reverseContinueRequest(THREAD))).reason, "entry");
});

session("stepping goes by line or by instruction, in both directions", async (editor) => {
  await editor.open(CALLS);
  await editor.runTo(CALLS, 32);
  const line = async (/** @type {Promise<unknown>} */ request) => (await editor.where(request)).line;
  assert.equal(await line(editor.stepInRequest(THREAD)), 15);
  assert.equal(await line(editor.nextRequest(THREAD)), 17);
  assert.equal(await line(editor.stepOutRequest(THREAD)), 32);
  assert.equal(await line(editor.nextRequest(THREAD)), 33);
  assert.equal(await line(editor.stepBackRequest(THREAD)), 32);

  const address = async (/** @type {Promise<unknown>} */ request) =>
    Number((await editor.where(request)).frames[0].instructionPointerReference);
  const first = await address(editor.stepInRequest(OPCODE));
  for (const offset of [1, 2, 3]) assert.equal(await address(editor.nextRequest(OPCODE)), first + offset);
  assert.equal(await line(editor.stepBackRequest(OPCODE)), 17);
});

session("scopes show variables, slots and the heap", async (editor) => {
  await editor.open(HEAP);
  const { frameId } = await editor.runTo(HEAP, 57);
  const locals = await editor.parts(await editor.scope(frameId, "Locals"));
  const { value } = await editor.parts((await editor.parts(locals.pair)).next);
  assert.deepEqual([value.value, value.type, value.evaluateName], ["12", "int", "pair.next.value"]);
  assert.deepEqual(Object.keys(await editor.parts(locals.a, { start: 1, count: 2 })), ["[1]", "[2]"]);
  assert.equal((await editor.parts(await editor.scope(frameId, "Globals"))).total.value, "0");
  assert.match((await editor.parts(await editor.scope(frameId, "Frame slots"))).same.value, /^→ #\d+ array/);
  const heap = Object.values(await editor.parts(await editor.scope(frameId, "Heap")));
  assert.match(heap.map((object) => object.value).join("\n"), /3 refs: array\[4\].*thread 3 waits to send/s);
  assert.deepEqual(
    (await editor.threadsRequest()).body.threads.map((thread) => thread.id),
    [1, 3],
  );
  await assert.rejects(editor.value("pairr"), /did you mean `pair`/);
  assert.match(await editor.value(":explain dispatch"), /threaded/);
});

session("a data breakpoint sees a write in another function", async (editor) => {
  await editor.open(HEAP);
  const { frameId } = await editor.runTo(HEAP, 50);
  const { pair } = await editor.parts(await editor.scope(frameId, "Locals"));
  const { next } = await editor.parts(pair);
  await editor.parts(next);
  const { variablesReference } = next;
  const { dataId } = (await editor.dataBreakpointInfoRequest({ variablesReference, name: "value" })).body;
  assert.ok(dataId);
  await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  const stop = await editor.where(editor.continueRequest(THREAD));
  assert.deepEqual([stop.reason, stop.frames[0].name], ["data breakpoint", "bump"]);
  assert.match(stop.description, /from 2 to 12/);
});

session("disassembly has counts and means, and bundled source can be read", async (editor) => {
  await editor.open("calls_slow");
  await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "square" }] });
  const [top] = (await editor.where(editor.continueRequest(THREAD))).frames;
  const asked = { memoryReference: top.instructionPointerReference, instructionOffset: -50, instructionCount: 100 };
  const { instructions } = (await editor.customRequest("disassemble", asked)).body;
  assert.deepEqual([instructions.length, instructions[50].address], [100, asked.memoryReference]);
  assert.match(instructions[50].instruction, /mulw +x, x, %result +# 1,000,000 × [\d.]+ [nu]s/);
  assert.deepEqual([instructions[50].line, instructions[50].symbol], [18, "square"]);
  const { content } = (await editor.sourceRequest({ sourceReference: top.source?.sourceReference ?? 0 })).body;
  assert.match(content, /implement Calls;/);
});

session("a fault stops with its state, and then ends the program", async (editor) => {
  await editor.open(join(PROGRAMS, "fault.b"));
  const stop = await editor.where(editor.continueRequest(THREAD));
  assert.deepEqual([stop.reason, stop.line, await editor.value("i")], ["exception", 17, "3"]);
  assert.match(stop.text, /array bounds error/);
  assert.equal(await editor.exit(editor.continueRequest(THREAD)), 1);
});

session("a mistake is answered, and ends nothing", async (editor) => {
  writeFileSync(join(scratch, "bad.b"), "implement Bad; x: int = ;");
  await editor.initializeRequest();
  await assert.rejects(editor.customRequest("launch", {}), /missing field `program`/);
  await assert.rejects(editor.customRequest("launch", { program: join(scratch, "bad.b") }), /bad\.b:1/);
  await assert.rejects(editor.customRequest("levitate"), /levitate/);
  await editor.customRequest("launch", { program: CALLS });
  await assert.rejects(editor.scopesRequest({ frameId: 7 }), /earlier stop/);
});

session("pausing ends a first run that would not end", async (editor) => {
  writeFileSync(
    join(scratch, "endless.b"),
    `implement Endless; include "sys.m"; include "draw.m";
    Endless: module { init: fn(nil: ref Draw->Context, nil: list of string); };
    init(nil: ref Draw->Context, nil: list of string) {
      (load Sys Sys->PATH)->create("started", Sys->OWRITE, 8r600);
      for(;;);
    }`,
  );
  await editor.initializeRequest();
  const launched = editor.customRequest("launch", { program: "endless.b", cwd: scratch });
  while (!existsSync(join(scratch, "started"))) await setTimeout(10);
  await Promise.all([launched, editor.pauseRequest(THREAD)]);
  assert.match((await editor.where(editor.configurationDoneRequest())).description, /interrupted/);
});
