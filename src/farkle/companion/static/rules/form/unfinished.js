// Keep each half-filled rules form until its rules are used, whatever else the player does meanwhile.
import { storedList, writeStored } from "../../shared/storage.js";
/** @import { RulesForm } from "./form.js" */

/**
 * Find the form that was left half filled for some rules.
 * @param {string} origin  as in `RulesForm`
 * @returns {RulesForm | undefined}
 */
export function unfinishedForm(origin) {
  const sample = { origin: "", from: { name: "", rules: {} }, edits: {}, name: "" };
  return storedList("forms", sample).find((form) => form.origin === origin);
}

/** @param {string} origin */
function formsOtherThan(origin) {
  return storedList("forms").filter((form) => form?.origin !== origin);
}

/** @param {RulesForm} form */
export function keepForm(form) {
  writeStored("forms", [form, ...formsOtherThan(form.origin)]);
}

/** @param {RulesForm} form */
export function dropForm({ origin }) {
  writeStored("forms", formsOtherThan(origin));
}
