// One turn as a graph of states, found by calling `step` for every roll that there can be. The solver and the advice
// see the rules inside a turn only through it. This follows explore.py and turn_graph.py in kernels/game.
//
// States are numbered from 1 by how many dice they have, and the start state is the last. An *option* is what a hold
// leads to: it is packed as the steps gained x PER_GAIN + the next state, or LIFTED, WON or FARKLED in place of that state.
import { Refusal } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { handOf, sizeOf } from "./dice.js";
import { remembered } from "./rules.js";
import { countIn, diceInGroup, FACES_AND_JOKER, facesOf, GROUP_OF_FACE, groupOf, JOKER } from "./scoring.js";
import { BLANK, obstacleToBank, step, tries } from "./step.js";
import { setIndex } from "./turn.js";
/** @import { DiceSet } from "./dice.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Edge, Memory } from "./step.js" */
/** @import { TurnState } from "./turn.js" */

/**
 * @typedef {object} Choice  The rolls that have the same options.
 * @property {number[]} options  ascending; none is a farkle
 * @property {number} chance
 * @property {number[]} [rolls]  numbered in the order of `forEachRoll`; a shortened graph lacks them
 */

/**
 * @typedef {object} Graph
 * @property {DiceSet} set
 * @property {{hand: number, memory: Memory}[]} states  [state - 1]
 * @property {Choice[][]} choices  [state - 1 - first]
 * @property {((faces: number[]) => number[])[]} optionsOfRoll  [state - 1]: by the dice's faces, their kinds ascending
 * @property {boolean[]} bankable  [state - 1]
 * @property {number[][]} options  [state - 1 - first]: all that its choices have, ascending
 * @property {number} afterLift  the state in which the turn goes on after a secure straight
 * @property {number} largestGain  of the options that add to the turn total, in steps
 * @property {number} first  how many states belong to lower layers, which only a badge's uses add; see worker/use-layers.js
 * @property {number} holdsFrom  how many states come before those that a hold leads to if it spends no use
 * @property {UseLayer} [uses]  if the badge has any
 */

/**
 * @typedef {object} UseLayer  What the graph of one layer of a badge's uses has besides.
 * @property {number} left  how many uses
 * @property {number} turnPercent  what the turn total counts on banking
 * @property {boolean} [rollsAsBelow]  its states need no play, as each is worth what rolling its hand is in the layer below
 * @property {Graph} [below]  the next layer that the turn can come to
 * @property {Graph[]} every  layer of this seat, from the lowest
 */

/** @typedef {{size: number, memory: Memory, edges: Map<number, Edge[]>}} Stage  So many dice, with the edges of each group. */

export const LIFTED = 4000; // the steps go to the banked score, and the turn goes on in the next layer
export const WON = 4001; // the hold wins the game
export const FARKLED = 4002; // a farkle is taken, although a use could roll it again
export const PER_GAIN = 4096; // with its ways to roll dice again, a badge can make about 2,500 states

/** @param {number} option */
export function gainOf(option) {
  return Math.floor(option / PER_GAIN);
}

/** @param {number} option */
export function onwardOf(option) {
  return option % PER_GAIN;
}

/**
 * Name a memory so that names sort as Python's memories do.
 * @param {Memory} memory
 */
function memoryName({ heldSet, owed }) {
  return `${heldSet.join("")} ${String(owed).padStart(6, "0")}`;
}

/**
 * List the faces that a die of some kind can show, with their chances.
 * @param {DiceSet} set
 * @param {number} kind
 */
export function sidesOf(set, kind) {
  const { weights, joker } = set.kinds[kind];
  const whole = weights.reduce((a, b) => a + b);
  return weights.map((weight, side) => ({ face: joker && !side ? JOKER : side + 1, chance: weight / whole })).filter(({ chance }) => chance);
}

/**
 * Give each group that dice of these kinds can show, with its chance. The kinds are taken as if they were alike.
 * @param {{face: number, chance: number}[][]} dice  [die]: what it can show
 */
