// What the start screen holds: its entries as they were typed, and the rules and dice that they stand for.
import { computerCalled } from "../../game/computers.js";
import { RULEBOOK } from "../../rulebook.js";
import { isLike, readStored } from "../../shared/storage.js";
import { inPoints, Refusal, unlessRefused } from "../../shared/words.js";
import { badgeNames } from "../badge-names.js";
import { isSameJson, listedDie, readDiceLine, typedDie } from "../dice-names.js";
import { keepForm, unfinishedForm } from "../form/unfinished.js";
import { rulesNamed, unusedRulesName } from "../known-rules.js";
import { readRules, withPlainSigns } from "../reading.js";
import { ruleLabel } from "../wording.js";
import { rulesAlone } from "./alone.js";
/** @import { Faults } from "../faults.js" */
/** @import { RulesForm } from "../form/form.js" */
/** @import { DieJson, NamedRules, RulesJson } from "../types.js" */

/** @typedef {(string | null)[]} EnteredDice  Each die by its name or weights. Where one is missing, the rules' own is rolled. */

/**
 * @typedef {object} Entrant
 * @property {string} name
 * @property {string | null} [strategy]  as in `NewGame`. A computer is named after it.
 * @property {string} score
 * @property {string} farkles
 * @property {boolean} onBoard  counts at 0 only
 * @property {EnteredDice} ownDice  whether or not they are in use
 * @property {string} [badge]  its name, whether or not it is in use; missing for the rules' own
 * @property {string} [uses]  that the badge has left; empty for all
 */

/**
 * @typedef {object} Setup
 * @property {string} rules  their name
 * @property {NamedRules | null} unlisted  rules from a link or the last game, which can be chosen like the known ones
 * @property {string} linkFault  why a link's rules could not be read
 * @property {boolean} isChanged  whether the game has the entered dice, badges and target, in place of those rules' own
 * @property {EnteredDice} sharedDice  everybody's, with three or more players
 * @property {string} target  empty for the rules' own
 * @property {boolean | null} [rollsDice]  as in `NewGame`; null until a newcomer has chosen
 * @property {Entrant[]} players  in playing order
 * @property {Entrant[]} [otherPlayers]  those who were entered before `rollsDice` was switched
 * @property {boolean} [isAlone]  whether one player plays the chosen rules in rounds, for a record
 * @property {string} [scoreToBeat]  of a player who is alone; empty for the usual one
 * @property {Partial<Setup>} [beforeAlone]  what choosing to play alone has replaced
 * @property {boolean} underWay  whether the game starts from the scores and the turn below
 * @property {number} mover
 * @property {string} starter  as in `NewGame`; empty if a link does not say
 * @property {string} [round]  in a game of rounds, from 1; empty for the first
 * @property {string} offer  the points and the dice that the mover may take over
 * @property {string} turn  the points set aside
 * @property {string} dice  those that are rolled next
 * @property {string} kept  this turn's holds, which say both of those
 * @property {string} [misses]  the tries that the last die has missed
 * @property {string} roll  the dice that are showing
 * @property {RulesForm | null} form  the rules form that was last on screen, until its rules are used
 */

export const LONGEST_PLAYER_NAME = 24; // as in match/players.py

/** @returns {Entrant} */
export function blankEntrant(name = "") {
  return { name, score: "", farkles: "", onBoard: false, ownDice: [] };
}

/**
 * Give a player's name in the game. Computers that play alike are numbered.
 * @param {Setup} setup
 * @param {number} place
 */
export function entrantName({ players }, place) {
  const { name, strategy } = players[place];
  const calledLike = (/** @type {Entrant} */ other) => (other.strategy ? computerCalled(other.strategy).name : "");
  const alike = players.filter((other) => calledLike(other) === calledLike(players[place]));
  if (strategy) return computerCalled(strategy).name + (alike.length > 1 ? ` ${alike.indexOf(players[place]) + 1}` : "");
  return name.trim() || (alike.length > 1 ? `Player ${place + 1}` : "You");
}

/**
 * Switch between playing the computer and keeping score. Each has its own players, who start with the other's dice.
 * @param {Setup} setup
 * @param {boolean} rollsDice
 */
