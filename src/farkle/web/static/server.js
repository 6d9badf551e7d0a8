// Ask the server, and wait for what it has to get ready first.
import { Refusal } from "./companion/static/shared/words.js";

const PATIENCE = 10_000; // milliseconds until a request counts as lost
const POLL = 400; // milliseconds
const PREPARATIONS = 3; // a table may turn out to be damaged only once it is read

/**
 * @typedef {{ message: string, progress: number | null }} Progress
 * @typedef {{ signal?: AbortSignal, report?: (progress: Progress | null) => void }} Task
 *   Who is waiting: `signal` says that they have left, and `report` tells them of a solve, then null at its end.
 */

/** What the server would not do, and why. */
export class ServerRefusal extends Refusal {
  /**
   * @param {string} message
   * @param {number} [status]
   * @param {{ field?: string, reason?: string }} [answer]
   */
  constructor(message, status, { field, reason } = {}) {
    super(message);
    this.status = status;
    this.field = field;
    this.reason = reason ?? message;
  }
}

/** No answer came, so the server may or may not have acted. */
export class Silence extends Error {
  constructor(message = "the server does not answer; is farkle serve still running?") {
    super(message);
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export const hasStatus = (error, status) => error instanceof ServerRefusal && error.status === status;

/**
 * GET, or POST a body. A task that has been left gets no answer.
 * @param {string} path
 * @param {object | null} [body]
 * @param {Task} [task]
 * @returns {Promise<any>}
 */
export async function ask(path, body, { signal } = {}) {
  signal?.throwIfAborted();
  const request = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(`api/${path}`, { ...request, signal: AbortSignal.timeout(PATIENCE) });
    text = await response.text();
  } catch {
    throw new Silence();
  } finally {
    signal?.throwIfAborted();
  }
  if (response.headers.get("content-type") !== "application/json") {
    throw new ServerRefusal(`the server failed (${response.status})`, response.status);
  }
  const answer = JSON.parse(text);
  if (!response.ok) throw new ServerRefusal(answer.detail, response.status, answer);
  return answer;
}

/**
 * Wait for a table or a card.
 * @param {object} wanted
 * @param {Task} task
 */
export async function prepare(wanted, task) {
  try {
    for (;;) {
      const { state, progress, message } = await ask("prepare", wanted, task);
      if (state === "ready") return;
      if (state === "unavailable") throw new ServerRefusal(message);
      task.report?.({ message, progress });
      await new Promise((resume) => setTimeout(resume, POLL));
    }
  } finally {
    task.report?.(null);
  }
}

/**
 * Ask. If the server is not ready, have it prepare each of `needs` and ask again.
 * @param {string} path
 * @param {object | null} body
 * @param {object[]} needs
 * @param {Task} task
 * @returns {Promise<any>}
 */
export async function askWhenReady(path, body, needs, task) {
  for (let round = 0; round < PREPARATIONS; round++) {
    try {
      return await ask(path, body, task);
    } catch (error) {
      if (!hasStatus(error, 503)) throw error;
    }
    for (const wanted of needs) await prepare(wanted, task);
  }
  return ask(path, body, task);
}
