// A player's last turn of the game, against a leader. This follows kernels/solve/final_round.py. Scores are in steps.
import { graphOf } from "../graph.js";
import { remembered } from "../rules.js";
import { isAtRisk } from "../turn.js";
import { FULL_PRECISION, liftsFollowed, reachOf } from "./horizons.js";
import { layerOf, playOwn } from "./layers.js";
/** @import { Graph } from "../graph.js" */
/** @import { Rules } from "../rules.js" */
/** @import { Chances, Seat } from "../turn.js" */

/** @typedef {{score: number, atRisk: boolean, set: number}} Chaser  A player who has yet to take their last turn. */

/**
 * @param {Rules} rules
 * @param {Seat} seat
 * @param {number} set  the place of their dice in `Rules.sets`
 * @returns {Chaser}
 */
export function chaserOf(rules, seat, set) {
  return { score: seat.score / rules.step, atRisk: isAtRisk(rules, seat), set };
}

/**
 * List so many leading scores, or fewer if they come to the cap. A lead past the last is taken to be as safe as that.
 * @param {Rules} rules
 * @param {number} first
 * @param {number} count
 */
export function leadsFrom(rules, first, count) {
  return Array.from({ length: Math.min(count, rules.cap / rules.step - first + 1) }, (_, row) => first + row);
}

/**
 * List the layers of a last turn. `must_catch_up` makes no difference: banking behind the leader loses as a farkle does.
 * @param {Rules} rules
 * @param {Chaser} chaser
 * @param {(score: number) => Chances} ending  by the score that the turn ends on
 * @param {number} highestScore  any higher one leads to the same
 */
export function lastTurnLayers(rules, chaser, ending, highestScore) {
  const cap = rules.cap / rules.step;
  const penalty = chaser.atRisk && rules.penalty ? rules.penalty.points / rules.step : 0;
  return Array.from({ length: 1 + liftsFollowed(rules) }, (_, lifts) => {
    const score = Math.min(chaser.score + (lifts * rules.straight) / rules.step, cap);
    const exits = { columns: 1, earliest: rules.minBank / rules.step, farkle: ending(score - penalty), limit: Infinity };
    return layerOf((total) => ending(Math.min(score + Math.min(total, cap), cap)), { ...exits, totals: highestScore + 1 - score });
  });
}

/**
 * Find the chance on rolling in a turn that must catch a leader, if it has one layer and any total may be banked.
 * Being 1,000 behind with 400 in hand is then the same as being 600 behind with nothing, so one pass serves every deficit.
 * @param {Graph} graph
 * @param {(lead: number) => Chances} byLead  the mover's chance on banking with a lead, which may be 0 or less
 * @param {number} highestLead  any higher one leads to the same
 * @returns {(behind: number, state: number) => number}  by the steps behind with the turn total
 */
export function onRollingBehind(graph, byLead, highestLead) {
  const level = reachOf(graph, FULL_PRECISION).length - 1;
  const exits = { totals: level + highestLead + 1, columns: 1, earliest: 0, farkle: [0], limit: Infinity };
  const layer = layerOf((total) => byLead(total - level), exits);
  /** @type {number[][]} [total, state - 1] */
  let rolled = [];
  playOwn(graph, [[layer]], { highest: level + 1, error: FULL_PRECISION }, (_, onRolling) => {
    rolled = Array.from({ length: level + 2 }, (_, total) => graph.states.map((_, index) => onRolling(total, index + 1)));
  });
  return (behind, state) => rolled[Math.min(Math.max(level - behind, 0), level + 1)][state - 1];
}

/**
 * Give `onRollingBehind` for a turn that nobody answers.
 * @param {Graph} graph
 * @param {boolean} canPass  nobody can pass a leader who is at the cap
 */
export function lastTurnOnRolling(graph, canPass) {
  const ahead = canPass ? 1 : 0.5;
  return remembered(graph, `last turn ${canPass}`, () => onRollingBehind(graph, (lead) => [lead > 0 ? ahead : Number(lead === 0) / 2], 1));
}

/**
 * Give a chaser's chance in a two-player game's last turn, against each of some leading scores.
 * @param {Rules} rules
 * @param {Chaser} chaser
 * @param {number[]} leads  ascending, and above the chaser's score
 */
export function chancesAlone(rules, chaser, leads) {
  const graph = graphOf(rules, chaser.set);
  const [cap, least, penalty] = [rules.cap, rules.minBank, rules.penalty?.points ?? 0].map((points) => points / rules.step);
  /** @type {Map<number | string, number>} By the deficit, or by both scores where the cap makes a difference. */
  const known = remembered(graph, `alone ${chaser.atRisk}`, () => new Map());
  const questions = leads.map((given) => {
    const lead = Math.min(given, cap);
    const deficit = lead - chaser.score;
    return { lead, deficit, name: lead + penalty < cap && deficit < cap ? deficit : `${chaser.score} ${lead}` };
  });
  const unknown = questions.filter(({ lead, deficit, name }) => {
    if (!rules.straight && deficit >= least && deficit < cap) known.set(name, lastTurnOnRolling(graph, lead < cap)(deficit, graph.states.length));
    return !known.has(name);
  });
  const turns = unknown.map(({ lead }) => {
    const [behind, level, ahead] = [[0], [0.5], [1]];
    return lastTurnLayers(rules, chaser, (score) => (score > lead ? ahead : score === lead ? level : behind), lead + 1);
  });
  playOwn(graph, turns, { highest: 0, error: FULL_PRECISION }, (turn, onRolling) => known.set(unknown[turn].name, onRolling(0, graph.states.length)));
  return questions.map(({ name }) => known.get(name) ?? NaN);
}
