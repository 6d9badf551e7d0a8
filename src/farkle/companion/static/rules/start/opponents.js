// Remember the opponents of recent matches with loaded dice or another target, so that one tap sets the next one up.
import { storedList, writeStored } from "../../shared/storage.js";
import { knownRules, rulesNamed } from "../known-rules.js";
import { equipmentInWords } from "../wording.js";
import { blankEntrant, chosenRules, enteredSets, hasLoadedDie } from "./entries.js";
/** @import { Setup } from "./entries.js" */

const OPPONENTS_KEPT = 8;

/**
 * @typedef {object} Opponent  The second player of a match, and what else it takes to play it again.
 * @property {string} name
 * @property {string[]} dice
 * @property {string} [badge]  its name
 * @property {string} rules  their name
 * @property {string} target  as in `Setup`
 * @property {Equipped} you  the first player
 */

/** @typedef {{name: string, dice: string[], badge?: string}} Equipped  A player with their dice and badge. */

/**
 * Whether a player has a loaded die or a badge.
 * @param {{dice: string[], badge?: string}} player
 */
export function isEquipped({ dice, badge = "none" }) {
  return hasLoadedDie(dice) || badge !== "none";
}

/**
 * List the opponents whose rules the page still has, the latest first.
 * @returns {Opponent[]}
 */
export function recentOpponents() {
  const sample = { name: "", dice: [""], rules: "", target: "", you: { name: "", dice: [""] } };
  const known = knownRules();
  return storedList("opponents", sample).filter((entry) => rulesNamed(entry.rules, known));
}

/**
 * Remember a match that has begun. An opponent is known by their name, or without one by their dice and badge.
 * A match with ordinary dice all round never takes the place of one with loaded dice or badges.
 * @param {Setup} setup
 */
export function rememberOpponent(setup) {
  const chosen = chosenRules(setup);
  if (!chosen || !setup.isChanged || setup.players.length !== 2 || setup.players.some(({ strategy }) => strategy)) return;
  const sets = enteredSets(setup, chosen.rules).sort((one, other) => Number(one.owner) - Number(other.owner));
  const [you, opponent] = sets.map(({ dice, badge }, place) => ({ name: setup.players[place].name.trim(), dice, badge }));
  const latest = { ...opponent, rules: chosen.name, target: setup.target, you };
  const identity = (/** @type {Opponent} */ match) => `${match.name || equipmentInWords(match.dice, match.badge)} ${[match, match.you].some(isEquipped)}`;
  const others = recentOpponents().filter((other) => identity(other) !== identity(latest));
  writeStored("opponents", [latest, ...others].slice(0, OPPONENTS_KEPT));
}

/**
 * Find who played a recent opponent, with the loaded dice and the badge that they last had under those rules: on screen, or in a recent match.
 * @param {Setup} setup
 * @param {Opponent} opponent
 * @returns {Equipped}
 */
export function playerAgainst(setup, { you, rules }) {
  const chosen = chosenRules(setup);
  const matches = recentOpponents().filter((other) => other.rules === rules).map((other) => other.you);
  if (chosen?.name === rules && setup.isChanged) {
    const { dice, badge } = enteredSets(setup, chosen.rules).find(({ owner }) => !owner) ?? you;
    matches.unshift({ name: setup.players[0].name.trim(), dice, badge });
  }
  const isSamePlayer = (/** @type {string} */ name) => !name || !you.name || name.toLowerCase() === you.name.toLowerCase();
  const latest = matches.find((player) => isSamePlayer(player.name) && isEquipped(player)) ?? you;
  return { ...latest, name: latest.name || you.name };
}

/**
 * Set up a match against a recent opponent.
 * @param {Setup} setup
 * @param {Opponent} opponent
 */
export function playAgainst(setup, opponent) {
  const computer = setup.players.find(({ strategy }) => strategy)?.strategy;
  setup.players = [playerAgainst(setup, opponent), opponent].map(({ name, dice, badge }) => ({ ...blankEntrant(name), ownDice: [...dice], badge }));
  setup.players[1].strategy = computer;
  Object.assign(setup, { rules: opponent.rules, target: opponent.target, isChanged: true, mover: 0, starter: "0" });
}
