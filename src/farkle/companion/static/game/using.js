// Follow a use of a badge through a turn: which dice it leaves on the table, and how it is put into words.
import { holdInWords } from "../rules/wording.js";
import { inDice, inPoints } from "../shared/words.js";
import { handOf, kindOfMark, MARKS_PER_KIND, marksOf, SIGNS, takeOut, UNTAPPED } from "../solver/dice.js";
import { usesLeft } from "../solver/turn.js";
import { diceOf, diceToTap, stateOf } from "./game.js";
/** @import { DiceSet } from "../solver/dice.js" */
/** @import { Move, TurnState } from "../solver/turn.js" */
/** @import { Use } from "../solver/uses.js" */
/** @import { Game } from "./game.js" */

/**
 * Count the uses that a player's badge has left: the mover's, unless another is named.
 * @param {Game} game
 */
export function usesOf(game, mover = game.mover) {
  return usesLeft(stateOf({ ...game, mover }))[0];
}

/**
 * Drop the places at the end of a roll that have no die yet.
 * @param {string} roll
 */
export function trimmedRoll(roll) {
  return roll.replace(new RegExp(`${UNTAPPED}+$`), "");
}

/**
 * Write `Game.fixedDice` for a use that does not bank. Each die keeps its place in the roll.
 * @param {Game} game
 * @param {string} roll  that the use acts on
 * @param {Use} use
 */
export function fixedBy(game, roll, use) {
  const changed = [...use.showing];
  const stays = marksOf(diceOf(game), game.hand, roll).map((mark) => takeOut(changed, mark));
  const otherSign = changed.length ? SIGNS[(changed[0] % MARKS_PER_KIND) - 1] : UNTAPPED;
  return trimmedRoll([...roll].map((sign, place) => (stays[place] ? sign : otherSign)).join(""));
}

/**
 * Whether a use has fixed the die at this place of the next roll.
 * @param {Game} game
 * @param {number} place
 */
export function isFixed({ fixedDice }, place) {
  return (fixedDice[place] ?? UNTAPPED) !== UNTAPPED;
}

/**
 * List the places of the next roll whose dice are rolled: all, unless a use has fixed some.
 * @param {Game} game
 */
export function placesToRoll(game) {
  return [...Array(diceToTap(game)).keys()].filter((place) => !isFixed(game, place));
}

/**
 * Whether a use has changed a die, so that a whole roll is showing.
 * @param {Game} game
 */
export function isChangedRoll(game) {
  return game.fixedDice !== "" && !placesToRoll(game).length;
}

/**
 * Show a game as its mover sees it before the dice fall, with those that a use has fixed as the dice that stay.
 * @param {Game} game
 * @returns {TurnState}
 */
export function stateBeforeRoll(game) {
  if (!game.fixedDice) return stateOf(game);
  const set = diceOf(game);
  const again = placesToRoll(game).map((place) => set.hands[game.hand - 1].kinds[place]);
  const stays = marksOf(set, game.hand, game.fixedDice).filter((_, place) => isFixed(game, place));
  return { ...stateOf(game), hand: handOf(set, again), stays: stays.sort((a, b) => a - b) };
}

/**
 * Say what a move that spends a use does, such as "roll 2 3 again".
 * @param {DiceSet} set
 * @param {Move} move
 * @param {boolean} namesDice  whether dice that differ are named
 */
export function useInWords(set, { hold, turn }, namesDice = true) {
  const { effect, face } = set.badge;
  const faces = namesDice ? holdInWords(set, hold) : [...hold.keep.replaceAll("x", "").toUpperCase()].join(" ");
  const dice = hold.marks.length === 1 ? `a ${faces}` : faces;
  if (effect === "bank") return `keep ${dice} and bank ${inPoints(turn)}`;
  if (effect === "revive") return `roll ${inDice(hold.marks.length)} again`;
  if (effect === "reroll") return `roll ${dice} again`;
  const becomesJoker = face === 1 && set.kinds[kindOfMark(hold.marks[0])].joker;
  return `turn ${dice} into ${becomesJoker ? "its joker" : `a ${face}`}`;
}
