// The rules inside a turn: which dice of a roll may be held, what each hold leads to, and when the mover may bank.
// No other script knows them. This follows kernels/game/step.py, and a test holds the two graphs equal.
import { inPoints } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { remembered } from "./rules.js";
import { countIn, diceInGroup, FACES, FACES_AND_JOKER, GROUP_OF_FACE, groupOf, JOKER, worthsOf } from "./scoring.js";
/** @import { DieJson } from "../rules/types.js" */
/** @import { Badge } from "../solver-data.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Scoring, Worths } from "./scoring.js" */

/**
 * @typedef {object} Memory  What a turn remembers from one roll to the next, besides its total and its dice.
 * @property {number[]} heldSet  the faces of a set that later dice may join, such as [4, 4, 4]
 * @property {number} owed  points that later holds must add before the mover may bank
 */

/**
 * @typedef {object} Edge  One way to go on from a roll.
 * @property {number} held  the group that is set aside
 * @property {number} points
 * @property {Memory} memory  afterwards
 * @property {boolean} secure  the points go to the banked score, not to the turn total
 * @property {boolean} wins  the game ends at once; the points are what the dice would score otherwise
 * @property {boolean} putsBack  one more 5 has scored, and is rolled again
 */

/** @type {Memory} What a turn remembers as it starts. */
export const BLANK = { heldSet: [], owed: 0 };

const LEAST_SET = 3; // dice

/**
 * List the ways to go on from a roll. A roll that scores nothing has none.
 * @param {Rules} rules
 * @param {Memory} memory
 * @param {number} rolled  a group
 * @param {Badge} badge  the mover's
 * @returns {Edge[]}
 */
export function step(rules, memory, rolled, badge = LIMITS.badges.none) {
  const { must_hold_all: mustHoldAll, extend_sets: extendSets, confirm } = rules.json;
  let edges = plainEdges(rules, memory.heldSet, rolled, [], badge);
  if (mustHoldAll) edges = mustHoldAll === "most-dice" ? withMostDice(edges) : withAllThatScore(edges);
  if (extendSets) edges = edges.map((edge) => withHeldSet(memory, rolled, edge));
  if (!confirm) return edges;
  const others = plainEdges(rules, memory.heldSet, rolled, confirm.after, badge);
  return edges.map((edge) => {
    const otherwise = others.find((other) => other.held === edge.held && other.putsBack === edge.putsBack);
    const mustConfirm = (otherwise?.points ?? 0) < edge.points;
    const owed = mustConfirm ? confirm.points : Math.max(memory.owed - edge.points, 0);
    return { ...edge, memory: { heldSet: edge.memory.heldSet, owed } };
  });
}

/**
 * Count the rolls that so many dice get to score. The last one that fails is a farkle.
 * @param {Rules} rules
 * @param {number} dice
 */
export function tries(rules, dice) {
  return dice === 1 ? rules.json.last_die_tries : 1;
}

/**
 * Say why the mover may not bank after a hold, whatever the turn total; null if they may.
 * @param {Rules} rules
 * @param {number} diceLeft
 * @param {Memory} memory
 */
export function obstacleToBank(rules, diceLeft, memory) {
  const { roll_hot_dice: rollHotDice, bank_with_dice: mostLeft } = rules.json;
  if (memory.owed) return `A combination must be confirmed first, by rolling on for ${inPoints(memory.owed)} more.`;
  if (diceLeft === rules.dice) return rollHotDice ? "Hot dice must be rolled." : null; // hot dice leave none
  if (mostLeft !== null && diceLeft > mostLeft) return `A bank may leave at most ${mostLeft} of the dice.`;
  return null;
}

/**
 * Whether `must_hold_all: yes` and `must_hold_all: most-dice` allow different holds of any roll.
 * @param {Rules} rules
 * @returns {boolean}
 */
export function mostDiceIsAnotherGame(rules) {
  /** @type {number[][]} */
  const heldSets = [[]];
  for (let size = LEAST_SET; rules.json.extend_sets && size < rules.dice; size++) heldSets.push(...FACES.map((face) => Array(size).fill(face)));
  const jokers = Math.max(...(rules.json.dice_sets ?? [[]]).map((/** @type {DieJson[]} */ set) => set.filter(({ joker }) => joker).length));
  return heldSets.some((heldSet) => {
    let rolls = [0];
    for (let dice = 1; dice <= rules.dice - heldSet.length; dice++) {
      const longer = new Set(rolls.flatMap((rolled) => FACES_AND_JOKER.map((face) => rolled + GROUP_OF_FACE[face])));
      rolls = [...longer].filter((rolled) => countIn(rolled, JOKER) <= jokers);
      // A hold with the most dice is legal under both, so it is enough to count.
      const differs = (/** @type {Edge[]} */ edges) => withMostDice(edges).length < withAllThatScore(edges).length;
      if (rolls.some((rolled) => differs(plainEdges(rules, heldSet, rolled, [])))) return true;
    }
    return false;
  });
}

/**
 * Leave out each hold that is part of a larger one which is worth at least as much. An instant win stays.
 * @param {Edge[]} edges
 */
function withAllThatScore(edges) {
  return edges.filter(({ held, points, wins }) => {
    const larger = edges.filter((other) => other.held !== held && FACES_AND_JOKER.every((face) => countIn(held, face) <= countIn(other.held, face)));
    return wins || !larger.some((other) => other.wins || other.points >= points);
  });
}

