// Refuse the rules that only a turn's graph shows to be unplayable, and measure what a solve would take.
import { inPoints, Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { gainOf, LIFTED, onwardOf, reachable, WON } from "../graph.js";
import { rulesFrom } from "../rules.js";
import { leastBank } from "../turn.js";
import { comparisonsOf } from "./comparisons.js";
import { everyGraph, FULL_PRECISION, liftsFollowed, reachOf, safeLead, scoringChance, stepsOutOfReach } from "./horizons.js";
import { USUAL_SWEEPS } from "./settling.js";
import { EXACT_EFFORT } from "./solve.js";
import { latticeOf, tableLengths } from "./table.js";
import { rerollsOf } from "./use-layers.js";
/** @import { Graph } from "../graph.js" */
/** @import { Rules } from "../rules.js" */

const MOST_TABLE_BYTES = 200e6;
const MOST_COMPARISONS = 6e11;
const LEAST_SCORING = 1e-5; // the chance that a turn can be banked; below it, rounding upsets the secants
const ROUND_TARGETS = [50000, 30000, 20000, 15000, 10000, 5000, 3000, 2000, 1000];
const PER_REROLL = 15; // comparisons at each total, for each way to roll dice again; measured with Gold Fortune
const PLAYED_LEADS = 0.25; // the share of a table of rounds in which the game is not as good as decided
const SHORT_SOLVE = 2e9; // comparisons; such a solve is over before a rough one would be of use

/**
 * Whether a newcomer can put points on the board, and under an exact target can make the last 50.
 * This follows `can_end` in kernels/game/position.py.
 * @param {Rules} rules
 * @param {Graph} graph
 * @param {number} least  points that a newcomer must bank
 */
function canScore(rules, graph, least) {
  const size = graph.states.length;
  const fromStart = graph.options[size - 1];
  if (rules.exactTarget && !fromStart.some((option) => onwardOf(option) < LIFTED && gainOf(option) === 1)) return false;
  const reached = reachable(graph, least / rules.step + rules.dice * graph.largestGain + 1).subarray((least / rules.step) * size);
  return reached.some((isReached, entry) => isReached && graph.bankable[entry % size]) || fromStart.some((option) => onwardOf(option) >= LIFTED);
}

/**
 * Throw a `Refusal` for rules that `farkle solve` would refuse although each key is in order.
 * @param {Rules} rules
 */
export function checkPlayable(rules) {
  const least = leastBank(rules, { score: 0, farkles: 0, spent: 0, onBoard: !rules.opening }, false, null);
  for (const graph of everyGraph(rules)) {
    if (canScore(rules, graph, least)) continue;
    if (rules.json.dice_sets) {
      const goal = rules.exactTarget ? "hit the target exactly from every score" : "get on the board";
      throw new Refusal(`The dice ${graph.set.labels.join(", ")} can never ${goal}.`);
    }
    throw new Refusal(`No turn can bank the ${inPoints(least)} that it takes to get on the board, so the game cannot end.`);
  }
  const winsAtOnceSomehow = everyGraph(rules).some((graph) => graph.options.some((own) => own.includes(WON)));
  for (const graph of everyGraph(rules)) {
    if (graph.bankable.includes(false)) stepsOutOfReach(rules, graph, FULL_PRECISION, true);
    if (rules.json.score_cap || winsAtOnceSomehow || rules.rounds || rules.isPlayOff) stepsOutOfReach(rules, graph, FULL_PRECISION);
  }
  liftsFollowed(rules);
  if (scoringChance(rules) < LIMITS.endless) {
    throw new Refusal("Less than one turn in a billion can be banked under these rules, so even perfect players would never finish a game.");
  }
  if (rules.hasFinalRound) safeLead(rules);
}

/**
 * Estimate what a solve takes, from the comparisons in a pass and the usual numbers of totals and of passes.
 * @param {Rules} rules
 */
export function sizeOfSolve(rules) {
  const { pairs, offers } = tableLengths(rules);
  const bytes = 8 * pairs + 4 * offers;
  const graphs = everyGraph(rules);
  const forRerolls = rules.sets.reduce((sum, set) => sum + PER_REROLL * rerollsOf(set).ways, 0);
  const perTotal = graphs.flatMap(comparisonsOf).reduce((sum, own) => sum + own.options.length + own.pairs.length, forRerolls) / graphs.length;
  const reach = reachOf(graphs[0], EXACT_EFFORT.error).length;
  const toTarget = latticeOf(rules).scores.length / 2;
  const goesPastTarget = rules.hasFinalRound || graphs[0].bankable.includes(false);
  let totals = Math.min(toTarget + (goesPastTarget ? reach / 4 : 0), reach);
  if (rules.piggyback) totals = toTarget + (goesPastTarget ? reach : toTarget);
  if (rules.mostUses) totals = toTarget;
  if (rules.rounds) totals = reach;
  const sweeps = rules.penalty ? USUAL_SWEEPS : 2.5;
  const passes = (rules.rounds ? PLAYED_LEADS : sweeps) * (1 + liftsFollowed(rules, EXACT_EFFORT.error));
  // The table has room for the larger count of uses at both seats, but only a seat's own are played.
  const forOneCount = (pairs / (1 + rules.mostUses) ** 2) * passes * totals * perTotal;
  const comparisons = rules.badges.reduce((product, { uses }) => product * (1 + uses), forOneCount);
  const isTooLargeToEstimate = bytes > MOST_TABLE_BYTES || forOneCount > MOST_COMPARISONS || scoringChance(rules) < LEAST_SCORING;
  return { isShort: comparisons < SHORT_SOLVE, isTooLarge: isTooLargeToEstimate || comparisons > MOST_COMPARISONS, isTooLargeToEstimate };
}

/**
 * Give the warning that rules are too large to solve, with a target that would fit if one does. It is empty if they fit.
 * Throws a `Refusal` for rules that cannot be played.
 * @param {Rules} rules
 */
export function warningOn(rules) {
  checkPlayable(rules);
  if (!sizeOfSolve(rules).isTooLarge) return "";
  const lower = ROUND_TARGETS.filter((target) => target < rules.target && target >= rules.opening);
  const fitting = lower.find((target) => !sizeOfSolve(rulesFrom({ ...rules.json, target })).isTooLarge);
  const remedy = fitting ? ` Play to ${inPoints(fitting)} to get advice.` : "";
  return `You can keep score by these rules, but they are too big for this page to give advice.${remedy}`;
}
