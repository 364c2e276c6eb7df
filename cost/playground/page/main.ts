// The playground: wires the editor, the course and the results to the engine.

import { byId, element, fill, switchTheme } from "../../src/export/html/parts/dom.js";
import { readRun } from "../../src/export/html/parts/model.js";
import type { Place } from "../../src/export/html/parts/run.js";
import { Course } from "./course.js";
import { editedNotes, linkTo, type Notes, notesOf, openSheet, recall, type Sheet, store } from "./drafts.js";
import { Editor } from "./editor.js";
import { Engine, loadModule } from "./engine.js";
import { Jobs, tell } from "./jobs.js";
import type { Catalogue, Draft } from "./protocol.js";
import { beforeAgainstAfter, showLine, showOutput, showResult } from "./results.js";
import { type Result, runDraft } from "./runner.js";
import { Stepping } from "./stepping.js";

const TYPING_PAUSE_MS = 120;
const FIELDS = ["args", "input", "prediction"] as const;

const field = (name: (typeof FIELDS)[number]) => byId<HTMLInputElement>(name);
const isSame = (a: Draft, b: Draft) => a.text === b.text && a.args === b.args && a.input === b.input;

class Playground {
  #editor = new Editor({
    onEdit: () => this.#edited(),
    onCursor: (line) => line && this.#result && showLine(this.#result.run, line, this.#goTo),
  });
  #course: Course;
  #jobs: Jobs;
  #stepping: Stepping;
  #sheet: Sheet = { id: "", original: notesOf("", "") };
  #name = "";
  #result?: Result;
  /** What the next run is compared with: a lesson's own program, or else the last run. */
  #before?: Required<Result>;
  #typing = 0;
  #goTo = (place: Place) => this.#editor.goTo(place);

  /** The compiler has a worker of its own, so that typing never waits for a run. */
  constructor(
    private catalogue: Catalogue,
    private compiler: Engine,
    private runner: Engine,
  ) {
    this.#jobs = new Jobs(runner);
    this.#stepping = new Stepping(runner, this.#jobs, this.#editor);
    byId("step").onclick = () => this.#step();
    this.#course = new Course(catalogue.lessons, {
      run: () => this.#run(),
      replace: (text) => this.#editor.replace(text),
    });
    for (const name of FIELDS) field(name).oninput = () => this.#save();
    byId("run").onclick = () => this.#run();
    byId("share").onclick = () => this.#share().catch(tell);
    byId("reset").onclick = () => this.#editor.replace(this.#sheet.original.text);
    byId("report").onclick = () => this.#export("html").catch(tell);
    byId("profile").onclick = () => this.#export("json").catch(tell);
    window.onkeydown = (event) => (event.key === "Enter" && (event.ctrlKey || event.metaKey) ? this.#run() : undefined);
    window.onhashchange = () => this.follow();
    this.#startMenu();
    this.#acceptFiles();
  }

  get #notes(): Notes {
    const [args, input, prediction] = FIELDS.map((name) => field(name).value);
    return { name: this.#name, text: this.#editor.text, args, input, prediction };
  }

  /** Opens what the address names or, if it names nothing, what was open last. */
  async follow() {
    const first = `lesson=${this.catalogue.lessons[0].name}`;
    const id = location.hash.slice(1) || recall("last") || first;
    if (id === this.#sheet.id) return;
    await this.#jobs.cancel();
    try {
      this.#open(await openSheet(id, this.catalogue));
    } catch (error) {
      this.#open(await openSheet(first, this.catalogue));
      tell(error);
    }
  }

  #open(sheet: Sheet, notes = editedNotes(sheet)) {
    this.#stepping.leave();
    this.#sheet = sheet;
    this.#name = notes.name;
    this.#result = this.#before = undefined;
    history.replaceState(null, "", `#${sheet.id}`);
    store("last", sheet.id);
    for (const name of FIELDS) field(name).value = notes[name];
    byId<HTMLSelectElement>("menu").value = sheet.lesson
      ? `lesson=${sheet.lesson.name}`
      : ["bench", "new"].includes(sheet.id)
        ? sheet.id
        : "";
    for (const id of ["result", "output-card", "line"]) byId(id).hidden = true;
    byId("reset").hidden = sheet.id.startsWith("file=");
    byId("welcome").hidden = Boolean(sheet.lesson);
    tell("");
    this.#editor.load(notes.name, notes.text);
    this.#course.open(sheet.lesson);
    this.#compile();
  }

  #startMenu() {
    const option = (value: string, text: string) => element("option", { value }, text);
    const lessons = this.catalogue.lessons.map(({ name, title }, index) =>
      option(`lesson=${name}`, `${index + 1}. ${title}`),
    );
    const menu = fill(
      byId("menu", HTMLSelectElement),
      element("option", { value: "", hidden: true }, "Your program"),
      element("optgroup", { label: "Lessons" }, lessons),
      element(
        "optgroup",
        { label: "Programs" },
        option("bench", "bench.b, from the paper"),
        option("new", "A program of your own"),
      ),
    );
    menu.onchange = () => location.assign(`#${menu.value}`);
  }

  #acceptFiles() {
    const chooser = byId("chooser", HTMLInputElement);
    byId("open").onclick = () => chooser.click();
    chooser.onchange = () => {
      if (chooser.files?.length) this.#openFile(chooser.files[0]);
      chooser.value = "";
    };
    // The editor would take a dropped file as text to insert, so the page sees it first.
    for (const type of ["dragover", "drop"] as const) {
      const onDrag = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        if (type === "drop") this.#openFile(event.dataTransfer.files[0]);
      };
      addEventListener(type, onDrag, { capture: true });
    }
  }

  #openFile(file: File) {
    const adopt = (notes: Notes) => {
      const id = new URLSearchParams({ file: notes.name, opened: Date.now().toString(36) }).toString();
      history.pushState(null, "", `#${id}`);
      this.#open({ id, original: notes }, notes);
      this.#save();
    };
    return this.#jobs.start(async () => {
      const bytes = new Uint8Array(await file.arrayBuffer());
      const blame = (error: Error) => Promise.reject(new Error(`${file.name}: ${error.message}`));
      if (/\.b$/i.test(file.name)) {
        return adopt(
          notesOf(file.name, await this.compiler.ask("openSource", { name: file.name }, bytes).catch(blame)),
        );
      }
      const run = readRun(await this.runner.ask("openProfile", {}, bytes).catch(blame));
      adopt(notesOf(run.files[0]?.name ?? file.name, run.files[0]?.text.join("\n") ?? ""));
      this.#show({ run });
    });
  }

  #edited() {
    this.#stepping.leave();
    this.#save();
    clearTimeout(this.#typing);
    this.#typing = window.setTimeout(() => this.#compile(), TYPING_PAUSE_MS);
  }

  #save() {
    if (!store(this.#sheet.id, JSON.stringify(this.#notes))) {
      tell("This browser will not store your edits, so a reload loses them. Share makes a link that keeps them.");
    }
  }

  async #compile() {
    const { name, text } = this.#notes;
    const listing = await this.compiler.ask("compile", { name, text }).catch(tell);
    // A run's figures say more than a listing of the same text.
    const ran = this.#result && !byId("editor").classList.contains("edited");
    if (!listing || text !== this.#editor.text) return;
    if (!ran) this.#editor.showListing(listing);
    const problems = ran ? [] : listing.problems;
    const line = (offset: number) => text.slice(0, offset).split("\n").length;
    const rows = problems.map(({ from, message }) =>
      element(
        "button",
        { onclick: () => this.#editor.focusAt(from) },
        element("b.worse", {}, `Line ${line(from)}: `),
        message,
      ),
    );
    fill(byId("problems"), rows);
  }

  #step() {
    this.#result = undefined;
    for (const id of ["result", "line"]) byId(id).hidden = true;
    this.#stepping.enter(this.#notes);
  }

  #run() {
    this.#stepping.leave();
    const draft = this.#notes;
    const { lesson } = this.#sheet;
    this.#jobs.start(async (stop) => {
      const original = lesson ? { ...draft, text: lesson.slow } : draft;
      if (lesson && !isSame(draft, original) && !(this.#before && isSame(this.#before.live.draft, original))) {
        const before = await runDraft(this.runner, original, stop);
        if (stop.aborted) return;
        this.#before = before;
      }
      const result = await runDraft(this.runner, draft, stop, showOutput);
      const differs =
        this.#before &&
        !isSame(this.#before.live.draft, draft) &&
        !isSame(draft, lesson ? original : this.#before.live.draft);
      const comparison = differs && this.#before ? beforeAgainstAfter(this.#before, result) : undefined;
      if (isSame(draft, original) && !stop.aborted) this.#before = result;
      this.#show(result);
      if (lesson) this.#course.showRun(comparison);
      else fill(byId("change"), comparison);
    });
  }

  #show(result: Result) {
    const { run, live } = result;
    this.#result = result;
    byId("welcome").hidden = true;
    fill(byId("change"));
    showResult(result, this.#goTo);
    const first = run.hottest.find((line) => !live || line.file.index === 0);
    if (first) showLine(run, first, this.#goTo);
    if (live && live.draft.text !== this.#editor.text) return;
    this.#editor.showRun(run);
    // A student who runs from the keyboard is in the middle of an edit, and keeps the cursor.
    if (first && !byId("editor").contains(document.activeElement)) this.#goTo(first);
  }

  async #share() {
    const id = await linkTo(this.#notes, this.#sheet.lesson);
    const link = new URL(`#${id}`, location.href).href;
    const copied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    const box = element("input.control", { id: "link", readonly: true, value: link, "aria-label": "Link" });
    tell(copied ? "Copied. This link carries the program:" : "Copy this link, which carries the program:", box);
    box.select();
  }

  async #export(format: "html" | "json") {
    const text = await this.runner.ask("export", { html: format === "html" });
    const href = URL.createObjectURL(new Blob([text]));
    element("a", { href, download: this.#name.replace(/(\.b)?$/, `.${format}`) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

async function start() {
  document.documentElement.dataset.theme = recall("theme") ?? "";
  byId("theme").onclick = () => {
    switchTheme();
    store("theme", document.documentElement.dataset.theme ?? "");
  };
  if (location.protocol === "file:")
    throw new Error("Browsers run the playground only from a web server, not from a folder.");
  const module = loadModule();
  const [compiler, runner] = [new Engine(module), new Engine(module)];
  await new Playground(await compiler.ask("catalogue", {}), compiler, runner).follow();
  byId("controls").inert = false;
}

start().catch(tell);
