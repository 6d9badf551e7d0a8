// A game of rounds for one player: the chance of reaching any score, and playing for points once that is decided.
import { graphOf } from "../graph.js";
import { remembered, tableRules } from "../rules.js";
import { afterFarkle, openingSeat, turnsLeft } from "../turn.js";
import { longestTurn } from "./horizons.js";
import { chancesOnRolling } from "./layers.js";
import { RoundsGrid, seatWithStanding, standingOf } from "./rounds.js";
import { layersOfTurn } from "./turn-layers.js";
/** @import { Rules } from "../rules.js" */
/** @import { Answer, Seat, TurnState } from "../turn.js" */
/** @import { Successors } from "./turn-layers.js" */

const OUT_OF_REACH = 1e-4; // a chance

/** What a pass counts for an instant win. That ends the game with no more points, so points are counted up from it. */
export const NO_POINTS = 1;

/**
 * Give the chance of ending on the target or higher, before a turn. The game is solved once for all targets.
 * @param {Rules} given
 * @param {Seat} seat
 */
export function chanceWhenAlone(given, seat, target = given.target) {
  const rules = tableRules(given);
  const grid = remembered(rules, "grid alone", () => new RoundsGrid(rules, 1));
  const chances = remembered(grid, "chances", () => grid.solve());
  return chances[grid.placeOf(turnsLeft(rules, seat), standingOf(rules, seat), 0, (seat.score - target) / rules.step)];
}

/**
 * Find the highest target that perfect play reaches at least half the time; or the least target, if there is none.
 * @param {Rules} rules
 */
export function medianAlone(rules) {
  const highest = rules.rounds * longestTurn(rules) * rules.step; // instant wins may reach every target
  let target = rules.step;
  while (target < highest && chanceWhenAlone(rules, openingSeat(rules, 0), target + rules.step) >= 0.5) target += rules.step;
  return target;
}

/**
 * Say why there is nothing left to play for but points, if that is so.
 * @param {TurnState} state
 * @param {number} chance  with the best play
 * @returns {Answer["forPoints"]}
 */
export function whyForPoints({ rules, seats }, chance) {
  if (seats.length > 1) return undefined;
  let [worst] = seats;
  while (turnsLeft(rules, worst) > 0) worst = afterFarkle(rules, worst);
  if (worst.score >= rules.target) return "passed";
  return chance < OUT_OF_REACH ? "out-of-reach" : undefined;
}

/**
 * Gather what a turn can lead to, with the mean gain by the end of the game, above `NO_POINTS`, in place of the chance.
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 * @returns {Successors}
 */
export function successorsForPoints(state, highestTurn) {
  const [rules, { score }] = [tableRules(state.rules), state.seats[0]];
  const graph = graphOf(rules, 0);
  /** @param {Seat} seat */
  const laterTurns = (seat) => {
    if (!turnsLeft(rules, seat)) return NO_POINTS;
    return remembered(rules, `points ${seat.turns} ${standingOf(rules, seat)}`, () => {
      const next = { ...state, rules, seats: [{ ...seatWithStanding(rules, standingOf(rules, seat)), turns: seat.turns }] };
      const layers = layersOfTurn(next, successorsForPoints(next, 0));
      return chancesOnRolling(graph, [layers], [{ total: 0, state: graph.states.length }])[0][0][0];
    });
  };
  return { chancesAfter: (mover) => [mover.score - score + laterTurns(mover)], highestScore: score + highestTurn + rules.step * longestTurn(rules) };
}