export function groupChances(dice) {
  let chances = new Map([[0, 1]]);
  for (const sides of dice) {
    const more = new Map();
    for (const [group, soFar] of chances) {
      for (const { face, chance } of sides) {
        const larger = group + GROUP_OF_FACE[face];
        more.set(larger, (more.get(larger) ?? 0) + soFar * chance);
      }
    }
    chances = more;
  }
  return chances;
}

/**
 * Find every number of dice and memory that a turn can come to. Every hand is a state, even one that no hold leaves.
 * @param {Rules} rules
 * @param {DiceSet} set
 */
function stagesOf(rules, set) {
  const jokers = set.kindByPlace.filter((kind) => set.kinds[kind].joker).length;
  const anyFace = FACES_AND_JOKER.map((face) => ({ face, chance: 1 }));
  /** @type {Map<string, Stage>} */
  const stages = new Map();
  /** @type {Map<string, Memory>} */
  const afterLift = new Map();
  let states = 0;
  /** @type {(size: number, memory: Memory) => void} */
  const meet = (size, memory) => {
    const name = size + ":" + memoryName(memory);
    if (stages.has(name)) return;
    stages.set(name, { size, memory, edges: new Map() });
    states += set.hands.filter(({ kinds }) => kinds.length === size).length;
    if (states > LIMITS.maxStates) throw new Refusal(`A turn would have too much to remember: over ${LIMITS.maxStates} states.`);
  };
  for (let size = 1; size <= rules.dice; size++) meet(size, BLANK);
  // A map's loop also visits what is added meanwhile.
  for (const { size, memory, edges } of stages.values()) {
    const groups = remembered(set, `groups ${size}`, () => [...groupChances(Array(size).fill(anyFace)).keys()]);
    for (const rolled of groups.filter((group) => countIn(group, JOKER) <= jokers)) {
      const ways = step(rules, memory, rolled, set.badge);
      edges.set(rolled, ways);
      for (const edge of ways.filter(({ wins }) => !wins)) {
        meet(size - diceInGroup(edge.held) || rules.dice, edge.memory);
        if (edge.secure) afterLift.set(memoryName(edge.memory), edge.memory);
      }
    }
  }
  if (afterLift.size > 1) throw new Refusal("A secure straight cannot be combined with more points to confirm than a straight has.");
  return { stages: [...stages.values()], memoryAfterLift: [...afterLift.values()][0] ?? BLANK };
}

/**
 * List the rolls of a hand, as the face of each die and the chance. Dice of one kind are not told apart.
 * @param {DiceSet} set
 * @param {number[]} kinds  ascending
 * @param {(faces: number[], chance: number) => void} visit
 */
export function forEachRoll(set, kinds, visit) {
  const byKind = [...new Set(kinds)].map((kind) => {
    const alike = kinds.filter((other) => other === kind).map(() => sidesOf(set, kind));
    return [...groupChances(alike)].map(([group, chance]) => ({ faces: facesOf(group), chance }));
  });
  /** @type {(kind: number, faces: number[], chance: number) => void} */
  const from = (kind, faces, chance) => {
    if (kind === byKind.length) visit(faces, chance);
    else for (const part of byKind[kind]) from(kind + 1, faces.concat(part.faces), chance * part.chance);
  };
  from(0, [], 1);
}

/**
 * Make the function that lists the options of one state's rolls.
 * @param {DiceSet} set
 * @param {number} hand
 * @param {Map<number, Map<number, number[]>>} handless  [group rolled][group held]: options whose state lacks the hand
 * @returns {Graph["optionsOfRoll"][number]}
 */
function optionFinder(set, hand, handless) {
  const kinds = [...set.hands[hand - 1].kinds].sort();
  // A subset has a bit for each die that is held.
  const subsets = 1 << kinds.length;
  const handAfter = Array.from({ length: subsets }, (_, subset) => handOf(set, kinds.filter((_, die) => !((subset >> die) & 1))));
  const held = new Int32Array(subsets);
  return (faces) => {
    const byHeld = handless.get(groupOf(faces));
    /** @type {number[]} */
    const options = [];
    for (let subset = 1; byHeld?.size && subset < subsets; subset++) {
      const die = 31 - Math.clz32(subset);
      held[subset] = held[subset - (1 << die)] + GROUP_OF_FACE[faces[die]];
      const found = byHeld.get(held[subset]);
      if (!found) continue;
      for (const partial of found) {
        const option = onwardOf(partial) < LIFTED ? partial + handAfter[subset] : partial;
        if (!options.includes(option)) options.push(option);
      }
    }
    return options.includes(WON) ? [WON] : options.sort((a, b) => a - b);
  };
}

