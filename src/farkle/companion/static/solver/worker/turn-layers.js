// Lay out the layers of one turn, from what each seat that it can end on leads to.
import { afterBank, afterFarkle, afterStraight, leadOf, leastBank, setOf, toHit, usesLeft } from "../turn.js";
import { liftsFollowed } from "./horizons.js";
import { layerOf } from "./layers.js";
import { totalsThatDiffer, withOffer } from "./offers.js";
/** @import { Chances, Seat, TurnState } from "../turn.js" */

/**
 * @typedef {object} Successors  What a turn can lead to.
 * @property {(mover: Seat) => Chances} chancesAfter  by the seat that the mover ends on
 * @property {number} highestScore  in points; any higher one leads to the same
 */

/**
 * List the layers of the turn as it stands, and one more, so that all but the first are the turn after a secure straight.
 * With a badge, they are the turn after each further use.
 * @param {TurnState} state
 * @param {Successors} successors
 * @param {((total: number, state: number) => number) | null} offerFactor  as `offerFactors` gives it
 */
export function layersOfTurn(state, { chancesAfter, highestScore }, offerFactor = null) {
  const { rules } = state;
  const seats = [state.seats[0]];
  while (rules.straight && seats.length <= liftsFollowed(rules) + 1) seats.push(afterStraight(rules, seats[seats.length - 1]));
  while (seats.length <= usesLeft(state)[0]) seats.push({ ...seats[0], spent: seats[0].spent + seats.length });
  return seats.map((seat, depth) => {
    /** @type {Chances[]} [total] */
    const banks = [];
    /** @type {(total: number, onward: number) => Chances} */
    const bank = (total, onward) => {
      banks[total] ??= chancesAfter(afterBank(rules, seat, Math.min(total * rules.step, rules.cap)));
      return offerFactor ? withOffer(banks[total], offerFactor(total, onward)) : banks[total];
    };
    return layerOf(bank, {
      totals: Math.max((highestScore - seat.score) / rules.step + 1, totalsThatDiffer(rules)),
      columns: offerFactor ? setOf(state).hands.length : 1,
      earliest: leastBank(rules, seat, depth > 0 && rules.straight > 0, leadOf(state)) / rules.step,
      farkle: chancesAfter(afterFarkle(rules, seat)),
      limit: toHit(rules, seat) / rules.step,
    });
  });
}
