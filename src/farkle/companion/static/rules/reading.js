// Check rules that were typed or came in a link, and fill in what they leave out.
// This follows `Rules` in kernels/game/rules.py, whose keys, limits and conflicts it is given. It refuses in a player's words.
import { RULEBOOK } from "../rulebook.js";
import { inPoints, Refusal, unlessRefused } from "../shared/words.js";
import { readBadges } from "./badge-names.js";
import { isSameJson, isSection, listedDie, readDiceSets } from "./dice-names.js";
import { conditionHolds, factsOfRules, ruleLabel, withFacts } from "./wording.js";
/** @import { RuleKey, RulesJson, TypedRules } from "./types.js" */

/**
 * Find what a key takes, such as "target" or "penalty.floor".
 * @param {string} path
 * @returns {RuleKey | undefined}
 */
export function ruleKey(path) {
  const [name, inner, ...deeper] = path.split(".");
  if (!Object.hasOwn(RULEBOOK.keys, name) || deeper.length) return undefined;
  const key = RULEBOOK.keys[name];
  if (inner === undefined) return key;
  return Object.hasOwn(key.keys ?? {}, inner) ? key.keys[inner] : undefined;
}

/**
 * Give a single value as text, and anything else as no text.
 * @param {unknown} given
 */
function textOfValue(given) {
  return typeof given === "object" ? "" : String(given).trim();
}

/**
 * Replace the signs that some keyboards give for digits, spaces and the minus, and the full stop of 10.000.
 * @param {string} typed
 */
export function withPlainSigns(typed) {
  return typed.normalize("NFKC").replaceAll("\u2212", "-").trim().replace(/^(-?\d{1,3})\.(\d{3})$/, "$1,$2");
}

/**
 * Read points as people write them: 4200, 4,200 or 4 200.
 * @param {string} text
 * @param {number} step  that they must be a multiple of
 */
function pointsOfText(text, step = RULEBOOK.step) {
  if (!/^[-+]?(\d{1,9}|[1-9]\d{0,2}([,_ ]\d{3}){1,2})$/.test(text)) {
    throw new Refusal("Write a whole number, like 4200 or 4,200.");
  }
  const points = Number(text.replace(/[,_ ]/g, "")) || 0; // never -0
  const nearest = Math.round(points / step) * step || step;
  if (points % step) throw new Refusal(`This page counts in ${step}s, so it cannot take ${inPoints(points)}. The nearest is ${inPoints(nearest)}.`);
  return points;
}

/**
 * Read the points in a field. Nothing at all is 0.
 * @param {string} typed
 */
export function readPoints(typed, step = RULEBOOK.step) {
  return pointsOfText(withPlainSigns(typed) || "0", step);
}

/**
 * Read a number within a key's limits.
 * @param {unknown} given
 * @param {RuleKey} key
 */
function readAmount(given, { kind, least, most }) {
  const text = textOfValue(given);
  const isCount = kind === "count";
  if (isCount && !/^[-+]?\d+(\.0+)?$/.test(text)) throw new Refusal(`Write a number from ${least} to ${most}.`);
  const amount = isCount ? Number(text) : pointsOfText(text);
  if (amount < least) throw new Refusal(`This can be ${inPoints(least)} at the least.`);
  if (most !== null && amount > most) throw new Refusal(`This can be ${inPoints(most)} at the most.`);
  return amount;
}

/** @param {unknown} given */
export function readSwitch(given) {
  const text = textOfValue(given);
  if (/^(yes|y|true|t|on|1)$/i.test(text)) return true;
  if (/^(no|n|false|f|off|0)$/i.test(text)) return false;
  throw new Refusal("This is either yes or no.");
}

/**
 * Read a value for each face, or one for them all.
 * @param {unknown} given
 * @param {RuleKey} key
 * @param {number[] | null} triples  which values like 2x multiply
 */
function readByFace(given, key, triples) {
  const wins = (/** @type {unknown} */ value) => key.mayWin && textOfValue(value).toLowerCase() === "win";
  if (wins(given)) return "win";
  const values = Array.isArray(given) ? given : new Array(6).fill(given);
  const lacksOne = Array.isArray(given) && given.includes("");
  if (values.length !== 6 || lacksOne) throw new Refusal("This needs six values, one for each face.");
  return values.map((value, place) => {
    if (wins(value)) return "win";
    const times = key.mayMultiply && /^(?:(\d{1,3}) ?[x×]|[x×] ?(\d{1,3}))$/i.exec(textOfValue(value));
    if (!times) return readAmount(value, key);
    if (!triples) throw new Refusal("A multiple of the triple needs points for three of a kind.");
    return readAmount(Number(times[1] ?? times[2]) * triples[place], key);
  });
}

/**
 * Read `scoring.custom`: points by patterns of dice, such as 35 or aabb.
 * @param {unknown} given
 */
