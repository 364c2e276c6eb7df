// Carries requests into the WebAssembly module, off the page's thread.

import type { Answer, Question } from "./protocol.js";

interface Exports {
  memory: WebAssembly.Memory;
  cost_buffer(length: number): number;
  cost_answer(): number;
}

const IMPORTS = {
  page: {
    now_ms: () => performance.timeOrigin + performance.now(),
    random_byte: () => crypto.getRandomValues(new Uint8Array(1))[0],
  },
};

let engine: Exports;

function buffer(length: number) {
  // Making room can move the memory, so it is looked at afterwards.
  const start = engine.cost_buffer(length) >>> 0;
  return new Uint8Array(engine.memory.buffer, start, length);
}

function answer({ id, request, file = new Uint8Array(), module }: Question): Answer {
  try {
    if (module) engine = new WebAssembly.Instance(module, IMPORTS).exports as unknown as Exports;
    const json = new TextEncoder().encode(JSON.stringify(request));
    const room = buffer(json.length + file.length);
    room.set(json);
    room.set(file, json.length);
    return { id, ...JSON.parse(new TextDecoder().decode(buffer(engine.cost_answer()))) };
  } catch (cause) {
    return { id, error: `The browser has no room for this program: ${cause}`, crashed: true };
  }
}

self.onmessage = ({ data }: MessageEvent<Question>) => postMessage(answer(data));
