// Play a turn with any dice set in milliseconds, where its own graph would take a second. This follows
// analysis/screening.py: any set has the choices of six dice that all differ, with chances of its own.
// Totals are in steps.
import { sizeOf } from "../dice.js";
import { gainOf, graphOf, LIFTED, onwardOf } from "../graph.js";
import { remembered, rulesFrom } from "../rules.js";
import { FACES } from "../scoring.js";
import { comparisonsOf, FARKLE_SLOT, LIFTED_SLOT, OPTION_SLOTS, WON_SLOT } from "./comparisons.js";
/** @import { DieJson } from "../../rules/types.js" */
/** @import { Graph } from "../graph.js" */
/** @import { Rules } from "../rules.js" */

/**
 * Keep the options that gain the most, and those that leave the most dice. The best is nearly always one of those.
 * @param {Graph} graph
 * @param {number[]} options  ascending
 */
function usualOptions({ set, states }, options) {
  const diceLeft = options.map((option) => (onwardOf(option) < LIFTED ? sizeOf(set, states[onwardOf(option) - 1].hand) : Infinity));
  const [mostGain, mostDice] = [gainOf(Math.max(...options)), Math.max(...diceLeft)];
  return options.filter((option, place) => gainOf(option) === mostGain || diceLeft[place] === mostDice);
}

/**
 * List the states of a set whose dice all differ, with the jokers first.
 * @param {Rules} rules
 * @param {number} jokers
 */
function statesOfAnySet(rules, jokers) {
  const dice = Array.from({ length: rules.dice }, (_, place) => ({ name: "", weights: [place + 1, 1, 1, 1, 1, 1], joker: place < jokers }));
  const graph = graphOf({ ...rulesFrom({ ...rules.json, dice_sets: [dice] }) }, 0); // a copy lets the graph be freed
  const choices = graph.choices.map((own) => own.map((choice) => ({ ...choice, options: usualOptions(graph, choice.options) })));
  return comparisonsOf({ ...graph, choices }).map(({ options, pairs, pairOfChoice }, index) => {
    const places = graph.set.hands[graph.states[index].hand - 1].kinds; // of its dice in the set
    const pairOfRoll = new Int32Array(FACES.length ** places.length);
    graph.choices[index].forEach(({ rolls }, choice) => rolls?.forEach((roll) => (pairOfRoll[roll] = pairOfChoice[choice])));
    return {
      places,
      pairOfRoll,
      bankable: graph.bankable[index],
      onward: Int32Array.from(options, (option) => gainOf(option) * graph.states.length + onwardOf(option) - 1),
      pairs: Int32Array.from(pairs.flat()),
      chances: new Float64Array(pairs.length), // as in `Comparisons`, for the set that is being screened
      worths: new Float64Array(OPTION_SLOTS + options.length + pairs.length), // [entry]
    };
  });
}

/** @typedef {ReturnType<typeof statesOfAnySet>} AnySet */

/**
 * Give the states the chances of some dice.
 * @param {AnySet} states
 * @param {number[][]} sides  [place in the set, side]: its chance
 */
function loadDice(states, sides) {
  for (const { places, pairOfRoll, chances } of states) {
    /** @type {(die: number, roll: number, chance: number) => void} */
    const rollFrom = (die, roll, chance) => {
      if (die === places.length) chances[pairOfRoll[roll]] += chance;
      else sides[places[die]].forEach((share, side) => rollFrom(die + 1, roll * FACES.length + side, chance * share));
    };
    chances.fill(0);
    rollFrom(0, 0, 1);
  }
}

/**
 * Find what a turn is worth with best play. A last die has one try here, and a secure straight ends the turn.
 * @param {AnySet} states
 * @param {number[]} banks  [total]: the worth of banking it, and at 0 of a farkle. Any higher total is a win, worth 1.
 * @param {number} straight  what a secure straight banks
 */
function worthOfTurn(states, banks, straight) {
  const values = new Float64Array(banks.length * states.length); // [total, state - 1]
  for (let total = banks.length - 1; total >= 0; total--) {
    const row = total * states.length;
    states.forEach(({ bankable, onward, pairs, chances, worths }, index) => {
      worths[FARKLE_SLOT] = banks[0];
      worths[WON_SLOT] = 1;
      worths[LIFTED_SLOT] = banks[total + straight] ?? 1;
      let [entry, rolled] = [OPTION_SLOTS, 0];
      for (const ahead of onward) worths[entry++] = row + ahead < values.length ? values[row + ahead] : 1;
      for (let pair = 0; pair < chances.length; pair++, entry++) {
        worths[entry] = Math.max(worths[pairs[2 * pair]], worths[pairs[2 * pair + 1]]);
        rolled += chances[pair] * worths[entry];
      }
      values[row + index] = bankable ? Math.max(rolled, banks[total]) : rolled;
    });
  }
  return values[states.length - 1];
}

/**
 * Give the chance of each side of a die.
 * @param {DieJson} die
 */
export function sharesOf({ weights }) {
  return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
}

/**
 * Add up what some turns are worth with a set.
 * @param {Rules} rules
 * @param {DieJson[]} dice
 * @param {number[][]} turns  each as `banks` in `worthOfTurn`
 */
export function screenSet(rules, dice, turns) {
  const jokers = dice.filter(({ joker }) => joker);
  const states = remembered(rules, `any set ${jokers.length}`, () => statesOfAnySet(rules, jokers.length));
  loadDice(states, [...jokers, ...dice.filter(({ joker }) => !joker)].map(sharesOf));
  return turns.reduce((sum, banks) => sum + worthOfTurn(states, banks, rules.straight / rules.step), 0);
}
