// The stepper's panel. Every button sends one of the stepper's own commands.

import { byId, element, fill, press } from "../../src/export/html/parts/dom.js";
import { readRun } from "../../src/export/html/parts/model.js";
import { count } from "../../src/export/html/parts/numbers.js";
import type { Run } from "../../src/export/html/parts/run.js";
import { Diagram } from "./diagram.js";
import type { Editor } from "./editor.js";
import type { Engine } from "./engine.js";
import type { Jobs } from "./jobs.js";
import type { Draft } from "./protocol.js";

const BUTTONS = [
  { label: "Start", key: "Home", command: "goto 0" },
  { label: "← Back", key: "ArrowLeft", command: "back" },
  { label: "Opcode →", key: "ArrowRight", command: "step" },
  { label: "Line", key: "n", command: "next" },
  { label: "Out of call", key: "f", command: "finish" },
  { label: "Hottest", key: "h", command: "hot" },
  { label: "Continue", key: "c", command: "continue" },
];

export class Stepping {
  #diagram = new Diagram(byId("diagram"));
  #slider = byId("position", HTMLInputElement);
  #run?: Run;

  constructor(
    private engine: Engine,
    private jobs: Jobs,
    private editor: Editor,
  ) {
    const obey = (command: string) => jobs.queue(() => this.#obey(command));
    const buttons = BUTTONS.map(({ label, key, command }) =>
      element("button.control", { title: `Key: ${key}`, onclick: () => obey(command) }, label),
    );
    fill(byId("moves"), buttons);
    const keys = Object.fromEntries(BUTTONS.map(({ key, command }) => [key, () => obey(command)]));
    byId("machine").onkeydown = (event) => press(event, keys);
    this.#slider.onchange = () => obey(`goto ${this.#slider.value}`);
    const box = byId("command", HTMLInputElement);
    box.onkeydown = (event) =>
      press(event, {
        Enter() {
          obey(box.value);
          box.select();
        },
      });
    byId("leave").onclick = () => this.leave();
  }

  /** Records a run, and stands at its first opcode. */
  enter(draft: Draft) {
    this.leave();
    return this.jobs.start(async () => {
      const run = readRun(await this.engine.ask("record", draft));
      if (draft.text !== this.editor.text) return;
      this.#run = run;
      this.editor.showRun(run);
      byId("machine").hidden = false;
      byId("machine").focus();
      await this.#obey("goto 0");
    });
  }

  leave() {
    if (this.#run) queueMicrotask(() => this.editor.stopStepping());
    this.#run = undefined;
    byId("machine").hidden = true;
  }

  async #obey(command: string) {
    if (!this.#run) return;
    const { picture, end, file, line, placeInLine, ran, next, meaning, said, threads, output } = await this.engine.ask(
      "obey",
      {
        command,
      },
    );
    if (!this.#run) return;
    this.#slider.max = String(end);
    this.#slider.value = String(picture.step);
    fill(byId("progress"), `Step ${count(picture.step)} of ${count(end)}`);
    const row = (name: string, text: string | null, remark = "") =>
      text &&
      element(
        "div",
        {},
        element("dt", {}, name),
        element("dd", {}, element("code", {}, text), " ", element("span.note", {}, remark)),
      );
    fill(byId("trace"), row("Last", ran), row("Next", next, meaning));
    fill(byId("said"), [...said.filter(Boolean), ...threads].join("\n"));
    fill(byId("printed"), output);
    this.#diagram.draw(picture);
    const place = { file: this.#run.files[file], number: line };
    this.editor.goTo(place, place.file.lines.get(line)?.instructions[placeInLine]);
  }
}
