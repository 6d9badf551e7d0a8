// Find rules by name: those that came with the page, and those that a player has named and kept in this browser.
import { RULEBOOK } from "../rulebook.js";
import { storedList, writeStored } from "../shared/storage.js";
import { isSameJson } from "./dice-names.js";
import { readRules } from "./reading.js";
import { withTodaysWeights } from "./start/migrate.js";
/** @import { NamedRules } from "./types.js" */

export const LONGEST_RULES_NAME = 40;

/**
 * Find one of some named rules, in any letter case.
 * @param {string} name
 * @param {NamedRules[]} among
 */
export function rulesNamed(name, among = knownRules()) {
  return among.find((named) => named.name.toLowerCase() === name.toLowerCase());
}

/**
 * List the rules that came with the page, the default first: this export's or server's, and then the other presets.
 * @returns {NamedRules[]}
 */
export function shippedRules() {
  const { offered, presets } = RULEBOOK;
  const withTitles = offered.map((own) => presets.find(({ name, rules }) => name === own.name && isSameJson(rules, own.rules)) ?? own);
  return [...withTitles, ...presets.filter(({ name }) => !rulesNamed(name, offered))];
}

/**
 * Give what a player calls some rules: "Kingdom Come" for kcd, also before a remark such as "(changed)". Other names stay.
 * @param {string} name
 */
export function rulesTitle(name) {
  return name.replace(/^\S+(?=$| \()/, (id) => rulesNamed(id, shippedRules())?.title ?? id);
}

/**
 * Give a name that none of some rules has yet, by adding a number if need be.
 * @param {string} wanted
 * @param {NamedRules[]} among
 */
export function unusedRulesName(wanted, among = knownRules()) {
  let name = wanted;
  for (let number = 2; rulesNamed(name, among); number++) name = `${wanted} ${number}`;
  return name;
}

/** Read the player's own rules. What cannot be read, such as a newer page's, is set apart so that it is not lost. */
export function ownRules() {
  /** @type {NamedRules[]} */
  const readable = [];
  const unreadable = [];
  for (const entry of storedList("rules")) {
    try {
      // A later export may have taken the name.
      readable.push({ name: unusedRulesName(entry.name, [...shippedRules(), ...readable]), rules: withTodaysWeights(readRules(entry.rules)) });
    } catch {
      unreadable.push(entry);
    }
  }
  return { readable, unreadable };
}

/** List all the rules that can be chosen, the player's own first. */
export function knownRules() {
  return [...ownRules().readable, ...shippedRules()];
}

/**
 * Remove the player's rules of some name if there are any, put others at the head of the list, and say whether that was stored.
 * @param {string} name
 * @param {NamedRules[]} added
 */
export function replaceOwnRules(name, added) {
  const { readable, unreadable } = ownRules();
  const replaced = rulesNamed(name, readable);
  return writeStored("rules", [...added, ...readable.filter((named) => named !== replaced), ...unreadable]);
}

/**
 * Keep rules that came from elsewhere, unless they are here already. They never replace others, so the name may change.
 * @param {NamedRules} shared
 */
export function keepSharedRules({ name, rules }) {
  const here = knownRules().find((named) => named.name.toLowerCase().startsWith(name.toLowerCase()) && isSameJson(named.rules, rules));
  const named = here ?? { name: unusedRulesName(name), rules };
  if (!here) replaceOwnRules(named.name, [named]);
  return named;
}

/**
 * Join a backup's stored value to this browser's. The lists of rules, opponents, owned dice and half-filled forms gain what they lack.
 * @param {string} name
 * @param {any} mine
 * @param {any} theirs
 */
export function mergeBackup(name, mine, theirs) {
  if (!["rules", "opponents", "owned", "forms"].includes(name) || !Array.isArray(mine) || !Array.isArray(theirs)) return mine;
  return [...mine, ...theirs.filter((entry) => !mine.some((own) => isSameJson(own, entry)))];
}