/**
 * Sort the rolls of one state into choices.
 * @param {Rules} rules
 * @param {DiceSet} set
 * @param {number} hand
 * @param {Graph["optionsOfRoll"][number]} optionsOfRoll
 * @returns {Choice[]}
 */
function choicesOf(rules, set, hand, optionsOfRoll) {
  const kinds = [...set.hands[hand - 1].kinds].sort();
  /** @type {Map<string, Required<Choice>>} */
  const choices = new Map();
  let roll = 0;
  forEachRoll(set, kinds, (faces, chance) => {
    const options = optionsOfRoll(faces);
    const name = options.join();
    let choice = choices.get(name);
    if (!choice) choices.set(name, (choice = { options, chance: 0, rolls: [] }));
    choice.chance += chance;
    choice.rolls.push(roll++);
  });
  // Nothing is decided between a last die's tries, so they need no states, and only change its chances.
  const [miss, count] = [choices.get("")?.chance ?? 0, tries(rules, kinds.length)];
  let tried = 0;
  for (let earlier = 0; earlier < count; earlier++) tried += miss ** earlier;
  return [...choices.values()].map((choice) => ({ ...choice, chance: choice.options.length ? choice.chance * tried : miss ** count }));
}

/**
 * List all the options that some choices have, ascending.
 * @param {Choice[]} choices
 */
export function optionsIn(choices) {
  return [...new Set(choices.flatMap((choice) => choice.options))].sort((a, b) => a - b);
}

/**
 * Work out the graph of one dice set, or throw a `Refusal`.
 * @param {Rules} rules
 * @param {number} place  in `Rules.sets`
 * @returns {Graph}
 */
export function graphOf(rules, place) {
  return remembered(rules, `graph ${place}`, () => {
    const set = rules.sets[place];
    const { stages, memoryAfterLift } = stagesOf(rules, set);
    const [blank, lifted] = [BLANK, memoryAfterLift].map(memoryName);
    /** @param {Stage} stage */
    const order = ({ size, memory }) => {
      const name = memoryName(memory);
      return `${size}${Number(name === blank)}${Number(size === rules.dice && name === lifted)}${name}`;
    };
    stages.sort((a, b) => (order(a) < order(b) ? -1 : 1));
    /** @param {number} size */
    const handsOf = (size) => set.hands.flatMap(({ kinds }, index) => (kinds.length === size ? [index + 1] : []));
    const states = stages.flatMap(({ size, memory }) => handsOf(size).map((hand) => ({ hand, memory })));
    // States of one size and memory are numbered in a row, so the number is this plus the hand.
    const offsets = new Map(states.map(({ hand, memory }, index) => [sizeOf(set, hand) + ":" + memoryName(memory), index + 1 - hand]));
    const optionsOfRoll = stages.flatMap(({ size, edges }) => {
      /** @param {Edge} edge */
      const optionOf = ({ held, points, memory, secure, wins }) => {
        if (wins) return WON;
        const offset = offsets.get((size - diceInGroup(held) || rules.dice) + ":" + memoryName(memory)) ?? NaN;
        return (points / rules.step) * PER_GAIN + (secure ? LIFTED : offset);
      };
      const handless = new Map();
      for (const [rolled, ways] of edges) {
        const byHeld = new Map();
        for (const edge of ways) byHeld.set(edge.held, [...(byHeld.get(edge.held) ?? []), optionOf(edge)]);
        handless.set(rolled, byHeld);
      }
      return handsOf(size).map((hand) => optionFinder(set, hand, handless));
    });
    const choices = states.map(({ hand }, index) => choicesOf(rules, set, hand, optionsOfRoll[index]));
    const options = choices.map(optionsIn);
    return {
      set,
      states,
      choices,
      optionsOfRoll,
      options,
      first: 0,
      holdsFrom: 0,
      bankable: states.map(({ hand, memory }) => !obstacleToBank(rules, sizeOf(set, hand), memory)),
      afterLift: stateNumber({ states }, set.hands.length, memoryAfterLift),
      largestGain: options.flat().reduce((most, option) => (onwardOf(option) < LIFTED ? Math.max(most, gainOf(option)) : most), 1),
    };
  });
}

