// Formatting and small pieces of page. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);

/** An element from `tag.class.class`, its attributes and `on…` handlers, and its children. */
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child != null && child !== false) node.append(child);
  return node;
}

/** Runs the action for a key, unless a modifier makes it the browser's. */
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const typing = event.target !== target && event.target.matches("input, select");
    const pressing = event.target.matches("button") && ["Enter", " "].includes(event.key);
    if (!actions[event.key] || typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function time(ns) {
  if (ns == null) return "";
  if (ns < 0.005) return "0 ns";
  if (ns < 99.995) return `${ns.toFixed(2)} ns`;
  if (ns < 999.5) return `${ns.toFixed(0)} ns`;
  const [scale, unit] = ns < 999995 ? [1e3, "us"] : ns < 999995e3 ? [1e6, "ms"] : [1e9, "s"];
  return `${(ns / scale).toFixed(2)} ${unit}`;
}

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 2 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const digits = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const count = (number) => (number == null ? "" : digits.format(number));
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const amount = data.timed ? time : count;
const amountInWords = data.timed ? time : (cost) => counted(cost, "opcode");
const heat = (share) => `--heat:${Math.sqrt(share).toFixed(3)};`;
const link = (text, onclick) => element("button.link", { onclick }, text);
const lineLink = (line) => link(line.place, () => source.visit(line));
const functionLink = (fn) => link(fn.name, () => source.visit(costliestFirst(fn.lines)[0]));
const note = (text) => element("p.note.padded", {}, text);

/** A single execution's time, marked if the clock cannot resolve it. */
function resolved(ns) {
  const title = `Below the clock's step of ${time(data.step)}, so noise`;
  return ns != null && ns < data.step ? element("span.noise", { title }, time(ns)) : time(ns);
}

function histogram({ bins }) {
  const tallest = most(bins, (passes) => passes);
  return element("div.histogram", { role: "img", "aria-label": "Histogram of time for one pass" },
    bins.map((passes) => element("div", {
      title: `${count(passes)} of ${count(sum(bins, (n) => n))} passes`,
      style: `height:${passes ? Math.max(6, (100 * passes) / tallest) : 0}%`,
    })));
}

/** A column shows `show(value(row), row)` and sorts by the value. Text columns have a `style`. */
const column = (title, value, show = (text) => text, style = "") => ({ title, value, show, style });

function shareColumn(share) {
  const show = (value) => value != null && [percent(value), element("span.meter", { style: `--fill:${percent(value)}` })];
  return column("Share", share, show);
}

/** The columns that have a value in some row. */
const filled = (columns, rows) => columns.filter(({ value }) => rows.some((row) => (value(row) ?? "") !== ""));

function table(columns, rows, header = ({ title, style }) => element(`th${style}`, {}, title)) {
  const cell = (row, { value, show, style }) => element(`td${style}`, {}, show(value(row), row));
  return element("table", {},
    element("thead", {}, element("tr", {}, columns.map(header))),
    element("tbody", {}, rows.map((row) => element("tr", {}, columns.map((each) => cell(row, each))))));
}

/** A table that sorts by any column, and shows more of its rows on request. */
function sortableTable(allColumns, rows, firstOrder, shown = 15) {
  const columns = filled(allColumns, rows);
  const holder = element("div", {});
  let order = columns.find(({ title }) => title === firstOrder);
  let descending = !order?.style;

  function header(each) {
    const onclick = () => {
      descending = each === order ? !descending : !each.style;
      order = each;
      draw();
      holder.querySelector("[aria-sort] button").focus();
    };
    const direction = each === order ? (descending ? "descending" : "ascending") : null;
    return element(`th${each.style}`, { "aria-sort": direction }, element("button", { onclick }, each.title));
  }

  function showMore() {
    shown += 200;
    draw();
    [...holder.querySelectorAll("button")].pop().focus({ preventScroll: true });
  }

  function draw() {
    const keyed = rows.map((row) => [order?.value(row) ?? -1, row]);
    keyed.sort(([a], [b]) => ((a > b) - (a < b)) * (descending ? -1 : 1));
    holder.replaceChildren(table(columns, keyed.slice(0, shown).map(([, row]) => row), header));
    if (rows.length > shown) holder.append(note(link(`Show more of ${count(rows.length)} rows`, showMore)));
  }

  if (!rows.length) return note("None.");
  draw();
  return holder;
}

const placeColumn = (lineOf) => column(
  "Line", (row) => lineOf(row).file.index * 2 ** 32 + lineOf(row).number, (_, row) => lineLink(lineOf(row)), ".mono");
const textColumn = (lineOf) => column("Source", (row) => lineOf(row).text, (text) => text.slice(0, 300), ".mono.wide");

/** A sentence on some calls. A recursive call's cost is counted in the outermost one. */
function callFacts({ calls, total, recursive }) {
  const facts = [counted(calls, "call"), total > 0 && amountInWords(total), recursive && "recursive"];
  return [" ", element("span.note", {}, facts.filter(Boolean).join(", "))];
}

const calleeName = (edge) => (edge.callee ? functionLink(edge.callee) : edge.name);
