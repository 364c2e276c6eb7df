// A lesson as steps: read, predict, edit, and see before against after. Each run unlocks the next.

import { byId, element, fill } from "../../src/export/html/parts/dom.js";
import { replaceMatches } from "../../src/export/html/parts/syntax.js";
import type { Lesson } from "./protocol.js";

export interface CourseActions {
  run(): void;
  replace(text: string): void;
}

/** Paragraphs, with `code` in backquotes. */
const prose = (text: string) =>
  text.split("\n\n").map((paragraph) =>
    element(
      "p",
      {},
      replaceMatches(paragraph, /`([^`]+)`/g, ([, code]) => element("code", {}, code)),
    ),
  );

export class Course {
  #lesson?: Lesson;

  constructor(
    private lessons: Lesson[],
    actions: CourseActions,
  ) {
    byId("check").onclick = byId("compare").onclick = actions.run;
    byId("solve").onclick = () => this.#lesson && actions.replace(this.#lesson.fast);
  }

  open(lesson: Lesson | undefined) {
    this.#lesson = lesson;
    byId("course").hidden = !lesson;
    if (!lesson) return;
    const index = this.lessons.indexOf(lesson);
    const next = this.lessons.at(index + 1);
    fill(byId("course-title"), `Lesson ${index + 1} of ${this.lessons.length}: ${lesson.title}`);
    for (const part of ["read", "predict", "edit", "explain"] as const) fill(byId(part), prose(lesson[part]));
    const onward = next ? `Next lesson: ${next.title}` : "Now try the paper's benchmark, bench.b";
    fill(byId("onward"), element("a", { href: next ? `#lesson=${next.name}` : "#bench" }, onward));
    this.#reach("predict");
  }

  /** Moves on after a run: to the edit or, given a comparison, to the explanation. */
  showRun(comparison: HTMLElement | undefined) {
    const prediction = byId("prediction", HTMLInputElement).value.trim();
    fill(byId("outcome"), comparison);
    fill(byId("predicted"), prediction && `You predicted: ${prediction}`);
    this.#reach(comparison ? "compare" : "edit");
  }

  #reach(name: string) {
    const steps = [...byId("course").querySelectorAll("details")];
    const reached = steps.findIndex((step) => step.dataset.step === name);
    for (const [index, step] of steps.entries()) {
      step.hidden = index > reached;
      step.open = index === reached || name === "predict";
    }
  }
}
