// Draw the part of the start screen in which the rules are chosen.
import { byId, html, inputById, listOptions, rulesInWords } from "../../shared/elements.js";
import { inDice, inPoints } from "../../shared/words.js";
import { rulesFrom } from "../../solver/rules.js";
import { BLANK, step } from "../../solver/step.js";
import { checkRules } from "../checking.js";
import { areOwnRules, openRulesForm } from "../form/form.js";
import { knownRules, rulesTitle } from "../known-rules.js";
import { askForLink, shareRules } from "../share/share-view.js";
import { describeRules, lengthInWords } from "../wording.js";
import { chosenRules, matchRules } from "./entries.js";
import { drawOwners, matchFields } from "./match-view.js";
/** @import { NamedRules } from "../types.js" */
/** @import { Setup } from "./entries.js" */
/** @import { Editing } from "./setup-view.js" */

/**
 * Draw a list of rules.
 * @param {string} id
 * @param {NamedRules[]} choices
 * @param {string} chosen  a name
 * @param {(name: string) => void} choose
 */
export function rulesList(id, choices, chosen, choose) {
  const options = listOptions(choices.map(({ name }) => [name, rulesTitle(name)]), chosen);
  return html("select", { id, change: ({ target }) => choose(target.value) }, ...options);
}

/** @param {Editing} editing */
export function rulesSection(editing) {
  const { setup, chosen, changed, edit } = editing;
  const choices = [...(setup.unlisted ? [setup.unlisted] : []), ...knownRules()];
  const list = rulesList("rules", choices, chosen?.name ?? "", (rules) => edit(setup, { rules, linkFault: "" }, true));
  const share = () => chosen && shareRules(matchRules({ ...setup, isAlone: false }).json ?? chosen.rules, chosen.name);
  const button = (/** @type {string} */ id, /** @type {string} */ words, /** @type {() => void} */ click, isEnabled = true) =>
    html("button", { id, type: "button", disabled: !isEnabled, click }, words);
  return html(
    "section",
    { class: "card" },
    html("label", { class: "heading" }, "Rules", list),
    html("div", { id: "setup-rules", class: "rules" }),
    html(
      "div",
      { class: "row buttons" },
      button("change-rules", areOwnRules(setup.rules) ? "Change them" : "Enter our rules", () => openRulesForm(setup, changed)),
      button("share-chosen", "Share", share, Boolean(chosen)),
      button("paste-rules", "Paste link", askForLink),
    ),
    ...(chosen ? matchFields(editing, chosen.rules) : []),
  );
}

/**
 * Say the chosen rules in a line that unfolds to their full wording, whose dice are whose, and if there will be no advice.
 * @param {Setup} setup
 */
export function drawChosenRules(setup) {
  const chosen = chosenRules(setup)?.rules;
  if (!chosen) return;
  const { json, faults } = matchRules(setup);
  const match = json ?? chosen;
  const shown = setup.isChanged ? { ...match, dice_sets: null } : match; // the dice of a match are in their own fields
  const line = `${inDice(shown.dice)}, ${lengthInWords(shown)}${shown.opening ? `, ${inPoints(shown.opening)} to open` : ""}. See all`;
  const open = byId("setup-rules").querySelector("details")?.open ?? false;
  byId("setup-rules").replaceChildren(html("details", { open }, html("summary", {}, line), ...rulesInWords(describeRules(shown))));
  // The warning stands above Start, which is always in view. It is a new one, so that a late answer about earlier rules goes unseen.
  const earlier = document.getElementById("rules-warning");
  const note = html("p", { id: "rules-warning", class: "warning", role: "status" }, earlier?.textContent ?? "");
  earlier?.remove();
  byId("start").before(note);
  // A player who is alone needs no table for two, however large that would be.
  if (setup.isAlone) note.textContent = faults.get("rules") ?? "";
  else checkRules(match).then(({ warning }) => (note.textContent = warning));
  drawOwners(setup, chosen);
  setTimeout(() => step(rulesFrom(match), BLANK, 0)); // what scores is worked out now, so that Start need not wait for it
  const titles = inputById("opponent-title");
  if (titles) titles.value = match.target; // it is blank if no opponent plays to that
}
