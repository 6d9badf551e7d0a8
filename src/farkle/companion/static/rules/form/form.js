// Run the rules form: its questions, then the rules read back, and keeping them under a name.
import { byId, html, rulesInWords } from "../../shared/elements.js";
import { writeStored } from "../../shared/storage.js";
import { unlessRefused } from "../../shared/words.js";
import { askFirst, historyDepth } from "../../views/dialogs.js";
import { checkRules } from "../checking.js";
import { drawFaults, showFirstFault } from "../faults.js";
import { knownRules, LONGEST_RULES_NAME, ownRules, replaceOwnRules, rulesNamed, shippedRules, unusedRulesName } from "../known-rules.js";
import { openSheet } from "../share/share-view.js";
import { blankSetup, chosenRules, matchRules, setupWithFormRules } from "../start/entries.js";
import { NEXT_RULES } from "../start/next-game.js";
import { rulesList } from "../start/rules-view.js";
import { describeRules } from "../wording.js";
import { answersOf, editsTimesTen, rulesOfAnswers } from "./answers.js";
import { exampleRolls } from "./examples.js";
import { answerInput, largeSetsField, ruleFieldId } from "./fields.js";
import { FORM_STEPS, questionsPage } from "./questions.js";
import { dropForm, keepForm, unfinishedForm } from "./unfinished.js";
/** @import { Faults } from "../faults.js" */
/** @import { Setup } from "../start/entries.js" */
/** @import { SetupChanged } from "../start/setup-view.js" */
/** @import { NamedRules, RulesJson } from "../types.js" */
/** @import { Answers } from "./answers.js" */
/** @import { Asking } from "./fields.js" */

const IN_TENS = "This page counts a 1 as 100. Shall it multiply the points that you entered by ten? In the game, you then add a 0 to each total.";

/**
 * @typedef {object} RulesForm  The form's entries. unfinished.js keeps them until they are used.
 * @property {string} origin  the name of the rules that it was opened to change; empty if none were chosen
 * @property {NamedRules} from  the rules that give every answer that has not been edited
 * @property {Answers} edits
 * @property {string} name
 * @property {boolean} isOpen
 */

/**
 * Whether some rules are the player's own, which can be replaced and deleted.
 * @param {string} name
 */
export function areOwnRules(name) {
  return rulesNamed(name, ownRules().readable) !== undefined;
}

/**
 * Open the form on the chosen rules, where it was left if it is half filled for them.
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
export function openRulesForm(setup, changed) {
  const chosen = chosenRules(setup);
  const origin = chosen?.name ?? "";
  const from = chosen ?? shippedRules()[0];
  const blank = { origin, from, edits: {}, name: areOwnRules(origin) ? origin : unusedRulesName("Our rules"), isOpen: true };
  const onScreen = setup.form?.origin === origin ? setup.form : null; // serves where the browser keeps nothing
  // An earlier page had a second way in, whose half-filled form has no origin.
  setup.form = unfinishedForm(origin) ?? unfinishedForm("") ?? onScreen ?? blank;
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
  const read = () => ({ rules: rulesOfAnswers(answers), faults: new Map() });
  return unlessRefused(read, ({ key, message }) => ({ rules: null, faults: new Map([[ruleFieldId(key), message]]) }));
}

/**
 * Give the name to keep the rules under, or say why they cannot have the one that was entered. "Zilch" becomes "Our Zilch".
 * @param {RulesForm} form
 */
function readRulesName(form) {
  const typed = form.name.trim();
  const isShipped = shippedRules().some(({ name, title }) => [name.toLowerCase(), title?.toLowerCase()].includes(typed.toLowerCase()));
  const name = isShipped ? `Our ${typed}` : typed;
  const other = rulesNamed(name);
  if (other && other.name !== form.origin) return { name, fault: `You have other rules called “${other.name}”.` };
  return { name, fault: name ? "" : "Give the rules a name." };
}

/**
 * Draw the page that reads the rules back as the game will have them: with any dice that were picked on the start screen.
 * @param {Setup} setup
 * @param {RulesForm} form
 * @param {RulesJson} rules
 * @param {string} warning
 * @param {() => void} edited
 */