/** @param {Edge[]} edges */
function withMostDice(edges) {
  const most = Math.max(...edges.map((edge) => diceInGroup(edge.held)));
  return edges.filter((edge) => edge.wins || diceInGroup(edge.held) === most);
}

/**
 * List the holds of a roll, which as yet remember nothing.
 * @param {Rules} rules
 * @param {number[]} heldSet
 * @param {number} rolled
 * @param {string[]} without  keys of `scoring` to leave out
 * @returns {Edge[]}
 */
function plainEdges(rules, heldSet, rolled, without, badge = LIMITS.badges.none) {
  const scoring = scoringWithout(rules, without);
  const worths = worthsBeside(rules, heldSet, countIn(rolled, JOKER), without, badge);
  const plain = { memory: BLANK, secure: false, wins: false, putsBack: false };
  const edges = groupsToHold(rules, rolled)
    .filter((held) => worths.points.has(held) || worths.winning.has(held))
    .map((held) => {
      const points = worths.points.get(held) ?? 0;
      return { ...plain, held, points, secure: isSecure(rules, held, points), wins: worths.winning.has(held) };
    });
  if (!edges.length && diceInGroup(rolled) === rules.dice && scoring.nothing && !plainEdges(rules, [], rolled, ["nothing"], badge).length) {
    return [{ ...plain, held: rolled, points: scoring.nothing }];
  }
  if (rules.json.two_fives && scoring.five && countIn(rolled, 5) >= 2) {
    for (const others of [{ held: 0, points: 0 }, ...edges.filter((edge) => !countIn(edge.held, 5))]) {
      edges.push({ ...plain, held: others.held + groupOf([5]), points: others.points + 2 * scoring.five, putsBack: true });
    }
  }
  return edges;
}

/**
 * List the parts of a roll that could be set aside together, if they scored.
 * @param {Rules} rules
 * @param {number} rolled
 */
function groupsToHold(rules, rolled) {
  const groups = [0];
  for (const face of FACES_AND_JOKER) {
    const count = countIn(rolled, face);
    const maySplit = rules.json.split_sets || face === 1 || face === 5 || face === JOKER;
    const before = groups.length;
    for (let taken = 1; taken <= count; taken++) {
      if (!maySplit && taken < count) continue;
      for (let place = 0; place < before; place++) groups.push(groups[place] + taken * GROUP_OF_FACE[face]);
    }
  }
  return groups;
}

/**
 * @param {Rules} rules
 * @param {string[]} keys
 * @returns {Scoring}
 */
function scoringWithout(rules, keys) {
  return remembered(rules, `scoring ${keys}`, () => ({ ...rules.json.scoring, ...Object.fromEntries(keys.map((key) => [key, null])) }));
}

/**
 * Score every hold, beside a set that is held already. Dice that join it gain what they do whatever keys are left out.
 * @param {Rules} rules
 * @param {number[]} heldSet
 * @param {number} jokers
 * @param {string[]} without
 * @returns {Worths}
 */
function worthsBeside(rules, heldSet, jokers, without, badge = LIMITS.badges.none) {
  return remembered(rules, `worths ${heldSet} ${jokers} ${without} ${badge.name}`, () => {
    if (!heldSet.length) return worthsOf(scoringWithout(rules, without), rules.dice, jokers, rules.json.wild_jokers, badge);
    const [ordinary, sets] = [worthsBeside(rules, [], jokers, without), worthsBeside(rules, [], 0, [])];
    const [points, winning] = [new Map(ordinary.points), new Set(ordinary.winning)];
    const [face] = heldSet;
    for (let count = 1; count <= rules.dice - heldSet.length; count++) {
      const joining = count * GROUP_OF_FACE[face];
      const larger = groupOf(heldSet) + joining;
      const gain = (sets.points.get(larger) ?? 0) - (sets.points.get(groupOf(heldSet)) ?? 0);
      for (const [others, worth] of [[0, 0], ...ordinary.points]) {
        if (countIn(others, face)) continue;
        if (sets.winning.has(larger)) winning.add(others + joining);
        if (gain > 0) points.set(others + joining, Math.max(points.get(others + joining) ?? 0, gain + worth));
      }
    }
    return { points, winning };
  });
}

/**
 * Remember the set that a hold makes or adds to. Hot dice end it.
 * @param {Memory} memory
 * @param {number} rolled
 * @param {Edge} edge
 * @returns {Edge}
 */
function withHeldSet({ heldSet }, rolled, edge) {
  const face = FACES.find((each) => heldSet.includes(each) || countIn(edge.held, each) >= LEAST_SET);
  if (edge.held === rolled || !face) return edge;
  return { ...edge, memory: { heldSet: [...heldSet, ...Array(countIn(edge.held, face)).fill(face)], owed: 0 } };
}

/**
 * Whether some dice are a secure straight. Jokers make one unless they score more as something else.
 * @param {Rules} rules
 * @param {number} held
 * @param {number} points
 */
function isSecure(rules, held, points) {
  if (!rules.straight || points !== rules.straight) return false;
  return diceInGroup(held) === FACES.length && FACES.every((face) => countIn(held, face) <= 1);
}
