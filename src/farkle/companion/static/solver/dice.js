// Tell a player's dice apart: the hands that are left of them, the holds of a roll, and their names.
// This follows kernels/game/dice.py, and kernels/game/holds.py. What scores is for `step` to say.
//
// A *roll* has a sign for each die of its hand, in the set's order: a digit, or j for a joker.
import { inDice } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { groupOf, PUT_BACK } from "./scoring.js";
import { BLANK, step } from "./step.js";
/** @import { Badge } from "../solver-data.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Memory } from "./step.js" */

/**
 * @typedef {object} DiceSet  One player's dice. Dice that fall alike are one *kind*.
 * @property {Badge} badge  that they are played with
 * @property {string[]} labels  [place in the set]
 * @property {number[]} kindByPlace
 * @property {{name: string, signs: string, weights: number[], joker: boolean}[]} kinds  `signs` are those that it can show
 * @property {Hand[]} hands  [hand - 1]; with one kind, a hand is just the number of dice
 */

/** @typedef {{kinds: number[]}} Hand  The dice that are left to roll, in the set's order. */

/**
 * @typedef {object} Hold  Some dice of one roll, set aside for their points.
 * @property {string} keep  their signs, ascending; or where the dice differ, the roll with x for the others.
 *   A 5 that is put back is p.
 * @property {number[]} marks  ascending; each is a face plus ten times its kind, where a joker's face is JOKER
 * @property {number} points
 * @property {number} hand  that is left
 * @property {Memory} memory  afterwards
 * @property {boolean} secure  the points go to the banked score
 * @property {boolean} wins  the game ends at once
 */

export const SIGNS = "123456jp"; // [face - 1]
export const UNTAPPED = "_"; // stands in a roll for a die that has been taken back
export const MARKS_PER_KIND = 10;

/**
 * Sort some dice into kinds, and number the hands that can be left of them by size.
 * @param {{name: string, weights: number[], joker: boolean}[]} dice
 * @returns {DiceSet}
 */
export function diceSetOf(dice, badge = LIMITS.badges.none) {
  /** @param {{weights: number[], joker: boolean}} die */
  const nameless = ({ weights, joker }) => weights.join("-") + (joker ? "j" : "");
  const labels = dice.map((die) => die.name || nameless(die));
  const distinct = [...new Set(dice.map(nameless))];
  const kindByPlace = dice.map((die) => distinct.indexOf(nameless(die)));
  const kinds = distinct.map((weighted, kind) => {
    const place = kindByPlace.indexOf(kind);
    const { weights, joker } = dice[place];
    const signs = [...(joker ? "j23456" : "123456")].filter((_, side) => weights[side]).sort();
    const name = weighted === nameless(LIMITS.ordinaryDie) ? LIMITS.ordinaryDie.name : labels[place];
    return { name, signs: signs.join(""), weights, joker };
  });
  // Each hand is written as the digits of its kinds, ascending.
  let written = [""];
  for (const kind of [...kindByPlace].sort()) written = [...new Set([...written, ...written.map((hand) => hand + kind)])];
  written.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const hands = written.slice(1).map((hand) => {
    const wanted = [...hand].map(Number);
    return { kinds: kindByPlace.filter((kind) => takeOut(wanted, kind)) };
  });
  return { badge, labels, kindByPlace, kinds, hands };
}

/**
 * Remove one such number from a list, and say whether there was one.
 * @param {number[]} list
 * @param {number} number
 */
export function takeOut(list, number) {
  const place = list.indexOf(number);
  if (place >= 0) list.splice(place, 1);
  return place >= 0;
}

/**
 * Whether it matters which die shows a face.
 * @param {DiceSet} set
 */
export function isMixed(set) {
  return set.kinds.length > 1;
}

/**
 * Count the dice of a hand.
 * @param {DiceSet} set
 * @param {number} hand
 */
export function sizeOf(set, hand) {
  return set.hands[hand - 1].kinds.length;
}

/**
 * Whether a roll has a sign for every die of a hand.
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 */
export function isWhole(set, hand, roll) {
  return roll.length === sizeOf(set, hand) && !roll.includes(UNTAPPED);
}

/**
 * Give the sign of a face on a die of some kind. A joker takes the place of a 1.
 * @param {DiceSet} set
 * @param {number} kind
 * @param {string} face
 */
export function signOf(set, kind, face) {
  return face === "1" && set.kinds[kind].signs.includes("j") ? "j" : face;
}

/**
 * Whether a die of some kind has a face.
 * @param {DiceSet} set
 * @param {number} kind
 * @param {string} face
 */
export function canShow(set, kind, face) {
  return set.kinds[kind].signs.includes(signOf(set, kind, face));
}

/**
 * Find the hand with dice of these kinds: the full one if there are none, and 0 if the set lacks them.
 * @param {DiceSet} set
 * @param {number[]} kinds
 */
export function handOf({ hands }, kinds) {
  const wanted = [...kinds].sort().join();
  if (!wanted) return hands.length;
  return 1 + hands.findIndex((hand) => hand.kinds.length === kinds.length && [...hand.kinds].sort().join() === wanted);
}

/**
 * Give the mark of each die of a whole roll.
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 */
export function marksOf(set, hand, roll) {
  return set.hands[hand - 1].kinds.map((kind, place) => MARKS_PER_KIND * kind + SIGNS.indexOf(roll[place]) + 1);
}

