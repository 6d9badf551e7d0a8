// Say in one sentence of numbers why the best move is better than the one that was made.
import { highestOfOthers, roundOf } from "../game/ending.js";
import { diceOf, stateOf } from "../game/game.js";
import { adviceOn, choiceOf } from "../game/review.js";
import { inDice, inPercent, inPoints } from "../shared/words.js";
import { sizeOf } from "../solver/dice.js";
import { afterFarkle, toHit, withHold } from "../solver/turn.js";
import { habitOf } from "./habits.js";
/** @import { Game, Step } from "../game/game.js" */
/** @import { Choice } from "../game/review.js" */
/** @import { RankedMove } from "../solver/turn.js" */

/** The total at which the answer turns is looked for up to so many points above the present one. */
const TURNING_REACH = 3000;

/**
 * Write a move's risk of a farkle as 16%. Only a move with no risk at all gets 0%.
 * @param {RankedMove} move
 */
export function inRisk({ risk }) {
  return risk > 0 && risk < 0.005 ? "<1%" : `${Math.round(100 * risk)}%`;
}

/**
 * Say how the mover stands, as " when 500 behind" or " when level in round 3 of 10".
 * @param {Game} game
 */
function whenLeading(game) {
  const { rules, seats, mover } = game;
  const round = rules.rounds ? ` in round ${roundOf(seats[mover])} of ${rules.rounds}` : "";
  if (seats.length === 1) return ` with ${inPoints(Math.max(rules.target - seats[0].score, 0))} to go${round}`;
  const lead = seats[mover].score - highestOfOthers(game);
  if (!lead) return ` when level${round}`;
  return ` when ${inPoints(Math.abs(lead))} ${lead > 0 ? "ahead" : "behind"}${round}`;
}

/**
 * Find a total at which the same roll is best banked, or the same dice best taken over, while one step less is not.
 * It is found by halving, since each question may go to a server. Gives "" if there is none within reach.
 * @param {Game} game
 * @param {Choice} choice
 */
async function turningTotal(game, { roll, known, best }) {
  const { rules, offer } = game;
  /** @param {RankedMove} move */
  const isEnough = (move) => (offer ? move.turn > 0 : move.then === "bank");
  /** @param {number} total  set aside before the roll, or on offer */
  const bestWith = async (total) => {
    const changed = offer ? { ...game, offer: { ...offer, total } } : { ...game, turn: total };
    const answer = await adviceOn(changed, roll, { waits: true });
    return answer?.exact === known.exact && !answer.forPoints ? answer.moves[0] : null;
  };
  const present = offer?.total ?? game.turn;
  const room = Math.min(toHit(rules, game.seats[game.mover]), rules.cap) - Math.max(...known.moves.map(({ turn }) => turn));
  let [low, high] = isEnough(best) ? [0, present] : [present, present + Math.min(TURNING_REACH, room)];
  const lowest = await bestWith(low);
  let turned = await bestWith(high);
  if (!lowest || !turned || isEnough(lowest) || !isEnough(turned)) return "";
  while (high - low > rules.step) {
    const middle = low + rules.step * Math.floor((high - low) / rules.step / 2);
    const move = await bestWith(middle);
    if (!move) return "";
    if (isEnough(move)) [high, turned] = [middle, move];
    else low = middle;
  }
  return `${known.exact ? "" : "about "}${inPoints(turned.turn)}`;
}

/**
 * Weigh the risk of rolling on, or of taking an offer, against what is at stake. That includes any penalty that is due.
 * @param {Game} game
 * @param {Choice} choice
 */
async function riskReason(game, choice) {
  const { made, best } = choice;
  const isBestRisky = game.offer ? best.turn > 0 : best.then === "roll";
  const risky = isBestRisky ? best : made;
  const { seat } = withHold(stateOf(game), risky.hold);
  const stake = risky.turn + seat.score - afterFarkle(game.rules, seat).score;
  const risk = `With ${inDice(sizeOf(diceOf(game), risky.hold.hand))} the risk of losing ${inPoints(stake)} is ${inRisk(risky)}`;
  const total = await turningTotal(game, choice);
  const turning = total && `: ${game.offer ? "taking over" : "banking this roll"} pays at ${total}`;
  // The points that were left on the table may matter more than the risk.
  const more = best.hold.points - made.hold.points;
  const gain = !game.offer && more > 0 ? `Those dice score ${inPoints(more)} more. ` : "";
  return `${gain}${risk}, ${isBestRisky ? "worth" : "not worth"} taking${whenLeading(game)}${turning}.`;
}

/**
 * Compare two holds by their points, and by what the dice that they leave mean.
 * @param {Game} game
 * @param {Choice} choice  whose two moves both roll, or both bank
 */
function holdReason(game, { made, best }) {
  const more = best.hold.points - made.hold.points;
  const scores = `Those dice score ${more ? `${inPoints(Math.abs(more))} ${more > 0 ? "more" : "less"}` : "the same"}`;
  if (best.then === "roll") return `${scores}, and the risk of a farkle is then ${inRisk(best)} against your ${inRisk(made)}.`;
  if (!game.rules.piggyback) return `${scores}, and bank ${inPoints(best.turn)} against your ${inPoints(made.turn)}.`;
  const [bestLeft, madeLeft] = [best, made].map(({ hold }) => sizeOf(diceOf(game), hold.hand));
  return `${scores}, and leave the next player ${inDice(bestLeft)} against your ${madeLeft}.`;
}

/**
 * Give the reason why a step was not the best. It follows a sentence that names the best move. Gives "" if there is no advice.
 * @param {Game} game  before the step
 * @param {Step} step
 */
export async function reasonFor(game, step) {
  const choice = await choiceOf(game, step);
  if (!choice) return "";
  const { known, made, best } = choice;
  const habit = habitOf(made, best);
  if (habit === "badge" || best.winsAtOnce) {
    const chances = `${inPercent(best.win, known.exact)} to win against your ${inPercent(made.win, known.exact)}`;
    return `With ${inPoints(game.turn)} set aside${whenLeading(game)}, that leaves ${chances}.`;
  }
  return habit === "tooMany" || habit === "wrongDice" ? holdReason(game, choice) : riskReason(game, choice);
}
