// One long job at a time, with the Stop button that ends it and the notice that says what went wrong.

import { byId, element, fill } from "../../src/export/html/parts/dom.js";
import type { Engine } from "./engine.js";

/** How long a job has to notice Stop and give its figures, before its worker is killed. */
const GRACE_MS = 700;

/** Shows a message or an error above the editor. An empty one takes the last away. */
export function tell(message: unknown, extra?: HTMLElement): undefined {
  const failed = message instanceof Error;
  const text = element(failed ? "pre.worse" : "span", {}, failed ? message.message : String(message));
  const close = element("button.control", { onclick: () => tell("") }, "Close");
  fill(byId("notice"), message !== "" && [text, extra, close]);
}

type Job = (stop: AbortSignal) => Promise<void>;

export class Jobs {
  #stop = new AbortController();
  #done = Promise.resolve();

  constructor(private engine: Engine) {
    byId("stop").onclick = () => this.cancel();
  }

  /** Stops the jobs that are under way or waiting, and then starts this one. */
  start(job: Job) {
    this.cancel();
    return this.queue(job);
  }

  /** Starts a job once those before it are done. */
  queue(job: Job) {
    const { signal } = this.#stop;
    this.#done = this.#done.then(async () => {
      if (signal.aborted) return;
      tell("");
      this.#showBusy(true);
      await job(signal).catch(tell);
      this.#showBusy(false);
    });
    return this.#done;
  }

  async cancel() {
    this.#stop.abort();
    this.#stop = new AbortController();
    const timer = setTimeout(() => this.engine.kill(), GRACE_MS);
    await this.#done;
    clearTimeout(timer);
  }

  #showBusy(busy: boolean) {
    byId("stop", HTMLButtonElement).disabled = !busy;
    byId("panel").ariaBusy = String(busy);
  }
}
