// What the editor draws around the source: colours, opcodes beside their lines, and a heat margin.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  GutterMarker,
  gutter,
  MatchDecorator,
  ViewPlugin,
  WidgetType,
} from "@codemirror/view";
import { groups } from "../../src/export/html/parts/branch.js";
import { element, heat } from "../../src/export/html/parts/dom.js";
import { FUSED } from "../../src/export/html/parts/lines.js";
import { shareText, warmth } from "../../src/export/html/parts/model.js";
import { counted, fraction } from "../../src/export/html/parts/numbers.js";
import type { Instruction, Line, Run, SourceFile } from "../../src/export/html/parts/run.js";
import { TOKEN, tokenClass } from "../../src/export/html/parts/syntax.js";
import type { ListedInstruction } from "./protocol.js";

const tokens = new MatchDecorator({
  regexp: TOKEN,
  decoration: (match) => Decoration.mark({ class: tokenClass(match) }),
});
const colours = ViewPlugin.define(
  (view) => ({
    decorations: tokens.createDeco(view),
    update(update) {
      this.decorations = tokens.updateDeco(update, this.decorations);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

interface Chip {
  line: number;
  name: string;
  title: string;
  style?: string;
  isNext?: boolean;
}

class Chips extends WidgetType {
  constructor(readonly chips: Chip[]) {
    super();
  }

  toDOM() {
    const chip = ({ name, title, style, isNext }: Chip) =>
      element(`span.${style ? "heat" : ""}.${isNext ? "next" : ""}`, { title, style }, name);
    return element("span.chips", { "aria-hidden": true }, this.chips.map(chip));
  }

  ignoreEvent() {
    return false;
  }
}

class HeatMarker extends GutterMarker {
  constructor(
    readonly run: Run,
    readonly line: Line,
  ) {
    super();
  }

  toDOM() {
    const { run, line } = this;
    if (!line.ran) return element("div.note", {}, "never");
    const title = `${run.amountInWords(line.own)}; run ${counted(line.count, "time")}`;
    return element("div.heat", { style: heat(warmth(run, line)), title }, shareText(run, line));
  }
}

/** A set of ranges that an effect replaces, and that otherwise follows its text through edits. */
function followingField<Ranges extends DecorationSet | RangeSet<HeatMarker>>(empty: Ranges) {
  const set = StateEffect.define<Ranges>();
  const field = StateField.define<Ranges>({
    create: () => empty,
    update: (ranges, { effects, changes }) =>
      effects.findLast((effect) => effect.is(set))?.value ?? (ranges.map(changes) as Ranges),
  });
  return { set, field };
}

const opcodes = followingField<DecorationSet>(Decoration.none);
const current = followingField<DecorationSet>(Decoration.none);
const heats = followingField<RangeSet<HeatMarker>>(RangeSet.empty);

export const margins = [
  colours,
  [opcodes, current].map(({ field }) => [field, EditorView.decorations.from(field)]),
  heats.field,
  gutter({ class: "heat-margin", markers: ({ state }) => state.field(heats.field) }),
];

function showChips({ state: { doc } }: EditorView, chips: Chip[]) {
  const lines = groups(
    chips.filter(({ line }) => line >= 1 && line <= doc.lines),
    ({ line }) => line,
  );
  const widgets = lines.map((chips) =>
    Decoration.widget({ widget: new Chips(chips), side: 1 }).range(doc.line(chips[0].line).to),
  );
  return opcodes.set.of(Decoration.set(widgets, true));
}

function chipText({ op, operands, meaning, fused }: Omit<ListedInstruction, "line">, cost = "") {
  const title = [`${op} ${operands}`, meaning, fused && `+ ${FUSED}`, cost];
  return { name: fused ? `+${op}` : op, title: title.filter(Boolean).join("\n") };
}

export function showOpcodes(view: EditorView, instructions: ListedInstruction[]) {
  const chips = instructions.map((instruction) => ({ line: instruction.line, ...chipText(instruction) }));
  view.dispatch({ effects: showChips(view, chips) });
}

/** Shows a run's costs on the text of one of its files, and marks the instruction that the stepper stands at. */
export function showCosts(view: EditorView, run: Run, file: SourceFile, next?: Instruction) {
  const { doc } = view.state;
  const lines = [...file.lines.values()].filter(({ number }) => number >= 1 && number <= doc.lines);
  const chip = (instruction: Instruction): Chip => {
    const { line, op, operands, fused, count, own } = instruction;
    const cost = `Run ${counted(count, "time")}: ${run.amountInWords(own)}`;
    return {
      line: line.number,
      ...chipText({ op: op.name, operands, meaning: op.meaning, fused }, cost),
      style: count ? heat(fraction(own, run.hottest[0].own)) : undefined,
      isNext: instruction === next,
    };
  };
  const markers = lines.map((line) => new HeatMarker(run, line).range(doc.line(line.number).from));
  const marks = next ? [Decoration.line({ class: "current" }).range(doc.line(next.line.number).from)] : [];
  const chips = showChips(
    view,
    lines.flatMap((line) => line.instructions.map(chip)),
  );
  view.dispatch({ effects: [chips, heats.set.of(RangeSet.of(markers, true)), current.set.of(Decoration.set(marks))] });
}

export function unmarkCurrent(view: EditorView) {
  view.dispatch({ effects: current.set.of(Decoration.none) });
}

/** The line of the last run that the cursor is on, however edits have moved it. */
export function lineAtCursor({ state }: EditorView) {
  const { from, to } = state.doc.lineAt(state.selection.main.head);
  const markers = state.field(heats.field).iter(from);
  return markers.from <= to ? markers.value?.line : undefined;
}
