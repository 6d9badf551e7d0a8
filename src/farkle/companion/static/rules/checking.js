// Ask the solver what only it can tell of some rules: whether they can be played, and whether there will be advice.
import { Refusal } from "../shared/words.js";
import { SITE } from "../solver-data.js";
import { adviser } from "../solver/sources.js";
import { isSameJson } from "./dice-names.js";
import { shippedRules } from "./known-rules.js";
import { rulesId } from "./rules-id.js";
/** @import { RulesJson } from "./types.js" */

/**
 * Give the reason why nobody can play by some rules, and the warning that they get no advice. Either may be empty.
 * @param {RulesJson} json
 */
export async function checkRules(json) {
  const cameWithPage = SITE.tables.includes(rulesId(json)) || shippedRules().some(({ rules }) => isSameJson(rules, json));
  try {
    return { refusal: "", warning: cameWithPage ? "" : await adviser().ask("check", json) };
  } catch (error) {
    // A browser that cannot run the worker can still keep score.
    return { refusal: error instanceof Refusal ? error.message : "", warning: "" };
  }
}
