// Draws frames on the left and the heap on the right, with an arrow for each pointer.

import { element, fill, note } from "../../src/export/html/parts/dom.js";
import { counted, size } from "../../src/export/html/parts/numbers.js";
import type { HeapObject, Picture, Slot } from "./picture.js";

const SVG = "http://www.w3.org/2000/svg";

/** Each object after the one that first leads to it, so that a list reads downwards. */
function inReadingOrder({ frames, globals, heap }: Picture) {
  const unplaced = new Map(heap.objects.map((object) => [object.id, object]));
  function from(id: number | null): HeapObject[] {
    const object = unplaced.get(id ?? -1);
    if (!object) return [];
    unplaced.delete(object.id);
    return [
      object,
      ...(object.kind === "slice" ? from(object.array) : []),
      ...object.members.flatMap(({ target }) => from(target)),
    ];
  }
  const roots = frames
    .toReversed()
    .flatMap(({ slots, building }) => [...slots, ...building.flatMap((open) => open.slots)]);
  return [...[...globals, ...roots].flatMap(({ target }) => from(target)), ...unplaced.values()];
}

export class Diagram {
  #arrows = document.createElementNS(SVG, "svg");
  /** What each slot and each count showed, in the last picture and in this one. */
  #before = new Map<string, string>();
  #now = new Map<string, string>();

  constructor(private pane: HTMLElement) {
    new ResizeObserver(() => this.#drawArrows()).observe(pane);
  }

  draw(picture: Picture) {
    const { frames, depth, globals, heap, focus } = picture;
    [this.#before, this.#now] = [this.#now, new Map()];
    const stack = frames.toReversed().flatMap(({ index, function: name, slots, building }) => {
      const key = `${focus?.thread} ${depth - index}`;
      return [
        this.#box(index === focus?.frame ? "focused" : "", name, this.#slots(`${key} ${name}`, slots)),
        ...building.map(({ callee, slots }, level) =>
          this.#box("building", `being built for ${callee}`, this.#slots(`${key} ${level}`, slots)),
        ),
      ];
    });
    fill(
      this.pane,
      element(
        "div.stack",
        {},
        element("h3", {}, focus ? `Frames of thread ${focus.thread}` : "No thread is left"),
        globals.length > 0 && this.#box("", "globals", this.#slots("globals", globals)),
        depth > frames.length && note(`${counted(depth - frames.length, "more frame")} not drawn`),
        stack,
      ),
      element(
        "div.stack.heap",
        {},
        element("h3", {}, `Heap: ${size(heap.bytes)} in use, ${counted(heap.freed, "object")} freed`),
        inReadingOrder(picture).map((object) => this.#object(object)),
        heap.has_more && note("More objects are not drawn."),
      ),
      this.#arrows,
    );
    this.#drawArrows();
  }

  /** Remembers what something shows, and says whether the last picture showed it otherwise. */
  #changed(key: string, shown: string) {
    this.#now.set(key, shown);
    return this.#before.has(key) && this.#before.get(key) !== shown;
  }

  #box(style: string, title: string | (HTMLElement | string)[], content: (HTMLElement | false)[]) {
    return element("div.box", { class: `box ${style}` }, element("div.title", {}, title), content);
  }

  #slots(owner: string, slots: Slot[]) {
    return slots.map(({ name, role, type, value, target, in_use }) => {
      const shown = target == null ? value : `#${target}`;
      const changed = this.#changed(`${owner} ${name}`, shown);
      const attributes = { "data-target": target, title: `${name}: ${type}, ${role}\n${value}` };
      return (
        in_use &&
        element(
          `div.slot.${role}`,
          attributes,
          element("span.name", {}, name),
          element(changed ? "mark.clip" : "span.clip", {}, shown),
        )
      );
    });
  }

  #object(object: HeapObject) {
    const { id, type, references, bytes, members, more } = object;
    const count = counted(references, "ref");
    const title = [
      element("span.clip", { title: `${type}, ${size(bytes)}` }, `#${id} ${object.kind === "slice" ? "slice" : type}`),
      element(
        this.#changed(`#${id}`, count) ? "mark.references" : "span.references",
        { title: "Its reference count" },
        count,
      ),
    ];
    const line = (text: string, target?: number | null) => element("div.slot", { "data-target": target }, text);
    const waiting = (threads: number[], what: string) =>
      threads.length > 0 && line(`waiting to ${what}: thread ${threads.join(", ")}`);
    const facts =
      object.kind === "string"
        ? [line(object.value)]
        : object.kind === "slice"
          ? [line(`shares [${object.start}:${object.start + object.length}]`, object.array)]
          : object.kind === "channel"
            ? [
                line(`holds ${members.length + more} of ${object.capacity}`),
                waiting(object.senders, "send"),
                waiting(object.receivers, "receive"),
              ]
            : [];
    const box = this.#box("", title, [
      ...facts,
      ...this.#slots(`#${id}`, members),
      more > 0 && line(`… and ${more} more`),
    ]);
    box.dataset.object = String(id);
    return box;
  }

  #drawArrows() {
    const origin = this.pane.getBoundingClientRect();
    const arrows = [...this.pane.querySelectorAll<HTMLElement>("[data-target]")].flatMap((slot) => {
      const target = this.pane.querySelector(`[data-object="${slot.dataset.target}"] .title`);
      if (!target) return [];
      const [from, to] = [slot, target].map((end) => end.getBoundingClientRect());
      const [y1, y2] = [from, to].map(({ top, height }) => top + height / 2 - origin.top);
      // From a frame an arrow crosses to an object's left edge. Within the heap it loops out to the right.
      const loops = slot.closest(".heap") != null;
      const [x1, x2] = [from.right - origin.left, (loops ? to.right : to.left) - origin.left];
      const bend = loops ? Math.min(44, 20 + Math.abs(y2 - y1) / 8) : (x2 - x1) / 2;
      const back = loops ? 1 : -1;
      const path = document.createElementNS(SVG, "path");
      const curve = `M${x1},${y1} C${x1 + bend},${y1} ${x2 + back * bend},${y2} ${x2},${y2}`;
      path.setAttribute("d", `${curve} m${6 * back},-4 l${-6 * back},4 l${6 * back},4`);
      slot.onmouseenter = slot.onmouseleave = ({ type }) => path.classList.toggle("followed", type === "mouseenter");
      return [path];
    });
    fill(this.#arrows, arrows);
  }
}
