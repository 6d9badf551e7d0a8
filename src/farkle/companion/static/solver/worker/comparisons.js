// Break "the best option of every choice" into comparisons of two, and list them as the instructions of the pass.
// This follows kernels/game/merges.py and kernels/compile/instructions.py.
import { LIMITS } from "../../solver-data.js";
import { sizeOf } from "../dice.js";
import { FARKLED, gainOf, LIFTED, onwardOf, optionsIn, PER_GAIN, WON } from "../graph.js";
import { remembered } from "../rules.js";
/** @import { Choice, Graph } from "../graph.js" */

/**
 * @typedef {object} Comparisons  Those of one state. An *entry* is a fixed slot, then an option, then a pair's winner.
 * @property {number[]} options  those that add to the turn total, ascending
 * @property {[number, number][]} pairs  of earlier entries; the first wins a tie
 * @property {number[]} chances  [pair]: of the rolls whose best option is its winner
 * @property {number[]} pairOfChoice  [choice]: the pair whose winner is its best option
 */

/**
 * @typedef {object} Instructions  Those of some versions of a graph. A *row* is one state of one version.
 * @property {number[]} options  of each version in turn, ascending
 * @property {number[]} optionStarts  [version, gain]: the first option that gains that much or more
 * @property {number[]} slots  [instruction][read, read, written]
 * @property {number[]} chances  [instruction]
 * @property {number[]} starts  [row, gain]: the first instruction that can gain that much or more
 * @property {number[]} chancesFromGain  [row, gain]: of a roll that can gain that much
 * @property {number} slotCount
 */

// The options are copied from OPTION_SLOTS on.
export const [FARKLE_SLOT, WON_SLOT, LIFTED_SLOT, OPTION_SLOTS] = LIMITS.slots;

/**
 * Keep only the richest of each choice's options to each state, and join the choices that are then the same.
 * @param {Choice[]} choices
 * @param {(option: number) => number} redirected  may first lead an option to another state
 */
export function richestChoices(choices, redirected = (option) => option) {
  /** @type {Map<string, Choice>} */
  const merged = new Map();
  for (const { options, chance } of choices) {
    const richest = new Map(options.map(redirected).map((option) => [onwardOf(option), option])); // the last one stays
    const kept = [...richest.values()].sort((a, b) => a - b);
    merged.set(kept.join(), { options: kept, chance: chance + (merged.get(kept.join())?.chance ?? 0) });
  }
  return [...merged.values()];
}

/**
 * Make a version of a graph with `richestChoices`.
 * @param {Graph} graph
 * @param {(option: number) => number} [redirected]
 * @returns {Graph}
 */
function shortened(graph, redirected) {
  const choices = graph.choices.map((own) => richestChoices(own, redirected));
  return { ...graph, choices, options: choices.map(optionsIn) };
}

/**
 * Make the version of a graph that serves where more points are better.
 * @param {Graph} graph
 */
export function richestOnly(graph) {
  return remembered(graph, "richest", () => (graph.uses ? graph : shortened(graph)));
}

/**
 * List the states that are the first to be banked as the total rises: all that may be, and lack two dice or more.
 * Only those count that a hold leads to without a use.
 * @param {Graph} graph
 */
export function bankedFirst({ set, states, bankable, holdsFrom }) {
  const full = sizeOf(set, set.hands.length);
  return states.flatMap(({ hand }, index) => (index >= holdsFrom && bankable[index] && sizeOf(set, hand) <= full - 2 ? [index + 1] : []));
}

/**
 * Make the version of a graph that serves where more points are better, and the states of `bankedFirst` are banked.
 * Those are then all worth the same, so in every option the first of them stands for all.
 * @param {Graph} graph
 */
export function withFewDiceBanked(graph) {
  return remembered(graph, "few dice banked", () => {
    const banked = new Set(bankedFirst(graph));
    const [standIn] = banked;
    return shortened(graph, (option) => (banked.has(onwardOf(option)) ? gainOf(option) * PER_GAIN + standIn : option));
  });
}

