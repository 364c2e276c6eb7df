// The source with its heat margin. A long file is drawn a block at a time, near the window only.

const KEYWORDS = "adt|alt|array|big|break|byte|case|chan|con|continue|cyclic|do|else|exception|exit|fixed|fn|for|hd|if"
  + "|implement|import|include|int|len|list|load|module|nil|of|or|pick|raise|raises|real|ref|return|self|spawn"
  + "|string|tagof|tl|to|type|while";
const TOKEN = new RegExp(`(#.*)|("(?:\\\\.|[^"\\\\])*"?|'(?:\\\\.|[^'\\\\])*'?|\\b\\d[\\w.]*)|\\b(?:${KEYWORDS})\\b`, "g");
const LONGEST_COLOURED = 2000;

function coloured(text) {
  if (text.length > LONGEST_COLOURED) return text;
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = match[1] ? "comment" : match[2] ? "literal" : "keyword";
    pieces.push(text.slice(end, match.index), element(`span.${kind}`, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

const INSTRUCTION_COLUMNS = [
  column("Opcode", (i) => i.op.name, (name, i) => element("b", { title: `${name} ${i.operands}` }, name), ".mono"),
  column("Count", (i) => i.count, count),
  column("Mean", (i) => i.mean ?? (data.timed && i.count ? "never timed" : null), (ns) => (ns?.length ? ns : time(ns))),
  column("Min", (i) => i.min, resolved),
  column("Max", (i) => i.max, resolved),
  column("Deviation", (i) => i.deviation, resolved),
  { ...shareColumn((i) => shareOf(i.own, i.line.own)), title: "Of line" },
  column("What it does", (i) => i.op.meaning, undefined, ".words"),
];

/** What a line opens into: its opcodes, how its time varied, and what it called. */
function opened(line) {
  const { spread } = line;
  const [heaviest] = costliestFirst(line.instructions);
  const fact = (text) => element("p.note", {}, text);
  return element("div.opened", { role: "group" },
    element("div", {},
      table(filled(INSTRUCTION_COLUMNS, line.instructions), line.instructions),
      data.timed && heaviest.own > 0 && heaviest.op.slowBecause
        && fact([element("b", {}, `What ${heaviest.op.name} pays for. `), heaviest.op.slowBecause])),
    element("div.facts", {},
      spread && [
        histogram(spread),
        element("p.note.ends", {}, element("span", {}, time(spread.low)), element("span", {}, time(spread.high))),
        element("p", {}, "p50 ", resolved(spread.p50), ", p99 ", resolved(spread.p99)),
      ],
      line.total != null && fact(`${amountInWords(line.total)} with its calls`),
      line.blocked > 0 && fact(`Blocked for ${time(line.blocked)}`),
      line.allocations > 0 && fact(`${counted(line.allocations, "allocation")}, ${size(line.bytes)}`),
      line.callees.map((edge) => element("p", {}, calleeName(edge), callFacts(edge)))));
}

const source = {
  BLOCK_LINES: 100,
  /** A shorter file is drawn whole, so that the browser can search and print it. */
  WHOLE_FILE_LINES: 2000,
  pane: byId("source"),
  file: null,
  cursor: 0,
  blocks: [],
  open: new Set(),
  observer: null,

  start() {
    byId("file").append(...files.map((file) => element("option", {}, file.path)));
    byId("file").onchange = (event) => this.showHottest(files[event.target.selectedIndex]);
    onKeys(byId("find"), { Enter: () => this.find(byId("find")), Escape: () => this.pane.focus() });
    const toggle = (open) => () => this.toggle(this.cursor, open);
    const [down, up] = [() => this.step(1), () => this.step(-1)];
    onKeys(this.pane, {
      ArrowDown: down, j: down, ArrowUp: up, k: up,
      Enter: toggle(), " ": toggle(), ArrowRight: toggle(true), ArrowLeft: toggle(false),
      Home: () => this.moveTo(1), End: () => this.moveTo(this.file.text.length),
    });
    byId("hottest").append(...hottestLines.slice(0, 30).map((line) => (
      element("button", { onclick: () => this.show(line) },
        element("span.heat", { style: this.heatOf(line) }, percent(shareOf(line.own))),
        element("span.note.clip", {}, `${line.place} in ${line.owner.name}`),
        element("span.note", {}, amount(line.own)),
        element("span.mono.clip", {}, line.text.slice(0, 100))))));
    const first = files[data.firstFile ?? 0];
    if (first) this.showHottest(first);
  },

  heatOf: (line) => heat(shareOf(line.own, hottestLines[0].own)),

  load(file) {
    if (file === this.file) return;
    this.file = file;
    byId("file").selectedIndex = file.index;
    this.observer?.disconnect();
    this.observer = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) this[isIntersecting ? "fill" : "empty"](target);
    }, { root: this.pane, rootMargin: "1500px" });

    this.blocks = [];
    for (let first = 1; first <= file.text.length; first += this.BLOCK_LINES) {
      const length = Math.min(this.BLOCK_LINES, file.text.length + 1 - first);
      const block = element("div", { role: "none", style: `height:calc(var(--row) * ${length})` });
      this.blocks.push(Object.assign(block, { numbers: Array.from({ length }, (_, index) => first + index) }));
      if (file.text.length > this.WHOLE_FILE_LINES) this.observer.observe(block);
      else this.fill(block);
    }
    const titles = ["share", data.timed ? "self" : "opcodes", "count", "line"].map((title) => element("span", {}, title));
    this.pane.replaceChildren(element("div.row.titles", { "aria-hidden": true }, titles), ...this.blocks);
    this.drawMap();
  },

  drawMap() {
    const marked = hottestLines.filter((line) => line.file === this.file).slice(0, 100);
    byId("map").replaceChildren(...marked.reverse().map((line) => element("div", {
      title: `${line.place}: ${percent(shareOf(line.own))}`,
      style: `top:${percent(0.99 * shareOf(line.number, this.file.text.length))};`
        + `opacity:${0.1 + Math.sqrt(shareOf(line.own, hottestLines[0].own))}`,
      onclick: () => this.show(line),
    })));
  },

  fill(block) {
    if (block.firstChild) return;
    block.append(...block.numbers.map((number) => this.item(number)));
    block.style.height = "";
  },

  empty(block) {
    if (!block.firstChild) return;
    block.style.height = `${block.offsetHeight}px`;
    block.replaceChildren();
  },

  item(number) {
    const line = this.file.lines.get(number);
    const onclick = () => {
      this.moveTo(number);
      if (getSelection().isCollapsed) this.toggle(number);
    };
    const row = element(`div.row${line ? ".code" : ""}${line && !line.ran ? ".never" : ""}`, { onclick },
      line?.ran ? element("span.heat", { style: this.heatOf(line) }, percent(shareOf(line.own))) : element("span", {}),
      element("span", {}, line?.ran ? amount(line.own) : ""),
      element("span", {}, !line ? "" : !line.ran ? "never" : line.count < 1e8 ? count(line.count) : line.count.toExponential(2)),
      element("span", {}, String(number)),
      element("code", {}, coloured(this.file.text[number - 1])));
    const open = this.open.has(line);
    return element("div", {
      id: `line-${number}`, role: "treeitem", "aria-selected": number === this.cursor, "aria-expanded": line ? open : null,
    }, row, open && opened(line));
  },

  /** Opens or closes a line's opcodes. */
  toggle(number, open) {
    const line = this.file.lines.get(number);
    if (!line) return;
    this.open[open ?? !this.open.has(line) ? "add" : "delete"](line);
    byId(`line-${number}`)?.replaceWith(this.item(number));
  },

  /** Puts the cursor on a line of the current file, and scrolls the pane, not the page, to it. */
  moveTo(wanted) {
    byId(`line-${this.cursor}`)?.setAttribute("aria-selected", false);
    this.cursor = Math.max(1, Math.min(wanted, this.file.text.length));
    const at = Math.floor((this.cursor - 1) / this.BLOCK_LINES);
    this.blocks.slice(Math.max(0, at - 1), at + 2).forEach((block) => this.fill(block));
    const item = byId(`line-${this.cursor}`);
    item.setAttribute("aria-selected", true);
    this.pane.setAttribute("aria-activedescendant", item.id);
    const [top, height] = [item.offsetTop - this.pane.scrollTop, this.pane.clientHeight];
    if (top < item.firstChild.offsetHeight || top + item.offsetHeight > height) {
      this.pane.scrollTop = item.offsetTop - Math.max(44, (height - item.offsetHeight) / 2);
    }
    const line = this.file.lines.get(this.cursor);
    if (line?.ran) drawPile(line);
  },

  /** Moves to the next line that has code. */
  step(direction) {
    for (let number = this.cursor + direction; number >= 1 && number <= this.file.text.length; number += direction) {
      if (this.file.lines.has(number)) return this.moveTo(number);
    }
  },

  stepByHeat(direction) {
    const next = hottestLines[hottestLines.indexOf(this.file.lines.get(this.cursor)) + direction];
    if (!next) return;
    this.toggle(this.cursor, false);
    this.visit(next);
  },

  show(line) {
    this.load(line.file);
    this.toggle(line.number, true);
    this.moveTo(line.number);
  },

  showHottest(file) {
    const hottest = hottestLines.find((line) => line.file === file);
    this.load(file);
    if (hottest) this.show(hottest);
    else this.moveTo(1);
  },

  /** Shows a line, and brings the reader to it from elsewhere on the page. */
  visit(line) {
    if (line) this.show(line);
    byId("source-card").scrollIntoView({ block: "nearest" });
    this.pane.focus({ preventScroll: true });
  },

  find(input) {
    const wanted = input.value.toLowerCase();
    const matches = (text) => text.toLowerCase().includes(wanted);
    const later = this.file.text.findIndex((text, index) => index >= this.cursor && matches(text));
    const number = /^\d+$/.test(wanted) ? Number(wanted) : (later < 0 ? this.file.text.findIndex(matches) : later) + 1;
    input.setCustomValidity(number ? "" : "Not in this file");
    if (number) this.moveTo(number);
    else input.reportValidity();
  },
};
