// Fill in the start screen for the next game, from the last one and from any rules that have been entered since.
import { readStored } from "../../shared/storage.js";
import { inPoints } from "../../shared/words.js";
import { withSeatsSwapped } from "../badge-names.js";
import { isSameJson } from "../dice-names.js";
import { rulesNamed } from "../known-rules.js";
import { blankEntrant, blankSetup, enterSets, setupWithFormRules, setupWithRules } from "./entries.js";
import { withTodaysWeights } from "./migrate.js";
/** @import { KeptGame } from "../../game/keeping.js" */
/** @import { Setup } from "./entries.js" */

/** The form stores the name of its rules under this until a game starts, so that it has them even if the player first goes back. */
export const NEXT_RULES = "next rules";

/**
 * Make a setup with a game's players, its rules as they are today, and the dice and the target that were picked for it.
 * If the game was finished, the next player goes first.
 * @param {KeptGame} last
 * @returns {Setup}
 */
export function setupAfter({ start, standing: { ids, names, starter, winners } }) {
  const { rules, rulesName, picked, strategies, rollsDice } = start;
  const first = start.seats.some(({ score }) => score) && !rules.badges ? 0 : Math.max(ids.indexOf(start.mover), 0);
  const mover = (first + (winners.length ? 1 : 0)) % names.length;
  const players = names.map((name, place) => {
    const strategy = strategies?.[ids[place]];
    return { ...blankEntrant(strategy || name === `Player ${place + 1}` ? "" : name), strategy };
  });
  const blank = { ...blankSetup(), players, rollsDice, mover, isAlone: names.length === 1 };
  // The first name is to have the first set and badge, and each player keeps their own.
  const inOrder = starter ? withSeatsSwapped(rules) : rules;
  const played = withTodaysWeights(inOrder);
  const known = rulesNamed(rulesName);
  if (!known || !picked) return setupWithRules(blank, { name: rulesName, rules: played }, "as last played");
  const hasOtherDice = picked.dice || !isSameJson(inOrder, rules);
  const setup = { ...blank, rules: known.name, isChanged: picked.target || hasOtherDice, target: picked.target ? inPoints(rules.target) : "" };
  if (hasOtherDice) enterSets(setup, played);
  return setup;
}

/**
 * Make the setup that a new game begins from.
 * @param {KeptGame | null} last
 */
export function nextSetup(last) {
  const setup = last ? setupAfter(last) : { ...blankSetup(), rollsDice: null };
  const entered = rulesNamed(String(readStored(NEXT_RULES) ?? ""));
  return entered ? setupWithFormRules(setup, entered) : setup;
}
