// Check a total as it is entered, beyond what game.js does: whether any dice could have led to it.
// These checks are not made again when a kept game is opened, so a total that was once accepted stays.
import { inPoints, Refusal } from "../shared/words.js";
import { inHand } from "../solver/dice.js";
import { couldBank } from "../solver/graph.js";
import { obstacleToBank } from "../solver/step.js";
import { toHit } from "../solver/turn.js";
import { afterStep, diceOf, diceToTap, stateOf } from "./game.js";
/** @import { Game, Step } from "./game.js" */

/** Points. A turn that gains as much is more often a slip of the finger. */
const SURPRISING_GAIN = 5000;

/**
 * Throw a `Refusal`, which says what to do, unless the turn can have ended with this total.
 * @param {Game} game
 * @param {Step & {kind: "total"}} total
 */
export function checkTotal(game, total) {
  const { rules, turn, memory } = game;
  const { points, hand = 0 } = total;
  const most = toHit(rules, game.seats[game.mover]);
  if (points > most) throw new Refusal(`That passes the target, which takes exactly ${inPoints(most)}. If the dice did, press Farkle.`);
  afterStep(game, total);
  if (points >= rules.cap || points === most) return;
  if (game.straights && points === turn && diceToTap(game) === rules.dice) {
    const forbidden = obstacleToBank(rules, rules.dice, memory);
    if (forbidden) throw new Refusal(forbidden);
    return;
  }
  const least = turn + Math.max(rules.step, memory.owed);
  if (points < least) {
    throw new Refusal(`${inPoints(turn)} was there before the next roll, so the total is ${inPoints(least)} or more. If nothing scored, press Farkle.`);
  }
  if (rules.piggyback && !couldBank(stateOf(game), points, hand)) {
    throw new Refusal(`No dice make ${inPoints(points)}${turn ? ` from ${inPoints(turn)}` : ""} and leave ${inHand(diceOf(game), hand)}.`);
  }
}

/**
 * Whether a total is so large that the player is asked about it first.
 * @param {Game} game
 * @param {number} points
 */
export function isSurprising(game, points) {
  return points - game.turn >= SURPRISING_GAIN;
}
