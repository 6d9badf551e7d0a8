// What a group of dice is worth: its best split into the combinations of `scoring`. This follows kernels/game/scoring.py.
//
// A *group* is some faces, packed into one number: its digits in base 7 count the 1s, the 2s and so on, and last the
// jokers. So two groups are joined by adding them, and 0 is no dice.
import { LIMITS } from "../solver-data.js";

/** @typedef {Record<string, any>} Scoring  The `scoring` of some rules. */

/**
 * @typedef {object} Worths
 * @property {Map<number, number>} points  of each group that scores
 * @property {Set<number>} winning  the groups that win the game
 */

export const FACES = [1, 2, 3, 4, 5, 6];
export const JOKER = 7; // the face that a joker die has in place of its 1
export const PUT_BACK = 8; // in a hold, the face of a 5 that scores and is rolled again all the same
export const FACES_AND_JOKER = [...FACES, JOKER];
export const GROUP_OF_FACE = [0, ...FACES_AND_JOKER.map((face) => 7 ** (face - 1))];
const LEAST_FOR_A_JOKER = 3; // dice in a combination

/** @param {number[]} faces */
export function groupOf(faces) {
  return faces.reduce((group, face) => group + GROUP_OF_FACE[face], 0);
}

/**
 * Count the dice of a group that show one face.
 * @param {number} group
 * @param {number} face
 */
export function countIn(group, face) {
  return Math.floor(group / GROUP_OF_FACE[face]) % 7;
}

/** @param {number} group */
export function diceInGroup(group) {
  return FACES_AND_JOKER.reduce((dice, face) => dice + countIn(group, face), 0);
}

/**
 * List the faces of a group, ascending.
 * @param {number} group
 * @returns {number[]}
 */
export function facesOf(group) {
  return FACES_AND_JOKER.flatMap((face) => Array(countIn(group, face)).fill(face));
}

/**
 * List the groups that make a combination with up to so many jokers. Unless they are wild, a real die must remain.
 * @param {number[]} faces
 * @param {number} jokers
 * @param {boolean} wild
 */
function withJokers(faces, jokers, wild) {
  let most = faces.length >= LEAST_FOR_A_JOKER ? Math.min(jokers, faces.length - 1) : 0;
  if (wild) most = jokers;
  let groups = [0];
  for (const face of faces) {
    const longer = groups.flatMap((group) => [group + GROUP_OF_FACE[face], group + GROUP_OF_FACE[JOKER]]);
    groups = [...new Set(longer)].filter((group) => countIn(group, JOKER) <= most);
  }
  return groups;
}

/**
 * List each set of one face that counts, with its points or "win".
 * @param {Scoring} scoring
 * @returns {{faces: number[], worth: number | "win"}[]}
 */
function setsThatCount(scoring) {
  const bySize = [scoring.triples, scoring.four_of_a_kind, scoring.five_of_a_kind, scoring.six_of_a_kind];
  return bySize.flatMap((worths, place) => {
    if (!worths) return [];
    return FACES.map((face) => ({ faces: Array(place + 3).fill(face), worth: worths === "win" ? worths : worths[face - 1] }));
  });
}

/**
 * List the faces that fit a pattern such as 1aabb. Each letter is a face of its own.
 * @param {string} pattern
 * @returns {number[][]}
 */
function facesMatching(pattern) {
  const letter = pattern.match(/[a-z]/)?.[0];
  if (!letter) return [[...pattern].map(Number)];
  const unused = FACES.map(String).filter((face) => !pattern.includes(face));
  return unused.flatMap((face) => facesMatching(pattern.replaceAll(letter, face)));
}

/**
 * List every combination that has points.
 * @param {Scoring} scoring
 */
function combinationsOf(scoring) {
  const found = setsThatCount(scoring).flatMap(({ faces, worth }) => (worth === "win" ? [] : [{ faces, worth }]));
  const named = Object.entries(LIMITS.patterns).map(([key, pattern]) => [pattern, scoring[key]]);
  for (const [pattern, worth] of [...named, ...Object.entries(scoring.custom ?? {})]) {
    if (worth) found.push(...facesMatching(pattern).map((faces) => ({ faces, worth })));
  }
  if (scoring.full_house) found.push(...facesMatching("aaabb").map((faces) => ({ faces, worth: scoring.full_house[faces[0] - 1] })));
  return found;
}

/**
 * Score every group of up to `dice` dice that splits wholly into combinations, by its best split.
 * A group wins if it is a winning set, alone or with other dice that score.
 * @param {Scoring} scoring
 * @param {number} dice
 * @param {number} jokers
 * @param {boolean} wild
 * @returns {Worths}
 */
export function worthsOf(scoring, dice, jokers, wild, badge = LIMITS.badges.none) {
  /** @type {Map<number, number>[]} [number of dice]: the points of each group */
  const bySize = Array.from({ length: dice + 1 }, () => new Map());
  bySize[0].set(0, 0);
  /** @type {(faces: number[], worth: number, most: number) => {part: number, worth: number, partSize: number}[]} */
  const partsOf = (faces, worth, most) => withJokers(faces, most, wild).map((part) => ({ part, worth, partSize: faces.length }));
  const parts = [
    ...combinationsOf(scoring).flatMap(({ faces, worth }) => partsOf(faces, worth, jokers)),
    ...badge.combinations.flatMap(([faces, worth]) => partsOf([...faces].map(Number), worth, badge.takesJokers ? jokers : 0)),
  ];
  for (const [size, groups] of bySize.entries()) {
    for (const { part, worth, partSize } of parts.filter((each) => size + each.partSize <= dice)) {
      const larger = bySize[size + partSize];
      for (const [group, points] of groups) larger.set(group + part, Math.max(larger.get(group + part) ?? 0, points + worth));
    }
  }
  /** @type {Set<number>} */
  const winning = new Set();
  for (const { faces } of setsThatCount(scoring).filter((set) => set.worth === "win" && set.faces.length <= dice)) {
    const others = bySize.slice(0, dice - faces.length + 1).flatMap((groups) => [...groups.keys()]);
    for (const part of withJokers(faces, jokers, wild)) others.forEach((rest) => winning.add(part + rest));
  }
  return { points: new Map(bySize.slice(1).flatMap((groups) => [...groups])), winning };
}
