// Two pictures: how cost piles up, and the outliers on a time line.

const NARROWEST_PIECE = 0.004;

/** One row of the pile. Pieces too narrow to see are joined at its end. */
function pileRow(items, chosen, label, lineOf) {
  const whole = sum(items, (item) => item.own);
  const shown = items.filter((item) => item === chosen || shareOf(item.own, whole) >= NARROWEST_PIECE);
  const piece = (item) => {
    const share = shareOf(item.own, whole);
    const onclick = lineOf && (() => {
      source.show(lineOf(item));
      byId("pile").querySelectorAll(".chosen")[item.lines ? 1 : 0]?.focus();
    });
    return element(`${lineOf ? "button" : "span"}.heat${item === chosen ? ".chosen" : ""}`, {
      title: `${label(item)}: ${amountInWords(item.own)}, ${percent(share)}`,
      style: `${heat(share)}width:${share * 100}%`,
      onclick,
    }, share > 0.12 ? `${label(item)} · ${amount(item.own)}` : share > 0.025 ? label(item) : "");
  };
  const left = shareOf(sum(shown.slice(0, shown.indexOf(chosen)), (item) => item.own), whole);
  const right = left + shareOf(chosen?.own ?? 0, whole);
  const outline = `polygon(0 0, 100% 0, ${right * 100}% 100%, ${left * 100}% 100%)`;
  return {
    whole,
    funnel: chosen && element("div.funnel", { style: `clip-path:${outline}` }),
    pieces: element("div.pieces", {}, shown.map(piece), element("span.heat", { title: "All the rest", style: `${heat(0)}flex:1` })),
  };
}

function drawPile(line) {
  const ran = (items) => items.filter((item) => item.own > 0 || item.count > 0 || item.calls > 0);
  const levels = [
    ["Opcodes", `of line ${line.number}`, pileRow(ran(line.instructions), null, (i) => i.op.name)],
    ["Lines", `of ${line.owner.name}`, pileRow(ran(line.owner.lines), line, ({ number }) => `line ${number}`, (each) => each)],
    ["Functions", "of the run", pileRow(ran(functions), line.owner, (fn) => fn.name, (fn) => costliestFirst(fn.lines)[0] ?? line)],
  ];
  byId("pile").replaceChildren(...levels.flatMap(([what, where, { whole, funnel, pieces }]) => [
    funnel,
    element("div.level", {}, element("span.clip", {}, element("b", {}, what), ` ${where}`), element("span.note", {}, amount(whole))),
    pieces,
  ]).filter(Boolean));
}

const CAUSE_COLOURS = ["#e4572e", "#3a86d4", "#2aa876", "#a56bd8", "#d9a512", "#8a8f99"];

function describeOutlier(outlier) {
  byId("outlier").replaceChildren(
    element("p", {}, element("b", {}, time(outlier.took)), ` in ${outlier.op.name} at `, lineLink(outlier.line),
      `, ${time(outlier.at)} into the run: ${outlier.cause}`),
    element("p.note.mono", {}, outlier.neighbours));
}

/** Time runs across; duration goes up, a power of ten at a time. */
function timeline(colourOf) {
  const power = (outlier) => Math.log10(Math.max(1, outlier.took));
  const high = Math.floor(most(outliers, power)) + 1;
  const low = Math.floor(high - most(outliers, (outlier) => high - power(outlier)));
  const end = Math.max(data.wall ?? 0, most(outliers, (outlier) => outlier.at));
  const top = (value) => `top:${((high - value) / (high - low)) * 100}%;`;

  const dots = [...outliers].sort((a, b) => a.at - b.at).map((outlier, index) => element("button.dot", {
    tabindex: index ? -1 : 0,
    "aria-label": `${time(outlier.took)} at ${outlier.line.place}: ${outlier.cause}`,
    style: `${top(power(outlier))}left:${shareOf(outlier.at, end) * 100}%;${colourOf(outlier.kind)}`,
    onfocus: () => describeOutlier(outlier),
    onmouseenter: () => describeOutlier(outlier),
    onclick: () => source.visit(outlier.line),
  }));
  const powers = Array.from({ length: high - low + 1 }, (_, index) => low + index);
  const plot = element("div.plot", {},
    powers.map((value) => element("div.grid.note", { style: top(value) }, element("span", {}, time(10 ** value).replace(".00", "")))),
    [0, 0.25, 0.5, 0.75, 1].map((part) => element("span.tick.note", { style: `left:${part * 100}%` }, time(end * part))),
    dots);
  const beside = (step) => () => dots[dots.indexOf(document.activeElement) + step]?.focus();
  onKeys(plot, { ArrowLeft: beside(-1), ArrowRight: beside(1) });
  return plot;
}

function startOutliers() {
  if (!outliers.length) {
    return byId("outliers").append(note(data.timed ? "None was recorded." : "Nothing was timed."));
  }
  const kinds = [...new Set(outliers.map((outlier) => outlier.kind))];
  const colourOf = (kind) => `--colour:${CAUSE_COLOURS[kinds.indexOf(kind)]}`;
  byId("legend").append(...kinds.flatMap((kind) => [element("span.dot", { style: colourOf(kind) }), kind]));
  byId("timeline").append(timeline(colourOf), element("div.padded", { id: "outlier", "aria-live": "polite" }));
  describeOutlier(outliers[0]);
  byId("outliers").append(sortableTable([
    column("Took", (outlier) => outlier.took, time),
    column("Mean", (outlier) => outlier.mean, time),
    column("At", (outlier) => outlier.at, time),
    column("Thread", (outlier) => (data.threads.length > 1 ? outlier.thread : null), String),
    column("Opcode", (outlier) => outlier.op.name, undefined, ".mono"),
    column("Cause", (outlier) => outlier.cause, undefined, ".words"),
    placeColumn((outlier) => outlier.line),
    textColumn((outlier) => outlier.line),
  ], outliers, "Took", 8));
}
