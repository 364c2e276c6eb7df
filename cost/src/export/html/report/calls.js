// The flame graph with its controls: thread, direction, weight and search.

/** @import { Keys } from "../parts/dom.js" */
/** @import { Frame, Run } from "../parts/run.js" */
/** @import { Address, View } from "./address.js" */
import { Branch } from "../parts/branch.js";
import { byId, choices, element, fill } from "../parts/dom.js";
import { FlameGraph, nameMatches } from "../parts/flame.js";
import { hottestIn } from "../parts/model.js";
import { fraction, percent, sum } from "../parts/numbers.js";
import { viewOf } from "./address.js";
import { callersPanel } from "./callers.js";

/** @type {Record<Frame["kind"], { legend: string, hue: number, range: number, chroma: number }>} */
const FRAME_COLOURS = {
  own: { legend: "your code", hue: 60, range: 70, chroma: 0.11 },
  library: { legend: "library", hue: 250, range: 50, chroma: 0.07 },
  builtin: { legend: "built-in", hue: 160, range: 30, chroma: 0.09 },
  waiting: { legend: "waiting", hue: 315, range: 0, chroma: 0.08 },
  folded: { legend: "callers unknown", hue: 0, range: 0, chroma: 0 },
};

/** @type {(kind: Frame["kind"], shift: number) => string} */
function kindColour(kind, shift) {
  const { hue, range, chroma } = FRAME_COLOURS[kind];
  return `light-dark(oklch(0.86 ${chroma} ${hue + range * shift}), oklch(0.43 ${chroma * 0.85} ${hue + range * shift}))`;
}

/**
 * A bar's kind gives its colour, and its name the shade, so that neighbours differ.
 * @param {Branch} branch
 */
function branchColour({ parent, name, members }) {
  const hash = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 97, 0);
  return parent ? kindColour(members[0].frame.kind, hash / 97 - 0.5) : "var(--rule)";
}

export class Calls {
  #threads = byId("thread", HTMLSelectElement);
  #box = byId("flame-find", HTMLInputElement);
  /** @type {Frame[]} */
  #frames = [];
  /** @type {"running" | "wall"} */
  #weight = "running";
  /** What the graph was last drawn for. */
  #drawn = "";

  /**
   * @param {Run} run
   * @param {Address} address
   */
  constructor(run, address) {
    this.run = run;
    this.graph = new FlameGraph(byId("flame"), {
      width: (branch) => branch.value,
      colour: branchColour,
      facts: (branch) => `${run.amountInWords(branch.value)}, ${percent(fraction(branch.value, branch.path[0].value))}`,
      onZoom: (branch) => {
        address.push({
          zoom: branch.path
            .slice(1)
            .map(({ name }) => name)
            .join(";"),
          in: "calls",
        });
        this.#drawn = "";
      },
      onFocus: (branch) => this.#describe(branch),
    });
    /** @type {Keys} */
    this.keys = {
      ...this.graph.keys,
      f: () => this.#box.focus(),
      s: () => {
        const frame = this.#frameOf(this.graph.current);
        const place = frame?.callee ? hottestIn(frame.callee) : frame?.site;
        if (place) address.go(viewOf(place));
      },
    };

    /** @param {View} change */
    const regrow = (change) => address.go({ ...change, zoom: "", in: "calls" });
    const { threads, caveats } = run.data;
    const options = threads.map(([id, name]) => element("option", { value: id }, `Thread ${name}`));
    fill(this.#threads, element("option", { value: "" }, "All threads"), options).hidden = threads.length < 2;
    this.#threads.onchange = () => regrow({ thread: this.#threads.value });
    this.pressDirection = choices(byId("direction"), { "": "Top-down", up: "Bottom-up" }, (graph) => regrow({ graph }));
    this.pressWeight = choices(byId("weight"), { running: "Running", wall: "Wall clock" }, (weight) =>
      regrow({ weight }),
    );
    byId("weight").hidden = !run.frames.some((frame) => frame.kind === "waiting");
    this.#box.oninput = () => this.#search();
    this.#box.onfocus = () => this.#box.select();
    fill(byId("caveats"), caveats.join(" "));
  }

  /** @param {View} view */
  show({ thread = "", graph = "", weight = this.run.data.measure === "wall time" ? "wall" : "", zoom = "" }) {
    const wanted = [thread, graph, weight, zoom].join("\n");
    if (wanted === this.#drawn) return;
    this.#drawn = wanted;
    const { frames, data } = this.run;
    const index = data.threads.findIndex(([id]) => String(id) === thread);
    const bottomUp = graph === "up";
    this.#weight = weight === "wall" ? "wall" : "running";
    this.#frames = frames.filter((frame) => index < 0 || frame.thread === index);
    this.#threads.selectedIndex = index + 1;
    this.pressDirection(bottomUp ? "up" : "");
    this.pressWeight(this.#weight);

    const name = index < 0 ? "whole run" : `thread ${data.threads[index][1]}`;
    this.graph.draw(Branch.root(name, this.#frames, { bottomUp, weight: this.#weight }).follow(zoom.split(";")));
    const kinds = new Set(this.#frames.filter((frame) => frame[this.#weight].total).map((frame) => frame.kind));
    fill(
      byId("flame-legend"),
      bottomUp
        ? "The second row is where cost arose, and each bar's callers are under it."
        : "Each bar's callees are under it.",
      this.#weight === "wall" && " Waiting is summed over threads.",
      [...kinds].map((kind) =>
        element("span.key", { style: `--colour:${kindColour(kind, 0)}` }, FRAME_COLOURS[kind].legend),
      ),
    );
    this.#search();
  }

  reveal() {
    byId("calls-card").scrollIntoView({ block: "nearest" });
    if (!document.activeElement?.matches(".choices *")) this.graph.focus(this.graph.current);
  }

  /**
   * A frame of a bar's function or, for the root, of the costliest function.
   * @param {Branch | undefined} branch
   */
  #frameOf(branch) {
    if (branch?.parent) return branch.members[0].frame;
    const own = (/** @type {Frame} */ frame) => frame.running.own;
    return this.#frames.length ? this.#frames.reduce((a, b) => (own(b) > own(a) ? b : a)) : undefined;
  }

  /** @param {Branch} branch */
  #describe(branch) {
    const name = this.#frameOf(branch)?.name;
    const frames = this.#frames.filter((frame) => frame.name === name);
    fill(byId("callers"), frames.length > 0 && callersPanel(this.run, frames, this.#weight, !this.#threads.value));
  }

  /** Marks the functions that match, and says how much ran in them or under them. */
  #search() {
    const query = this.#box.value.trim();
    const under = new Set();
    for (const frame of this.#frames) if (nameMatches(frame.name, query) || under.has(frame.parent)) under.add(frame);
    const cost = (/** @type {Frame[]} */ frames) => sum(frames, (frame) => frame[this.#weight].own);
    const share = percent(fraction(cost([...under]), cost(this.#frames)));
    fill(byId("flame-found"), query && (under.size ? `${share} in or under the matches` : "No such function"));
    this.graph.mark(query);
  }
}
