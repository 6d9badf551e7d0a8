// Get what Python has solved: a two-player table that came with the page, or under `farkle serve` an exact answer
// for three to five players. Both are asked for by the digest of their rules, so they are never another game's.
import { SITE } from "../solver-data.js";
import { marksOf } from "./dice.js";
import { movesOf, setOf } from "./turn.js";
/** @import { SentTable } from "../solver-data.js" */
/** @import { Answer, Chances, Then, TurnState } from "./turn.js" */

const SERVER_PATIENCE = 10_000; // milliseconds

/**
 * Load the table that came with the page for some rules. Gives null if there is none, or it does not load.
 * @param {string} id
 */
export async function shippedTable(id) {
  if (!SITE.tables.includes(id)) return null;
  /** @type {HTMLScriptElement & {table?: SentTable}} The script leaves the table on its own element. */
  const script = Object.assign(document.createElement("script"), { src: `companion/tables/${id}.js` });
  await new Promise((settle) => {
    script.onload = script.onerror = settle;
    document.head.append(script);
  });
  script.remove();
  return script.table ?? null;
}

/**
 * Ask the server's table for this many players. Gives null if no exact answer comes.
 * @param {string} id  of the rules
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @returns {Promise<Answer | null>}
 */
export async function answerFromServer(id, state, roll) {
  const { seats, mover, turn, hand, memory, misses } = state;
  const question = {
    seats: seats.map(({ score, farkles, onBoard }) => [score, farkles, onBoard]),
    memory: [memory.heldSet, memory.owed],
    roll: roll ? marksOf(setOf(state), hand, roll) : [],
  };
  const body = JSON.stringify({ ...question, mover, turn, hand, misses });
  const patience = new AbortController();
  setTimeout(() => patience.abort(), SERVER_PATIENCE);
  const request = { method: "POST", headers: { "content-type": "application/json" }, body, signal: patience.signal };
  /** @typedef {{marks: number[], then: Then, turn: number, win: number, share: number, risk: number}} SentMove */
  /** @type {{chances: Chances, moves: SentMove[]} | null} */
  const sent = await fetch(`companion/advice/${id}`, request)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!sent) return null;
  const legal = movesOf(state, roll);
  const moves = sent.moves.flatMap(({ marks, then, turn: total, win, share, risk }) =>
    legal
      .filter((move) => move.hold.marks.join() === marks.join() && move.then === then && move.turn === total)
      .map((move) => ({ ...move, win, share, risk })),
  );
  return { chances: sent.chances, moves, exact: true, provisional: false, standoff: false };
}
