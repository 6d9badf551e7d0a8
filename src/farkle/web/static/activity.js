// Run what the player asks for, so that the latest request wins and none waits in silence.

import { showProblem, showProgress } from "./notices.js";
import { Silence } from "./server.js";

const QUIET_WAIT = 500; // milliseconds before a wait is shown

/** One piece of work at a time. New work takes the place of the old, whose answers are dropped. */
export class Activity {
  /** @type {AbortController | null} */
  #running = null;
  #panel;
  #cancelled;

  /**
   * @param {HTMLElement} panel for its progress
   * @param {() => void} cancelled is called when the player leaves a solve
   */
  constructor(panel, cancelled) {
    this.#panel = panel;
    this.#cancelled = cancelled;
  }

  get busy() {
    return this.#running !== null;
  }

  stop() {
    this.#running?.abort();
    this.#running = null;
    showProgress(this.#panel, null);
  }

  /** @param {(task: import("./server.js").Task) => Promise<unknown>} work must be safe to repeat */
  async run(work) {
    this.stop();
    this.#running = new AbortController();
    const { signal } = this.#running;
    const cancel = () => {
      this.stop();
      this.#cancelled();
    };
    const waiting = () => showProgress(this.#panel, { message: "Waiting for the server", progress: null });
    let timer = setTimeout(waiting, QUIET_WAIT);
    signal.addEventListener("abort", () => clearTimeout(timer));
    /** @param {import("./server.js").Progress | null} state */
    const report = (state) => {
      if (signal.aborted) return;
      clearTimeout(timer);
      showProgress(this.#panel, state, cancel);
      if (!state) timer = setTimeout(waiting, QUIET_WAIT);
    };
    try {
      await work({ signal, report });
    } catch (error) {
      if (!signal.aborted) showProblem(error, error instanceof Silence ? () => this.run(work) : undefined);
    } finally {
      if (!signal.aborted) this.stop();
    }
  }
}
