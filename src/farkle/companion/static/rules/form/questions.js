// Lay out the rules form's questions in the order of a printed sheet, with the rare ones folded away.
import { html } from "../../shared/elements.js";
import { briefValue } from "../changes.js";
import { ruleKey } from "../reading.js";
import { canBeRolled } from "../wording.js";
import { largeSetsField, ruleField } from "./fields.js";
/** @import { Asking } from "./fields.js" */
/** @import { RulesForm } from "./form.js" */

/** @type {{title: string, isFolded?: boolean, paths: string[]}[]} */
const QUESTION_GROUPS = [
  { title: "The game", paths: ["dice", "target", "ending"] },
  { title: "A turn", paths: ["opening", "min_bank", "roll_hot_dice", "must_hold_all", "penalty"] },
  {
    title: "What scores",
    paths: [
      ...["one", "five", "triples", "four_of_a_kind", "five_of_a_kind", "six_of_a_kind"],
      ...["straight", "low_straight", "high_straight", "three_pairs", "four_and_pair", "two_triples"],
    ].map((key) => `scoring.${key}`),
  },
  { title: "Full house, and other combinations", isFolded: true, paths: ["scoring.full_house", "scoring.nothing", "scoring.custom"] },
  {
    title: "Piggybacking, the last die, and rarer rules",
    isFolded: true,
    paths: [
      ...["piggyback", "last_die_tries", "extend_sets", "two_fives", "confirm", "bank_with_dice", "must_catch_up"],
      ...["secure_straight", "split_sets", "head_starts", "score_cap", "dice_sets", "wild_jokers"],
    ],
  },
];

/** @type {Record<string, string>} What is said below a field. */
const QUESTION_NOTES = {
  target: "For “more than 10,000”, write 10,050.",
  opening: "The least for a player’s first score, in one turn.",
  "scoring.five": "If a 1 is 10 on your sheet, multiply all its points by ten.",
  "scoring.five_of_a_kind": "Write points, or 2x for twice the triple, or win.",
  "scoring.four_and_pair": "If this counts as three pairs, give it the same points.",
  "scoring.full_house": "Three of a kind and a pair.",
  "scoring.nothing": "Points for a roll of all the dice that would be a farkle.",
  "scoring.custom": "Write the dice, like 122333. A letter is any face, so aabb is two pairs.",
  dice_sets: "For one die whose 1 is wild, write 1-1-1-1-1-1j and tick the next box.",
};

const RULES_NOT_ASKED =
  "There is no way to enter a play-off, bumping another player back, a fixed number of rounds, zones to jump out of, " +
  "doubling a turn, or cards. Leave such a rule out; the advice may be wrong where it matters.";

/**
 * Whether the rules that the form starts from use a key, or the player has answered it.
 * @param {RulesForm} form
 * @param {string} path
 */
function isInUse({ from, edits }, path) {
  const isAnswered = Object.keys(edits).some((edited) => edited === path || edited.startsWith(`${path}.`));
  return isAnswered || briefValue(from.rules, path) !== ruleKey(path)?.default;
}

/**
 * Draw the questions. A fold is open if it has a rule that is in use, so that none is in force unseen.
 * @param {RulesForm} form
 * @param {Asking} asking
 */
export function questionsPage(form, asking) {
  const groups = QUESTION_GROUPS.map(({ title, isFolded, paths }, group) => {
    const asked = paths.filter((path) => canBeRolled(path.replace("scoring.", ""), Number(asking.answers.dice)));
    const fields = asked.flatMap((path) => [
      path === "scoring.four_of_a_kind" ? largeSetsField(asking) : "",
      ruleField(asking, path),
      QUESTION_NOTES[path] ? html("p", { class: "note" }, QUESTION_NOTES[path]) : "",
    ]);
    if (!isFolded) return html("section", {}, html("h3", {}, title), ...fields);
    const id = `rule-group-${group}`;
    const open = Boolean(document.getElementById(id)?.hasAttribute("open")) || paths.some((path) => isInUse(form, path));
    return html("details", { id, open }, html("summary", {}, title), ...fields);
  });
  return [...groups, html("details", {}, html("summary", {}, "A rule of ours is not here"), html("p", { class: "note" }, RULES_NOT_ASKED))];
}
