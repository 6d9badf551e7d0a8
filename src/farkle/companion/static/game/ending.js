// Follow the final round, a play-off or the rounds: who is still to play, and who wins. In a final round the scores
// alone cannot tell, since the player who began it may have left. Once begun, it runs to its end.
import { leastAfter } from "../rules/wording.js";
import { chasersOf, leadOf, turnsLeft } from "../solver/turn.js";
import { stateOf } from "./game.js";
/** @import { RulesJson } from "../rules/types.js" */
/** @import { Seat } from "../solver/turn.js" */
/** @import { Game } from "./game.js" */

/** The winner of a game that a player who is alone has lost, as in game/engine.py. */
export const NOBODY = -1;

/**
 * List the places at the table, from this one round.
 * @param {Game} game
 * @param {number} first
 */
function placesFrom({ seats }, first) {
  return seats.map((_, later) => (first + later) % seats.length);
}

/**
 * Whether everybody has as many turns under some rules, so that it matters who began.
 * @param {RulesJson} json
 */
export function hasEqualTurns({ ending }) {
  return ending === "equal-turns" || ending === "rounds";
}

/**
 * Give the round of a player's coming turn in a game of rounds, from 1.
 * @param {Seat} seat
 */
export function roundOf({ turns = 0 }) {
  return turns + 1;
}

/**
 * Count each player's turns, for a game of rounds that is in this round. Those from the starter up to the mover have played in it.
 * @param {Pick<Game, "rules" | "seats" | "starter" | "mover">} game
 * @param {number} round  from 1
 */
export function seatsInRound({ rules, seats, starter, mover }, round) {
  if (!rules.rounds) return seats;
  const seatOf = (/** @type {number} */ place) => (place - starter + seats.length) % seats.length;
  return seats.map((seat, place) => {
    const turns = seatOf(place) < seatOf(mover) ? round : round - 1;
    return turns ? { ...seat, turns } : seat;
  });
}

/**
 * Whether a player gets no more turns: the mover, unless another is named. The turn that began the final round was a last one.
 * @param {Game} game
 */
export function hasHadLastTurn({ lastTurns, ids, mover }, place = mover) {
  return lastTurns !== null && !lastTurns.includes(ids[place]);
}

/**
 * List the places as `TurnState.seats` has them: the mover's, and then in playing order. The advice, links and files take
 * the final round to end at the first player who is at the target, so such a player is put right after the last to play.
 * @param {Game} game
 */
export function placesInTurn(game) {
  const others = placesFrom(game, game.mover).slice(1);
  const finished = others.filter((place) => hasHadLastTurn(game, place));
  const atTarget = finished.filter((place) => game.seats[place].score >= game.rules.target).slice(0, 1);
  const toPlay = others.filter((place) => !finished.includes(place));
  return [game.mover, ...toPlay, ...atTarget, ...finished.filter((place) => !atTarget.includes(place))];
}

/**
 * Work out `Game.lastTurns` from the scores, for a game that has no earlier turns to go by.
 * @param {Game} game
 */
export function lastTurnsByScores(game) {
  const state = stateOf({ ...game, lastTurns: null });
  if (leadOf(state) === null) return null;
  return placesFrom(game, game.mover).slice(0, 1 + chasersOf(state).length).map((place) => game.ids[place]);
}

/**
 * Whether the mover's turn begins a play-off or passes its leader, so that all the others must answer.
 * @param {Game} game  with the score that the turn ends on
 */
export function takesLead(game) {
  const { score } = game.seats[game.mover];
  return game.rules.isPlayOff && score >= game.rules.target && score > highestOfOthers(game);
}

/**
 * Find the place of the player who leads a play-off. A tie takes no lead, so it is the first of the highest after the mover.
 * @param {Game} game
 */
export function leaderOf(game) {
  return placesFrom(game, game.mover).slice(1).find((place) => game.seats[place].score === highestOfOthers(game)) ?? game.mover;
}

/**
 * Work out `Game.lastTurns` for when the mover's turn has ended.
 * @param {Game} game  with the score that the turn ends on
 */
export function lastTurnsAfter(game) {
  const { rules, ids, seats, mover, lastTurns } = game;
  if (takesLead(game)) return placesFrom(game, mover).slice(1).map((place) => ids[place]);
  if (lastTurns) return lastTurns.filter((id) => id !== ids[mover]);
  if (rules.rounds || seats[mover].score < rules.target) return null;
  return placesFrom(game, mover).slice(1, 1 + chasersOf(stateOf(game)).length).map((place) => ids[place]);
}

/**
 * Find the first place, from this one on, whose player has a turn to come. If nobody has, it is this one.
 * @param {Game} game
 * @param {number} first
 */
export function nextToPlay(game, first) {
  return placesFrom(game, first).find((place) => !hasHadLastTurn(game, place)) ?? first;
}

/**
 * List the places with the highest score if nobody has a turn to come, and else none.
 * @param {Game} game
 */
export function winnersOf({ rules, seats, lastTurns }) {
  const isOver = rules.rounds ? seats.every((seat) => !turnsLeft(rules, seat)) : lastTurns?.length === 0;
  if (!isOver) return [];
  if (seats.length === 1) return [seats[0].score >= rules.target ? 0 : NOBODY];
  const highest = Math.max(...seats.map(({ score }) => score));
  return [...seats.keys()].filter((place) => seats[place].score === highest);
}

/**
 * Find the highest score but for the mover's.
 * @param {Game} game
 */
export function highestOfOthers({ seats, mover }) {
  return Math.max(...seats.filter((_, place) => place !== mover).map(({ score }) => score));
}

/**
 * Whether the final round goes on although everyone who had reached the target has left. The solver has no such positions.
 * @param {Game} game
 */
export function isLeadBelowTarget(game) {
  return game.lastTurns !== null && highestOfOthers(game) < game.rules.target;
}

/**
 * Whether the scores tell who must answer in any play-off, as the solver supposes. They may not after a change by hand.
 * @param {Game} game
 */
function isPlayOffInOrder(game) {
  const { rules, seats, mover, lastTurns } = game;
  if (!rules.isPlayOff) return true;
  // Only a secure straight takes the mover to the top while their turn goes on.
  if (!rules.straight && seats[mover].score >= Math.max(rules.target, highestOfOthers(game))) return false;
  return !lastTurns || lastTurns.length === 1 + chasersOf(stateOf(game)).length;
}

/**
 * Say why the solver has no such position, or give "" if it has.
 * @param {Game} game
 */
export function whyNoAdvice(game) {
  const { rules, ids, seats, mover, lastTurns } = game;
  const isPossible = (/** @type {Seat} */ { score, onBoard, turns = 0 }, /** @type {number} */ place) => {
    if (rules.rounds && onBoard && score < leastAfter(rules.json, turns)) return false;
    const isAheadOfItsTurn = !rules.isPlayOff && score >= rules.target && place !== mover && lastTurns?.includes(ids[place]);
    return score % rules.step === 0 && (score === 0 || score >= rules.leastScore) && score <= rules.cap && !isAheadOfItsTurn;
  };
  if (isLeadBelowTarget(game)) return "the leader left";
  return seats.every(isPossible) && isPlayOffInOrder(game) ? "" : "these rules cannot lead to these scores";
}
