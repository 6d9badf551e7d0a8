// Remember the opponents of recent matches with loaded dice or another target, so that one tap sets the next one up.
import { storedList, writeStored } from "../../shared/storage.js";
import { knownRules, rulesNamed } from "../known-rules.js";
import { blankEntrant, chosenRules, enteredSets, hasLoadedDie } from "./entries.js";
/** @import { Setup } from "./entries.js" */

const OPPONENTS_KEPT = 8;

/**
 * @typedef {object} Opponent  The second player of a match, and what else it takes to play it again.
 * @property {string} name
 * @property {string[]} dice
 * @property {string} rules  their name
 * @property {string} target  as in `Setup`
 * @property {{name: string, dice: string[]}} you  the first player
 */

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
 * Remember a match that has begun. An opponent is known by their name, or without one by their dice.
 * A match with ordinary dice all round never takes the place of one with loaded dice.
 * @param {Setup} setup
 */
export function rememberOpponent(setup) {
  const chosen = chosenRules(setup);
  if (!chosen || !setup.isChanged || setup.players.length !== 2 || setup.players.some(({ strategy }) => strategy)) return;
  const sets = enteredSets(setup, chosen.rules).sort((one, other) => Number(one.owner) - Number(other.owner));
  const [you, opponent] = sets.map(({ dice }, place) => ({ name: setup.players[place].name.trim(), dice }));
  const latest = { ...opponent, rules: chosen.name, target: setup.target, you };
  const identity = (/** @type {Opponent} */ { name, dice, you }) => `${name || dice.join()} ${hasLoadedDie([...dice, ...you.dice])}`;
  const others = recentOpponents().filter((other) => identity(other) !== identity(latest));
  writeStored("opponents", [latest, ...others].slice(0, OPPONENTS_KEPT));
}

/**
 * Find who played a recent opponent, with the loaded dice that they last had under those rules: on screen, or in a recent match.
 * @param {Setup} setup
 * @param {Opponent} opponent
 * @returns {{name: string, dice: string[]}}
 */
export function playerAgainst(setup, { you, rules }) {
  const chosen = chosenRules(setup);
  const matches = recentOpponents().filter((other) => other.rules === rules).map((other) => other.you);
  if (chosen?.name === rules && setup.isChanged) {
    const { dice } = enteredSets(setup, chosen.rules).find(({ owner }) => !owner) ?? you;
    matches.unshift({ name: setup.players[0].name.trim(), dice });
  }
  const isSamePlayer = (/** @type {string} */ name) => !name || !you.name || name.toLowerCase() === you.name.toLowerCase();
  const latest = matches.find(({ name, dice }) => isSamePlayer(name) && hasLoadedDie(dice)) ?? you;
  return { name: latest.name || you.name, dice: latest.dice };
}

/**
 * Set up a match against a recent opponent.
 * @param {Setup} setup
 * @param {Opponent} opponent
 */
export function playAgainst(setup, opponent) {
  const computer = setup.players.find(({ strategy }) => strategy)?.strategy;
  setup.players = [playerAgainst(setup, opponent), opponent].map(({ name, dice }) => ({ ...blankEntrant(name), ownDice: [...dice] }));
  setup.players[1].strategy = computer;
  Object.assign(setup, { rules: opponent.rules, target: opponent.target, isChanged: true, mover: 0, starter: "0" });
}
