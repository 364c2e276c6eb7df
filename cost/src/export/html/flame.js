// The flame graph: callers above, callees below, each as wide as its cost.

/** Joins the frames of one thread, or of all, that have the same path of functions. */
function flameTree(thread) {
  const nodes = [];
  function add(parent, fn, name) {
    const node = { parent, fn, name, own: 0, total: 0, calls: 0, children: new Map() };
    parent?.children.set(fn ?? name, node);
    nodes.push(node);
    return node;
  }
  const child = (parent, fn, name) => parent.children.get(fn ?? name) ?? add(parent, fn, name);
  const root = add(null, null, thread < 0 ? "whole run" : `thread ${data.threads[thread]}`);
  const nodeOfFrame = [];
  data.frames.forEach(([parent, index, frameThread, calls, own, folded], frame) => {
    if (thread >= 0 && thread !== frameThread) return;
    const above = nodeOfFrame[parent] ?? (folded ? child(root, null, "(callers folded)") : root);
    const node = nodeOfFrame[frame] = child(above, functions[index], functions[index].name);
    node.own += own;
    node.calls += calls;
  });
  for (const node of nodes.reverse()) {
    node.total += node.own;
    if (node.parent) node.parent.total += node.total;
  }
  return root;
}

const flame = {
  ROW: 24,
  /** What is deeper or narrower than this shows on zooming in. */
  MOST_ROWS: 30,
  NARROWEST: 0.002,
  MOST_CALLERS: 5,
  pane: byId("flame"),
  root: null,
  current: null,
  buttons: new Map(),

  start() {
    const threads = byId("thread");
    threads.append(...["All threads", ...data.threads.map((id) => `Thread ${id}`)].map((name) => element("option", {}, name)));
    threads.hidden = data.threads.length < 2;
    threads.onchange = () => this.zoom(this.root = flameTree(threads.selectedIndex - 1));
    const beside = (step) => () => {
      const row = this.drawnChildren(this.current.parent);
      this.focus(row[row.indexOf(this.current) + step]);
    };
    onKeys(this.pane, {
      ArrowUp: () => this.focus(this.current.parent),
      ArrowDown: () => this.focus(this.drawnChildren(this.current)[0]),
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
      Escape: () => this.choose(this.root),
      s: () => this.current.fn && source.visit(costliestFirst(this.current.fn.lines)[0]),
    });
    byId("caveats").textContent = data.caveats.join(" ");
    threads.onchange();
  },

  sortedChildren: (node) => [...(node?.children.values() ?? [])].sort((a, b) => b.total - a.total),

  drawnChildren(node) {
    return this.sortedChildren(node).filter((child) => this.buttons.has(child));
  },

  zoom(top) {
    const callers = [];
    for (let node = top.parent; node; node = node.parent) callers.push(node);
    const above = callers.length > this.MOST_CALLERS ? [...callers.slice(0, this.MOST_CALLERS - 1), this.root] : callers;
    this.buttons = new Map(above.reverse().map((node, row) => [node, this.button(node, row, 0, 1, ".above")]));

    const pending = [[top, above.length, 0, 1]];
    for (const [node, row, left, width] of pending) {
      this.buttons.set(node, this.button(node, row, left, width, ""));
      let edge = left;
      for (const child of row - above.length < this.MOST_ROWS ? this.sortedChildren(node) : []) {
        const part = shareOf(child.total, top.total);
        if (part >= this.NARROWEST) pending.push([child, row + 1, edge, part]);
        edge += part;
      }
    }
    this.pane.replaceChildren(...this.buttons.values());
    // The graph never shrinks, so that the page does not move under the pointer.
    this.pane.style.height = `${Math.max(this.pane.offsetHeight, (pending.at(-1)[1] + 1) * this.ROW)}px`;
    this.describe(top);
  },

  button(node, row, left, width, style) {
    const facts = `${amountInWords(node.total)}, ${percent(shareOf(node.total, this.root.total))}`;
    return element(`button.heat${style}`, {
      tabindex: -1,
      title: `${node.name}: ${facts}`,
      style: `${heat(shareOf(node.own))}top:${row * this.ROW}px;left:${left * 100}%;width:${width * 100}%`,
      onclick: () => this.choose(node),
      onfocus: () => this.describe(node),
    }, width > 0.15 ? `${node.name} · ${facts}` : width > 0.02 ? node.name : "");
  },

  choose(node) {
    this.zoom(node);
    this.focus(node);
    if (node.fn?.lines.length) source.show(costliestFirst(node.fn.lines)[0]);
  },

  focus(node) {
    this.buttons.get(node)?.focus();
  },

  /** Makes a node the graph's one tab stop, and shows its function's callers and callees. */
  describe(node) {
    this.buttons.get(this.current)?.setAttribute("tabindex", -1);
    this.buttons.get(node).setAttribute("tabindex", 0);
    this.current = node;
    const fn = node.fn ?? hottestLines[0]?.owner;
    if (!fn) return;
    const item = (name) => (edge) => element("p", {}, name(edge), " at ", lineLink(edge.line), callFacts(edge));
    const list = (title, edges, name) => element("div", {}, element("h3", {}, title),
      [...edges].sort((a, b) => b.total - a.total).slice(0, 8).map(item(name)),
      edges.length > 8 && element("p.note", {}, `and ${edges.length - 8} more`));
    byId("callers").replaceChildren(
      list("Called from", fn.callers, (edge) => functionLink(edge.line.owner)),
      element("div", {}, element("h3", {}, node.fn ? "Function" : "Function of the hottest line"),
        element("p.mono", {}, functionLink(fn), ` ${fn.file.name}:${fn.number}`),
        element("p", {}, `${counted(fn.calls, "call")}; self ${amountInWords(fn.own)}, total ${amountInWords(fn.total)}`),
        node.fn && element("p.note", {}, `On this path: ${counted(node.calls, "call")}, ${amountInWords(node.total)}`)),
      list("Calls", fn.callees, calleeName));
  },
};
