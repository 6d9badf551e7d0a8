// What a turn leads to in a game of rounds. For one player or two that is read from their table. For more it is estimated
// from each pair of seats, until the last round, which is worked out exactly. This follows advice/rounds.py.
import { graphOf } from "../graph.js";
import { afterFarkle, laterSeats, turnsLeft } from "../turn.js";
import { chanceWhenAlone } from "./alone.js";
import { byAddingOdds } from "./estimate.js";
import { afterLastTurn, byFinalScore, finalRoundOf, keptFinalRound, moversReach } from "./final-round.js";
import { FULL_PRECISION, longestTurn, reachOf, safeLead } from "./horizons.js";
import { leadsFrom } from "./last-turn.js";
import { chancesOnRolling } from "./layers.js";
import { RoundsGrid, standingOf } from "./rounds.js";
import { layersOfTurn } from "./turn-layers.js";
/** @import { Chances, Seat, TurnState } from "../turn.js" */
/** @import { Table } from "./table.js" */
/** @import { Successors } from "./turn-layers.js" */

/**
 * Work out the turns that follow the mover's in the last round, from the last back. Any player may be ahead before their turn.
 * @param {TurnState} state
 * @param {{first: number, reach: number, later: Seat[], standing: number}} question  In steps, the lead is at least
 *   `first`, which `standing` players hold already, and the mover is taken to get as far as `reach`.
 */
function restOfLastRound(state, { first, reach, later, standing }) {
  const { rules } = state;
  const graph = graphOf(rules, 0); // more than two players share their dice
  const [gains, scores] = [reachOf(graph, FULL_PRECISION), [reach, ...later.map(({ score }) => score / rules.step)]];
  const leads = leadsFrom(rules, first, Math.max(first, ...scores) - first + safeLead(rules));
  const nobodyLeft = leads.map(() => [1]);
  let rest = finalRoundOf(leads, () => nobodyLeft);
  for (let place = later.length - 1; place >= 0; place--) {
    const [own, earlier] = [{ ...state, seats: [later[place]] }, scores.slice(0, place + 1).sort((a, b) => b - a)];
    const highestScore = rules.step * Math.min(first + leads.length, scores[place + 1] + gains.length);
    /** @type {Chances[][]} */
    const byTies = [];
    for (let ties = 1; ties <= standing + place + 1; ties++) {
      // Where so many players are unlikely to tie, the last of the ties changes nothing.
      const tying = earlier.slice(0, ties);
      const isLikely = (/** @type {number} */ lead) => tying.reduce((all, score) => all * (gains[Math.max(lead - score, 0)] ?? 0), 1) > FULL_PRECISION;
      const played = leads.filter((lead) => ties === 1 || lead === first || (ties <= earlier.length && isLikely(lead)));
      const found = played.map((lead) => {
        const ending = byFinalScore(rest, ties, lead);
        const layers = layersOfTurn(own, { chancesAfter: ({ score }) => ending(score / rules.step), highestScore });
        return chancesOnRolling(graph, [layers], [{ total: 0, state: graph.states.length }])[0][0];
      });
      byTies.push([...found, ...(byTies[ties - 2] ?? []).slice(found.length)]);
    }
    rest = finalRoundOf(leads, (ties) => byTies[ties - 1]);
  }
  return rest;
}

/**
 * Gather what a turn in the last round can lead to.
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 * @returns {Successors}
 */
function afterTurnInLastRound(state, highestTurn) {
  const { rules, seats } = state;
  const later = laterSeats(state);
  const finished = seats.slice(1 + later.length).map(({ score }) => score);
  // For the first player, a score below any that they can end on stands in for the best so far.
  const lead = finished.length ? Math.max(...finished) : afterFarkle(rules, seats[0]).score - rules.step;
  const standing = Math.max(finished.filter((score) => score === lead).length, 1);
  const question = { first: lead / rules.step, reach: moversReach(state, highestTurn), later, standing };
  const rest = keptFinalRound(rules, question, () => restOfLastRound(state, question));
  return { chancesAfter: afterLastTurn(state, lead, rest, 1 + later.length), highestScore: lead + rules.step * rest.leads.length };
}

/**
 * Gather what a turn can lead to, for turn totals of up to `highestTurn` points.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestTurn
 * @returns {Successors}
 */
export function successorsInRounds(table, state, highestTurn) {
  const { rules, seats: [own, ...others] } = state;
  if (others.length > 1 && turnsLeft(rules, own) === 1) return afterTurnInLastRound(state, highestTurn);
  const highestScore = own.score + highestTurn + rules.step * longestTurn(rules);
  if (!others.length) return { chancesAfter: (mover) => [chanceWhenAlone(rules, mover)], highestScore };
  const grid = new RoundsGrid(rules, 2);
  /** @param {Seat} mover */
  const chancesAfter = (mover) => {
    const seats = [...others, mover]; // every opponent now moves before the mover
    const chances = byAddingOdds(seats.length, (earlier, later) => {
      const [first, second] = [seats[earlier], seats[later]];
      const [left, lead] = [turnsLeft(rules, first) + turnsLeft(rules, second), (first.score - second.score) / rules.step];
      return table.pairs[grid.placeOf(left, standingOf(rules, first), standingOf(rules, second), lead)];
    });
    return [chances[others.length], ...chances.slice(0, -1)];
  };
  return { chancesAfter, highestScore };
}
