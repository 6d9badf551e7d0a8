// The computers that need no table: `one-roll`, and `threshold:POINTS`, which is the beginner. docs/play.md defines them.
// This follows strategies/simple.py and strategies/decide.py, and a test holds their moves equal.
import { gainOf, graphOf, groupChances, onwardOf, sidesOf, stateNumber } from "../graph.js";
import { remembered, rulesFrom } from "../rules.js";
import { BLANK, step } from "../step.js";
import { chasersOf, laterSeats, leadOf, leastBank, movesOf, obstacle, scoreToPass, setIndex, withHold } from "../turn.js";
import { chanceOfNoHold } from "./advice.js";
/** @import { Hold } from "../dice.js" */
/** @import { Rules } from "../rules.js" */
/** @import { Move, Offer, TurnState } from "../turn.js" */

/** In steps. When an offer is weighed, a turn that comes to this total is taken to be banked. */
const LONGEST_WEIGHED_TURN = 1000;

/**
 * Look one roll past a hold: give the chance of a farkle, and the mean points of that roll's best hold.
 * @param {TurnState} state
 * @param {Hold} hold
 */
function outlookAfter(state, { hand, memory }) {
  const graph = graphOf(state.rules, setIndex(state));
  const number = stateNumber(graph, hand, memory);
  return remembered(graph, `outlook ${number}`, () => {
    let mean = 0;
    for (const [rolled, chance] of groupChances(graph.set.hands[hand - 1].kinds.map((kind) => sidesOf(graph.set, kind)))) {
      mean += chance * Math.max(0, ...step(state.rules, memory, rolled, graph.set.badge).map(({ points }) => points));
    }
    return { mean, farkle: chanceOfNoHold(graph, number, Infinity) };
  });
}

/**
 * Work out the mean result of rolling on, for a player who wants only points: [total in steps][state - 1].
 * @param {Rules} rules  in which no dice win the game
 */
function pointsOnRolling(rules) {
  const { choices, bankable } = graphOf(rules, 0);
  const least = leastBank(rules, { score: 0, farkles: 0, spent: 0, onBoard: true }, false, null) / rules.step;
  /** @type {number[][]} */
  const rolling = [];
  for (let total = LONGEST_WEIGHED_TURN - 1; total >= 0; total--) {
    const worthOf = (/** @type {number} */ option) => {
      const [reached, index] = [total + gainOf(option), onwardOf(option) - 1];
      return Math.max(rolling[reached]?.[index] ?? reached, bankable[index] && reached >= least ? reached : 0);
    };
    rolling[total] = choices.map((rolls) => rolls.reduce((mean, { options, chance }) => mean + chance * Math.max(0, ...options.map(worthOf)), 0));
  }
  return rolling;
}

/**
 * Whether an offer makes more points, on average, than a fresh turn.
 * @param {Rules} given
 * @param {Offer} offer
 */
function offerPays(given, { total, hand }) {
  const { scoring } = given.json;
  const withoutWins = (/** @type {any} */ worths) => (Array.isArray(worths) ? worths.map((worth) => (worth === "win" ? 0 : worth)) : null);
  const sets = { five_of_a_kind: withoutWins(scoring.five_of_a_kind), six_of_a_kind: withoutWins(scoring.six_of_a_kind) };
  const rules = rulesFrom({ ...given.json, ending: "immediate", scoring: { ...scoring, ...sets } });
  const rolling = remembered(rules, "points on rolling", () => pointsOnRolling(rules));
  const taken = rolling[Math.min(total / rules.step, rolling.length - 1)][stateNumber(graphOf(rules, 0), hand, BLANK) - 1];
  return taken > rolling[0][rolling[0].length - 1];
}

/**
 * Whether the mover wins for certain by banking enough to pass the leader or, with no leader, to reach the target.
 * @param {TurnState} state
 */
function hasTheLastWord(state) {
  const { rules } = state;
  if (rules.rounds) return scoreToPass(state) !== null && !laterSeats(state).length;
  return !rules.isPlayOff && leadOf(state) !== rules.cap && !chasersOf(state).length;
}

/**
 * Say what a hold is worth to a computer, and whether it would then bank.
 * @param {TurnState} state
 * @param {Hold} hold
 * @param {number | null} threshold  the beginner's, in points; null for `one-roll`
 */
function weighed(state, hold, threshold) {
  const { rules } = state;
  const { seat, total } = withHold(state, hold);
  const { mean, farkle } = outlookAfter(state, hold);
  const toPass = scoreToPass(state);
  const isAtGoal = seat.score + total >= (toPass ?? rules.target);
  const mayBank = !obstacle(state, hold, "bank") && (toPass === null || isAtGoal || total === rules.cap); // in a last turn it rolls until it leads
  const winsForCertain = mayBank && isAtGoal && hasTheLastWord(state);
  const wantsToBank = threshold === null ? (1 - farkle) * (total + mean) < total : total >= threshold;
  let worth = threshold === null ? total + mean : total;
  if (hold.secure) worth = threshold === null ? Number.MAX_VALUE : total + hold.points;
  else if (winsForCertain) worth = Infinity;
  return { hold, worth, banks: winsForCertain || (mayBank && wantsToBank) };
}

/**
 * Choose a move, or a reply to an offer. It never spends a use of a badge.
 * @param {string} strategy  "one-roll", or "threshold:300" for example
 * @param {TurnState} state
 * @param {string} roll  a whole one that allows a move, or none if there is an offer
 * @returns {Move | undefined}
 */
export function simpleMove(strategy, state, roll) {
  const moves = movesOf(state, roll); // banks first, and of those the most points first
  if (moves[0].then === "farkle") return moves[0];
  if (state.offer) return moves[offerPays(state.rules, state.offer) ? 1 : 0];
  const winning = moves.find(({ winsAtOnce }) => winsAtOnce);
  if (winning) return winning;
  const threshold = strategy === "one-roll" ? null : Number(strategy.split(":")[1]);
  const ways = moves.filter(({ then }) => then === "roll").map(({ hold }) => weighed(state, hold, threshold));
  const [best] = ways.sort((a, b) => b.worth - a.worth || Number(a.hold.secure) - Number(b.hold.secure) || Number(b.banks) - Number(a.banks));
  if (best.banks && threshold === null && !best.hold.secure) return moves.find(({ hold, then }) => then === "bank" && !hold.secure);
  return moves.find(({ hold, then }) => hold === best.hold && then === (best.banks ? "bank" : "roll"));
}
