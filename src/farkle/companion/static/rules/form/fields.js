// Draw the field of the rules form for any key, according to what the key takes.
import { RULEBOOK } from "../../rulebook.js";
import { html, listOptions, tickBox } from "../../shared/elements.js";
import { ruleKey } from "../reading.js";
import { ruleLabel } from "../wording.js";
import { afterFaceToggle } from "./answers.js";
/** @import { Attributes } from "../../shared/elements.js" */
/** @import { RuleKey } from "../types.js" */
/** @import { Answers } from "./answers.js" */

/**
 * @typedef {object} Asking  What a field is drawn from, and reports to.
 * @property {Answers} answers
 * @property {(edits: Answers, redraw: boolean) => void} answer  `redraw` says whether other fields change too
 */

/** @type {Record<string, string>} */
const ENDINGS_IN_WORDS = {
  "final-round": "Everyone else gets one last turn",
  immediate: "The first to get there wins at once",
  "equal-turns": "The round is finished, so that all have had as many turns",
  "exact-target": "The target must be hit exactly",
  "play-off": "A play-off: whoever passes the leader is answered again",
  rounds: "After a fixed number of rounds",
};

/** The usual ways to score four, five and six of a kind. */
const LARGE_SETS = {
  "No bonus": ["", "", ""],
  "Each extra die doubles the triple": ["2x", "4x", "8x"],
  "2, 3 and 4 times the triple": ["2x", "3x", "4x"],
  "1,000, 2,000 and 3,000": ["1,000", "2,000", "3,000"],
};

/** @param {string} path */
export function ruleFieldId(path) {
  return `rule-${path.replaceAll(".", "-")}`;
}

/**
 * Draw a place to type in. A tap selects what it has, since that is usually to be replaced.
 * @param {Attributes} attributes
 * @param {(text: string) => void} typed
 */
export function answerInput(attributes, typed) {
  const plain = { inputmode: "numeric", autocomplete: "off", autocapitalize: "none" };
  return html("input", { ...plain, input: ({ target }) => typed(target.value), focus: ({ target }) => target.select(), ...attributes });
}

/**
 * Draw a question with a typed answer.
 * @param {Asking} asking
 * @param {string} path
 * @param {Attributes} attributes
 */
function typedField({ answers, answer }, path, attributes = {}, words = ruleLabel(path)) {
  const placeholder = ruleKey(path)?.default === undefined ? "" : "none";
  const input = answerInput({ id: ruleFieldId(path), value: answers[path], placeholder, ...attributes }, (text) => answer({ [path]: text }, false));
  return html("label", { class: "question" }, words, input);
}

/**
 * Draw a tick box.
 * @param {Asking} asking
 * @param {string} path
 */
function switchField({ answers, answer }, path, words = ruleLabel(path)) {
  return tickBox({ id: ruleFieldId(path), checked: answers[path], change: () => answer({ [path]: !answers[path] }, true) }, words);
}

/**
 * Draw a list of the numbers that a key takes.
 * @param {Asking} asking
 * @param {string} path
 * @param {RuleKey} key
 */
function countField({ answers, answer }, path, key) {
  const isLimit = key.default === null && path !== "rounds";
  const choices = isLimit ? [["", "any"]] : [];
  for (let count = key.least; count <= Number(key.most); count++) choices.push([String(count), isLimit ? `up to ${count}` : String(count)]);
  const options = listOptions(choices, answers[path]);
  const list = html("select", { id: ruleFieldId(path), change: ({ target }) => answer({ [path]: target.value }, true) }, ...options);
  return html("label", { class: "question" }, ruleLabel(path), list);
}

/**
 * Draw several choices under one question.
 * @param {string} path
 * @param {HTMLElement[]} choices
 */
function groupField(path, choices) {
  return html("fieldset", { id: ruleFieldId(path) }, html("legend", {}, ruleLabel(path)), ...choices);
}

/** @param {Asking} asking */
function endingField({ answers, answer }) {
  const choices = RULEBOOK.endings.map((ending) => {
    const attributes = { id: ruleFieldId(`ending.${ending}`), type: "radio", name: "ending", checked: ending === answers.ending };
    return tickBox({ ...attributes, change: () => answer({ ending }, true) }, ENDINGS_IN_WORDS[ending]);
  });
  return groupField("ending", choices);
}

/**
 * Draw a tick box for each combination.
 * @param {Asking} asking
 * @param {string} path
 */
function combinationsField({ answers, answer }, path) {
  const choices = Object.keys(RULEBOOK.keys.scoring.keys).map((key) => {
    const isTicked = answers[path].includes(key);
    const others = answers[path].filter((/** @type {string} */ other) => other !== key);
    const change = () => answer({ [path]: isTicked ? others : [...others, key] }, true);
    return tickBox({ id: ruleFieldId(`${path}.${key}`), checked: isTicked, change }, ruleLabel(`scoring.${key}`));
  });
  return groupField(path, choices);
}

/**
 * Draw one value for all the faces, or six, and a button that goes between the two.
 * @param {Asking} asking
 * @param {string} path
 * @param {RuleKey} key
 */
