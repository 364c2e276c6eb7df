// The sortable tables.

const ownColumns = [column(data.timed ? "Self" : "Opcodes", (row) => row.own, amount), shareColumn((row) => shareOf(row.own))];
const lineColumns = [placeColumn((line) => line), textColumn((line) => line)];
const each = (cost, times) => (times ? cost / times : null);

const TABLES = {
  Lines: () => sortableTable([
    column("Count", (line) => line.count, count),
    ...ownColumns,
    column("With calls", (line) => line.total, amount),
    column("Blocked", (line) => line.blocked || null, time),
    column("p50", (line) => line.spread?.p50, resolved),
    column("p99", (line) => line.spread?.p99, resolved),
    column("Spread", (line) => line.spread && each(line.spread.p99, line.spread.p50), (_, line) => line.spread && histogram(line.spread)),
    ...lineColumns,
  ], hottestLines, "Share"),

  Functions: () => sortableTable([
    column("Calls", (fn) => fn.calls, count),
    ...ownColumns,
    column("With calls", (fn) => fn.total, amount),
    column("Self a call", (fn) => each(fn.own, fn.calls), amount),
    column("Total a call", (fn) => each(fn.total, fn.calls), amount),
    column("Function", (fn) => fn.name, (_, fn) => functionLink(fn), ".mono"),
    column("File", (fn) => fn.file.path, undefined, ".mono.wide"),
  ], functions.filter((fn) => fn.calls || fn.total), "Share"),

  Opcodes: () => sortableTable([
    column("Opcode", (op) => op.name, undefined, ".mono"),
    column("Count", (op) => op.count, count),
    ...ownColumns.slice(data.timed ? 0 : 1),
    column("Mean", (op) => (op.max == null ? null : op.own / op.count), time),
    column("Max", (op) => op.max, resolved),
    column("What it does", (op) => op.meaning, undefined, ".wide"),
  ], opcodes.filter((op) => op.count), "Share"),

  Memory() {
    const bytes = sum(lines, (line) => line.bytes);
    return sortableTable([
      column("Allocations", (line) => line.allocations, count),
      column("Bytes", (line) => line.bytes, size),
      shareColumn((line) => shareOf(line.bytes, bytes)),
      ...lineColumns,
    ], lines.filter((line) => line.allocations), "Share");
  },

  Coverage: () => sortableTable([
    column("Ran", (line) => (line.ran ? "in part" : "never"), undefined, ".words"),
    column("Instructions", (line) => line.ran, (ran, line) => `${ran} of ${line.instructions.length}`),
    column("Function", (line) => line.owner.name, undefined, ".mono"),
    ...lineColumns,
  ], lines.filter((line) => line.ran < line.instructions.length), "Line"),

  VM: () => sortableTable([
    column("Count", (part) => part.times, count),
    column("Time", (part) => (data.timed ? part.ns : null), time),
    shareColumn((part) => part.share),
    column("Part", (part) => part.name, undefined, ".wide"),
  ], data.parts.map(([name, times, ns, share]) => ({ name, times, ns, share })), "Share", 40),
};

function startTables() {
  const tabs = Object.entries(TABLES).map(([name, build]) => element("button", {
    onclick() {
      for (const tab of tabs) tab.setAttribute("aria-pressed", tab === this);
      byId("table").replaceChildren(build());
    },
  }, name));
  byId("tabs").append(...tabs);
  tabs[0].click();
}
