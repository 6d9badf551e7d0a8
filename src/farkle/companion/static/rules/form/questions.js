// Lay out the rules form's questions in steps, in the order of a printed sheet, with the rare ones folded away.
import { html } from "../../shared/elements.js";
import { briefValue } from "../changes.js";
import { ruleKey } from "../reading.js";
import { isAsked } from "./answers.js";
import { largeSetsField, ruleField } from "./fields.js";
/** @import { Asking } from "./fields.js" */
/** @import { RulesForm } from "./form.js" */

/** The name of each step. The last has no questions, and reads the rules back. */
export const FORM_STEPS = ["Game", "Scoring", "Combos", "Turns", "Check"];

const inScoring = (/** @type {string[]} */ ...keys) => keys.map((key) => `scoring.${key}`);

/** @type {{step: number, title: string, isFolded?: boolean, paths: string[]}[]} */
const QUESTION_GROUPS = [
  { step: 0, title: "Change whatever differs", paths: ["dice", "target", "opening", "ending", "rounds"] },
  { step: 1, title: "Singles and sets", paths: inScoring("one", "five", "triples", "four_of_a_kind", "five_of_a_kind", "six_of_a_kind") },
  {
    step: 2,
    title: "Clear any that your sheet does not have",
    paths: inScoring("straight", "low_straight", "high_straight", "three_pairs", "four_and_pair", "two_triples", "full_house", "nothing", "custom"),
  },
  { step: 3, title: "Rolling and banking", paths: ["min_bank", "roll_hot_dice", "must_hold_all", "penalty"] },
  {
    step: 3,
    title: "Piggybacking, the last die, and rarer rules",
    isFolded: true,
    paths: [
      ...["piggyback", "last_die_tries", "extend_sets", "two_fives", "confirm", "bank_with_dice", "must_catch_up"],
      ...["secure_straight", "split_sets", "head_starts", "score_cap", "dice_sets", "wild_jokers", "badges"],
    ],
  },
];

/** @type {Record<string, string>} What is said below a field. */
const QUESTION_NOTES = {
  target: "For “more than 10,000”, write 10,050.",
  rounds: "The highest score wins. “Play to” then counts only for a player who is alone.",
  opening: "The least for a player’s first score, in one turn.",
  "scoring.five": "If a 1 is 10 on your sheet, copy its figures as they are. The last step offers to multiply them all by ten.",
  "scoring.five_of_a_kind": "Write points, or 2x for twice the triple, or win.",
  "scoring.four_and_pair": "If this counts as three pairs, give it the same points.",
  "scoring.full_house": "Three of a kind and a pair.",
  "scoring.nothing": "Some sheets give points for this, such as 500, in place of a farkle.",
  "scoring.custom": "Write the dice, like 122333. A letter is any face, so 1aa is a 1 with any other pair.",
  bank_with_dice: "For a rule like “you may stop only with two dice or fewer left”.",
  dice_sets: "For one wild die, with a joker in place of its 1, write Devil's head and tick the next box.",
  badges: "The first player’s and the second’s, like Gold Warlord/none. For one match, pick them on the start screen instead.",
};

const RULES_NOT_ASKED =
  "There is no way to enter bumping another player back, zones to jump out of, " +
  "doubling a turn, or cards. Leave such a rule out, and when it comes up set the scores under Menu > Players and scores. The advice does not know of it.";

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
 * Draw the questions of every step, so that a fault can be found on any. A fold is open if it has a rule that is in use.
 * @param {RulesForm} form
 * @param {Asking} asking
 * @param {number} shown  the step that is not hidden
 */
export function questionsPage(form, asking, shown) {
  const onStep = (/** @type {number} */ step) => ({ "data-step": step, hidden: step !== shown });
  const groups = QUESTION_GROUPS.map(({ step, title, isFolded, paths }, group) => {
    const asked = paths.filter((path) => isAsked(asking.answers, path));
    const fields = asked.flatMap((path) => [
      path === "scoring.four_of_a_kind" ? largeSetsField(asking) : "",
      ruleField(asking, path),
      QUESTION_NOTES[path] ? html("p", { class: "note" }, QUESTION_NOTES[path]) : "",
    ]);
    if (!isFolded) return html("section", onStep(step), html("h3", {}, title), ...fields);
    const id = `rule-group-${group}`;
    const open = Boolean(document.getElementById(id)?.hasAttribute("open")) || paths.some((path) => isInUse(form, path));
    return html("details", { id, open, ...onStep(step) }, html("summary", {}, title), ...fields);
  });
  return [...groups, html("details", onStep(3), html("summary", {}, "A rule of ours is not here"), html("p", { class: "note" }, RULES_NOT_ASKED))];
}