/**
 * List the checks that show the pass whether `withFewDiceBanked` still serves: [state - 1]. A state's checks are the
 * states that must be worth at least as much at the same total.
 * @param {Graph} graph
 */
export function checksOf(graph) {
  const [standIn, ...others] = bankedFirst(graph);
  return graph.states.map((_, index) => {
    if (index + 1 === standIn) return others;
    return others.includes(index + 1) ? [standIn] : [];
  });
}

/**
 * Give the digits by which a choice is split: whether an option spends a use, how many dice of each kind it leaves,
 * its state, and its gain. Rolls that differ in one die then have whole parts in common.
 * @param {Graph} graph
 * @param {number} option
 */
function splittingKey({ set, states, holdsFrom }, option) {
  const onward = onwardOf(option);
  const kinds = onward === states.length ? [] : set.hands[states[onward - 1].hand - 1].kinds;
  return [Number(onward <= holdsFrom), ...set.kinds.map((_, kind) => kinds.filter((other) => other === kind).length), onward, gainOf(option)];
}

/**
 * List each state's comparisons: [state - 1 - first].
 * @param {Graph} graph
 * @returns {Comparisons[]}
 */
export function comparisonsOf(graph) {
  return remembered(graph, "comparisons", () => graph.choices.map((_, index) => comparisonsOfState(graph, index)));
}

/**
 * @param {Graph} graph
 * @param {number} index  state - 1 - first
 * @returns {Comparisons}
 */
function comparisonsOfState(graph, index) {
  const options = graph.options[index].filter((option) => onwardOf(option) < LIFTED);
  const loaded = OPTION_SLOTS + options.length;
  /** @type {(a: number[], b: number[]) => number} */
  const firstDifference = (a, b) => a.findIndex((digit, place) => digit !== b[place]);
  const ranked = options.map((option, place) => ({ option, entry: OPTION_SLOTS + place, key: splittingKey(graph, option) }));
  ranked.sort((a, b) => a.key[firstDifference(a.key, b.key)] - b.key[firstDifference(a.key, b.key)]);
  const ranks = new Map(ranked.map(({ option }, rank) => [option, rank]));
  /** @type {Comparisons} */
  const { pairs, chances, pairOfChoice } = { options, pairs: [], chances: [], pairOfChoice: [] };
  /** @type {(a: number, b: number) => number} */
  const compared = (a, b) => {
    chances.push(0);
    return loaded + pairs.push([a, b]) - 1;
  };
  /** @type {Map<string, number>} By the ranks of their options. */
  const entries = new Map();
  /** @type {(part: number[]) => number} */
  const bestOf = (part) => {
    if (part.length === 1) return ranked[part[0]].entry;
    const name = part.join();
    let entry = entries.get(name);
    if (entry === undefined) {
      const first = ranked[part[0]].key;
      const digit = firstDifference(first, ranked[part[part.length - 1]].key);
      const split = part.findIndex((rank) => ranked[rank].key[digit] !== first[digit]);
      entry = compared(bestOf(part.slice(0, split)), bestOf(part.slice(split)));
      entries.set(name, entry);
    }
    return entry;
  };
  for (const choice of graph.choices[index]) {
    const part = choice.options.map((option) => ranks.get(option) ?? -1).filter((rank) => rank >= 0);
    let entry = choice.options.includes(WON) ? WON_SLOT : FARKLE_SLOT;
    if (part.length) entry = bestOf(part.sort((a, b) => a - b));
    if (choice.options.some((option) => onwardOf(option) === LIFTED)) entry = compared(LIFTED_SLOT, part.length ? entry : LIFTED_SLOT);
    if (choice.options.includes(FARKLED)) entry = compared(FARKLE_SLOT, entry);
    if (entry < loaded) entry = compared(entry, entry); // only a pair has a chance
    chances[entry - loaded] += choice.chance;
    pairOfChoice.push(entry - loaded);
  }
  return { options, pairs, chances, pairOfChoice };
}

