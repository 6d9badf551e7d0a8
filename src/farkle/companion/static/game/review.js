// Judge the decisions of a game by the advice, and follow each name's losses from game to game.
// A *loss* is the chance of winning that a move gives up, beside the best one. This follows match/review.py.
import { byHabit, habitOf } from "../coach/habits.js";
import { reasonFor } from "../coach/reasons.js";
import { holdInWords } from "../rules/wording.js";
import { inDice, inPoints } from "../shared/words.js";
import { inHand, sizeOf } from "../solver/dice.js";
import { adviceFor } from "../solver/sources.js";
import { legalMoves } from "../solver/turn.js";
import { strategyToMove } from "./computers.js";
import { placesInTurn, whyNoAdvice } from "./ending.js";
import { diceOf, stateOf } from "./game.js";
import { plainMove, stepOf } from "./selection.js";
import { gameOn, isInGame, namesOn } from "./sheet.js";
import { stateBeforeRoll, useInWords } from "./using.js";
/** @import { Habit, HabitCost } from "../coach/habits.js" */
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { DiceSet } from "../solver/dice.js" */
/** @import { Answer, Move, RankedMove } from "../solver/turn.js" */
/** @import { Game, Step } from "./game.js" */
/** @import { KeptGame } from "./keeping.js" */
/** @import { Sheet } from "./sheet.js" */

/** @typedef {{roll: string, known: Answer, made: RankedMove, best: RankedMove}} Choice  A decision, with the advice on it. */

/**
 * @typedef {object} Verdict  On a decision that had more than one legal move.
 * @property {string} position  the roll or the offer, in words
 * @property {string} made  the move, in words
 * @property {string} best
 * @property {Habit} habit  that the move shows, if it has a loss
 * @property {number} loss
 * @property {number} [pointsLost]  on average, where the advice plays for the most points; there is then no loss
 * @property {boolean} exact
 * @property {boolean} provisional  as in `Answer`
 */

/**
 * @typedef {Verdict & {turn: number, step: number, reason: string}} Mistake
 * `turn` counts everybody's, from 1, and `step` is its place among the steps of that turn.
 */

/**
 * @typedef {object} PlayerReview
 * @property {number} id
 * @property {string} name
 * @property {(number | null)[]} chances  before each turn, and then the result; null while they were not at the table, or there was no advice
 * @property {number} decisions  those that had more than one legal move
 * @property {number} loss  of all of them together
 * @property {boolean} exact  whether every loss is
 * @property {HabitCost[]} habits  the costliest first
 */

/** @typedef {{players: PlayerReview[], exact: boolean}} Review  `exact` is that of the chances. */

/** @typedef {PlayerReview & {kept: KeptGame}} ReviewedGame  One player's part in a kept game. */

const COSTLIEST_LISTED = 3; // of each habit

/** A smaller loss would be written as 0.00%, or as 0.0% where it is an estimate. */
const LEAST_LOSS = { exact: 0.00005, estimated: 0.0005 };

/**
 * Whether a loss is large enough to count towards a habit.
 * @param {{loss: number, exact: boolean}} verdict
 */
function isCostly({ loss, exact }) {
  return loss >= (exact ? LEAST_LOSS.exact : LEAST_LOSS.estimated);
}

/**
 * Put a move, or a reply to an offer, into words.
 * @param {DiceSet} set
 * @param {Move} move
 */
export function moveInWords(set, move) {
  const { hold, then, turn, winsAtOnce: wins } = move;
  if (then === "badge") return `use ${set.badge.title}: ${useInWords(set, move)}`;
  if (then === "farkle") return "take the farkle";
  if (!hold.keep) return turn ? `take ${inPoints(turn)}` : "start afresh";
  let next = then === "roll" ? `roll ${inDice(sizeOf(set, hold.hand))}` : `bank ${inPoints(turn)}`;
  if (then === "bank" && !turn) next = "end the turn";
  return `keep ${hold.marks.length === 1 ? "a " : ""}${holdInWords(set, hold)} and ${wins ? "win" : next}`;
}

/**
 * Get the advice on a game, if there is any.
 * @param {Game} game
 * @param {string} roll  a whole one, or none
 * @param {{waits?: boolean}} how  as for `adviceFor`
 */
export async function adviceOn(game, roll, how = {}) {
  return whyNoAdvice(game) ? null : adviceFor(roll ? stateOf(game) : stateBeforeRoll(game), roll, how);
}

