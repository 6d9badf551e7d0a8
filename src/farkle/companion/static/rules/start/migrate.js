// Read the setups that the page kept in format 1, which named its rules and did not hold them.
// Some dice had other weights in formats 1 and 2: a kept game has those, and a new game today's.
import { Refusal, unlessRefused } from "../../shared/words.js";
import { isSameJson, listedDie } from "../dice-names.js";
import { knownRules } from "../known-rules.js";
import { readRules } from "../reading.js";
import { rulesId } from "../rules-id.js";
import { blankSetup, entrantName, matchRules } from "./entries.js";
import { readSetup } from "./setup.js";
/** @import { DieJson, RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */
/** @import { NewGame } from "./setup.js" */

/** @type {Record<string, number[]>} The weights that the catalogue of formats 1 and 2 had for some dice. None had a joker. */
const RELEASED_WEIGHTS = {
  ci: [3, 3, 3, 3, 3, 8],
  fer: [3, 3, 3, 3, 3, 8],
  lu: [3, 3, 3, 3, 3, 8],
  "holy-trinity": [4, 5, 10, 1, 1, 1],
  painted: [3, 1, 1, 1, 7, 3],
  tengri: [2, 1, 1, 1, 1, 1],
  trinity: [2, 1, 9, 1, 2, 1],
};

/**
 * Give the dice of some rules the weights that their names had in format 1.
 * @param {RulesJson | null} rules
 */
function withReleasedWeights(rules) {
  const asReleased = (/** @type {DieJson} */ die) => (Object.hasOwn(RELEASED_WEIGHTS, die.name) ? { ...die, weights: RELEASED_WEIGHTS[die.name], joker: false } : die);
  return rules?.dice_sets ? { ...rules, dice_sets: rules.dice_sets.map((/** @type {DieJson[]} */ set) => set.map(asReleased)) } : rules;
}

/**
 * Give the dice of some kept rules the weights that their names have today. Rules that cannot take those stay as they are.
 * @param {RulesJson} rules
 * @returns {RulesJson}
 */
export function withTodaysWeights(rules) {
  if (!rules.dice_sets) return rules;
  const renewed = (/** @type {DieJson} */ die) => (isSameJson(die.weights, RELEASED_WEIGHTS[die.name]) ? listedDie(die.name) : die);
  const sets = rules.dice_sets.map((/** @type {DieJson[]} */ set) => set.map(renewed));
  return unlessRefused(() => readRules({ ...rules, dice_sets: sets }), () => rules); // a die has gained a joker, which not every rule allows
}

/**
 * Bring a setup of format 1 up to date. It had `sets`, the dice in use, with an empty name for an ordinary one.
 * @param {any} old
 * @returns {Setup}
 */
export function setupOfReleased({ sets, ...old }) {
  const players = old.players.map((/** @type {Entrant} */ entrant) => ({ ...entrant, ownDice: [] }));
  const setup = { ...blankSetup(), ...old, players };
  const dice = sets.map((/** @type {string[]} */ set) => set.map((name) => name.trim() || "ordinary"));
  const first = old.underWay ? Number(old.starter) : 0;
  if (old.isChanged && dice.length === 1) setup.sharedDice = dice[0];
  if (old.isChanged && dice.length === 2) [0, 1].forEach((set) => (players[(first + set) % players.length].ownDice = dice[set]));
  return setup;
}

/**
 * Find where a game of format 1 began. Its rules are any known ones that have its digest, with its dice and target.
 * @param {{rulesId: string, setup: any}} kept
 * @returns {NewGame}
 */
export function newGameOfReleased(kept) {
  const setup = setupOfReleased(kept.setup);
  const candidates = knownRules().flatMap((named) => [named.rules, matchRules({ ...setup, rules: named.name, unlisted: named }).json]);
  const json = [...candidates, ...candidates.map(withReleasedWeights)].find((rules) => rules && rulesId(rules) === kept.rulesId);
  if (!json) throw new Refusal(`This page no longer has that game’s rules, “${setup.rules}”. Enter them, and the game can go on.`);
  // That page asked who goes first only of two players with their own dice, and allowed names that differ only in capitals.
  const wasAsked = json.ending !== "equal-turns" && setup.players.length === 2 && (setup.isChanged || json.dice_sets?.length > 1);
  const asPlayed = { ...setup, mover: setup.underWay || wasAsked ? setup.mover : 0, players: setup.players.map((entrant) => ({ ...entrant, name: "" })) };
  const { game } = readSetup(asPlayed, { json, faults: new Map() });
  if (!game) throw new Refusal("The start of that game is damaged. Enter its scores to carry on.");
  return { ...game, names: setup.players.map((_, place) => entrantName(setup, place)) };
}
