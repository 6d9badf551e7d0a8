// Give rules as a preset and what differs from it, which is how links and configs have them.
// This follows pipeline/changes.py.
import { RULEBOOK } from "../rulebook.js";
import { Refusal } from "../shared/words.js";
import { dieLabel, isSameJson, isSection, typedDie, writtenDiceSets } from "./dice-names.js";
import { ruleKey } from "./reading.js";
/** @import { DieJson, NamedRules, RulesJson, TypedRules } from "./types.js" */

/** @typedef {[string, any][]} RuleChanges  New values by key, such as ["scoring.straight", 1000]. They apply in order. */

/**
 * Lay some changes over rules. A section, such as `scoring`, merges key by key.
 * @param {TypedRules} rules
 * @param {RuleChanges} changes
 * @returns {TypedRules}
 */
export function withChanges(rules, changes) {
  const changed = { ...rules };
  for (const [path, value] of changes) {
    if (!ruleKey(path)) throw new Refusal("There is no such rule.", path);
    const [name, inner] = path.split(".");
    const given = inner ? { [inner]: value } : value;
    changed[name] = isSection(given) && isSection(changed[name]) ? { ...changed[name], ...given } : given;
  }
  return changed;
}

/**
 * Read a change's value: JSON, whose words need no quotes, or else just text.
 * @param {string} text
 */
function readChangedValue(text) {
  const quoteWords = (/** @type {string} */ word) => (word === "null" ? word : `"${word}"`);
  const needsQuotes = /^[[{][^"]*$/.test(text);
  try {
    return JSON.parse(needsQuotes ? text.replace(/[^\s[\]{},:]+/g, quoteWords) : text);
  } catch {
    return text;
  }
}

/**
 * Read each KEY=VALUE, as `--set` takes them.
 * @param {string[]} texts
 * @returns {RuleChanges}
 */
export function readChanges(texts) {
  return texts.map((text) => {
    const [, key, value] = /^\s*([^=]+?)\s*=\s*(.+?)\s*$/s.exec(text) ?? [];
    if (!key) throw new Refusal("Write a change like target=2000.", text);
    return [key.toLowerCase().replaceAll("-", "_").replace(/^rules\./, ""), readChangedValue(value)];
  });
}

/**
 * Give one key's value as briefly as it can be typed: six that are alike as one, and twice each triple as 2x.
 * @param {RulesJson} rules
 * @param {string} path
 */
export function briefValue(rules, path) {
  const [name, inner] = path.split(".");
  const value = inner ? rules[name]?.[inner] : rules[name];
  const key = ruleKey(path);
  const canBeTyped = (/** @type {DieJson} */ die) => typedDie(die) === dieLabel(die); // unless a config named it
  if (key?.kind === "diceSets" && value?.flat().every(canBeTyped)) return writtenDiceSets(value);
  if (key?.kind !== "byFace" || !Array.isArray(value) || value.includes("win")) return value;
  if (new Set(value).size === 1) return value[0];
  const [times, ...others] = new Set(value.map((points, place) => points / rules.scoring.triples?.[place]));
  return key.mayMultiply && Number.isInteger(times) && !others.length ? `${times}x` : value;
}

/**
 * List the changes that turn one set of rules into another.
 * @param {RulesJson} base
 * @param {RulesJson} rules
 * @returns {RuleChanges}
 */
function changesBetween(base, rules) {
  const paths = Object.entries(rules).flatMap(([name, value]) => {
    if (!isSection(value)) return isSameJson(value, base[name]) ? [] : [name];
    const differing = Object.keys(value).filter((inner) => !isSameJson(value[inner], base[name]?.[inner] ?? null));
    return differing.map((inner) => `${name}.${inner}`);
  });
  return paths.map((path) => [path, briefValue(rules, path)]);
}

/**
 * Find which of some named rules gives these with the fewest changes, and those changes.
 * @param {RulesJson} rules
 * @param {NamedRules[]} candidates
 */
export function nearestRules(rules, candidates) {
  const found = candidates.map((base) => ({ name: base.name, changes: changesBetween(base.rules, rules) }));
  return found.reduce((best, other) => (other.changes.length < best.changes.length ? other : best));
}

/**
 * Write a config that the command line loads to these rules.
 * @param {RulesJson} rules
 * @param {string} name
 */
export function configText(rules, name) {
  const nearest = nearestRules(rules, RULEBOOK.presets);
  // YAML takes JSON for a value.
  const line = (/** @type {[string, any]} */ [key, value]) => `${key}: ${JSON.stringify(value)}`;
  const lines = Object.entries(withChanges({ preset: nearest.name }, nearest.changes)).flatMap(([key, value]) =>
    isSection(value) ? [`${key}:`, ...Object.entries(value).map((inner) => `  ${line(inner)}`)] : [line([key, value])],
  );
  const title = name.replace(/[\p{C}\s]+/gu, " ");
  return [`# ${title}`, "# To read these rules back: farkle rules show FILE", "rules:", ...lines.map((text) => `  ${text}`), ""].join("\n");
}