/**
 * Whether a step chose between moves.
 * @param {Game} game  before the step
 * @param {Step} step
 */
export function isDecision(game, step) {
  return step.kind === "reply" || (rollOf(step) !== "" && legalMoves(stateOf(game), rollOf(step)).length > 1);
}

/**
 * Give the roll that a step was about. A reply to an offer has none, nor has a total.
 * @param {Step} step
 */
export function rollOf(step) {
  return "roll" in step ? step.roll : "";
}

/**
 * Find a step's move in the advice. Gives null if it was no decision, or if there is no advice.
 * @param {Game} game  before the step
 * @param {Step} step
 * @param {Answer} [given]  the advice, if it is at hand
 * @returns {Promise<Choice | null>}
 */
export async function choiceOf(game, step, given) {
  if (!isDecision(game, step)) return null;
  const roll = rollOf(step);
  const known = given ?? (await adviceOn(game, roll, { waits: true }));
  const made = known?.moves.find((move) => Object.entries(stepOf(move, roll)).every(([key, value]) => Reflect.get(step, key) === value));
  return known && made ? { roll, known, made, best: plainMove(game.rules, known.moves, known.moves[0]) } : null;
}

/**
 * Judge a step. Gives null if it was no decision, or if there is no advice.
 * @param {Game} game  before the step
 * @param {Step} step
 * @param {Answer} [given]  as for `choiceOf`
 * @returns {Promise<Verdict | null>}
 */
export async function verdictOn(game, step, given) {
  const choice = await choiceOf(game, step, given);
  if (!choice) return null;
  const { roll, known, made, best } = choice;
  const set = diceOf(game);
  const rolled = `Rolled ${[...roll.toUpperCase()].join(" ")}${game.turn ? ` on ${inPoints(game.turn)}` : ""}`;
  return {
    position: game.offer ? `Offered ${inPoints(game.offer.total)} with ${inHand(set, game.offer.hand)}` : rolled,
    made: moveInWords(set, made),
    best: moveInWords(set, best),
    habit: habitOf(made, best),
    loss: made.share || known.forPoints ? 0 : Math.max(best.win - made.win, 0),
    pointsLost: known.forPoints && Number(best.meanScore) - Number(made.meanScore),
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
  const players = [...namesOn(sheet)].map(([id, name]) => ({ id, name, chances: [], decisions: 0, loss: 0, exact: true, habits: [] }));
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
      if (verdict.pointsLost !== undefined) continue; // no chance was at stake
      mover.decisions++;
      mover.loss += verdict.loss;
      mover.exact &&= verdict.exact;
      const mistake = { ...verdict, turn: number + 1, step: place, reason: "" };
      if (isCostly(verdict)) mover.habits.push({ habit: verdict.habit, count: 1, loss: verdict.loss, costliest: [mistake] });
    }
  }
  const { ids, winners } = gameOn(sheet);
  for (const player of players) {
    const place = ids.indexOf(player.id);
    player.chances.push(place < 0 ? null : Number(winners.includes(place)) / winners.length);
    player.habits = byHabit(player.habits).map((cost) => ({ ...cost, costliest: cost.costliest.slice(0, COSTLIEST_LISTED) }));
    for (const mistake of player.habits.flatMap(({ costliest }) => costliest)) {
      const { games, steps } = lines[mistake.turn - 1];
      mistake.reason = await reasonFor(games[mistake.step], steps[mistake.step]);
    }
  }
  return { players, exact };
}

/**
 * Whether two names are one player's: they differ only in case.
 * @param {string} name
 * @param {string} other
 */
export function isSameName(name, other) {
  return name.toLowerCase() === other.toLowerCase();
}

/**
 * Gather each name's reviewed games, the earliest first.
 * @param {KeptGame[]} games
 * @returns {ReviewedGame[][]}
 */
export function progressOf(games) {
  const inOrder = [...games].sort((a, b) => (a.began ?? "").localeCompare(b.began ?? ""));
  const parts = inOrder.flatMap((kept) => kept.review?.players.filter(({ decisions }) => decisions).map((player) => ({ ...player, kept })) ?? []);
  const firsts = parts.filter((part) => parts.find(({ name }) => isSameName(name, part.name)) === part);
  return firsts.map((first) => parts.filter(({ name }) => isSameName(name, first.name)));
}
