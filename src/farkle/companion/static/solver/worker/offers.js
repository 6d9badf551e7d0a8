// Allow for what a bank hands on under piggybacking. This follows kernels/turn/offers.py. Totals are in steps.
import { graphOf } from "../graph.js";
import { remembered } from "../rules.js";
import { afterBank, chasersOf, leadOf } from "../turn.js";
import { FULL_PRECISION, reachOf, safeLead } from "./horizons.js";
import { chancesAlone, chaserOf, lastTurnOnRolling, leadsFrom } from "./last-turn.js";
import { latticeOf, scoreIndex } from "./table.js";
/** @import { Rules } from "../rules.js" */
/** @import { Chances, Seat, TurnState } from "../turn.js" */
/** @import { Table } from "./table.js" */

/**
 * Count the turn totals whose offers can differ, besides those whose banks do: under a cap they go on rising.
 * @param {Rules} rules
 */
export function totalsThatDiffer(rules) {
  if (!rules.piggyback || rules.json.score_cap === null) return 0;
  return remembered(rules, "totals that differ", () => {
    const reach = reachOf(graphOf(rules, 0), FULL_PRECISION).length;
    return Math.min(rules.cap / rules.step + 1, (2 * rules.target) / rules.step + reach);
  });
}

/**
 * Give the next player's chance if they take the offer of a bank in a two-player game, or 0 where there is no offer.
 * @param {Rules} rules
 * @param {Seat[]} seats  the mover's and the next player's
 * @param {boolean} isChased  the next player gets a last turn if the mover reaches the target
 * @param {ArrayLike<number>} stored  as `Table.offers` gives them
 * @returns {(total: number, state: number) => number}
 */
export function offersByTotal(rules, seats, isChased, stored) {
  const graph = graphOf(rules, 0);
  const size = graph.states.length;
  const [own, other, target, cap] = [seats[0].score, seats[1].score, rules.target, rules.cap].map((points) => points / rules.step);
  const firstStored = target - own - stored.length / size;
  const [belowCap, atCap] = [true, false].map((canPass) => (isChased && seats[1].onBoard ? lastTurnOnRolling(graph, canPass) : () => 0));
  return (total, state) => {
    if (own + total < target) return total < firstStored ? 0 : stored[(total - firstStored) * size + state - 1];
    return own + total < cap ? belowCap(own - other, state) : atCap(cap - other - total, state);
  };
}

/**
 * Find by what factor the offer of each bank multiplies the next player's odds, as it would between those two alone.
 * Gives null if the mover's bank makes no offer.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestScore  in points, of those that the turn tells apart
 * @returns {Promise<((total: number, state: number) => number) | null>}
 */
export async function offerFactors(table, state, highestScore) {
  const { rules, seats } = state;
  const isLastTurn = leadOf(state) !== null && !chasersOf(state).length;
  if (!rules.piggyback || table.quality === "rough" || !seats[1].onBoard || isLastTurn) return null;
  const isLastSeat = state.mover === seats.length - 1;
  const takersSeat = Number(rules.equalTurns && !isLastSeat);
  const [before, taker] = seats.map((seat) => scoreIndex(rules, seat));
  const isChased = rules.hasFinalRound && !isLastSeat;
  const taken = offersByTotal(rules, seats, isChased, await table.offers(takersSeat, taker, before));
  const { side } = latticeOf(rules);
  const target = rules.target / rules.step;
  // The next player's chances on starting afresh, by the index of the mover's new score
  const afresh = [...table.pairs.subarray((takersSeat * side + taker) * side).subarray(0, side)];
  if (isChased) {
    const count = seats.length > 2 ? safeLead(rules) : highestScore / rules.step - target + 1;
    afresh.push(...chancesAlone(rules, chaserOf(rules, seats[1], 0), leadsFrom(rules, target, count)));
  } else {
    afresh.push(0);
  }
  return (total, onward) => {
    const index = scoreIndex(rules, afterBank(rules, seats[0], total * rules.step));
    const [otherwise, offered] = [afresh[Math.min(index, afresh.length - 1)], taken(total, onward)];
    return offered > otherwise && otherwise > 0 ? (offered * (1 - otherwise)) / (otherwise * Math.max(1 - offered, Number.EPSILON ** 2)) : 1;
  };
}

/**
 * Multiply the next player's odds by a factor.
 * @param {Chances} chances
 * @param {number} factor
 * @returns {Chances}
 */
export function withOffer(chances, factor) {
  if (factor === 1) return chances;
  const scaled = chances.map((chance, place) => (place === 1 ? chance * factor : chance));
  const sum = scaled.reduce((a, b) => a + b);
  return scaled.map((chance) => chance / sum);
}
