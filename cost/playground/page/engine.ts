// A worker that runs the WebAssembly module, as an object that can be asked things and killed.

import type { Answer, Protocol, Question } from "./protocol.js";

/** Requests that begin something new, and so get a new instance with empty memory. */
const BEGINNINGS: (keyof Protocol)[] = ["start", "record", "openProfile"];

export async function loadModule() {
  const response = await fetch("cost.wasm");
  if (!response.ok) throw new Error(`cost.wasm did not load: status ${response.status}`);
  // Compiling as it streams would need the server to know the file's type.
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Engine {
  #worker = this.#spawn();
  #needsInstance = true;
  #asked = 0;
  #waiting = new Map<number, (answer: Answer) => void>();

  constructor(private module: Promise<WebAssembly.Module>) {}

  async ask<Ask extends keyof Protocol>(ask: Ask, fields: Protocol[Ask][0], file?: Uint8Array) {
    const module = await this.module;
    const question: Question = { id: ++this.#asked, request: { ...fields, ask }, file };
    if (this.#needsInstance || BEGINNINGS.includes(ask)) question.module = module;
    this.#needsInstance = false;
    this.#worker.postMessage(question);
    const answer = await new Promise<Answer>((resolve) => this.#waiting.set(question.id, resolve));
    this.#waiting.delete(question.id);
    if ("reply" in answer) return answer.reply as Protocol[Ask][1];
    if (answer.crashed) this.#needsInstance = true;
    throw new Error(answer.error);
  }

  /** Ends whatever the worker is doing, however long it would take. */
  kill() {
    this.#worker.terminate();
    this.#worker = this.#spawn();
    this.#needsInstance = true;
    this.#failAll("Stopped.");
  }

  #spawn() {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#waiting.get(data.id)?.(data);
    worker.onerror = () => this.#failAll("worker.js did not load.");
    return worker;
  }

  #failAll(error: string) {
    for (const [id, resolve] of this.#waiting) resolve({ id, error });
  }
}
