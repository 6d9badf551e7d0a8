// What one use of a badge can do with a roll. No other script knows it. This follows kernels/game/uses.py.
import { MARKS_PER_KIND, kindOfMark, takeOut } from "./dice.js";
import { JOKER } from "./scoring.js";
/** @import { DiceSet } from "./dice.js" */

/**
 * @typedef {object} Use  One way to spend a use. Dice are marks, ascending.
 * @property {number[]} dice  that it acts on: the hold that it banks, the die that it changes, or those it rolls again
 * @property {number[]} showing  afterwards, without any that are rolled again; none if it banks
 * @property {number[]} again  the kinds of the dice that are rolled again
 * @property {number} points  if it banks: what the hold adds to the turn total
 */

/**
 * List each different way to pick from one to so many of some dice.
 * @param {number[]} marks  ascending
 * @param {number} most
 * @returns {number[][]}
 */
export function picksOf(marks, most) {
  if (!most) return [];
  return marks.flatMap((mark, place) => {
    if (mark === marks[place - 1]) return [];
    return [[mark], ...picksOf(marks.slice(place + 1), most - 1).map((rest) => [mark, ...rest])];
  });
}

/**
 * List the ways to spend a use of a player's badge on a roll.
 * @param {DiceSet} set
 * @param {number[]} roll  marks, ascending
 * @param {{marks: number[], points: number}[]} holds  of that roll
 * @returns {Use[]}
 */
export function usesOn({ badge, kinds }, roll, holds) {
  /** @param {number[]} dice */
  const without = (dice) => {
    const going = [...dice];
    return roll.filter((mark) => !takeOut(going, mark));
  };
  /** @param {number[]} dice */
  const rollingAgain = (dice) => ({ dice, showing: without(dice), again: dice.map(kindOfMark), points: 0 });
  if (!holds.length) return badge.effect === "revive" ? [rollingAgain(roll)] : [];
  if (badge.effect === "bank") return holds.map(({ marks, points }) => ({ dice: marks, showing: [], again: [], points: badge.lastHoldTimes * points }));
  if (badge.effect === "change") {
    return picksOf(roll, 1).flatMap((dice) => {
      const kind = kindOfMark(dice[0]);
      const changed = MARKS_PER_KIND * kind + (kinds[kind].joker && badge.face === 1 ? JOKER : badge.face);
      if (changed === dice[0] || (badge.onlyJokerDice && !kinds[kind].joker)) return [];
      return [{ dice, showing: [changed, ...without(dice)].sort((a, b) => a - b), again: [], points: 0 }];
    });
  }
  const picks = picksOf(roll, badge.mostDice);
  return picks.filter((dice) => !badge.oneFace || dice.every((mark) => (mark - dice[0]) % MARKS_PER_KIND === 0)).map(rollingAgain);
}
