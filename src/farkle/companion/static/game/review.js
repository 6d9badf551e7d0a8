// Judge the decisions of a game by the advice, and follow each name's losses from game to game.
// A *loss* is the chance of winning that a move gives up, beside the best one. This follows match/review.py.
import { inDice, inPoints } from "../shared/words.js";
import { inHand, sizeOf, spokenHold } from "../solver/dice.js";
import { adviceFor } from "../solver/sources.js";
import { legalMoves } from "../solver/turn.js";
import { strategyToMove } from "./computers.js";
import { placesInTurn, whyNoAdvice } from "./ending.js";
import { diceOf, stateOf } from "./game.js";
import { plainMove } from "./selection.js";
import { gameOn, isInGame, namesOn } from "./sheet.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { DiceSet } from "../solver/dice.js" */
/** @import { Move } from "../solver/turn.js" */
/** @import { Game, Step } from "./game.js" */
/** @import { KeptGame } from "./keeping.js" */
/** @import { Sheet } from "./sheet.js" */

/**
 * @typedef {object} Verdict  On a decision that had more than one legal move.
 * @property {string} position  the roll or the offer, in words
 * @property {string} made  the move, in words
 * @property {string} best
 * @property {number} loss
 * @property {boolean} exact
 * @property {boolean} provisional  as in `Answer`
 */

/**
 * @typedef {object} PlayerReview
 * @property {number} id
 * @property {string} name
 * @property {(number | null)[]} chances  before each turn, and then the result; null while they were not at the table, or there was no advice
 * @property {number} decisions  those that had more than one legal move
 * @property {number} loss  of all of them together
 * @property {boolean} exact  whether every loss is
 * @property {(Verdict & {turn: number})[]} costliest  the costliest first; `turn` counts everybody's, from 1
 */

/** @typedef {{players: PlayerReview[], exact: boolean}} Review  `exact` is that of the chances. */

const COSTLIEST_LISTED = 3;

/** A smaller loss would be written as 0.00%, or as 0.0% where it is an estimate. */
const LEAST_LOSS = { exact: 0.00005, estimated: 0.0005 };

/**
 * Whether a loss is large enough to speak of.
 * @param {{loss: number, exact: boolean}} verdict
 */
export function isCostly({ loss, exact }) {
  return loss >= (exact ? LEAST_LOSS.exact : LEAST_LOSS.estimated);
}

/**
 * Put a move, or a reply to an offer, into words.
 * @param {DiceSet} set
 * @param {Move} move
 */
export function moveInWords(set, { hold, then, turn, winsAtOnce: wins }) {
  if (!hold.keep) return turn ? `take ${inPoints(turn)}` : "start afresh";
  let next = then === "roll" ? `roll ${inDice(sizeOf(set, hold.hand))}` : `bank ${inPoints(turn)}`;
  if (then === "bank" && !turn) next = "end the turn";
  return `keep ${hold.marks.length === 1 ? "a " : ""}${spokenHold(set, hold)} and ${wins ? "win" : next}`;
}

/**
 * Get the advice on a game, if there is any.
 * @param {Game} game
 * @param {string} roll  a whole one, or none
 * @param {{waits?: boolean}} how  as for `adviceFor`
 */
export async function adviceOn(game, roll, how = {}) {
  return whyNoAdvice(game) ? null : adviceFor(stateOf(game), roll, how);
}

/**
 * Whether a step chose between moves.
 * @param {Game} game  before the step
 * @param {Step} step
 */
function isDecision(game, step) {
  return step.kind === "reply" || (step.kind === "move" && legalMoves(stateOf(game), step.roll).length > 1);
}

/**
 * Judge a step. Gives null if it was no decision, or if there is no advice.
 * @param {Game} game  before the step
 * @param {Step} step
 * @returns {Promise<Verdict | null>}
 */
export async function verdictOn(game, step) {
  if (!isDecision(game, step)) return null;
  const set = diceOf(game);
  const roll = step.kind === "move" ? step.roll : "";
  const known = await adviceOn(game, roll, { waits: true });
  const made = known?.moves.find(({ hold, then, turn }) =>
    step.kind === "move" ? hold.keep === step.keep && then === step.then : step.kind === "reply" && step.takes === turn > 0,
  );
  if (!known || !made) return null;
  const [best] = known.moves;
  const rolled = `Rolled ${[...roll.toUpperCase()].join(" ")}${game.turn ? ` on ${inPoints(game.turn)}` : ""}`;
  return {
    position: game.offer ? `Offered ${inPoints(game.offer.total)} with ${inHand(set, game.offer.hand)}` : rolled,
    made: moveInWords(set, made),
    best: moveInWords(set, plainMove(game.rules, known.moves, best)),
    loss: made.share ? 0 : Math.max(best.win - made.win, 0),
    exact: known.exact,
    provisional: known.provisional,
  };
}

/**
 * Review a game that is over. Gives null if the advice is missing, or is still a rough table's. No computer's moves are judged.
 * @param {NewGame} start
 * @param {Sheet} sheet
 * @param {(share: number) => void} report  how much is done, from 0 to 1
 * @returns {Promise<Review | null>}
 */
export async function reviewOf(start, sheet, report) {
  /** @type {PlayerReview[]} */
  const players = [...namesOn(sheet)].map(([id, name]) => ({ id, name, chances: [], decisions: 0, loss: 0, exact: true, costliest: [] }));
  const lines = sheet.lines.filter(isInGame);
  let exact = true;
  for (const [number, line] of lines.entries()) {
    report(number / lines.length);
    const [game] = line.games;
    if (whyNoAdvice(game)) {
      for (const player of players) player.chances.push(null);
      continue;
    }
    const known = await adviceOn(game, "", { waits: true });
    if (!known || known.provisional) return null;
    exact &&= known.exact;
    const inTurn = placesInTurn(game).map((place) => game.ids[place]);
    for (const player of players) player.chances.push(known.chances[inTurn.indexOf(player.id)] ?? null);
    const mover = players.find(({ id }) => id === line.player);
    if (line.doubt || !mover || strategyToMove(start, game)) continue;
    for (const [place, step] of line.steps.entries()) {
      if (!isDecision(line.games[place], step) || whyNoAdvice(line.games[place])) continue;
      const verdict = await verdictOn(line.games[place], step);
      if (!verdict || verdict.provisional) return null;
      mover.decisions++;
      mover.loss += verdict.loss;
      mover.exact &&= verdict.exact;
      if (isCostly(verdict)) mover.costliest.push({ ...verdict, turn: number + 1 });
    }
  }
  const { ids, winners } = gameOn(sheet);
  for (const player of players) {
    const place = ids.indexOf(player.id);
    player.chances.push(place < 0 ? null : Number(winners.includes(place)) / winners.length);
    player.costliest = player.costliest.sort((a, b) => b.loss - a.loss).slice(0, COSTLIEST_LISTED);
  }
  return { players, exact };
}

/**
 * Gather each name's reviewed games, the earliest first. Names that differ only in case are one.
 * @param {KeptGame[]} games
 * @returns {{name: string, games: (PlayerReview & {began: string | null})[]}[]}
 */
export function progressOf(games) {
  const byName = new Map();
  for (const { review, began } of [...games].sort((a, b) => (a.began ?? "").localeCompare(b.began ?? ""))) {
    for (const player of review?.players.filter(({ decisions }) => decisions) ?? []) {
      const key = player.name.toLowerCase();
      byName.set(key, { name: player.name, games: [...(byName.get(key)?.games ?? []), { ...player, began }] });
    }
  }
  return [...byName.values()];
}