export function chooseWayToPlay(setup, rollsDice) {
  if (setup.isAlone) Object.assign(setup, { players: [setup.players[0], blankEntrant()], rollsDice: false }, setup.beforeAlone, { isAlone: false });
  const { players, otherPlayers } = setup;
  if (Boolean(setup.rollsDice) !== rollsDice) {
    const [first, second] = structuredClone(players);
    const fresh = [{ ...first, strategy: null }, { ...second, name: "", strategy: rollsDice ? "optimal" : null }];
    Object.assign(setup, { players: otherPlayers ?? fresh, otherPlayers: players, mover: 0, starter: "0" });
  }
  setup.rollsDice = rollsDice;
}

/**
 * Switch to playing alone, as the first person who was entered. The others come back with another way to play.
 * @param {Setup} setup
 */
export function chooseToPlayAlone(setup) {
  if (setup.isAlone) return;
  const { players, rollsDice, underWay, mover, starter } = setup;
  const person = structuredClone(players.find(({ strategy }) => !strategy) ?? blankEntrant());
  const alone = { isAlone: true, players: [person], rollsDice: true, underWay: false, mover: 0, starter: "0" };
  Object.assign(setup, alone, { beforeAlone: { players, rollsDice, underWay, mover, starter } });
}

/**
 * Make a setup for a game from nothing.
 * @param {string[]} names
 * @returns {Setup}
 */
export function blankSetup(names = ["", ""]) {
  const rules = { rules: RULEBOOK.offered[0]?.name ?? "standard", unlisted: null, linkFault: "", form: null };
  const match = { isChanged: false, sharedDice: [], target: "" };
  const position = { underWay: false, mover: 0, starter: "0", offer: "", turn: "", dice: "", kept: "", roll: "" };
  return { ...rules, ...match, players: names.map((name) => blankEntrant(name)), ...position };
}

/**
 * Find the rules that a setup names.
 * @param {Setup} setup
 */
export function chosenRules({ rules, unlisted }) {
  return unlisted?.name === rules ? unlisted : rulesNamed(rules);
}

/**
 * Write each die of each set of some rules.
 * @param {RulesJson} rules
 * @returns {string[][]}
 */
function typedSets(rules) {
  return rules.dice_sets?.map((/** @type {DieJson[]} */ set) => set.map(typedDie)) ?? [new Array(rules.dice).fill("ordinary")];
}

/**
 * List the sets in use, the first set first: one for each of two players, or else one for everybody.
 * Each has its dice, the entries to write a change into, and its owner's place and badge.
 * @param {Setup} setup
 * @param {RulesJson} rules  the chosen ones
 */
export function enteredSets({ players, sharedDice, underWay, starter }, rules) {
  const own = typedSets(rules);
  if (players.length !== 2) {
    const dice = own[0].map((die, place) => sharedDice[place] ?? players[0].ownDice[place] ?? die);
    return [{ dice, entries: sharedDice, owner: null, badge: "none" }];
  }
  return [0, 1].map((set) => {
    const owner = (set + (underWay ? Number(starter) : 0)) % 2;
    const { ownDice: entries, badge = badgeNames(rules)[set] } = players[owner];
    return { dice: (own[set] ?? own[0]).map((die, place) => entries[place] ?? sharedDice[place] ?? die), entries, owner, badge };
  });
}

/**
 * Enter the dice and the badges of some rules as the players' own, in a setup that has none yet.
 * @param {Setup} setup
 * @param {RulesJson} rules
 */
export function enterSets(setup, rules) {
  const sets = typedSets(rules);
  enteredSets(setup, rules).forEach(({ entries, owner, badge }, set) => {
    entries.push(...(sets[set] ?? sets[0]));
    if (owner !== null) setup.players[owner].badge = badge;
  });
}

/**
 * Whether the players can pick badges: they are two, and no rule conflicts with badges.
 * @param {Setup} setup
 * @param {RulesJson} rules  the chosen ones
 */
export function takesBadges({ players }, rules) {
  return players.length === 2 && unlessRefused(() => Boolean(readRules({ ...rules, badges: "priest/none" })), () => false);
}

/** @param {string} typed  a name, or weights */
function readOneDie(typed) {
  const [die, ...more] = readDiceLine(typed);
  if (!die || more.length) throw new Refusal("Give this die’s six weights, like 6-0-1-1-6-4.");
  return die;
}