function readBackPage(setup, form, rules, warning, edited) {
  const named = { name: form.name, rules };
  const words = describeRules(matchRules({ ...setupWithFormRules(setup, named), unlisted: named, isAlone: false }).json ?? rules);
  const attributes = { id: "rules-name", value: form.name, maxlength: LONGEST_RULES_NAME, inputmode: "text", autocapitalize: "sentences" };
  const name = answerInput(attributes, (text) => {
    form.name = text;
    edited();
  });
  return [
    html("p", { id: "form-warning", class: "warning" }, warning),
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
  const [tabs, content, buttons] = [html("nav", { class: "steps" }), html("div", { class: "content" }), html("div", { class: "row bottom" })];
  const dialog = openSheet("rules-form", areOwnRules(form.origin) ? `Change “${form.origin}”` : "Our own rules", tabs, content, buttons);
  const button = (/** @type {string} */ id, /** @type {string} */ words, /** @type {() => void} */ click, kind = "") =>
    html("button", { id, type: "button", class: kind, click }, words);
  let [step, marksFaults] = [0, false];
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
    const { name, fault } = readRulesName(form);
    if (fault) {
      drawFaults(new Map([["rules-name", fault]]), dialog);
      return showFirstFault(dialog);
    }
    const named = { name, rules };
    if (setup.unlisted?.name === named.name) setup.unlisted = null;
    if (replaceOwnRules(name, [named])) writeStored(NEXT_RULES, name);
    else setup.unlisted = named; // they still serve for this game
    Object.assign(setup, setupWithFormRules(setup, named));
    finish(named.name);
  }

  async function remove() {
    if (!(await askFirst(`Delete the rules “${form.origin}”? Games that were played by them stay.`, "Delete"))) return;
    replaceOwnRules(form.origin, []);
    finish(blankSetup().rules);
  }

  async function startAgain() {
    if (!(await askFirst("Throw your answers away, and start again?", "Start again"))) return;
    dropForm(form);
    setup.form = null;
    openRulesForm(setup, changed);
  }

  /** @param {number} wanted  a step; the last is reached only if the rules are in order */
  function goTo(wanted) {
    if (wanted === FORM_STEPS.length - 1) return readBack();
    step = wanted;
    drawQuestions();
    content.scrollTop = 0;
  }

  /** @param {HTMLElement} onward  the button that goes on from this step */
  function drawSteps(onward) {
    dialog.dataset.stepsTaken = String(step);
    tabs.replaceChildren(...FORM_STEPS.map((name, each) => button(`rules-${name.toLowerCase()}`, name, () => goTo(each))));
    tabs.children[step].setAttribute("aria-current", "step");
    buttons.replaceChildren(step ? button("rules-back", "Back", () => goTo(step - 1)) : "", onward);
  }

  async function readBack() {
    if (asking.answers["scoring.one"].trim() === "10" && (await askFirst(IN_TENS, "Multiply by ten"))) {
      asking.answer(editsTimesTen(form.edits, answersOf(form.from.rules)), true);
    }
    marksFaults = true;
    const entered = JSON.stringify([step, asking.answers]);
    const { rules, faults } = readRulesForm(asking.answers);
    const { refusal, warning } = rules ? await checkRules(rules) : { refusal: "", warning: "" };
    if (entered !== JSON.stringify([step, asking.answers])) return;
    if (refusal) faults.set("rules-from", refusal);
    if (!rules || refusal) {
      goTo(Number(byId([...faults.keys()][0])?.closest("[data-step]")?.getAttribute("data-step") ?? 0));
      drawFaults(faults, dialog);
      return showFirstFault(dialog);
    }
    step = FORM_STEPS.length - 1;
    content.replaceChildren(...readBackPage(setup, form, rules, warning, edited));
    content.scrollTop = 0;
    drawSteps(button("rules-use", "Use these rules", () => use(rules), "primary"));
  }

  function drawQuestions() {
    const focused = document.activeElement?.id ?? "";
    asking.answers = { ...answersOf(form.from.rules), ...form.edits };
    const choices = [form.from, ...knownRules().filter(({ name }) => name !== form.from.name)];
    const list = rulesList("rules-from", choices, form.from.name, (name) => {
      form.from = rulesNamed(name, choices) ?? form.from;
      asking.answer({}, true);
    });
    const resumed = [html("p", { class: "lead" }, "These are the answers that you left unfinished."), button("rules-again", "Start again", startAgain)];
    content.replaceChildren(
      isResumed && !step ? html("div", { id: "resumed", class: "row" }, ...resumed) : "",
      html("label", { class: "question wide", hidden: step > 0 }, "Start from", list),
      ...questionsPage(form, asking, step),
      areOwnRules(form.origin) && !step ? button("rules-delete", "Delete these rules", remove) : "",
    );
    drawSteps(button("rules-next", `Next: ${FORM_STEPS[step + 1]}`, () => goTo(step + 1), "primary"));
    document.getElementById(focused)?.focus({ preventScroll: true });
  }

  dialog.setAttribute("closedby", "none"); // or Android's Back would close the form, and never reach the history
  dialog.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
  dialog.addEventListener("step", () => goTo(historyDepth() - 1));
  dialog.addEventListener("close", () => {
    form.isOpen = false;
    if (setup.form === form) changed(false);
  });
  drawQuestions();
}
