// Score a few rolls under some rules, for a player to check against their sheet.
import { die, html } from "../../shared/elements.js";
import { putsBack, scoringHolds } from "../../solver/dice.js";
import { rulesFrom } from "../../solver/rules.js";
import { worthInWords } from "../wording.js";
/** @import { RulesJson } from "../types.js" */

/** @type {Record<number, string[]>} By the number of dice. Between them they try each combination that sheets differ on. */
const EXAMPLE_ROLLS = {
  5: ["11523", "11123", "44442", "22222", "12345", "33366", "22346"],
  6: ["115236", "111234", "444423", "222223", "123456", "123455", "223344", "333366", "222333", "223466"],
};

/**
 * Draw each example with the most that it scores. The dice that are not part of that are dimmed.
 * @param {RulesJson} json
 */
export function exampleRolls(json) {
  const rules = rulesFrom({ ...json, dice_sets: null, badges: null });
  const rows = EXAMPLE_ROLLS[json.dice].map((roll) => {
    const holds = scoringHolds(rules, rules.sets[0], json.dice, roll).filter((hold) => !putsBack(hold));
    const [best] = holds.sort((one, other) => Number(other.wins) - Number(one.wins) || other.points - one.points);
    let unmatched = best?.keep ?? "";
    const dice = [...roll].map((face) => {
      const isKept = unmatched.includes(face);
      unmatched = unmatched.replace(face, "");
      return html("span", { class: isKept ? "" : "unused" }, die(face));
    });
    const worth = best ? worthInWords(best.wins ? "win" : best.points) : "Farkle";
    const shown = html("span", { class: "dice", role: "img", "aria-label": [...roll].join(" ") }, ...dice);
    return html("tr", { "data-roll": roll }, html("th", { scope: "row" }, shown), html("td", {}, worth));
  });
  return html("table", { id: "examples" }, html("tbody", {}, ...rows));
}
