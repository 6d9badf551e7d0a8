// Run the rules form: its questions, then the rules read back, and keeping them under a name.
import { drawFaults, showFirstFault } from "../../forms.js";
import { RULEBOOK } from "../../rulebook.js";
import { byId, html, inputById, rulesInWords } from "../../shared/elements.js";
import { refusalOf } from "../../solver/sources.js";
import { askFirst } from "../../views/dialogs.js";
import { forgetRules, keepRules, knownRules, LONGEST_RULES_NAME, ownRules, rulesNamed, unusedRulesName } from "../known-rules.js";
import { RuleRefusal } from "../reading.js";
import { openSheet } from "../share/share-view.js";
import { blankSetup, chosenRules, matchRules, setupWithFormRules } from "../start/entries.js";
import { noteFormRules } from "../start/next-game.js";
import { rulesOptions } from "../start/rules-view.js";
import { describeRules } from "../wording.js";
import { answersOf, rulesOfAnswers } from "./answers.js";
import { exampleRolls } from "./examples.js";
import { answerInput, largeSetsField, ruleFieldId } from "./fields.js";
import { questionsPage } from "./questions.js";
import { dropForm, keepForm, unfinishedForm } from "./unfinished.js";
/** @import { Faults } from "../../forms.js" */
/** @import { Setup } from "../start/entries.js" */
/** @import { SetupChanged } from "../start/setup-view.js" */
/** @import { NamedRules, RulesJson } from "../types.js" */
/** @import { Answers } from "./answers.js" */
/** @import { Asking } from "./fields.js" */

/**
 * @typedef {object} RulesForm  The form's entries. unfinished.js keeps them until they are used.
 * @property {string} origin  the name of the rules that it was opened to change; empty for new ones
 * @property {NamedRules} from  the rules that give every answer that has not been edited
 * @property {Answers} edits
 * @property {string} name
 * @property {boolean} isOpen
 */

/** Nearly every sheet is this preset with something added, so nothing has to be taken away. */
const PLAINEST_PRESET = "minimal";

/**
 * Whether some rules are the player's own, which can be replaced and deleted.
 * @param {string} name
 */
function areOwnRules(name) {
  return rulesNamed(name, ownRules().readable) !== undefined;
}

/**
 * Open the form, where it was left if it is half filled for the same rules.
 * @param {Setup} setup
 * @param {NamedRules | null} chosen  the rules to change, or null for new ones
 * @param {SetupChanged} changed
 */
export function openRulesForm(setup, chosen, changed) {
  const origin = chosen?.name ?? "";
  const from = chosen ?? /** @type {NamedRules} */ (rulesNamed(PLAINEST_PRESET, RULEBOOK.presets));
  const blank = { origin, from, edits: {}, name: areOwnRules(origin) ? origin : unusedRulesName("Our rules"), isOpen: true };
  const onScreen = setup.form?.origin === origin ? setup.form : null; // serves where the browser keeps nothing
  setup.form = unfinishedForm(origin) ?? onScreen ?? blank;
  setup.form.isOpen = true;
  changed(false);
  showRulesForm(setup, setup.form, changed);
}

/**
 * Read the form's rules, or say what is wrong with them.
 * @param {Answers} answers
 * @returns {{rules: RulesJson | null, faults: Faults}}
 */
function readRulesForm(answers) {
  try {
    return { rules: rulesOfAnswers(answers), faults: new Map() };
  } catch (error) {
    if (!(error instanceof RuleRefusal)) throw error;
    return { rules: null, faults: new Map([[ruleFieldId(error.key), error.message]]) };
  }
}

/**
 * Say why the rules cannot have the name that was entered, if they cannot.
 * @param {RulesForm} form
 */
function rulesNameFault({ name, origin }) {
  if (!name.trim()) return "Give the rules a name.";
  const other = rulesNamed(name.trim());
  const isTheirOwnName = other?.name === origin && areOwnRules(origin);
  return other && !isTheirOwnName ? "Other rules have this name." : "";
}

/**
 * Draw the page that reads the rules back as the game will have them: with any dice that were picked on the start screen.
 * @param {Setup} setup
 * @param {RulesForm} form
 * @param {RulesJson} rules
 * @param {() => void} edited
 */
function readBackPage(setup, form, rules, edited) {
  const named = { name: form.name, rules };
  const words = describeRules(matchRules({ ...setupWithFormRules(setup, named), unlisted: named }).json ?? rules);
  const attributes = { id: "rules-name", value: form.name, maxlength: LONGEST_RULES_NAME, inputmode: "text", autocapitalize: "sentences" };
  const name = answerInput(attributes, (text) => {
    form.name = text;
    edited();
  });
  return [
    html("label", { class: "question wide" }, "Name", name),
    html("h3", {}, "Is this what your sheet says?"),
    html("ul", { id: "read-back" }, ...words.sentences.map((sentence) => html("li", {}, sentence))),
    rulesInWords(words)[1],
    html("h3", {}, "The most that some rolls score"),
    exampleRolls(rules),
  ];
}

