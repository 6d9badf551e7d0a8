// Fill in the start screen for the next game, from the last one and from any rules that have been entered since.
import { readStored, removeStored, writeStored } from "../../shared/storage.js";
import { inPoints } from "../../shared/words.js";
import { isSameJson } from "../dice-names.js";
import { rulesNamed } from "../known-rules.js";
import { blankSetup, enterSets, setupWithFormRules, setupWithRules } from "./entries.js";
import { withTodaysWeights } from "./migrate.js";
/** @import { Setup } from "./entries.js" */
/** @import { NewGame } from "./setup.js" */

/** @typedef {Pick<NewGame, "rules" | "rulesName" | "picked" | "names" | "starter">} LastGame */

/**
 * Note the rules that the form has made, so that the next game has them even if the player first goes back to this one.
 * @param {string} name
 */
export function noteFormRules(name) {
  writeStored("next rules", name);
}

/** Drop that note, once a game has been started from the start screen. */
export function forgetFormRules() {
  removeStored("next rules");
}

/**
 * Make a setup with a game's players, its rules as they are today, and the dice and the target that were picked for it.
 * @param {LastGame} last
 * @returns {Setup}
 */
function setupAfter({ rules, rulesName, picked, names, starter }) {
  const blank = blankSetup(names.map((name, place) => (name === `Player ${place + 1}` ? "" : name)));
  // The first name is to have the first set, and each player keeps their own.
  const sets = starter && rules.dice_sets ? [...rules.dice_sets].reverse() : rules.dice_sets;
  const played = withTodaysWeights({ ...rules, dice_sets: sets });
  const known = rulesNamed(rulesName);
  if (!known || !picked) return setupWithRules(blank, { name: rulesName, rules: played }, "as last played");
  const hasOtherDice = picked.dice || !isSameJson(sets, rules.dice_sets);
  const setup = { ...blank, rules: known.name, isChanged: picked.target || hasOtherDice, target: picked.target ? inPoints(rules.target) : "" };
  if (hasOtherDice) enterSets(setup, played);
  return setup;
}

/**
 * Make the setup that a new game begins from.
 * @param {LastGame | null} last
 */
export function nextSetup(last) {
  const setup = last ? setupAfter(last) : blankSetup();
  const entered = rulesNamed(String(readStored("next rules") ?? ""));
  return entered ? setupWithFormRules(setup, entered) : setup;
}
