// Read and write rolls and hands as links and the form have them. This follows text/notation.py.
import { Refusal } from "../../shared/words.js";
import { canShow, handOf, isMixed, signOf, SIGNS } from "../../solver/dice.js";
import { dieLabel, isSameJson, readDiceLine, typedDie } from "../dice-names.js";
/** @import { DiceSet } from "../../solver/dice.js" */

/**
 * Write a hand: how many dice it has, or where they differ their names.
 * @param {DiceSet} set
 * @param {number} hand
 */
export function writtenHand(set, hand) {
  if (!isMixed(set)) return String(hand);
  const dice = set.kinds.map(({ name, weights, joker }) => typedDie({ name, weights, joker }));
  return set.hands[hand - 1].kinds.map((kind) => dice[kind]).join();
}

/**
 * Read a hand: how many dice it has if that leaves no doubt, or their names.
 * @param {DiceSet} set
 * @param {string} typed
 */
export function readHand(set, typed) {
  const ofThatSize = set.hands.filter(({ kinds }) => kinds.length === Number(typed));
  if (ofThatSize.length === 1) return set.hands.indexOf(ofThatSize[0]) + 1;
  if (!isMixed(set)) throw new Refusal(`Say how many dice are left to roll, from 1 to ${set.labels.length}.`);
  // A config may have given a die a name that the catalogue lacks.
  const line = typed.replace(/[^,:]+/g, (label) => {
    const kind = set.kinds[set.kindByPlace[set.labels.indexOf(label)]];
    return kind ? dieLabel({ ...kind, name: "" }) : label;
  });
  const named = /^[\d\s]*$/.test(typed) ? [] : readDiceLine(line);
  const kinds = named.map((die) => set.kinds.findIndex(({ weights, joker }) => joker === die.joker && isSameJson(weights, die.weights)));
  const hand = kinds.length && handOf(set, kinds);
  if (!hand) throw new Refusal(`Name the dice that are left, from ${set.labels.join(", ")}.`);
  return hand;
}

/**
 * Write a whole roll. Where the dice differ it has a sign for each of the set, and x for those set aside.
 * @param {DiceSet} set
 * @param {number} hand
 * @param {string} roll
 */
export function writtenRoll(set, hand, roll) {
  if (!isMixed(set)) return roll;
  const { kinds } = set.hands[hand - 1];
  let next = 0;
  return set.kindByPlace.map((kind) => (kinds[next] === kind ? roll[next++] : "x")).join("");
}

/**
 * Read the dice that are showing: 11523, 1 1 5 2 3 or 1-1-5-2-3; and where they differ, as `writtenRoll` has them.
 * @param {DiceSet} set
 * @param {string} typed
 * @param {number} known  the hand if it is known, which lets the x's be left out; else 0
 * @returns {{roll: string, hand: number}}  The hand is that of the dice in the roll, or 0 if there are none.
 */
export function readRoll(set, typed, known) {
  const signs = [...typed.toLowerCase().replace(/[\s,-]/g, "")];
  if (!signs.length) return { roll: "", hand: 0 };
  let kinds = set.kindByPlace;
  if (!isMixed(set)) {
    if (signs.length > kinds.length || signs.some((sign) => !SIGNS.includes(sign))) {
      throw new Refusal(`Write up to ${kinds.length} digits from 1 to 6, like 1152, or leave this empty.`);
    }
  } else {
    if (known && signs.length < kinds.length) kinds = set.hands[known - 1].kinds;
    if (signs.length !== kinds.length || !/^x*[1-6j][1-6jx]*$/.test(signs.join(""))) {
      throw new Refusal(`Write one sign for each of ${set.labels.join(", ")}: its face, or x if it is set aside.`);
    }
  }
  const rolled = signs.map((sign, place) => ({ sign, kind: kinds[place] })).filter(({ sign }) => sign !== "x");
  const wrong = rolled.find(({ sign, kind }) => !canShow(set, kind, sign));
  if (wrong) throw new Refusal(`The ${set.kinds[wrong.kind].name} die has no ${wrong.sign === "j" ? "joker" : wrong.sign}.`);
  const hand = handOf(set, rolled.map(({ kind }) => kind));
  // Dice of one kind are not told apart, so those that are left move up into that kind's first places.
  const inOrder = set.hands[hand - 1].kinds.map((kind) => rolled.splice(rolled.findIndex((die) => die.kind === kind), 1)[0]);
  return { roll: inOrder.map(({ sign, kind }) => signOf(set, kind, sign)).join(""), hand };
}
