// Turn rules into the answers of the rules form, and those answers back into rules.
import { RULEBOOK } from "../../rulebook.js";
import { inPoints, Refusal } from "../../shared/words.js";
import { briefValue } from "../changes.js";
import { typedDie, writtenDiceSets } from "../dice-names.js";
import { readRules, ruleKey, withPlainSigns } from "../reading.js";
import { canBeRolled } from "../wording.js";
/** @import { RuleKey, RulesJson } from "../types.js" */

/**
 * @typedef {Record<string, any>} Answers  What each field holds, by its key, such as "scoring.straight".
 * An optional section, such as "penalty", is a switch. A key with a value for each face has the one for them all under its
 * own name, the six under "KEY.faces", and which of those counts under "KEY.byFace", so that neither is lost on a change.
 * The one for them all is null while the faces differ and the player has not said what it is.
 */

/** @type {Record<string, Record<string, any>>} What an optional section holds when it is first switched on. */
const SECTION_SUGGESTIONS = { penalty: { farkles: 3, points: 500, floor: 0 }, confirm: { after: [] } };

/** The rounds of a game whose rules give no number. */
export const USUAL_ROUNDS = 10;

const SUGGESTED_DEPTH = 2500; // below 0, which games seldom reach; a lower floor takes longer to solve

/**
 * Write a number or a word for a field. Nothing and 0 leave it empty.
 * @param {number | string | null} value
 */
function answerText(value) {
  return typeof value === "number" && value ? inPoints(value) : value || "";
}

/**
 * Give the answers for one key.
 * @param {RulesJson} rules
 * @param {string} path
 * @param {RuleKey} key
 * @param {any} value
 * @returns {Answers}
 */
function answersOfKey(rules, path, key, value) {
  if (key.kind === "section") {
    const values = value ?? SECTION_SUGGESTIONS[path];
    const inner = Object.entries(key.keys).map(([name, own]) => answersOfKey(rules, `${path}.${name}`, own, values[name] ?? own.default));
    return Object.assign({ [path]: value !== null }, ...inner);
  }
  if (key.kind === "byFace") {
    const brief = briefValue(rules, path);
    const faces = (Array.isArray(value) ? value : new Array(6).fill(value)).map(answerText);
    const byFace = Array.isArray(brief);
    return { [path]: byFace ? null : answerText(brief), [`${path}.faces`]: faces, [`${path}.byFace`]: byFace };
  }
  // A phone's keypad may have no minus, so the floor is asked for as a depth below 0.
  if (path === "penalty.floor") return { [path]: answerText(-value || SUGGESTED_DEPTH), [`${path}.isBelow`]: value < 0 };
  if (key.kind === "patterns") {
    const { aabb, ...others } = value ?? {}; // two pairs have a field of their own
    return { [`${path}.aabb`]: answerText(aabb), [path]: Object.entries(others).map(([dice, worth]) => [dice, answerText(worth)]) };
  }
  if (key.kind === "diceSets") return { [path]: writtenDiceSets(value, typedDie) };
  if (path === "rounds") return { [path]: String(value ?? USUAL_ROUNDS) };
  if (key.kind === "count" || key.kind === "badges") return { [path]: String(value ?? "") };
  return { [path]: key.kind === "points" ? answerText(value) : value };
}

/**
 * Fill in the form for some rules.
 * @param {RulesJson} rules
 * @returns {Answers}
 */
export function answersOf(rules) {
  return Object.assign({}, ...Object.entries(RULEBOOK.keys).map(([name, key]) => answersOfKey(rules, name, key, rules[name])));
}

/**
 * Give the edits that go between one value for all the faces and six. What scored never arrives in empty fields, which would score nothing.
 * @param {Answers} answers
 * @param {string} path
 * @returns {Answers}
 */
export function afterFaceToggle(answers, path) {
  const [byFace, faces] = [`${path}.byFace`, `${path}.faces`];
  const hasFaces = answers[faces].some(Boolean);
  if (!answers[byFace]) return { [byFace]: true, [faces]: hasFaces ? answers[faces] : new Array(6).fill(answers[path] ?? "") };
  const common = new Set(answers[faces]).size === 1 ? answers[faces][0] : null;
  return { [byFace]: false, [path]: common ?? (answers[path] || null) };
}

/**
 * Multiply by ten the points that were copied from a sheet on which a single 1 is 10. Those that the form began with stay.
 * @param {Answers} edits
 * @param {Answers} first  the answers before any edit
 */
export function editsTimesTen(edits, first) {
  /** @type {(now: any, was: any) => any} */
  const scaled = (now, was) => {
    if (Array.isArray(now)) return now.map((each, place) => scaled(each, was?.[place]));
    return now !== was && /^[\d,. ]+$/.test(now) ? answerText(10 * Number(now.replace(/\D/g, ""))) : now;
  };
  const scaledEdits = Object.entries(edits).map(([path, now]) => {
    if (ruleKey(path)?.kind === "count") return [path, now];
    if (path !== "scoring.custom") return [path, scaled(now, first[path])];
    return [path, now.map((/** @type {string[]} */ [dice, worth]) => [dice, scaled(worth, Object.fromEntries(first[path])[dice])])];
  });
  return Object.fromEntries(scaledEdits);
}

/**
 * Whether the form asks for a key, given its other answers. One that it does not ask for is left out of the rules.
 * @param {Answers} answers
 * @param {string} path
 */
export function isAsked(answers, path) {
  return path === "rounds" ? answers.ending === "rounds" : canBeRolled(path.replace("scoring.", ""), Number(answers.dice));
}

/**
 * Give one key's value as a config would have it. It is undefined if the field is empty, which leaves the key out.
 * @param {Answers} answers
 * @param {string} path
 * @param {RuleKey} key
 * @returns {any}
 */
function typedAnswer(answers, path, key) {
  const answer = answers[path];
  if (!isAsked(answers, path)) return undefined;
  if (key.kind === "section") {
    const parts = Object.entries(key.keys);
    return answer ? Object.fromEntries(parts.map(([name, own]) => [name, typedAnswer(answers, `${path}.${name}`, own)])) : undefined;
  }
  if (key.kind === "byFace" && answers[`${path}.byFace`]) {
    const faces = answers[`${path}.faces`].map(withPlainSigns);
    return faces.some(Boolean) ? faces : undefined;
  }
  if (key.kind === "byFace" && answer === null) {
    throw new Refusal("What does every face score? Write the points, or 0 for none, or tap “by face” to go back.", path);
  }
  if (path === "penalty.floor") return answers[`${path}.isBelow`] ? withPlainSigns(answer).replace(/^-?/, "-") : 0;
  if (key.kind === "patterns") {
    /** @type {string[][]} */
    const rows = answer.map((/** @type {string[]} */ row) => row.map(withPlainSigns));
    const twoPairs = withPlainSigns(answers[`${path}.aabb`]);
    if (twoPairs && twoPairs !== "0") rows.push(["aabb", twoPairs]);
    return Object.fromEntries(rows.filter((row) => row.some(Boolean)));
  }
  if (typeof answer !== "string") return answer;
  const text = withPlainSigns(answer);
  const scoresNothing = text === "0" && path.startsWith("scoring.");
  return text && !scoresNothing ? text : undefined;
}

/**
 * Read the form, or throw a `Refusal`.
 * @param {Answers} answers
 */
export function rulesOfAnswers(answers) {
  return readRules(Object.fromEntries(Object.entries(RULEBOOK.keys).map(([name, key]) => [name, typedAnswer(answers, name, key)])));
}
