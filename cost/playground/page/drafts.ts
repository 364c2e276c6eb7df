// Where programs are kept. The address says which program is open; the browser stores the edits.

import type { Catalogue, Draft, Lesson } from "./protocol.js";

/** A program, with the answer to its lesson's question. */
export type Notes = Draft & { prediction: string };

export interface Sheet {
  /** The address's fragment, which is also the key that its edits are stored under. */
  id: string;
  lesson?: Lesson;
  /** What it held before any edit. */
  original: Notes;
}

const PREFIX = "cost-playground:";
const LONGEST_LINKED_BYTES = 1 << 20;
const BLANK_PROGRAM = `implement Hello;

include "sys.m";
	sys: Sys;
include "draw.m";

Hello: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	words: list of string;
	for(i := 1; i <= 3; i++)
		words = "hello " + string i :: words;
	for(; words != nil; words = tl words)
		sys->print("%s\\n", hd words);
}
`;

/** A browser may refuse to store anything, and then nothing is found. */
export function recall(key: string) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** Says whether the browser agreed to store it. */
export function store(key: string, value: string) {
  try {
    localStorage.setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

export const notesOf = (name: string, text: string): Notes => ({ name, text, args: "", input: "", prediction: "" });

/** The notes as last edited. */
export const editedNotes = ({ id, original }: Sheet): Notes => ({ ...original, ...JSON.parse(recall(id) ?? "{}") });

export async function openSheet(id: string, { lessons, bench }: Catalogue): Promise<Sheet> {
  const fields = new URLSearchParams(id);
  const lesson = lessons.find(({ name }) => name === fields.get("lesson"));
  const packed = fields.get("program");
  if (packed != null) return { id, lesson, original: await unpack(packed) };
  if (lesson) return { id, lesson, original: notesOf(`${lesson.name}.b`, lesson.slow) };
  if (fields.has("bench")) return { id, original: notesOf("bench.b", bench) };
  if (fields.has("new") || (fields.has("file") && recall(id)))
    return { id, original: notesOf("hello.b", BLANK_PROGRAM) };
  throw new Error(
    fields.has("file")
      ? "This address names a file that was opened in another browser. Share makes a link that carries the program."
      : "This address names no lesson or program.",
  );
}

/** The id of a sheet that carries its program with it. */
export async function linkTo({ name, text, args, input }: Draft, lesson?: Lesson) {
  const json = new Blob([JSON.stringify([name, text, args, input])]);
  if (json.size > LONGEST_LINKED_BYTES) throw new Error("A link holds at most 1 MiB, and this program is larger.");
  const bytes = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  const program = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URLSearchParams({ ...(lesson && { lesson: lesson.name }), program }).toString();
}

async function unpack(program: string): Promise<Notes> {
  try {
    const bytes = Uint8Array.from(atob(program.replaceAll("-", "+").replaceAll("_", "/")), (char) =>
      char.charCodeAt(0),
    );
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
    let json = new Blob();
    for (let read = await reader.read(); !read.done && json.size <= LONGEST_LINKED_BYTES; read = await reader.read()) {
      json = new Blob([json, read.value]);
    }
    const [name, text, args, input] = JSON.parse(await json.text()).map(String);
    return { ...notesOf(name, text), args, input };
  } catch {
    throw new Error("This link is damaged, or was cut short. Ask for it again.");
  }
}
