// Tell a player's dice apart: the hands that are left of them, the holds of a roll, and their names.
// This follows kernels/game/dice.py, and `legal_holds` in kernels/game/scoring.py. What scores is only looked up.
//
// A *roll* has a sign for each die of its hand, in the set's order: a digit, or j for a joker.
/* exported UNTAPPED, isMixed, sizeOf, isWhole, canShow, scoringHolds, inHand, keptByKind, spokenHold */
"use strict";

/**
 * @typedef {object} Hold  Some dice of one roll, set aside for their points.
 * @property {string} keep  their signs, ascending; or where the dice differ, the roll with x for the others
 * @property {number[]} marks  ascending; each is a face plus ten times its kind, and a joker's face is 7
 * @property {number} points
 * @property {number} hand  that is left
 * @property {boolean} secure  the points go to the banked score
 * @property {boolean} wins  the game ends at once
 */

const SIGNS = "123456j"; // [face - 1]
const UNTAPPED = "_"; // stands in a roll for a die that has been taken back
const MARKS_PER_KIND = 10;

/**
 * Whether it matters which die shows a face.
 * @param {DiceSet} set
 */
function isMixed(set) {
  return set.kinds.length > 1;
}

/**
 * Count the dice of a hand.
 * @param {DiceSet} set
 * @param {number} hand
 */
function sizeOf(set, hand) {
  return set.hands[hand - 1].kinds.length;
}

/**
 * Whether a roll has a sign for every die of a hand.
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 */
function isWhole(set, hand, roll) {
  return roll.length === sizeOf(set, hand) && !roll.includes(UNTAPPED);
}

/**
 * Give the sign of a face on a die of some kind. A joker takes the place of a 1.
 * @param {DiceSet} set
 * @param {number} kind
 * @param {string} face
 */
function signOf(set, kind, face) {
  return face === "1" && set.kinds[kind].signs.includes("j") ? "j" : face;
}

/**
 * Whether a die of some kind has a face.
 * @param {DiceSet} set
 * @param {number} kind
 * @param {string} face
 */
function canShow(set, kind, face) {
  return set.kinds[kind].signs.includes(signOf(set, kind, face));
}

/**
 * Find the hand with dice of these kinds: the full one if there are none, and 0 if the set lacks them.
 * @param {DiceSet} set
 * @param {number[]} kinds
 */
function handOf({ hands }, kinds) {
  const wanted = [...kinds].sort().join();
  if (!wanted) return hands.length;
  return 1 + hands.findIndex((hand) => hand.kinds.length === kinds.length && [...hand.kinds].sort().join() === wanted);
}

/**
 * List every hold that a whole roll scores with, one for each choice of unlike dice. `holdsOf` also minds an exact target.
 * @param {Rules} rules
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 */
function scoringHolds(rules, set, hand, roll) {
  const { kinds } = set.hands[hand - 1];
  const signs = [...roll];
  const groups = rules.groupsByRoll[[...signs].sort().join("")].map((place) => rules.groups[place]);
  /** @type {Map<string, Hold>} By their marks. */
  const holds = new Map();
  for (let subset = 1; subset < 1 << signs.length; subset++) {
    /** @type {(_: unknown, place: number) => boolean} */
    const isKept = (_, place) => Boolean((subset >> place) & 1);
    const faces = signs.filter(isKept).sort().join("");
    const group = groups.find((scoring) => scoring.faces === faces);
    if (!group) continue;
    const marks = signs.map((sign, place) => MARKS_PER_KIND * kinds[place] + SIGNS.indexOf(sign) + 1).filter(isKept);
    marks.sort((a, b) => a - b);
    if (holds.has(marks.join())) continue;
    const keep = isMixed(set) ? signs.map((sign, place) => (isKept(sign, place) ? sign : "x")).join("") : faces;
    const left = handOf(set, kinds.filter((kind, place) => !isKept(kind, place)));
    holds.set(marks.join(), { keep, marks, points: group.points, hand: left, secure: group.secure, wins: group.wins });
  }
  return [...holds.values()];
}

/**
 * Put a hand into words: "3 dice", or where that leaves a doubt "3 dice (2 odd, pie)".
 * @param {DiceSet} set
 * @param {number} hand
 */
function inHand(set, hand) {
  const { kinds } = set.hands[hand - 1];
  const names = [...new Set(kinds)].sort().map((kind) => {
    const count = kinds.filter((other) => other === kind).length;
    return (count > 1 ? `${count} ` : "") + set.kinds[kind].name;
  });
  return inDice(kinds.length) + (isMixed(set) && hand < set.hands.length ? ` (${names.join(", ")})` : "");
}

/**
 * Group the signs of a hold's dice under the names of their kinds.
 * @param {DiceSet} set
 * @param {Hold} hold
 */
function keptByKind(set, { marks }) {
  const groups = set.kinds.map(({ name }, kind) => ({
    name,
    signs: marks.filter((mark) => Math.floor(mark / MARKS_PER_KIND) === kind).map((mark) => SIGNS[(mark % MARKS_PER_KIND) - 1]),
  }));
  return groups.filter(({ signs }) => signs.length);
}

/**
 * Put a hold's dice into words: "1 1 5", or where the dice differ "1 1 (odd), 5 (pie)".
 * @param {DiceSet} set
 * @param {Hold} hold
 */
function spokenHold(set, hold) {
  const words = keptByKind(set, hold).map(({ name, signs }) => signs.join(" ").toUpperCase() + (isMixed(set) ? ` (${name})` : ""));
  return words.join(", ");
}
