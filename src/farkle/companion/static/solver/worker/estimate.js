// Estimate every seat's chance before the final round, from the two-player game of each pair of seats.
// This follows kernels/solve/many_seats.py. With two seats it gives the table's own chances.
import { LIMITS } from "../../solver-data.js";
import { remembered } from "../rules.js";
import { seatMatters } from "../turn.js";
import { scoringChance } from "./horizons.js";
import { latticeOf, pairIndex } from "./table.js";
/** @import { Rules } from "../rules.js" */
/** @import { Chances, Seat, TurnState } from "../turn.js" */
/** @import { Table } from "./table.js" */

/** @typedef {(earlier: number, later: number) => number} EarlierWins  The chance of a pair's seat that moves first. */

/**
 * Estimate a player's chance of ending the game in their next turn: [`pairIndex`].
 * It is their chance as the mover against the most dangerous opponent, who seldom lets them have another turn.
 * @param {Table} table
 * @param {Rules} rules
 */
function finishingChances(table, rules) {
  return remembered(table, "finishing", () => {
    const { side } = latticeOf(rules);
    if ((rules.hasFinalRound && !rules.equalTurns) || rules.sets.length > 1) return new Float64Array(side);
    const pairs = table.pairs.subarray(-side * side); // under equal turns it is the second seat that wins by reaching the target
    const scale = Math.min(2 * scoringChance(rules, true), 1);
    return new Float64Array(side).map((_, own) => Math.min(1 - LIMITS.leastChance, scale * Math.min(...pairs.subarray(own * side, (own + 1) * side))));
  });
}

/**
 * Estimate the chances of the first so many seats, by taking the odds against each to be the sum of those in its pairs.
 * @param {number} seats
 * @param {EarlierWins} earlierWins
 * @returns {Chances}
 */
export function byAddingOdds(seats, earlierWins) {
  const { leastChance } = LIMITS;
  const against = Array.from({ length: seats }, () => 0);
  for (let earlier = 0; earlier < seats; earlier++) {
    for (let later = earlier + 1; later < seats; later++) {
      const wins = Math.min(Math.max(earlierWins(earlier, later), leastChance), 1 - leastChance);
      against[earlier] += (1 - wins) / wins;
      against[later] += wins / (1 - wins);
    }
  }
  const chances = against.map((odds) => 1 / (1 + odds));
  const sum = chances.reduce((a, b) => a + b);
  return chances.map((chance) => chance / sum);
}

/**
 * Estimate each seat's chance. A seat wins in the next lap if it finishes and all before it fail to.
 * If every seat fails, the odds are added.
 * @param {EarlierWins} earlierWins
 * @param {number[]} finishing  [seat]: the chance that it wins in its next turn if it gets one
 * @returns {Chances}
 */
function chancesFromPairs(earlierWins, finishing) {
  let allFailed = 1;
  const inNextLap = [];
  for (const chance of finishing) {
    inNextLap.push(allFailed * chance);
    allFailed *= 1 - chance;
  }
  const afterwards = byAddingOdds(finishing.length, (earlier, later) => {
    const bothFailed = (1 - finishing[earlier]) * (1 - finishing[later]);
    return (earlierWins(earlier, later) - finishing[earlier]) / bothFailed;
  });
  return inNextLap.map((chance, seat) => chance + allFailed * afterwards[seat]);
}

/**
 * Estimate each seat's chance where the game stops at the end of the round in which the target is reached.
 * @param {EarlierWins} earlierWins
 * @param {number[]} finishing  [seat]: the chance that it reaches the target in its next turn
 * @param {number} inRound  how many seats are still to play in this round
 * @returns {Chances}
 */
function chancesUnderEqualTurns(earlierWins, finishing, inRound) {
  const allFailed = finishing.slice(0, inRound).reduce((failed, chance) => failed * (1 - chance), 1);
  const inThisRound = byAddingOdds(inRound, earlierWins);
  const afterwards = byAddingOdds(finishing.length, (earlier, later) => {
    const winsNow = earlier < inRound && later >= inRound ? finishing[earlier] : 0;
    return (earlierWins(earlier, later) - winsNow) / (1 - winsNow);
  });
  return afterwards.map((chance, seat) => allFailed * chance + (1 - allFailed) * (inThisRound[seat] ?? 0));
}

/**
 * Give the chances by the seat that the mover ends their turn on, below the target.
 * @param {Table} table
 * @param {TurnState} state
 * @returns {(mover: Seat) => Chances}
 */
export function estimateAfter(table, { rules, seats, mover }) {
  const { side } = latticeOf(rules);
  const byScore = finishingChances(table, rules);
  const opponents = seats.slice(1).map((seat) => pairIndex(rules, seat));
  const inRound = seats.length - ((mover + 1) % seats.length);
  return (seat) => {
    const indices = [...opponents, pairIndex(rules, seat)]; // every opponent now moves before the mover
    /** @type {EarlierWins} */
    const earlierWins = (earlier, later) => {
      const hasSecondSeat = seatMatters(rules) && earlier < inRound && later >= inRound;
      return table.pairs[(Number(hasSecondSeat) * side + indices[earlier]) * side + indices[later]];
    };
    const finishing = indices.map((index) => byScore[index]);
    const chances = rules.equalTurns
      ? chancesUnderEqualTurns(earlierWins, finishing, inRound)
      : chancesFromPairs(earlierWins, finishing);
    return [chances[opponents.length], ...chances.slice(0, -1)];
  };
}
