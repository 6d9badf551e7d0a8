// Work out the final round for any number of seats. This follows kernels/solve/long_final_round.py
// and `final_round_after` in advice/estimate.py, cut for cut: other cuts would settle near-ties otherwise.
// Scores here are in steps.
import { LIMITS } from "../../solver-data.js";
import { graphOf } from "../graph.js";
import { remembered } from "../rules.js";
import { chasersOf, leadOf, setIndex } from "../turn.js";
import { safeLead } from "./horizons.js";
import { chancesAlone, chaserOf, lastTurnLayers, leadsFrom } from "./last-turn.js";
import { chancesOnRolling } from "./layers.js";
/** @import { Rules } from "../rules.js" */
/** @import { Chances, Seat, TurnState } from "../turn.js" */
/** @import { Chaser } from "./last-turn.js" */

/**
 * @typedef {object} FinalRound  What is left of it after some player's turn.
 * @property {number[]} leads  the leading scores that are told apart, ascending
 * @property {(ties: number) => Chances[]} after  by the number of tied leaders, [leading score]:
 *   each remaining player's chance, and last the leaders' together
 * @property {Chances[]} ahead  [leading score]: the chances if that player takes the lead there; see `byFinalScore`
 */

/**
 * Put together what is left of a final round.
 * @param {number[]} leads
 * @param {FinalRound["after"]} after
 * @returns {FinalRound}
 */
export function finalRoundOf(leads, after) {
  return { leads, after, ahead: after(1).map((chances) => [chances[chances.length - 1], ...chances.slice(0, -1), 0]) };
}

/**
 * Give the chances by the score that a player ends their last turn on: theirs, each later player's, and the leaders'.
 * @param {FinalRound} rest  after that player's turn
 * @param {number} ties
 * @param {number} lead
 * @returns {(score: number) => Chances}
 */
export function byFinalScore({ leads, after, ahead }, ties, lead) {
  const behind = [0, ...after(ties)[lead - leads[0]]];
  const joined = after(ties + 1)[lead - leads[0]];
  const tied = joined[joined.length - 1];
  const level = [tied / (ties + 1), ...joined.slice(0, -1), (tied * ties) / (ties + 1)];
  return (score) => {
    if (score < lead) return behind;
    if (score === lead) return level;
    return ahead[Math.min(score - leads[0], leads.length - 1)];
  };
}

/**
 * Give every seat's chance by the seat that the mover ends their last turn on.
 * @param {TurnState} state
 * @param {number} lead  in points
 * @param {FinalRound} rest
 * @param {number} remaining  the players who have a turn to come, the mover included
 * @returns {(mover: Seat) => Chances}
 */
export function afterLastTurn({ rules, seats }, lead, rest, remaining) {
  const ties = Math.max(seats.slice(remaining).filter((seat) => seat.score === lead).length, 1);
  const ending = byFinalScore(rest, ties, lead / rules.step);
  return (mover) => {
    const chances = ending(mover.score / rules.step);
    // The leaders' joint chance is shared equally; whoever has finished behind them has none.
    return seats.map((seat, place) => {
      if (place < remaining) return chances[place];
      return seat.score === lead ? chances[remaining] / ties : 0;
    });
  };
}

/**
 * Count the leading scores for which a chaser's turn is likely enough to matter: [ties - 1].
 * @param {number[][]} chanceIfLast  [seat, leading score]: the chance that the mover gets there, then each chaser's if they were the last
 * @param {number} seat
 * @param {number} error
 */
function leadsThatMatter(chanceIfLast, seat, error) {
  const counts = new Array(seat).fill(0);
  for (let row = 0; row < chanceIfLast[seat].length; row++) {
    const column = chanceIfLast.map((chances) => chances[row]);
    const later = column.slice(seat + 1).reduce((sum, chance) => sum + chance, 0);
    const likeliest = column.slice(0, seat).sort((a, b) => b - a);
    let together = 1;
    for (let tie = 0; tie < seat; tie++) {
      together *= likeliest[tie];
      if (together * column[seat] * (tie ? 1 : Math.min(later, 1)) > error) counts[tie]++;
    }
  }
  return counts;
}

