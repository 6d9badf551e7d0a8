// Keep the score of each game that a player has finished alone. The highest under a set of rules is their record.
// Each is stored under its game's id, so that backups and other tabs only add to them, and it outlasts its game.
import { rulesId } from "../rules/rules-id.js";
import { isLike, readStored, removeStored, storedNames, writeStored } from "../shared/storage.js";
import { rulesFrom, tableRules } from "../solver/rules.js";
import { isSameName } from "./review.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { RulesJson } from "../rules/types.js" */
/** @import { Rules } from "../solver/rules.js" */
/** @import { KeptGame } from "./keeping.js" */

/**
 * @typedef {object} HighScore
 * @property {string} name  the player's
 * @property {string} rules  their digest, whatever the score to beat was
 * @property {number} score
 * @property {number} ended  in milliseconds since 1970
 */

const HIGH_SCORE_PREFIX = "high score ";
const HIGH_SCORE_FORMAT = 1;
const SAMPLE_HIGH_SCORE = { name: "", rules: "", score: 0, ended: 0 };

/**
 * Give the score that a player who is alone must pass. The rules' target is the least that does.
 * @param {Rules} rules
 */
export function scoreToBeat({ target, step }) {
  return target - step;
}

/**
 * Whether a game can set a record: one person plays it from its very start.
 * @param {NewGame} start
 */
export function isForRecord({ seats: [seat, ...others], turn, strategies }) {
  return !others.length && !seat.score && !seat.turns && !turn && !strategies?.[0];
}

/** @param {RulesJson} json */
function idWithoutTarget(json) {
  return rulesId(tableRules(rulesFrom(json)).json);
}

/**
 * Bring a game's high score up to date: it has one while it is over. Say whether that was stored.
 * @param {KeptGame} kept
 */
export function keepHighScore({ id, start, standing: { names, scores, winners } }) {
  const key = HIGH_SCORE_PREFIX + id;
  if (!isForRecord(start)) return true;
  if (!winners.length) {
    removeStored(key);
    return true;
  }
  const ended = readStored(key)?.ended ?? Date.now();
  return writeStored(key, { format: HIGH_SCORE_FORMAT, name: names[0], rules: idWithoutTarget(start.rules), score: scores[0], ended });
}

/**
 * List a player's scores under some rules, the highest first. Any that cannot be read are left as they are.
 * @param {string} name
 * @param {RulesJson} json
 * @param {string} [before]  the id of a game, to list only those that ended before it
 * @returns {number[]}
 */
export function highScoresOf(name, json, before = "") {
  const [rules, until] = [idWithoutTarget(json), readStored(HIGH_SCORE_PREFIX + before)?.ended ?? Infinity];
  const stored = storedNames().filter((each) => each.startsWith(HIGH_SCORE_PREFIX)).map(readStored);
  /** @type {HighScore[]} */
  const readable = stored.filter((each) => isLike(each, SAMPLE_HIGH_SCORE) && each.format === HIGH_SCORE_FORMAT);
  const own = readable.filter((each) => each.rules === rules && isSameName(each.name, name) && each.ended < until);
  return own.map(({ score }) => score).sort((a, b) => b - a);
}
