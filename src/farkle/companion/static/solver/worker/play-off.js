// A play-off, in which whoever passes the leader is answered. It is exact for two players, and an estimate for more.
// This follows kernels/solve/play_off.py and advice/play_off.py. Scores are in steps.
import { Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { graphOf } from "../graph.js";
import { remembered } from "../rules.js";
import { setIndex } from "../turn.js";
import { longestTurn, safeLead } from "./horizons.js";
import { lastTurnLayers, onRollingBehind } from "./last-turn.js";
import { playOwn } from "./layers.js";
/** @import { Rules } from "../rules.js" */
/** @import { Chances, Seat, TurnState } from "../turn.js" */

const ANSWERS_SETTLED = 1e-8; // the most that one more answer may move a chance
const ANSWER_ERROR = ANSWERS_SETTLED / 10; // that cutting a turn short, or not playing it again, may cause
const MOST_ANSWERS = 2000;

/**
 * Play a chaser's turn from each deficit, and give the most that any chance has moved.
 * @param {Rules} rules
 * @param {number} set  the chaser's
 * @param {Float64Array[]} chances  [set][steps behind]; the chaser's are replaced
 * @param {number} moved  the most that the last answers moved a chance; infinite before the first
 */
function answerOnce(rules, set, chances, moved) {
  const [graph, own, answered] = [graphOf(rules, set), chances[set], chances[(set + 1) % chances.length]];
  const [before, start, safe] = [own.slice(), graph.states.length, safeLead(rules)];
  /** @param {number} lead  A tie is not answered. */
  const byLead = (lead) => [lead > 0 ? 1 - answered[Math.min(lead, safe)] : Number(lead === 0) / 2];
  const onRolling = onRollingBehind(graph, byLead, safe);
  /** @type {number[]} The deficits that need a pass of their own. */
  const apart = [];
  for (let behind = 1; behind < own.length; behind++) {
    if (!rules.straight && behind * rules.step >= rules.minBank) own[behind] = onRolling(behind, start);
    // A change in the answers counts only as often as the leader is passed.
    else if (moved === Infinity || moved * own[behind] > ANSWER_ERROR) apart.push(behind);
  }
  const turns = apart.map((behind) => lastTurnLayers(rules, { score: 0, atRisk: false, set }, (score) => byLead(score - behind), behind + safe));
  playOwn(graph, turns, { highest: 0, error: ANSWER_ERROR }, (turn, found) => (own[apart[turn]] = found(0, start)));
  return Math.max(...own.map((chance, behind) => Math.abs(chance - before[behind])));
}

/**
 * Give a chaser's chance between two players. It is a fixed point: a bank that leads is worth what the other's answer leaves.
 * @param {Rules} rules
 * @param {number} set  the chaser's
 * @param {number} behind
 */
export function chanceInPlayOff(rules, set, behind) {
  const bySet = remembered(rules, "play-off", () => {
    const chances = rules.sets.map(() => new Float64Array(longestTurn(rules) + rules.minBank / rules.step + 2));
    for (let answers = 0, moved = Infinity; moved > ANSWERS_SETTLED; answers++) {
      if (answers === MOST_ANSWERS) throw new Refusal("These dice farkle so rarely that a play-off has no practical end.");
      moved = Math.max(...chances.map((_, each) => answerOnce(rules, each, chances, moved)));
    }
    return chances;
  });
  return bySet[set][Math.min(Math.max(behind, 1), bySet[set].length - 1)];
}

/**
 * Give the chances once the mover's turn is over, with somebody at the target.
 * The leader holds on if each chaser fails, as they would between two. Otherwise the others share the chance by how
 * they would fare between two, those who have had their turn against a somewhat higher score.
 * @param {TurnState} state
 * @param {Seat} mover  as the turn ends
 * @returns {Chances}
 */
export function afterTurnInPlayOff(state, mover) {
  const { rules } = state;
  const scores = [...state.seats.slice(1), mover].map(({ score }) => score / rules.step);
  const lead = Math.max(...scores);
  const [leader, ties] = [scores.indexOf(lead), scores.filter((score) => score === lead).length];
  /** @param {number} behind */
  const chanceFrom = (behind) => chanceInPlayOff(rules, setIndex(state, 1), behind);
  const holdsOn = scores.slice(0, leader).reduce((failed, score) => failed * (1 - chanceFrom(lead - score)), 1);
  const weights = scores.map((score, place) => {
    if (place === leader) return 0;
    return place < leader ? chanceFrom(lead - score) : (1 - holdsOn) * chanceFrom(lead - score + LIMITS.usualMargin);
  });
  const sum = weights.reduce((a, b) => a + b) || 1;
  const chances = scores.map((score, place) => (score === lead ? holdsOn / ties : 0) + ((1 - holdsOn) * weights[place]) / sum);
  return [chances[chances.length - 1], ...chances.slice(0, -1)];
}