/**
 * Find the state with this hand and memory.
 * @param {Pick<Graph, "states">} graph
 * @param {number} hand
 * @param {Memory} memory
 */
export function stateNumber({ states }, hand, memory) {
  return 1 + states.findIndex((state) => state.hand === hand && memoryName(state.memory) === memoryName(memory));
}

/**
 * Work out whether a turn can come to each of the first so many totals in each state: [total in steps, state - 1].
 * @param {Graph} graph
 * @param {number} totals
 * @param {number} from  the state at a total of 0
 */
export function reachable({ options, afterLift, largestGain }, totals, from = options.length) {
  const size = options.length;
  const reached = new Uint8Array((totals + largestGain) * size);
  const lifting = [...options.keys()].filter((state) => options[state].some((option) => onwardOf(option) === LIFTED));
  reached[from - 1] = 1;
  for (let row = 0; row < totals * size; row += size) {
    if (lifting.some((state) => reached[row + state])) reached[row + afterLift - 1] = 1;
    // An option that gains nothing leads to a lower state.
    for (let state = size - 1; state >= 0; state--) {
      if (!reached[row + state]) continue;
      for (const option of options[state]) {
        if (onwardOf(option) < LIFTED) reached[row + gainOf(option) * size + onwardOf(option) - 1] = 1;
      }
    }
  }
  return reached.subarray(0, totals * size);
}

/**
 * Find the fewest points that can be set aside with this hand left to roll; null if no points leave them.
 * @param {Rules} rules
 * @param {number} place  in `Rules.sets`
 * @param {number} hand
 */
export function leastTurn(rules, place, hand) {
  const graph = graphOf(rules, place);
  const size = graph.states.length;
  const reached = reachable(graph, rules.dice * graph.largestGain + 1);
  const first = reached.findIndex((isReached, entry) => isReached > 0 && entry >= size && graph.states[entry % size].hand === hand);
  return first < 0 ? null : Math.min(Math.floor(first / size) * rules.step, rules.cap);
}

/**
 * List what a turn can remember with this hand and total. Where the total tells nothing, list all that goes with the hand.
 * @param {Rules} rules
 * @param {number} place  in `Rules.sets`
 * @param {number} hand
 * @param {number} turn  in points
 */
export function memoriesAt(rules, place, hand, turn) {
  const graph = graphOf(rules, place);
  const reached = reachable(graph, turn / rules.step + 1).subarray(-graph.states.length);
  const exactly = graph.states.filter((state, index) => state.hand === hand && reached[index]);
  return (exactly.length && turn !== rules.cap ? exactly : graph.states.filter((state) => state.hand === hand)).map(({ memory }) => memory);
}

/**
 * Whether one or more holds lead from a turn as it stands to this total with this hand left.
 * @param {TurnState} state
 * @param {number} total  in points; at the cap, any total from there on will do
 * @param {number} hand
 */
export function couldBank(state, total, hand) {
  const { rules } = state;
  const graph = graphOf(rules, setIndex(state));
  const size = graph.states.length;
  const least = Math.max((total - state.turn) / rules.step, total === rules.cap ? 1 : 0);
  const most = total === rules.cap ? least + rules.dice * graph.largestGain : least;
  const reached = reachable(graph, most + 1, stateNumber(graph, state.hand, state.memory)).subarray(least * size);
  return least > 0 && reached.some((isReached, entry) => isReached && graph.states[entry % size].hand === hand);
}