/**
 * Choose the slots of a state's pairs, which are taken in this order. A winner's slot is used again once nothing needs it.
 * @param {Comparisons} comparisons
 * @param {number[]} order
 * @param {Map<number, number>} slotOfOption  for the options of all states
 */
function slotsOf({ options, pairs }, order, slotOfOption) {
  const loaded = OPTION_SLOTS + options.length;
  const lastReader = new Int32Array(loaded + pairs.length).fill(-1);
  for (const pair of order) for (const entry of pairs[pair]) lastReader[entry] = pair;
  const unread = OPTION_SLOTS + slotOfOption.size; // the slot for every winner that no later pair reads
  const slotOf = Array.from(lastReader, (_, entry) => slotOfOption.get(options[entry - OPTION_SLOTS]) ?? (entry < loaded ? entry : unread));
  /** @type {number[]} */
  const free = [];
  let used = unread + 1;
  const slots = order.flatMap((pair) => {
    const [a, b] = pairs[pair];
    for (const entry of a === b ? [a] : [a, b]) if (entry >= loaded && lastReader[entry] === pair) free.push(slotOf[entry]);
    if (lastReader[loaded + pair] >= 0) slotOf[loaded + pair] = free.pop() ?? used++;
    return [slotOf[a], slotOf[b], slotOf[loaded + pair]];
  });
  return { slots, used };
}

/**
 * Count how many of some ascending gains are less than each gain, up to one more than any can be.
 * @param {Graph} graph
 * @param {number[]} gains
 */
function countsBelow({ largestGain }, gains) {
  let count = 0;
  return Array.from({ length: largestGain + 2 }, (_, gain) => {
    while (count < gains.length && gains[count] < gain) count++;
    return count;
  });
}

/**
 * List the instructions of several versions of a graph, one after another. A state's are in the order of the most
 * that they can gain, so that near the target the pass can stop at those that are sure to win.
 * @param {Graph[]} versions
 */
export function instructionsOf(versions) {
  /** @type {Instructions} */
  const all = { options: [], optionStarts: [], slots: [], chances: [], starts: [], chancesFromGain: [], slotCount: 0 };
  for (const version of versions) {
    const everyOption = [...new Set(comparisonsOf(version).flatMap(({ options }) => options))].sort((a, b) => a - b);
    const slotOfOption = new Map(everyOption.map((option, place) => [option, OPTION_SLOTS + place]));
    for (const count of countsBelow(version, everyOption.map(gainOf))) all.optionStarts.push(all.options.length + count);
    all.options.push(...everyOption);
    for (const comparisons of comparisonsOf(version)) {
      const { options, pairs, chances } = comparisons;
      const richest = [...Array(OPTION_SLOTS).fill(0), ...options.map(gainOf)]; // [entry]
      const loaded = richest.length;
      for (const [a, b] of pairs) richest.push(Math.max(richest[a], richest[b]));
      const order = [...pairs.keys()].sort((a, b) => richest[loaded + a] - richest[loaded + b]);
      const chancesFrom = Array(order.length + 1).fill(0); // [place in the order]
      for (let place = order.length - 1; place >= 0; place--) chancesFrom[place] = chancesFrom[place + 1] + chances[order[place]];
      const gains = order.map((pair) => richest[loaded + pair]);
      for (const place of countsBelow(version, gains)) {
        all.starts.push(all.chances.length + place);
        all.chancesFromGain.push(chancesFrom[place]);
      }
      const { slots, used } = slotsOf(comparisons, order, slotOfOption);
      for (const slot of slots) all.slots.push(slot);
      for (const pair of order) all.chances.push(chances[pair]);
      all.slotCount = Math.max(all.slotCount, used);
    }
  }
  return all;
}
