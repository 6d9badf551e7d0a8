// The computer players, and the dice that the page rolls for them and for people who have none.
import { inPoints } from "../shared/words.js";
import { SIGNS } from "../solver/dice.js";
import { sidesOf } from "../solver/graph.js";
import { adviser } from "../solver/sources.js";
import { movesOf } from "../solver/turn.js";
import { diceOf, stateOf } from "./game.js";
import { adviceOn } from "./review.js";
import { plainMove } from "./selection.js";
import { isFixed } from "./using.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { Game } from "./game.js" */

export const STRATEGIES = ["optimal", "one-roll", "threshold:300"];

/**
 * Whether something that was stored is a computer's strategy, or the null of a person.
 * @param {unknown} stored
 */
export function isStrategy(stored) {
  return stored === null || /^(optimal|one-roll|threshold:\d+)$/.test(String(stored));
}

/**
 * Name a computer, and say how it plays.
 * @param {string} strategy
 */
export function computerCalled(strategy) {
  if (strategy === "optimal") return { name: "Perfect", plays: "no mistakes" };
  if (strategy === "one-roll") return { name: "One-roll", plays: "looks a roll ahead" };
  return { name: "Beginner", plays: `banks at ${inPoints(Number(strategy.split(":")[1]))}` };
}

/**
 * Give the mover's strategy, or null if the mover is a person.
 * @param {NewGame} start
 * @param {Game} game
 */
export function strategyToMove({ strategies }, { ids, mover }) {
  return strategies?.[ids[mover]] ?? null;
}

/**
 * Whether the page rolls the mover's dice.
 * @param {NewGame} start
 * @param {Game} game
 */
export function isRolledByPage(start, game) {
  return Boolean(start.rollsDice || strategyToMove(start, game));
}

/**
 * Draw one of some items by their weights, from the browser's secure random source.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} weightOf
 */
export function drawnBy(items, weightOf) {
  const share = crypto.getRandomValues(new Uint32Array(1))[0] / 2 ** 32; // so each chance is right to 1 in 4 billion
  let left = share * items.reduce((sum, item) => sum + weightOf(item), 0);
  return items.find((item) => (left -= weightOf(item)) < 0) ?? items[items.length - 1];
}

/**
 * Roll the mover's dice, but for those that a use has fixed.
 * @param {Game} game
 */
export function randomRoll(game) {
  const set = diceOf(game);
  const signs = set.hands[game.hand - 1].kinds.map((kind, place) => {
    if (isFixed(game, place)) return game.fixedDice[place];
    const { face } = drawnBy(sidesOf(set, kind), ({ chance }) => chance);
    return SIGNS[face - 1];
  });
  return signs.join("");
}

/**
 * Choose a computer's move, or its reply to an offer. Gives null while perfect play waits for its table.
 * Where there will be no advice at all, `one-roll` stands in for perfect play.
 * @param {string} strategy
 * @param {Game} game
 * @param {string} roll  a whole one that allows a move, or none if there is an offer
 * @param {boolean} isAdviceComing  whether there is or will be a table for this position
 */
export async function computersMove(strategy, game, roll, isAdviceComing) {
  const state = stateOf(game);
  const moves = movesOf(state, roll);
  if (moves.length === 1) return moves[0];
  const { rules, ...position } = state;
  const simpleMove = (/** @type {string} */ name) => adviser().ask("choose", rules.json, { strategy: name, position, roll });
  if (strategy !== "optimal") return plainMove(game.rules, moves, await simpleMove(strategy));
  const known = await adviceOn(game, roll);
  if (isAdviceComing && (!known || known.provisional)) return null;
  return plainMove(game.rules, moves, known?.moves[0] ?? (await simpleMove("one-roll")));
}
