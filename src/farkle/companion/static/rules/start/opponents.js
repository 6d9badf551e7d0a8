// Remember the opponents of recent matches with loaded dice or another target, so that one tap sets the next one up.
/* exported rememberOpponent, recentOpponents, playAgainst */
"use strict";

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
function recentOpponents() {
  const sample = { name: "", dice: [""], rules: "", target: "", you: { name: "", dice: [""] } };
  const known = knownRules();
  return storedList("opponents").filter((entry) => isLikeSample(entry, sample) && rulesNamed(entry.rules, known));
}

/**
 * Remember a match that has begun. An opponent is known by their name, or without one by their dice.
 * @param {Setup} setup
 */
function rememberOpponent(setup) {
  const chosen = chosenRules(setup);
  if (!chosen || !setup.isChanged || setup.players.length !== 2) return;
  const sets = enteredSets(setup, chosen.rules).sort((one, other) => Number(one.owner) - Number(other.owner));
  const [you, opponent] = sets.map(({ dice }, place) => ({ name: setup.players[place].name.trim(), dice }));
  const identity = (/** @type {{name: string, dice: string[]}} */ { name, dice }) => name || dice.join();
  const others = recentOpponents().filter((other) => identity(other) !== identity(opponent));
  writeStored("opponents", [{ ...opponent, rules: chosen.name, target: setup.target, you }, ...others].slice(0, OPPONENTS_KEPT));
}

/**
 * Set up a match against a recent opponent. The first player keeps the dice on screen, or else gets those of the latest match.
 * @param {Setup} setup
 * @param {Opponent} opponent
 */
function playAgainst(setup, opponent) {
  const [{ you }] = recentOpponents();
  const first = setup.isChanged ? setup.players[0] : { ...blankEntrant(you.name), ownDice: you.dice };
  setup.players = [first, { ...blankEntrant(opponent.name), ownDice: [...opponent.dice] }];
  Object.assign(setup, { rules: opponent.rules, target: opponent.target, isChanged: true, mover: 0, starter: "0" });
}
