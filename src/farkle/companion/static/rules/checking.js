// Ask the solver what only it can tell of some rules: whether they can be played, and whether there will be advice.
import { TOO_LARGE_FOR_ADVICE } from "../shared/too-large.js";
import { SITE } from "../solver-data.js";
import { refusalOf } from "../solver/sources.js";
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
  const said = cameWithPage ? "" : ((await refusalOf(json)) ?? "");
  return said.startsWith(TOO_LARGE_FOR_ADVICE) ? { refusal: "", warning: said } : { refusal: said, warning: "" };
}
