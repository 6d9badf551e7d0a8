// Draw the part of the start screen in which the rules are chosen.
import { byId, html, inputById, rulesInWords } from "../../shared/elements.js";
import { openRulesForm } from "../form/form.js";
import { knownRules } from "../known-rules.js";
import { shareRules } from "../share/share-view.js";
import { describeRules } from "../wording.js";
import { chosenRules, matchRules } from "./entries.js";
import { drawOwners, matchFields } from "./match-view.js";
/** @import { NamedRules } from "../types.js" */
/** @import { Setup } from "./entries.js" */
/** @import { SetupChanged } from "./setup-view.js" */

/**
 * Draw the options of a list of rules.
 * @param {NamedRules[]} choices
 * @param {string} chosen  a name
 */
export function rulesOptions(choices, chosen) {
  return choices.map(({ name, title }) => html("option", { value: name, selected: name === chosen }, title ? `${name}: ${title}` : name));
}

/**
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
export function rulesSection(setup, changed) {
  const chosen = chosenRules(setup);
  const options = rulesOptions([...(setup.unlisted ? [setup.unlisted] : []), ...knownRules()], chosen?.name ?? "");
  if (!chosen) options.unshift(html("option", { selected: true, disabled: true }, "Choose…"));
  const change = () => {
    Object.assign(setup, { rules: inputById("rules").value, linkFault: "" });
    changed(true);
  };
  const share = () => chosen && shareRules(matchRules(setup).json ?? chosen.rules, chosen.name);
  const button = (/** @type {string} */ id, /** @type {string} */ words, /** @type {() => void} */ click, isEnabled = true) =>
    html("button", { id, type: "button", disabled: !isEnabled, click }, words);
  return html(
    "section",
    { class: "card" },
    html("label", { class: "heading" }, "Rules", html("select", { id: "rules", change }, ...options)),
    html(
      "div",
      { class: "row buttons" },
      button("own-rules", "Enter our rules", () => openRulesForm(setup, null, changed)),
      button("change-rules", "Change", () => openRulesForm(setup, chosen ?? null, changed), Boolean(chosen)),
      button("share-chosen", "Share", share, Boolean(chosen)),
    ),
    html("div", { id: "setup-rules", class: "rules" }),
    ...(chosen ? matchFields(setup, chosen.rules, changed) : []),
  );
}

/**
 * Put the chosen rules into words, and say whose dice are whose.
 * @param {Setup} setup
 */
export function drawChosenRules(setup) {
  const chosen = chosenRules(setup)?.rules;
  if (!chosen) return;
  // The dice of a match are in their own fields.
  const shown = setup.isChanged ? { ...(matchRules(setup).json ?? chosen), dice_sets: null } : chosen;
  const [sentences, scoring] = rulesInWords(describeRules(shown));
  const open = byId("setup-rules").querySelector("details")?.open ?? false;
  byId("setup-rules").replaceChildren(sentences, html("details", { open }, html("summary", {}, "What scores"), scoring));
  drawOwners(setup, chosen);
}