/**
 * Work out the chasers' turns, from the last back. Where a turn is not played out, the chaser plays as if
 * they were last, and a further tie changes nothing.
 * @param {Rules} rules
 * @param {{first: number, reach: number, chasers: Chaser[], standing: number}} question  The lead is at least
 *   `first`, which `standing` players hold already, and the mover is taken to get as far as `reach`.
 */
function longFinalRound(rules, { first, reach, chasers, standing }) {
  const leads = leadsFrom(rules, first, Math.max(reach - first, 0) + safeLead(rules));
  // The mover is as likely to go some way past `reach` as a chaser is to make up that much.
  const standIn = { score: rules.target / rules.step - 1, atRisk: false, set: 0 };
  const beyond = leads.filter((lead) => lead > reach).map((lead) => lead + standIn.score - reach);
  const chanceIfLast = [
    [...Array(leads.length - beyond.length).fill(1), ...chancesAlone(rules, standIn, beyond)],
    ...chasers.map((chaser) => chancesAlone(rules, chaser, leads)),
  ];
  const nobodyLeft = leads.map(() => [1]);
  let rest = finalRoundOf(leads, () => nobodyLeft);
  for (let seat = chasers.length; seat > 0; seat--) {
    const chaser = chasers[seat - 1];
    const graph = graphOf(rules, chaser.set);
    const counts = leadsThatMatter(chanceIfLast, seat, LIMITS.finalRoundError);
    let chances = rest.after(1).map((later, row) => {
      const wins = chanceIfLast[seat][row];
      return [wins, ...later.map((chance) => (1 - wins) * chance)];
    });
    /** @type {Chances[][]} */
    const byTies = [];
    for (let ties = 1; ties <= seat + standing; ties++) {
      const played = leads.slice(0, Math.max(counts[ties - 1] ?? 0, standing > 0 && standing <= ties ? 1 : 0));
      const turns = played.map((lead) => lastTurnLayers(rules, chaser, byFinalScore(rest, ties, lead), first + leads.length));
      const found = chancesOnRolling(graph, turns, [{ total: 0, state: graph.states.length }]);
      chances = [...found.map(([atStart]) => atStart), ...chances.slice(played.length)];
      byTies.push(chances);
    }
    rest = finalRoundOf(leads, (ties) => byTies[ties - 1]);
  }
  return rest;
}

const FINAL_ROUNDS_KEPT = 8;

/**
 * Work out the answer to a question, unless it is among the latest.
 * @param {Rules} rules
 * @param {object} question
 * @param {() => FinalRound} workOut
 */
export function keptFinalRound(rules, question, workOut) {
  /** @type {Map<string, FinalRound>} The oldest first. */
  const kept = remembered(rules, "final rounds", () => new Map());
  const name = JSON.stringify(question);
  const found = kept.get(name) ?? workOut();
  kept.set(name, found);
  if (kept.size > FINAL_ROUNDS_KEPT) kept.delete([...kept.keys()][0]);
  return found;
}

/**
 * Find the score that the mover is taken to get to. It is the same for a whole band of turn totals.
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 */
export function moversReach({ rules, seats }, highestTurn) {
  const band = Math.floor(highestTurn / rules.step / LIMITS.reachSteps);
  return seats[0].score / rules.step + LIMITS.reachSteps * (band + 1);
}

/**
 * Work out the final round that follows the mover's turn, or the rest of it if it has begun.
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 */
export function finalRoundAfter(state, highestTurn) {
  const { rules, seats } = state;
  const lead = leadOf(state);
  const question = {
    first: (lead ?? rules.target) / rules.step,
    reach: moversReach(state, highestTurn),
    chasers: chasersOf(state).map((seat, place) => chaserOf(rules, seat, setIndex(state, place + 1))),
    standing: seats.slice(1).filter((seat) => seat.score === lead).length,
  };
  return keptFinalRound(rules, question, () => longFinalRound(rules, question));
}
