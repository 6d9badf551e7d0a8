// Where answers come from: the page's own pass on a two-player table, or a better table that the server has.
/* exported posted, fetchTable, inSlices, answerFromServer */
"use strict";

/** @typedef {{message: string, progress: number | null}} Progress  `progress` runs from 0 to 1, where it is known. */

const POLL = 400; // milliseconds
const SLICE = 12; // milliseconds of work, after which a tap may get through
const PATIENCE = 5000; // milliseconds, after which the page's own estimate stands in for the server

/**
 * Send the server some JSON, and give its answer. If it refuses or is silent, `detail` says why.
 * @param {string} path
 * @param {string} body
 */
function posted(path, body) {
  return fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body, signal: AbortSignal.timeout(6 * PATIENCE) })
    .then((response) => response.json())
    .catch(() => ({ detail: "the server does not answer; see that farkle serve is still running" }));
}

/**
 * Have the server solve a two-player table if it lacks it, for as long as that is wanted.
 * @param {Rules} rules
 * @param {(progress: Progress) => boolean} report  returns whether the table is still wanted
 */
async function prepareOnServer(rules, report) {
  const body = JSON.stringify({ ...namingOf(rules), players: 2 });
  for (;;) {
    const { state, message, progress, detail } = await posted("api/prepare", body);
    if (state === "ready") return;
    if (state !== "working") throw new Refusal(`No advice: ${message ?? detail}`);
    if (!report({ message, progress })) throw new Refusal("No advice: the table is not ready.");
    await new Promise((resume) => setTimeout(resume, POLL));
  }
}

/**
 * Load the two-player table of some rules into `TABLES`, or throw a `Refusal`.
 * @param {Rules} rules
 * @param {(progress: Progress) => boolean} report  as in `prepareOnServer`
 */
async function fetchTable(rules, report) {
  if (rules.piggyback && !("DecompressionStream" in globalThis)) throw new Refusal("No advice: these rules need a newer browser.");
  if (OFFER.served) await prepareOnServer(rules, report);
  const query = OFFER.served ? `?${new URLSearchParams(namingOf(rules))}` : "";
  await new Promise((settle) => {
    document.head.append(html("script", { src: `companion/tables/${rules.id}.js${query}`, load: settle, error: settle }));
  });
  if (!TABLES.has(rules.id)) throw new Refusal("No advice: the table of chances did not load.");
}

/**
 * Do some work a slice at a time, the first at once. Gives null if it stops being wanted.
 * @template Result
 * @param {Work<Result>} work
 * @param {() => boolean} isWanted
 */
async function inSlices(work, isWanted) {
  while (isWanted()) {
    const until = performance.now() + SLICE;
    while (performance.now() < until) {
      const { done, value } = work.next();
      if (done) return value;
      if (value) await value;
    }
    // A message comes back as soon as the browser is free, where a timer would wait 4 ms more.
    await new Promise((resume) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = resume;
      channel.port2.postMessage(null);
    });
  }
  return null;
}

/**
 * Ask the server's table for this many players. Gives null if no exact answer comes.
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @returns {Promise<Answer | null>}
 */
async function answerFromServer(state, roll) {
  /** @typedef {{keep: string, keep_marks?: number[], points: number, then: Then, win: number, share: number, chances: Chances}} SentMove */
  /** @type {{exact: boolean, win?: Chances, moves?: SentMove[], after_farkle: Chances} | null} */
  const sent = await fetch(`api/advice?${linkTo(state, roll)}`, { signal: AbortSignal.timeout(PATIENCE) })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!sent?.exact) return null;
  const legal = movesOf(state, roll);
  const moves = (sent.moves ?? []).flatMap(({ keep, keep_marks: marks, points, then, win, share }) =>
    legal
      .filter(({ hold }) => (marks ? hold.marks.join() === marks.join() : hold.keep === keep.toLowerCase()))
      .filter((move) => move.hold.points === points && move.then === then)
      .map((move) => ({ ...move, win, share })),
  );
  return { chances: sent.win ?? sent.moves?.[0]?.chances ?? sent.after_farkle, moves, exact: true };
}
