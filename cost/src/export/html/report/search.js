// Finding text in every file, or a place such as `bench.b:79`. The matches take the side panel.

/** @import { Place, Run } from "../parts/run.js" */
/** @import { Address } from "./address.js" */
/** @import { Source } from "./source.js" */
import { byId, element, fill, note, press } from "../parts/dom.js";
import { hottestLines } from "../parts/lines.js";
import { placeName } from "../parts/model.js";
import { count, counted } from "../parts/numbers.js";
import { coloured } from "../parts/syntax.js";
import { findPlace, viewOf } from "./address.js";

const HOTTEST_LISTED = 30;
const MATCHES_LISTED = 100;

/**
 * The lines that hold the text, from the cursor's file on. A number is text first, and then a line.
 * @type {(run: Run, cursor: Place, query: string) => Place[]}
 */
function findMatches(run, cursor, query) {
  const named = findPlace(run, query.startsWith(":") ? cursor.file.name + query : query);
  if (named) return [named];
  const wanted = query.toLowerCase();
  const files = [cursor.file, ...run.files.filter((file) => file !== cursor.file)];
  const matches = files.flatMap((file) =>
    file.text.flatMap((text, index) => (text.toLowerCase().includes(wanted) ? [{ file, number: index + 1 }] : [])),
  );
  const numbered = /^\d+$/.test(query) && findPlace(run, `${cursor.file.name}:${query}`);
  return numbered ? [...matches, numbered] : matches;
}

/**
 * Starts the search box, and gives the function that brings the reader to it.
 * @type {(run: Run, address: Address, source: Source) => () => void}
 */
export function startSearch(run, address, source) {
  const box = byId("find", HTMLInputElement);
  /** @type {Place[]} */
  let matches = [];
  let current = -1;

  /** @param {number} index */
  function visit(index) {
    if (!matches.length) return;
    current = (index + matches.length) % matches.length;
    address.go({ line: placeName(matches[current]) });
    source.reveal(false);
    draw();
  }

  /** @type {(place: Place, index: number) => HTMLElement} */
  function row(place, index) {
    const onclick = () => {
      visit(index);
      source.reveal();
    };
    const text = coloured(place.file.text[place.number - 1].trim().slice(0, 200), box.value.trim());
    const attributes = { onclick, "aria-current": index === current };
    return element(
      "button.match",
      attributes,
      element("span.note.clip", {}, placeName(place)),
      element("span.mono.clip", {}, text),
    );
  }

  function draw() {
    const searching = box.value.trim() !== "";
    const found = current < 0 ? counted(matches.length, "line") : `${count(current + 1)} of ${count(matches.length)}`;
    fill(byId("found"), searching && (matches.length ? found : "No match in any file"));
    fill(byId("side-title"), searching ? "Matches" : "Hottest lines");
    if (!searching)
      return void fill(
        byId("side"),
        hottestLines(run, HOTTEST_LISTED, (line) => address.go(viewOf(line))),
      );
    const rest = matches.length - MATCHES_LISTED;
    fill(
      byId("side"),
      matches.slice(0, MATCHES_LISTED).map(row),
      rest > 0 && note(`Enter goes on to ${count(rest)} more.`),
    );
  }

  box.oninput = () => {
    const query = box.value.trim();
    matches = query ? findMatches(run, source.cursor, query) : [];
    current = -1;
    source.mark(query);
    draw();
  };
  box.onfocus = () => box.select();
  box.onkeydown = (event) =>
    press(event, {
      Enter() {
        visit(event.shiftKey ? Math.max(current, 0) - 1 : current + 1);
        if (matches.length === 1) source.reveal();
      },
      ArrowDown: () => visit(current + 1),
      ArrowUp: () => visit(Math.max(current, 0) - 1),
      Escape() {
        box.value = "";
        box.dispatchEvent(new Event("input"));
        source.reveal();
      },
    });
  draw();
  return () => box.focus();
}