function byFaceField({ answers, answer }, path, key) {
  const [byFace, faces] = [`${path}.byFace`, `${path}.faces`];
  const inputmode = key.mayMultiply ? "text" : "numeric";
  const click = () => answer(afterFaceToggle(answers, path), true);
  const toggle = html("button", { id: ruleFieldId(byFace), type: "button", class: "link", click }, answers[byFace] ? "same for all faces" : "by face");
  const id = ruleFieldId(path);
  if (!answers[byFace]) {
    const placeholder = answers[path] === null ? "?" : "none";
    const input = answerInput({ id, value: answers[path] ?? "", placeholder, inputmode }, (text) => answer({ [path]: text }, false));
    return html("div", { class: "row question" }, html("label", { for: id }, ruleLabel(path)), toggle, input);
  }
  const fields = answers[faces].map((/** @type {string} */ value, /** @type {number} */ place) => {
    const typed = (/** @type {string} */ text) => {
      answers[faces][place] = text;
      answer({ [faces]: answers[faces] }, false);
    };
    return html("label", {}, `${place + 1}s`, answerInput({ id: `${id}-${place + 1}`, value, inputmode }, typed));
  });
  const heading = html("div", { class: "row question" }, html("span", {}, ruleLabel(path)), toggle);
  return html("div", { role: "group", "aria-label": ruleLabel(path) }, heading, html("div", { id, class: "row faces" }, ...fields));
}

/**
 * Draw the list that fills in four, five and six of a kind at once.
 * @param {Asking} asking
 */
export function largeSetsField({ answers, answer }) {
  const paths = ["four", "five", "six"].map((size) => `scoring.${size}_of_a_kind`);
  const asked = paths.slice(0, Number(answers.dice) - 3);
  const ways = Object.entries(LARGE_SETS);
  const chosen = ways.findIndex(([, values]) => asked.every((path, size) => !answers[`${path}.byFace`] && answers[path] === values[size]));
  const options = listOptions(ways.map(([words], way) => [String(way), words]), String(chosen), "As written below");
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    const [, values] = ways[Number(target.value)];
    answer(Object.assign({}, ...paths.map((path, size) => ({ [path]: values[size], [`${path}.byFace`]: false }))), true);
  };
  return html("label", { id: "large-sets", class: "stacked" }, "More than three of a kind", html("select", { id: "rule-large-sets", change }, ...options));
}

/**
 * Draw two pairs, the player's own combinations, and a button that adds one.
 * @param {Asking} asking
 * @param {string} path
 */
function patternsField({ answers, answer }, path) {
  const rows = answers[path].map((/** @type {string[]} */ row, /** @type {number} */ place) => {
    const cells = ["Dice", "Points"].map((words, column) => {
      const attributes = { id: ruleFieldId(`${path}.${place}.${words.toLowerCase()}`), value: row[column], placeholder: words, "aria-label": words };
      const typed = (/** @type {string} */ text) => {
        row[column] = text;
        answer({ [path]: answers[path] }, false);
      };
      return answerInput({ ...attributes, inputmode: column ? "numeric" : "text" }, typed);
    });
    return html("div", { class: "row pattern" }, ...cells);
  });
  const click = () => answer({ [path]: [...answers[path], ["", ""]] }, true);
  const add = html("button", { id: "add-combination", type: "button", click }, "+ Add a combination");
  return html("div", {}, typedField({ answers, answer }, `${path}.aabb`, { placeholder: "none" }), groupField(path, [...rows, add]));
}

/**
 * Draw how far a penalty can take a score down.
 * @param {Asking} asking
 * @param {string} path
 */
function floorField(asking, path) {
  // Without the field for the depth, a fault in the floor is marked at this note.
  const wipe = html("p", { id: ruleFieldId(path), class: "note" }, "To wipe your score, make it 20,000 points lost, and leave this box empty.");
  const note = html("p", { class: "note" }, "No score goes lower. If your sheet sets no limit, give one that nobody will reach; a deep one takes longer to solve.");
  const depth = asking.answers[`${path}.isBelow`] ? [typedField(asking, path, {}, "Down to minus"), note] : [wipe];
  return html("div", {}, switchField(asking, `${path}.isBelow`, "Scores can go below 0"), ...depth);
}

/**
 * Draw the field for a key.
 * @param {Asking} asking
 * @param {string} path
 * @returns {HTMLElement}
 */
export function ruleField(asking, path) {
  const key = /** @type {RuleKey} */ (ruleKey(path));
  switch (key.kind) {
    case "section": {
      const parts = asking.answers[path] ? Object.keys(key.keys).map((name) => ruleField(asking, `${path}.${name}`)) : [];
      return html("div", {}, switchField(asking, path), html("div", { class: "parts" }, ...parts));
    }
    case "switch":
      return switchField(asking, path);
    case "count":
      return countField(asking, path, key);
    case "ending":
      return endingField(asking);
    case "byFace":
      return byFaceField(asking, path, key);
    case "patterns":
      return patternsField(asking, path);
    case "combinations":
      return combinationsField(asking, path);
    case "diceSets":
    case "badges":
      return typedField(asking, path, { inputmode: "text" });
    default:
      return path === "penalty.floor" ? floorField(asking, path) : typedField(asking, path);
  }
}
