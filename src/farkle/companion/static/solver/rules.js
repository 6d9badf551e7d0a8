// Turn rules, as they travel in JSON, into what a game goes by. Rules and games count in points.
import { LIMITS } from "../solver-data.js";
import { diceSetOf } from "./dice.js";
import { FACES, groupOf, worthsOf } from "./scoring.js";
/** @import { RulesJson } from "../rules/types.js" */
/** @import { Badge } from "../solver-data.js" */
/** @import { DiceSet } from "./dice.js" */

/**
 * @typedef {object} Rules
 * @property {RulesJson} json  docs/config.md describes its keys
 * @property {number} step  the points that every amount is a multiple of
 * @property {number} dice  how many a turn starts with
 * @property {DiceSet[]} sets  one for everybody, or one for each of two players if their dice or badges differ or a badge has uses
 * @property {Badge[]} badges  [seat]: the badge in force, which is "none" if the other's cancels it
 * @property {number[]} headStarts  [seat]: the score that the badge starts on
 * @property {number} mostUses  that either badge has
 * @property {number} target  in a game of rounds, the score that a player who is alone must reach; it plays no part for more
 * @property {number} rounds  the turns that everybody has; 0 under the other endings
 * @property {boolean} hasFinalRound  a play-off is one
 * @property {boolean} isPlayOff  the final round begins again whenever its leader is passed
 * @property {boolean} equalTurns  the final round stops at the last seat
 * @property {boolean} exactTarget  the target must be hit, not passed
 * @property {boolean} piggyback
 * @property {number} cap  out of reach, if the rules set none
 * @property {number} opening
 * @property {number} minBank
 * @property {{farkles: number, points: number, floor: number} | null} penalty
 * @property {number} straight  what a secure straight banks; 0 without that rule
 * @property {number} leastScore  that a player other than a newcomer can have
 * @property {boolean} hasInstantWin  some hold ends the game at once
 */

/** @type {WeakMap<object, Map<string, any>>} */
const rememberedByOwner = new WeakMap();

/**
 * Work something out once, and keep it for as long as its owner lives.
 * @template Result
 * @param {object} owner
 * @param {string} name
 * @param {() => Result} workOut
 * @returns {Result}
 */
export function remembered(owner, name, workOut) {
  let known = rememberedByOwner.get(owner);
  if (!known) rememberedByOwner.set(owner, (known = new Map()));
  if (!known.has(name)) known.set(name, workOut());
  return known.get(name);
}

/**
 * Find the lowest score that a player other than a newcomer can have, as `first_step` in position.py does.
 * @param {RulesJson} json
 * @param {number} straight
 * @param {number[]} headStarts
 */
function leastScoreOf(json, straight, headStarts) {
  if (json.penalty) return json.penalty.floor;
  if (json.head_starts || headStarts.some(Boolean)) return LIMITS.step;
  const firstBank = Math.min(Math.max(LIMITS.step, json.min_bank, json.opening), json.target);
  return straight ? Math.min(firstBank, straight) : firstBank;
}

/**
 * Find the badge that a seat plays with: its own, unless the other's cancels it.
 * @param {string} own
 * @param {string} other
 */
export function badgeInForce(own, other) {
  const { badges } = LIMITS;
  return badges[other].cancels && badges[own].tier <= badges[other].tier ? badges.none : badges[own];
}

/**
 * Make the rules of a game. The same JSON gives the same object.
 * @param {RulesJson} given  as `readRules` or Python has checked it
 * @returns {Rules}
 */
export function rulesFrom(given) {
  const text = JSON.stringify(given);
  return remembered(rulesFrom, text, () => {
    /** @type {RulesJson} A copy, since a form may go on to change what it gave. */
    const json = JSON.parse(text);
    const worths = worthsOf(json.scoring, json.dice, 0, false);
    const straight = json.secure_straight ? (worths.points.get(groupOf(FACES)) ?? 0) : 0;
    const [first, second] = (json.badges ?? "none/none").split("/");
    const badges = [badgeInForce(first, second), badgeInForce(second, first)];
    const headStarts = badges.map(({ headStart }) => Math.floor((json.target * headStart) / 100 / LIMITS.step) * LIMITS.step);
    const mostUses = Math.max(...badges.map(({ uses }) => uses));
    const dice = json.dice_sets ?? [Array(json.dice).fill(LIMITS.ordinaryDie)];
    const setCount = first !== second || mostUses ? 2 : dice.length;
    return {
      json,
      step: LIMITS.step,
      dice: json.dice,
      sets: badges.slice(0, setCount).map((badge, seat) => diceSetOf(dice[seat % dice.length], badge)),
      badges,
      headStarts,
      mostUses,
      target: json.target,
      rounds: json.rounds ?? 0,
      hasFinalRound: ["final-round", "equal-turns", "play-off"].includes(json.ending),
      isPlayOff: json.ending === "play-off",
      equalTurns: json.ending === "equal-turns",
      exactTarget: json.ending === "exact-target",
      piggyback: json.piggyback,
      cap: json.score_cap ?? LIMITS.noCap,
      opening: json.opening,
      minBank: json.min_bank,
      penalty: json.penalty,
      straight,
      leastScore: leastScoreOf(json, straight, headStarts),
      hasInstantWin: worths.winning.size > 0,
    };
  });
}

/**
 * Give the rules that a table is solved for. In a game of rounds only the lead matters, so one table serves every target.
 * @param {Rules} rules
 */
export function tableRules(rules) {
  return rules.rounds ? remembered(rules, "table rules", () => rulesFrom({ ...rules.json, target: rules.step })) : rules;
}