function readPatterns(given) {
  if (!isSection(given)) throw new Refusal("This needs some dice and their points, like {35: 200}.");
  const { most } = RULEBOOK.keys.dice;
  /** @type {Map<string, number>} */
  const worths = new Map();
  for (const [typed, worth] of Object.entries(given)) {
    const pattern = [...typed.toLowerCase().replace(/[ -]/g, "")].sort().join("");
    if (!new RegExp(`^[1-6a-z]{1,${most}}$`).test(pattern)) {
      throw new Refusal(`Give 1 to ${most} dice for a combination, as digits from 1 to 6 or as letters for any face.`);
    }
    const letters = [...new Set(pattern.replace(/[1-6]/g, ""))].map((letter) => letter.charCodeAt(0));
    if (letters.length > 2 && Math.max(...letters) - letters[0] >= letters.length) {
      throw new Refusal("Give the dice, not their name: aabb is two pairs, with a letter for each face.");
    }
    worths.set(pattern, Math.max(worths.get(pattern) ?? 0, readAmount(worth, RULEBOOK.keys.scoring.keys.one)));
  }
  return worths.size ? Object.fromEntries([...worths.keys()].sort().map((pattern) => [pattern, worths.get(pattern)])) : null;
}

/**
 * Read some keys of `scoring`.
 * @param {unknown} given
 */
function readCombinations(given) {
  const known = Object.keys(RULEBOOK.keys.scoring.keys);
  const named = [given].flat().map((name) => String(name).toLowerCase());
  if (!named.length || !named.every((name) => known.includes(name))) throw new Refusal("Choose at least one combination.");
  return known.filter((name) => named.includes(name));
}

/**
 * Read `dice_sets`. Short sets are filled with ordinary dice; sets that are all the same become one, and fair ones none.
 * @param {unknown} given
 * @param {number} dice  in a set
 */
function readWholeSets(given, dice) {
  const ordinary = listedDie("ordinary");
  const sets = readDiceSets(given).map((set) => {
    if (set.length > dice) throw new Refusal(`A set has ${dice} dice, not ${set.length}.`);
    return Array.from({ length: dice }, (_, place) => set[place] ?? ordinary);
  });
  if (sets.flat().every((die) => !die.joker && isSameJson(die.weights, ordinary.weights))) return null;
  if (sets.every((set) => isSameJson(set, sets[0]))) return [sets[0]];
  if (sets.length > 2) throw new Refusal(`Sets that differ are for 2 players, not ${sets.length}.`);
  return sets;
}

/**
 * Read one key's value.
 * @param {unknown} given
 * @param {RuleKey} key
 * @param {string} path  the key's name, with its section
 * @param {Record<string, any>} earlier  the values before it in its section
 */
function readValue(given, key, path, earlier) {
  if (given === undefined && "default" in key) return key.default;
  if (given === undefined) throw new Refusal("This has to be filled in.");
  if (given === null && key.default === null) return null;
  switch (key.kind) {
    case "section":
      return readSection(given, key.keys, path);
    case "switch":
      return key.words?.find((word) => word === textOfValue(given).toLowerCase()) ?? readSwitch(given);
    case "byFace":
      return readByFace(given, key, earlier.triples);
    case "patterns":
      return readPatterns(given);
    case "combinations":
      return readCombinations(given);
    case "diceSets":
      return readWholeSets(given, earlier.dice);
    case "badges":
      return readBadges(given);
    case "ending":
      if (RULEBOOK.endings.includes(textOfValue(given).toLowerCase())) return textOfValue(given).toLowerCase();
      throw new Refusal(`This is one of ${RULEBOOK.endings.join(", ")}.`);
    default:
      return readAmount(given, key);
  }
}

/**
 * Read every key of a section, or of the whole rules.
 * @param {unknown} given
 * @param {Record<string, RuleKey>} keys
 * @param {string} section  its name, or empty for the whole
 * @returns {Record<string, any>}
 */
function readSection(given, keys, section) {
  if (!isSection(given)) throw new Refusal(`This has the parts ${Object.keys(keys).join(", ")}.`);
  const pathOf = (/** @type {string} */ name) => (section ? `${section}.${name}` : name);
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(keys, name));
  if (unknown !== undefined) throw new Refusal("There is no such rule.", pathOf(unknown));
  /** @type {Record<string, any>} */
  const values = {};
  for (const [name, key] of Object.entries(keys)) {
    values[name] = unlessRefused(() => readValue(given[name], key, pathOf(name), values), (refusal) => {
      throw new Refusal(refusal.message, refusal.key || pathOf(name));
    });
  }
  return values;
}

/**
 * Check some rules, or throw a `Refusal` with the key at fault. What only a turn's graph can tell is left to the solver.
 * @param {TypedRules} typed
 * @returns {RulesJson}
 */
export function readRules(typed) {
  const rules = readSection(typed, RULEBOOK.keys, "");
  rules.secure_straight &&= rules.dice === RULEBOOK.keys.dice.most; // with five, the straight never comes
  const facts = factsOfRules(rules);
  const conflict = RULEBOOK.conflicts.find(({ when }) => when.every((condition) => conditionHolds(condition, facts)));
  if (!conflict) return rules;
  throw new Refusal(withFacts(conflict.words, facts).replace(/\[(.+?)\]/g, (_, rule) => `“${ruleLabel(rule)}”`), conflict.key);
}
