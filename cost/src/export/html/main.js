// The page's head and foot, and the keys that work anywhere.

function startHead() {
  document.title = `${data.title} · cost`;
  byId("title").textContent = data.title;
  const blocked = sum(lines, (line) => line.blocked);
  const figures = [
    data.timed && ["Running time", time(runCost)],
    ["Opcodes", count(sum(opcodes, (op) => op.count))],
    blocked > 0 && ["Blocked", time(blocked)],
    ["Peak heap", size(data.peakHeap)],
    ["Lines run", percent(shareOf(hottestLines.length, lines.length))],
    ["Mode", data.mode],
  ];
  byId("figures").append(...figures.filter(Boolean).map(([name, value]) => (
    element("div", {}, element("dt", {}, name), element("dd", {}, value)))));
  if (!data.finished) byId("advice").append(element("strong", {}, data.notes.at(-1)));
  byId("advice").append(data.advice);
  byId("notes").append(...data.notes.map((text) => element("p", {}, text)));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

startHead();
byId("pile-card").hidden = !hottestLines.length;
if (hottestLines.length) drawPile(hottestLines[0]);
source.start();
flame.start();
startTables();
startOutliers();
byId("theme").onclick = switchTheme;
onKeys(document.body, {
  t: switchTheme,
  n: () => source.stepByHeat(1),
  p: () => source.stepByHeat(-1),
  "/": () => byId("find").focus(),
});
