// What the page asks of the engine, and what it gets back. `src/session.rs` is the other side.

import type { RunData } from "../../src/export/html/parts/data.js";
import type { Picture } from "./picture.js";

/** What the student has typed. */
export interface Draft {
  name: string;
  text: string;
  args: string;
  input: string;
}

export interface Lesson {
  name: string;
  title: string;
  read: string;
  predict: string;
  edit: string;
  explain: string;
  slow: string;
  fast: string;
}

export interface Catalogue {
  lessons: Lesson[];
  bench: string;
}

export interface ListedInstruction {
  line: number;
  op: string;
  operands: string;
  fused: boolean;
  meaning: string;
}

export interface Listing {
  problems: { from: number; to: number; message: string }[];
  instructions: ListedInstruction[];
}

export type Output = [stdout: string, stderr: string];

export interface Progress {
  /** All that has been printed, if it has grown. */
  output: Output | null;
  /** How long to wait before the next turn, or null if the run is over. */
  pauseMs: number | null;
  failure: string | null;
}

/** Where the stepper stands after a command, and what it said. */
export interface Stand {
  picture: Picture;
  /** The last step. */
  end: number;
  file: number;
  line: number;
  /** Which of that line's instructions it stands at. */
  placeInLine: number;
  ran: string;
  next: string | null;
  meaning: string;
  said: string[];
  /** A row for each thread, if there are several. */
  threads: string[];
  output: string;
}

/** For each request, what it gives and what it gets. */
export interface Protocol {
  catalogue: [object, Catalogue];
  compile: [Pick<Draft, "name" | "text">, Listing];
  start: [Draft, null];
  resume: [object, Progress];
  finish: [object, RunData];
  record: [Draft, RunData];
  obey: [{ command: string }, Stand];
  openSource: [{ name: string }, string];
  openProfile: [object, RunData];
  export: [{ html: boolean }, string];
}

/** A message to the worker. A module replaces its instance, and so frees all that the last one held. */
export interface Question {
  id: number;
  request: { ask: keyof Protocol };
  file?: Uint8Array;
  module?: WebAssembly.Module;
}

export type Answer = { id: number } & ({ reply: unknown } | { error: string; crashed?: true });
