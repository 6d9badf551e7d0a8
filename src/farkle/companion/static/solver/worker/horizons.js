// How far to follow the things that have no natural end: a turn's total, its layers, and a lead.
// This follows kernels/game/horizons.py, but the caller says what error it can bear. Totals are in steps.
import { inPoints, Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { gainOf, graphOf, LIFTED, onwardOf, WON } from "../graph.js";
import { remembered } from "../rules.js";
import { leastBank } from "../turn.js";
import { comparisonsOf, LIFTED_SLOT, OPTION_SLOTS, richestOnly } from "./comparisons.js";
/** @import { Graph } from "../graph.js" */
/** @import { Rules } from "../rules.js" */
/** @import { Layer, Wanted } from "./layers.js" */

/**
 * @typedef {object} Horizon  How much of a turn a pass has to play.
 * @property {number} top  banking is taken as best from this total upward
 * @property {number} risingFrom  from this total upward, the mover's chance on banking never falls
 */

/** @typedef {{farkle: number, win: number}} Risks  Of the rolls that a mover may choose to make: the least chance of a farkle, and the most of an instant win. */

export const FULL_PRECISION = LIMITS.cutError; // the error that advice allows a cut

/**
 * Average the best option over the rolls of every state: [state - 1]. A farkle and an instant win are worth 0.
 * @param {Graph} graph
 * @param {(option: number) => number} worthOf  must not fall as the gain rises
 */
function meansOfBest(graph, worthOf) {
  const lift = remembered(graph, "lift", () => graph.options.flat().find((option) => onwardOf(option) === LIFTED) ?? 0);
  return comparisonsOf(richestOnly(graph)).map(({ options, pairs, chances }) => {
    const loaded = OPTION_SLOTS + options.length;
    const worths = new Float64Array(loaded + pairs.length);
    if (lift) worths[LIFTED_SLOT] = worthOf(lift);
    for (let place = 0; place < options.length; place++) worths[OPTION_SLOTS + place] = worthOf(options[place]);
    let mean = 0;
    for (let place = 0; place < pairs.length; place++) {
      worths[loaded + place] = Math.max(worths[pairs[place][0]], worths[pairs[place][1]]);
      mean += chances[place] * worths[loaded + place];
    }
    return mean;
  });
}

/**
 * List the chance that one turn, played for nothing else, gains each number of steps, until it is at most `least`.
 * The list ends one step past `most` if it never is.
 * @param {Graph} graph
 * @param {number} least
 * @param {boolean} forced  the turn starts in any state, and counts only for as long as it may not be banked
 */
export function reachOf(graph, least, forced = false, most = LIMITS.maxTurnSteps) {
  const known = remembered(graph, `reach ${forced}`, () => ({ byState: [graph.states.map(() => 1)], chances: [1] }));
  const { byState, chances } = known;
  while (chances[chances.length - 1] > least && chances.length <= most + 1) {
    const row = meansOfBest(graph, (option) => {
      const index = (onwardOf(option) === LIFTED ? graph.afterLift : onwardOf(option)) - 1;
      return forced && graph.bankable[index] ? 0 : byState[Math.max(byState.length - gainOf(option), 0)][index];
    });
    byState.push(row);
    chances.push(forced ? Math.max(...row) : row[row.length - 1]);
  }
  const enough = chances.findIndex((chance) => chance <= least);
  return enough < 0 ? chances : chances.slice(0, enough + 1);
}

/**
 * Find the least gain that one turn reaches with at most this chance, or throw a `Refusal` if that is past the limit.
 * @param {Rules} rules
 * @param {Graph} graph
 * @param {number} chance
 */
export function stepsOutOfReach(rules, graph, chance, forced = false) {
  const steps = reachOf(graph, chance, forced).length - 1;
  if (steps <= LIMITS.maxTurnSteps) return steps;
  const problem = `single turn can too easily pass the limit of ${inPoints(LIMITS.maxTurnSteps * rules.step)} points`;
  if (!rules.json.dice_sets) throw new Refusal(`A ${problem}. Lower the points, or make farkles likelier.`);
  throw new Refusal(
    `These dice farkle so rarely that a ${problem}. ` +
      "They need an ending with no final round, and no cap, instant win, piggybacking or forced hot dice.",
  );
}

/**
 * List the graph of each dice set.
 * @param {Rules} rules
 */
export function everyGraph(rules) {
  return rules.sets.map((_, place) => graphOf(rules, place));
}

/**
 * Find the least gain that is out of one turn's reach with any of the dice sets, or throw a `Refusal`.
 * @param {Rules} rules
 */
export function longestTurn(rules) {
  return Math.max(...everyGraph(rules).map((graph) => stepsOutOfReach(rules, graph, FULL_PRECISION)));
}

/**
 * Find the lead in the final round beyond which a larger one is counted as no better.
 * To matter, one turn must build that lead and another must wipe it out.
 * @param {Rules} rules
 */
export function safeLead(rules) {
  return remembered(rules, "safe lead", () => {
    const reaches = everyGraph(rules).map((graph) => stepsOutOfReach(rules, graph, Math.sqrt(FULL_PRECISION)));
    return Math.max(...reaches) + rules.minBank / rules.step;
  });
}

/**
 * Count the layers after a turn's first that are worth reckoning with, or throw a `Refusal` if they never end.
 * @param {Rules} rules
 * @param {number} error  that leaving out the others may cause
 */
export function liftsFollowed(rules, error = LIMITS.chainError) {
  if (!rules.straight) return 0;
  const likeliest = remembered(rules, "chance of a lift", () => Math.max(...everyGraph(rules).map(chanceOfALift)));
  if (likeliest > 0.5) throw new Refusal("Farkles are so rare that secure straights never stop coming.");
  return Math.max(Math.ceil(Math.log(error) / Math.log(Math.max(likeliest, error))) - 1, 1);
}

/**
 * Find the chance, for one who plays for nothing else, of the next layer before a farkle.
 * @param {Graph} graph
 */
export function chanceOfALift(graph) {
  let meets = graph.states.map(() => 0);
  for (let rolls = 0; rolls < 200; rolls++) {
    meets = meansOfBest(graph, (option) => (onwardOf(option) === LIFTED ? 1 : meets[onwardOf(option) - 1]));
  }
  return Math.max(...meets);
}

/**
 * Bound the chance that a player on 0 can bank a turn or wins in it, with the best of the dice sets.
 * @param {Rules} rules
 */
export function scoringChance(rules, onBoard = false) {
  const least = leastBank(rules, { score: 0, farkles: 0, spent: 0, onBoard }, false, null) / rules.step;
  const bySet = everyGraph(rules).map((graph) => {
    return Math.max(reachOf(graph, FULL_PRECISION, false, least)[least] ?? 0, rules.straight ? chanceOfALift(graph) : 0, ...instantWins(graph));
  });
  return Math.max(...bySet);
}

/**
 * Find each state's least chance of a farkle before the mover may bank, wins or is lifted: [state - 1].
 * @param {Graph} graph
 * @param {boolean} pastLifts  a lift is no safer than the state that it leads to
 */
export function leastRisks(graph, pastLifts = false) {
  return remembered(graph, `least risks ${pastLifts}`, () => {
    const wins = instantWins(graph);
    let safe = graph.states.map(() => 1);
    for (let rolls = 0; rolls < LIMITS.maxTurnSteps; rolls++) {
      const before = safe;
      const means = meansOfBest(graph, (option) => before[(pastLifts && onwardOf(option) === LIFTED ? graph.afterLift : onwardOf(option)) - 1] ?? 1);
      safe = means.map((mean, index) => (graph.bankable[index] ? 1 : mean + wins[index]));
      if (safe.every((chance, index) => chance === before[index])) break;
    }
    return safe.map((chance) => 1 - chance);
  });
}

/**
 * Whether the safest way to a bank can be a secure straight after which the mover must roll on. No one risk then values
 * a forced roll, since a farkle costs less after the straight than before it.
 * @param {Graph} graph
 */
export function risksTurnOnLifts(graph) {
  return leastRisks(graph).some((risk, index) => risk !== leastRisks(graph, true)[index]);
}

/**
 * List each state's chance of a roll that wins on the spot.
 * @param {Graph} graph
 */
function instantWins(graph) {
  return graph.choices.map((own) => own.find(({ options }) => options[0] === WON)?.chance ?? 0);
}

/**
 * Find the risks of rolling the states that may be banked.
 * @param {Graph} graph
 * @returns {Risks}
 */
function risksOf(graph) {
  const farkles = graph.choices.map((own) => own.find(({ options }) => !options.length)?.chance ?? 0);
  // One roll may lead to any state, so every state's instant wins count.
  return { farkle: Math.min(1, ...farkles.filter((_, index) => graph.bankable[index])), win: Math.max(...instantWins(graph)) };
}

/**
 * List how far a turn that has gained less than each number of steps can be forced to roll on, with a chance that matters.
 * @param {Graph} graph
 * @param {number} error
 */
function forcedRuns(graph, error) {
  const reach = reachOf(graph, error);
  const furthest = reach.map((_, gain) => gain);
  if (!graph.bankable.includes(false)) return furthest;
  const forced = reachOf(graph, error, true);
  for (let gain = 1; gain < reach.length; gain++) {
    const run = forced.findIndex((chance) => chance * reach[gain - 1] <= error);
    furthest[gain] = Math.min(Math.max(gain, furthest[gain - 1], gain - 1 + (run < 0 ? forced.length : run)), reach.length - 1);
  }
  return furthest;
}

/**
 * Find the total from which every state that may be banked can be taken as banked, in one layer.
 *
 * A roll farkles with a chance of at least q, and otherwise gains no more than the best bank or an instant win. That
 * bounds what banking a total can lose. A total is played if that loss, times the chance of getting there, is more
 * than the error.
 * @param {Layer} layer
 * @param {number} lifted  the most that a later layer can give
 * @param {Risks} risks
 * @param {number[]} reach  as `reachOf` gives it for that error
 * @param {Wanted} wanted
 */
function bankedFrom({ banks: [own], first, last, columns, earliest, farkle: [farkle] }, lifted, { farkle: q, win }, reach, { highest, error }) {
  const outOfReach = highest + reach.length - 1;
  const lowest = Math.max(earliest, highest + 1);
  const steadyFrom = Math.max((last - first) / columns, lowest);
  let best = lifted;
  for (let total = steadyFrom; total >= lowest; total--) {
    const row = Math.min(first + total * columns, last);
    let worst = 1;
    for (let place = row; place < row + columns; place++) {
      if (own[place] > best) best = own[place];
      if (own[place] < worst) worst = own[place];
    }
    if (total >= outOfReach) continue;
    const loss = Math.max((1 - q) * (best - worst) + win * (1 - best) - q * (worst - farkle), farkle - worst);
    // If the last bank is not sure, as under a cap, no higher one is.
    if (loss * reach[total - highest] > error) return total === steadyFrom ? outOfReach : total + 1;
  }
  return Math.min(lowest, outOfReach);
}

/**
 * Bring a top down, for a pass that values a forced roll there by its least risk. That value is right to within 1 minus
 * the chance on banking, so the top can come down while that, times the chance of getting there, is within the error.
 * @param {Layer} layer  with one column
 * @param {{least: number, top: number}} range  of the result
 * @param {number[]} reach  as `reachOf` gives it for that error
 * @param {Wanted} wanted
 */
function lowered({ banks: [own], first, last }, { least, top }, reach, { highest, error }) {
  let lowest = top;
  while (lowest > least && reach[lowest - 1 - highest] * (1 - own[Math.min(first + lowest - 1, last)]) <= error) lowest--;
  return lowest;
}

/**
 * Find the horizon that serves all of some turns.
 * @param {Graph} graph
 * @param {Layer[][]} turns
 * @param {Wanted} wanted
 * @param {boolean} valuesForcedRolls  as in `CompiledPass`
 * @returns {Horizon}
 */
export function horizonOf(graph, turns, wanted, valuesForcedRolls) {
  const { highest, error } = wanted;
  if (graph.uses) {
    // A use can outweigh any bank, so every total is played until banking wins.
    const toWin = turns.map(([{ first, last, earliest }]) => Math.max(last - first, earliest));
    return { top: Math.max(highest + 1, ...toWin), risingFrom: 0 };
  }
  const { reach, runs, risks } = remembered(graph, `horizon ${error}`, () => ({
    reach: reachOf(graph, error),
    runs: forcedRuns(graph, error),
    risks: risksOf(graph),
  }));
  let [top, risingFrom] = [highest + 1, 0];
  for (const layers of turns) {
    const { banks: [furthest], last: furthestBank } = layers[layers.length - 1];
    const lifted = layers.length > 1 ? furthest[furthestBank] : 0;
    for (const layer of layers) {
      const { banks: [own], first, last, columns, earliest, limit } = layer;
      if (limit < Infinity) {
        top = Math.max(top, Math.min(limit, highest + reach.length - 1));
        continue;
      }
      const allBankedFrom = bankedFrom(layer, lifted, risks, reach, wanted);
      const range = { least: Math.max(top, allBankedFrom), top: highest + runs[allBankedFrom - highest] };
      top = Math.max(top, valuesForcedRolls ? lowered(layer, range, reach, wanted) : range.top);
      if (columns > 1) continue;
      for (let place = last; place > first + Math.max(earliest, risingFrom); place--) {
        if (own[place] < own[place - 1] - error) risingFrom = place - first;
      }
    }
  }
  return { top, risingFrom };
}