/**
 * Show the form in a dialog.
 * @param {Setup} setup
 * @param {RulesForm} form
 * @param {SetupChanged} changed
 */
export function showRulesForm(setup, form, changed) {
  const [content, buttons] = [html("div", { class: "content" }), html("div", { class: "row bottom" })];
  const dialog = openSheet("rules-form", form.origin ? `Change “${form.origin}”` : "Enter our rules", content, buttons);
  const button = (/** @type {string} */ id, /** @type {string} */ words, /** @type {() => void} */ click, kind = "") =>
    html("button", { id, type: "button", class: kind, click }, words);
  let marksFaults = false;
  const isResumed = Object.keys(form.edits).length > 0;
  function edited() {
    keepForm(form);
    changed(false);
  }
  /** @type {Asking} */
  const asking = {
    answers: {},
    answer(edits, redraw) {
      Object.assign(form.edits, edits);
      Object.assign(asking.answers, edits);
      if (redraw) drawQuestions();
      else byId("large-sets").replaceWith(largeSetsField(asking));
      if (marksFaults) drawFaults(readRulesForm(asking.answers).faults, dialog);
      edited();
    },
  };

  /** @param {string} name  of the rules to choose on the start screen */
  function finish(name) {
    dropForm(form);
    Object.assign(setup, { rules: name, linkFault: "", form: null });
    dialog.close();
    changed(true);
  }

  /** @param {RulesJson} rules */
  function use(rules) {
    const fault = rulesNameFault(form);
    if (fault) {
      drawFaults(new Map([["rules-name", fault]]), dialog);
      return showFirstFault(dialog);
    }
    const named = { name: form.name.trim(), rules };
    if (setup.unlisted?.name === named.name) setup.unlisted = null;
    if (keepRules(named)) noteFormRules(named.name);
    else setup.unlisted = named; // they still serve for this game
    Object.assign(setup, setupWithFormRules(setup, named));
    finish(named.name);
    byId("add").scrollIntoView({ block: "nearest" }); // the players come next, and the rules' words push them off a small screen
  }

  async function remove() {
    if (!(await askFirst(`Delete the rules “${form.origin}”? Games that were played by them stay.`, "Delete"))) return;
    forgetRules(form.origin);
    finish(blankSetup().rules);
  }

  async function startAgain() {
    if (!(await askFirst("Throw your answers away, and start again?", "Start again"))) return;
    dropForm(form);
    setup.form = null;
    openRulesForm(setup, form.origin ? (chosenRules(setup) ?? null) : null, changed);
  }

  async function readBack() {
    marksFaults = true;
    const entered = JSON.stringify(asking.answers);
    const { rules, faults } = readRulesForm(asking.answers);
    const refused = rules && (await refusalOf(rules));
    if (entered !== JSON.stringify(asking.answers) || !dialog.querySelector("#rules-next")) return;
    if (refused) faults.set("rules-from", refused);
    drawFaults(faults, dialog);
    if (!rules || refused) return showFirstFault(dialog);
    const scrolled = content.scrollTop;
    const back = () => {
      drawQuestions();
      content.scrollTop = scrolled;
    };
    content.replaceChildren(...readBackPage(setup, form, rules, edited));
    content.scrollTop = 0;
    buttons.replaceChildren(button("rules-back", "Go back", back), button("rules-use", "Use these rules", () => use(rules), "primary"));
  }

  function drawQuestions() {
    const focused = document.activeElement?.id ?? "";
    asking.answers = { ...answersOf(form.from.rules), ...form.edits };
    const choices = [form.from, ...knownRules().filter(({ name }) => name !== form.from.name)];
    const change = () => {
      form.from = rulesNamed(inputById("rules-from").value, choices) ?? form.from;
      asking.answer({}, true);
    };
    const resumed = [html("p", { class: "lead" }, "These are the answers that you left unfinished."), button("rules-again", "Start again", startAgain)];
    content.replaceChildren(
      isResumed ? html("div", { id: "resumed", class: "row" }, ...resumed) : "",
      html("p", { class: "lead" }, "Change what differs from your sheet, and leave the rest. Scoring is further down."),
      html("label", { class: "stacked" }, "Start from", html("select", { id: "rules-from", change }, ...rulesOptions(choices, form.from.name))),
      ...questionsPage(form, asking),
      areOwnRules(form.origin) ? button("rules-delete", "Delete these rules", remove) : "",
    );
    buttons.replaceChildren(button("rules-next", "Next: check the rules", readBack, "primary"));
    document.getElementById(focused)?.focus({ preventScroll: true });
  }

  dialog.addEventListener("close", () => {
    form.isOpen = false;
    if (setup.form === form) changed(false);
  });
  drawQuestions();
}
