// Tell a player which rules a link has brought, and how they differ from any of the same name.
import { html } from "../../shared/elements.js";
import { rulesTitle } from "../known-rules.js";
import { describeRules } from "../wording.js";
/** @import { NamedRules, RulesJson } from "../types.js" */

/**
 * List what some rules say that others do not.
 * @param {RulesJson} rules
 * @param {RulesJson} others
 */
function saidOnlyBy(rules, others) {
  const [own, theirs] = [rules, others].map(describeRules).map(({ sentences, scoring }) => [...sentences, ...scoring.map((row) => `${row.join(": ")}.`)]);
  return own.filter((line) => !theirs.includes(line)).join(" ");
}

/**
 * @param {NamedRules} arrived  with the name that they have here
 * @param {NamedRules | undefined} namesake  the rules that had the link's name before it came
 */
export function arrivalNotice(arrived, namesake) {
  const notice = html("div", { id: "arrived", class: "card", role: "status" }, html("b", {}, `Rules have arrived: “${rulesTitle(arrived.name)}”`));
  if (!namesake) return notice;
  const [added, lacking] = [saidOnlyBy(arrived.rules, namesake.rules), saidOnlyBy(namesake.rules, arrived.rules)];
  const compared = added || lacking ? `They differ from your “${rulesTitle(namesake.name)}”, which you still have.` : "You had them already.";
  notice.append(...[compared, added && `Theirs: ${added}`, lacking && `Yours: ${lacking}`].map((words) => html("p", {}, words)));
  return notice;
}
