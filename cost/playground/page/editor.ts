// The editor. It shows the student's program or, read-only, another file of the last run.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { byId, element, fill } from "../../src/export/html/parts/dom.js";
import type { Instruction, Line, Place, Run, SourceFile } from "../../src/export/html/parts/run.js";
import { lineAtCursor, margins, showCosts, showOpcodes, unmarkCurrent } from "./margins.js";
import type { Listing } from "./protocol.js";

export interface EditorEvents {
  onEdit(): void;
  /** The cursor is on this line of the last run, or on one that had no code. */
  onCursor(line: Line | undefined): void;
}

/** A jump scrolls only the editor, and only if it must. On a phone the page would leap away from the reader. */
const gentleJumps = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y !== "center") return false;
  const { scrollDOM } = view;
  const { top, bottom } = view.lineBlockAt(head);
  const hidden = top < scrollDOM.scrollTop || bottom > scrollDOM.scrollTop + scrollDOM.clientHeight;
  if (hidden) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
  return true;
});

export class Editor {
  #view = new EditorView({ parent: byId("editor") });
  #picker = byId("file", HTMLSelectElement);
  #run?: Run;
  /** The student's program, while another file is shown. */
  #parked?: EditorState;

  constructor(private events: EditorEvents) {
    this.#picker.onchange = () => {
      const file = this.#run?.files[this.#picker.selectedIndex];
      if (file) this.goTo(this.#run?.hottest.find((line) => line.file === file) ?? { file, number: 1 });
    };
  }

  get text() {
    return (this.#parked ?? this.#view.state).doc.toString();
  }

  /** Opens another program. */
  load(name: string, text: string) {
    this.#parked = this.#run = undefined;
    this.#view.setState(this.#state(text, false));
    fill(this.#picker, element("option", {}, name));
  }

  /** Replaces the program's text, as an edit that can be undone. */
  replace(text: string) {
    this.#showFile();
    const { length } = this.#view.state.doc;
    this.#view.dispatch({ changes: { from: 0, to: length, insert: text } });
  }

  showListing({ problems, instructions }: Listing) {
    if (this.#parked) return;
    const { state } = this.#view;
    const within = (offset: number) => Math.min(offset, state.doc.length);
    const diagnostics = problems.map(({ from, to, message }) => ({
      from: within(from),
      to: within(to),
      message,
      severity: "error" as const,
    }));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
    if (!problems.length) showOpcodes(this.#view, instructions);
    this.#view.dom.parentElement?.classList.toggle("broken", problems.length > 0);
  }

  /** Shows the costs of a run of the program as it now stands. */
  showRun(run: Run) {
    this.#showFile();
    this.#run = run;
    fill(
      this.#picker,
      run.files.map((file) => element("option", {}, file.name)),
    );
    if (run.files.length) showCosts(this.#view, run, run.files[0]);
    byId("editor").classList.remove("edited");
  }

  /** Puts the cursor on a line of the last run. `next` is the instruction there that the stepper stands at. */
  goTo(place: Place, next?: Instruction) {
    this.#showFile(place.file);
    const { doc } = this.#view.state;
    if (next && this.#run) showCosts(this.#view, this.#run, place.file, next);
    this.#select(doc.line(Math.max(1, Math.min(place.number, doc.lines))).from);
  }

  /** Puts the cursor in the student's program, and gives the editor the keys. */
  focusAt(offset: number) {
    this.#showFile();
    this.#select(Math.min(offset, this.#view.state.doc.length));
    this.#view.focus();
  }

  stopStepping() {
    unmarkCurrent(this.#view);
  }

  #select(anchor: number) {
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  }

  #showFile(file?: SourceFile) {
    const index = file?.index ?? 0;
    const program = this.#parked ?? this.#view.state;
    if (file && index > 0 && this.#run) {
      if (this.#parked && this.#view.state.doc.toString() === file.text.join("\n")) return;
      this.#parked = program;
      this.#view.setState(this.#state(file.text.join("\n"), true));
      showCosts(this.#view, this.#run, file);
    } else if (this.#parked) {
      this.#parked = undefined;
      this.#view.setState(program);
    }
    this.#picker.selectedIndex = index;
  }

  #state(doc: string, readOnly: boolean) {
    const listener = EditorView.updateListener.of(({ view, docChanged, selectionSet }) => {
      if (docChanged) {
        byId("editor").classList.add("edited");
        this.events.onEdit();
      } else if (selectionSet) this.events.onCursor(lineAtCursor(view));
    });
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    const extensions = [
      margins,
      gentleJumps,
      lineNumbers(),
      lintGutter(),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      indentUnit.of("\t"),
      keymap.of([...keys, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
      EditorState.readOnly.of(readOnly),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Limbo source" }),
      listener,
    ];
    return EditorState.create({ doc, extensions });
  }
}