/** @param {number} mark */
export function kindOfMark(mark) {
  return Math.floor(mark / MARKS_PER_KIND);
}

/**
 * Lay some dice out as one roll, in the set's order, and find their hand. This undoes `marksOf`.
 * @param {DiceSet} set
 * @param {number[]} marks  dice of one kind stay in this order
 */
export function laidOut(set, marks) {
  const [hand, left] = [handOf(set, marks.map(kindOfMark)), [...marks]];
  const inOrder = set.hands[hand - 1].kinds.map((kind) => left.splice(left.map(kindOfMark).indexOf(kind), 1)[0]);
  return { hand, roll: inOrder.map(signOfMark).join("") };
}

/** @param {number} mark  or 0 for a die that is not kept */
function signOfMark(mark) {
  return SIGNS[(mark % MARKS_PER_KIND) - 1] ?? "x";
}

/**
 * Write some dice of a roll as `Hold.keep` has them.
 * @param {DiceSet} set
 * @param {number[]} kept  [place in the roll]: the die's mark, or 0 for the others
 */
export function keepOf(set, kept) {
  return (isMixed(set) ? kept : kept.filter(Boolean).sort((a, b) => a - b)).map(signOfMark).join("");
}

/**
 * List every hold that a whole roll scores with, one for each choice of unlike dice. `holdsOf` also minds an exact target.
 * @param {Rules} rules
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 * @param {Memory} memory
 */
export function scoringHolds(rules, set, hand, roll, memory = BLANK) {
  const rolled = marksOf(set, hand, roll);
  /** @param {number[]} marks */
  const groupOfMarks = (marks) => groupOf(marks.map((mark) => mark % MARKS_PER_KIND));
  const edges = step(rules, memory, groupOfMarks(rolled), set.badge);
  /** @type {Map<string, Hold>} By their marks. */
  const holds = new Map();
  for (let subset = 1; subset < 1 << rolled.length; subset++) {
    /** @type {(_: unknown, place: number) => boolean} */
    const isAside = (_, place) => Boolean((subset >> place) & 1);
    const held = groupOfMarks(rolled.filter(isAside));
    for (const edge of edges.filter((each) => each.held === held)) {
      const left = rolled.filter((mark, place) => !isAside(mark, place));
      const kept = rolled.map((mark, place) => (isAside(mark, place) ? mark : 0));
      if (edge.putsBack) {
        // The dice that are left are the same whichever other 5 is called the one that goes back.
        const five = Math.min(...left.filter((mark) => mark % MARKS_PER_KIND === 5));
        kept[rolled.findIndex((mark, place) => mark === five && !kept[place])] = five - 5 + PUT_BACK;
      }
      const marks = kept.filter(Boolean).sort((a, b) => a - b);
      if (holds.has(marks.join())) continue;
      const [keep, handLeft] = [keepOf(set, kept), handOf(set, left.map(kindOfMark))];
      holds.set(marks.join(), { keep, marks, points: edge.points, hand: handLeft, memory: edge.memory, secure: edge.secure, wins: edge.wins });
    }
  }
  return [...holds.values()];
}

/**
 * Whether a hold puts a 5 back to be rolled again.
 * @param {Hold} hold
 */
export function putsBack(hold) {
  return hold.keep.includes("p");
}

/**
 * List a hold's marks as they were rolled, ascending: a 5 that it puts back is a 5.
 * @param {Hold} hold
 */
export function asRolled({ marks }) {
  return marks.map((mark) => (mark % MARKS_PER_KIND === PUT_BACK ? mark - PUT_BACK + 5 : mark)).sort((a, b) => a - b);
}

/**
 * Put a hand into words: "3 dice", or where that leaves a doubt "3 dice (2 odd, pie)".
 * @param {DiceSet} set
 * @param {number} hand
 */
export function inHand(set, hand) {
  const { kinds } = set.hands[hand - 1];
  const names = [...new Set(kinds)].sort().map((kind) => {
    const count = kinds.filter((other) => other === kind).length;
    return (count > 1 ? `${count} ` : "") + set.kinds[kind].name;
  });
  return inDice(kinds.length) + (isMixed(set) && hand < set.hands.length ? ` (${names.join(", ")})` : "");
}

/**
 * Group the signs of the dice that a hold sets aside under the names of their kinds.
 * @param {DiceSet} set
 * @param {{marks: number[]}} hold
 */
export function keptByKind(set, { marks }) {
  const aside = marks.filter((mark) => mark % MARKS_PER_KIND !== PUT_BACK);
  const groups = set.kinds.map(({ name }, kind) => ({
    name,
    signs: aside.filter((mark) => kindOfMark(mark) === kind).map(signOfMark),
  }));
  return groups.filter(({ signs }) => signs.length);
}

/**
 * Put a hold's dice into words: "1 1 5", "5 5, putting a 5 back", or where the dice differ "1 1 (odd), 5 (pie)".
 * @param {DiceSet} set
 * @param {Hold} hold
 */
export function spokenHold(set, hold) {
  /** @param {string} name */
  const named = (name) => (isMixed(set) ? ` (${name})` : "");
  const back = hold.marks.find((mark) => mark % MARKS_PER_KIND === PUT_BACK);
  const words = keptByKind(set, { marks: asRolled(hold) }).map(({ name, signs }) => signs.join(" ").toUpperCase() + named(name));
  if (back) words.push(`putting a 5${named(set.kinds[kindOfMark(back)].name)} back`);
  return words.join(", ");
}
