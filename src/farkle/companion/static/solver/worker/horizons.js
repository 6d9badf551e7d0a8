// How far to follow the things that have no natural end: a turn's total, its layers, and a lead.
// This follows kernels/game/horizons.py, but the caller says what error it can bear. Totals are in steps.
/* exported FULL_PRECISION, horizonOf, liftsFollowed, safeLead */
"use strict";

const FULL_PRECISION = 1e-12; // the error that advice allows a cut, as Python does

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
 * The list ends one step past LIMITS.maxTurnSteps if it never is.
 * @param {Graph} graph
 * @param {number} least
 * @param {boolean} forced  the turn starts in any state, and counts only for as long as it may not be banked
 */
function reachOf(graph, least, forced = false) {
  const known = remembered(graph, `reach ${forced}`, () => ({ byState: [graph.states.map(() => 1)], chances: [1] }));
  const { byState, chances } = known;
  while (chances[chances.length - 1] > least && chances.length <= LIMITS.maxTurnSteps + 1) {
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
function stepsOutOfReach(rules, graph, chance, forced = false) {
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
function everyGraph(rules) {
  return rules.sets.map((_, place) => graphOf(rules, place));
}

/**
 * Find the lead in the final round beyond which a larger one is counted as no better.
 * To matter, one turn must build that lead and another must wipe it out.
 * @param {Rules} rules
 */
function safeLead(rules) {
  return remembered(rules, "safe lead", () => {
    const reaches = everyGraph(rules).map((graph) => stepsOutOfReach(rules, graph, Math.sqrt(FULL_PRECISION)));
    return Math.max(...reaches) + rules.minBank / rules.step;
  });
}

/**
 * Count the layers after a turn's first that are worth reckoning with, or throw a `Refusal` if they never end.
 * @param {Rules} rules
 * @param {number} error
 */
function liftsFollowed(rules, error) {
  if (!rules.straight) return 0;
  const likeliest = remembered(rules, "chance of a lift", () => Math.max(...everyGraph(rules).map(chanceOfALift)));
  if (likeliest > 0.5) throw new Refusal("Farkles are so rare that secure straights never stop coming.");
  return Math.max(Math.ceil(Math.log(error) / Math.log(Math.max(likeliest, error))) - 1, 1);
}

/**
 * Find the chance, for one who plays for nothing else, of the next layer before a farkle.
 * @param {Graph} graph
 */
function chanceOfALift(graph) {
  let meets = graph.states.map(() => 0);
  for (let rolls = 0; rolls < 200; rolls++) {
    meets = meansOfBest(graph, (option) => (onwardOf(option) === LIFTED ? 1 : meets[onwardOf(option) - 1]));
  }
  return Math.max(...meets);
}

/**
 * Gather what `horizonOf` needs to know of a graph.
 * @param {Graph} graph
 * @param {number} error
 */
function oddsOfGoingOn(graph, error) {
  /** @param {(options: number[]) => boolean} isWanted */
  const byState = (isWanted) => graph.choices.map((own) => own.find(({ options }) => isWanted(options))?.chance ?? 0);
  const farkles = byState((options) => !options.length);
  const reach = reachOf(graph, error);
  // [gain]: how far a turn that has gained less than that can be forced to roll on, with a chance that matters
  const forcedTo = reach.map((_, gain) => gain);
  if (graph.bankable.includes(false)) {
    const forced = reachOf(graph, error, true);
    for (let gain = 1; gain < reach.length; gain++) {
      const run = forced.findIndex((chance) => chance * reach[gain - 1] <= error);
      forcedTo[gain] = Math.min(Math.max(gain, forcedTo[gain - 1], gain - 1 + (run < 0 ? forced.length : run)), reach.length - 1);
    }
  }
  return { reach, forcedTo, leastFarkle: Math.min(...farkles), instantWin: Math.max(...byState((options) => options[0] === WON)) };
}

/**
 * Find the total from which a pass may take banking as best, and that from which the mover's banks never fall.
 *
 * A roll farkles with a chance of at least q, and otherwise gains no more than the best bank or an instant win. That
 * bounds what banking a total can lose. The pass covers a total if that loss, times the chance of getting there,
 * is more than the error.
 * @param {Graph} graph
 * @param {Layer[][]} turns
 * @param {number} highest  the highest total that will be asked about
 * @param {number} error
 */
function horizonOf(graph, turns, highest, error) {
  const { reach, forcedTo, leastFarkle: q, instantWin } = remembered(graph, `going on ${error}`, () => oddsOfGoingOn(graph, error));
  const outOfReach = highest + reach.length - 1;
  let [top, risingFrom] = [highest + 1, 0];
  for (const layers of turns) {
    const highestLayer = layers[layers.length - 1];
    for (const { banks, first, last, columns, earliest, farkle, limit } of layers) {
      if (limit < Infinity) {
        top = Math.max(top, Math.min(limit, outOfReach));
        continue;
      }
      const [own] = banks;
      const steadyFrom = Math.max((last - first) / columns, earliest, highest + 1);
      let best = layers.length > 1 ? highestLayer.banks[0][highestLayer.last] : 0;
      let unsure = earliest - 1; // the highest total that must be played
      for (let total = steadyFrom; total > Math.max(unsure, highest); total--) {
        const row = Math.min(first + total * columns, last);
        let worst = 1;
        for (let column = 0; column < columns; column++) {
          if (own[row + column] > best) best = own[row + column];
          if (own[row + column] < worst) worst = own[row + column];
        }
        const gain = (1 - q) * (best - worst) + instantWin * (1 - best) - q * (worst - farkle[0]);
        const loss = worst < farkle[0] && farkle[0] - worst > gain ? farkle[0] - worst : gain;
        // If the last bank is not sure, as under a cap, no higher one is.
        if (total <= outOfReach && loss * reach[total - highest] > error) unsure = total === steadyFrom ? outOfReach : total;
      }
      top = Math.max(top, highest + forcedTo[Math.min(Math.max(unsure + 1 - highest, 1), reach.length - 1)]);
      for (let place = last; place > first + Math.max(earliest, risingFrom) && columns === 1; place--) {
        if (own[place] < own[place - 1] - error) risingFrom = place - first;
      }
    }
  }
  return { top, risingFrom };
}
