// Limbo's colours. No token runs past the end of a line, so each line is coloured alone.

import { element } from "./dom.js";

const KEYWORDS =
  "adt|alt|array|big|break|byte|case|chan|con|continue|cyclic|do|else|exception|exit|fixed|fn|for|hd|if" +
  "|implement|import|include|int|len|list|load|module|nil|of|or|pick|raise|raises|real|ref|return|self|spawn" +
  "|string|tagof|tl|to|type|while";
const LITERAL = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|`[^`]*`|\b\d[\w.]*/.source;
const LONGEST_COLOURED = 2000;

export const TOKEN = new RegExp(`(#.*)|(${LITERAL})|\\b(?:${KEYWORDS})\\b`, "g");

/**
 * The class that colours a match of `TOKEN`.
 * @param {RegExpExecArray} match
 */
export const tokenClass = (match) => (match[1] ? "comment" : match[2] ? "literal" : "keyword");

/**
 * Text in which each match of a global pattern is replaced.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {(match: RegExpExecArray) => Node | string} replace
 */
export function replaceMatches(text, pattern, replace) {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    pieces.push(text.slice(end, match.index), replace(match));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

/**
 * A pattern that matches this text and nothing else.
 * @param {string} text
 */
export const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * A line of source in colour or, if `marked` occurs in it, with that marked.
 * @param {string} text
 */
export function coloured(text, marked = "") {
  const found = marked && text.toLowerCase().includes(marked.toLowerCase());
  if (found) return replaceMatches(text, new RegExp(literally(marked), "gi"), (match) => element("mark", {}, match[0]));
  if (text.length > LONGEST_COLOURED) return [text];
  return replaceMatches(text, TOKEN, (match) => element(`span.${tokenClass(match)}`, {}, match[0]));
}
