// Keep each half-filled rules form until its rules are used, whatever else the player does meanwhile.
/* exported unfinishedForm, keepForm, dropForm */
"use strict";

/**
 * Find the form that was left half filled for some rules.
 * @param {string} origin  as in `RulesForm`
 * @returns {RulesForm | undefined}
 */
function unfinishedForm(origin) {
  const sample = { origin: "", from: { name: "", rules: {} }, edits: {}, name: "" };
  return storedList("forms").find((form) => isLikeSample(form, sample) && form.origin === origin);
}

/** @param {string} origin */
function formsOtherThan(origin) {
  return storedList("forms").filter((form) => form?.origin !== origin);
}

/** @param {RulesForm} form */
function keepForm(form) {
  writeStored("forms", [form, ...formsOtherThan(form.origin)]);
}

/** @param {RulesForm} form */
function dropForm({ origin }) {
  writeStored("forms", formsOtherThan(origin));
}