/**
 * Give the rules that a setup's game has: the chosen ones, with any other dice, badges or target, and in rounds for a player
 * who is alone. They are null if a field is at fault.
 * @param {Setup} setup
 * @returns {{json: RulesJson | null, faults: Faults}}
 */
export function matchRules(setup) {
  if (setup.isAlone) {
    const { json, faults } = matchRules({ ...setup, isAlone: false, target: "" });
    return json ? rulesAlone(json, setup.scoreToBeat ?? "") : { json, faults };
  }
  const chosen = chosenRules(setup)?.rules;
  const lacking = setup.linkFault || `This page does not have the rules “${setup.rules}”.`;
  if (!chosen) return { json: null, faults: new Map([["rules", `${lacking} Choose from these, or enter your own.`]]) };
  /** @type {Faults} */
  const faults = new Map();
  if (!setup.isChanged) return { json: chosen, faults };
  const dieOrFault = (/** @type {string} */ typed, /** @type {string} */ field) =>
    unlessRefused(() => readOneDie(typed), ({ message }) => {
      faults.set(field, message);
      return listedDie("ordinary");
    });
  const sets = enteredSets(setup, chosen).map(({ dice }, set) => dice.map((typed, place) => dieOrFault(typed, `die-${set}-${place}`)));
  const badges = takesBadges(setup, chosen) ? enteredSets(setup, chosen).map(({ badge }) => badge) : chosen.badges;
  const read = () => readRules({ ...chosen, dice_sets: sets, badges, target: withPlainSigns(setup.target) || chosen.target });
  const json = unlessRefused(read, ({ key, message }) => {
    if (key === "target") faults.set("target", message);
    else faults.set("change", ["opening", "score_cap"].includes(key) ? `${ruleLabel(key)}: ${message}` : message);
    return null;
  });
  return { json: faults.size ? null : json, faults };
}

/**
 * Give a setup some rules: as known ones if they are, or as known ones with other dice or another target, or else as unlisted.
 * @param {Setup} setup
 * @param {NamedRules} named
 * @param {string} remark  added to their name, if other rules have it
 * @returns {Setup}
 */
export function setupWithRules(setup, { name, rules }, remark) {
  const known = rulesNamed(name);
  if (known && isSameJson(known.rules, rules)) return { ...setup, rules: known.name };
  if (known) {
    const match = { ...structuredClone(setup), rules: known.name, isChanged: true };
    if (rules.target !== known.rules.target) match.target = inPoints(rules.target);
    if (!isSameJson(rules.dice_sets, known.rules.dice_sets) || rules.badges !== known.rules.badges) enterSets(match, rules);
    if (isSameJson(matchRules(match).json, rules)) return match;
  }
  const unlisted = { name: known ? unusedRulesName(`${name} (${remark})`) : name, rules };
  return { ...setup, rules: unlisted.name, unlisted };
}

/**
 * Whether any of some entered dice is not an ordinary one.
 * @param {EnteredDice} dice
 */
export function hasLoadedDie(dice) {
  return dice.some((die) => die && die !== "ordinary");
}

/**
 * Choose the rules that the form has made. Their target replaces the one on the start screen, and so do any dice or badges of theirs.
 * @param {Setup} setup
 * @param {NamedRules} named
 * @returns {Setup}
 */
export function setupWithFormRules(setup, { name, rules }) {
  const chosen = { ...structuredClone(setup), rules: name, target: "", linkFault: "" };
  const entries = [chosen.sharedDice, ...chosen.players.map(({ ownDice }) => ownDice)];
  if (rules.dice_sets) entries.forEach((dice) => dice.splice(0));
  if (rules.badges) chosen.players.forEach((entrant) => delete entrant.badge);
  const hasBadge = takesBadges(chosen, rules) && chosen.players.some(({ badge = "none" }) => badge !== "none");
  return { ...chosen, isChanged: setup.isChanged && (entries.some(hasLoadedDie) || hasBadge) };
}

/**
 * Read the entries that were left half done, if there are any that can be read.
 * @returns {Setup | null}
 */
export function storedDraft() {
  const draft = readStored("draft");
  if (!isLike(draft, blankSetup()) || !draft.players.length) return null;
  // Format 2 kept a half-filled form only in the draft.
  if (Object.keys(draft.form?.edits ?? {}).length && !unfinishedForm(draft.form.origin)) keepForm(draft.form);
  return draft;
}
