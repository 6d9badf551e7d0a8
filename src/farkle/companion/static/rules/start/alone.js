// Set up a game for one player: the chosen rules played in rounds, and the score to beat.
import { highScoresOf } from "../../game/high-scores.js";
import { RULEBOOK } from "../../rulebook.js";
import { inPoints, Refusal, unlessRefused } from "../../shared/words.js";
import { rulesFrom } from "../../solver/rules.js";
import { medianScore } from "../../solver/sources.js";
import { USUAL_ROUNDS } from "../form/answers.js";
import { readPoints, readRules } from "../reading.js";
import { leastAfter } from "../wording.js";
import { entrantName, matchRules } from "./entries.js";
/** @import { Faults } from "../faults.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Setup } from "./entries.js" */

/**
 * Make some rules into a game of rounds, or throw a `Refusal`. A penalty's floor is lowered out of reach if it must be.
 * @param {RulesJson} json
 */
function inRounds(json) {
  const rounds = json.rounds ?? USUAL_ROUNDS;
  const floor = Math.min(json.penalty?.floor ?? 0, leastAfter(json, rounds));
  const { least } = RULEBOOK.keys.penalty.keys.floor;
  if (floor < least) throw new Refusal(`Their penalty could take a score below ${inPoints(least)}.`);
  return readRules({ ...json, ending: "rounds", rounds, penalty: json.penalty && { ...json.penalty, floor } });
}

/**
 * Read a score to beat, and give the least score that beats it. A target cannot be below the opening.
 * @param {RulesJson} json
 * @param {string} typed
 */
function readTargetAlone({ opening }, typed) {
  const { least, most } = RULEBOOK.keys.target;
  const target = readPoints(typed) + RULEBOOK.step;
  if (target > Number(most)) throw new Refusal(`This must be below ${inPoints(Number(most))}.`);
  return Math.max(target, opening, least);
}

/**
 * Give the rules of a game alone. They are null if they cannot be played in rounds, or the score to beat is at fault.
 * @param {RulesJson} chosen  with any dice that were picked
 * @param {string} typed  the score to beat; if it is empty, the target stays as it is
 * @returns {{json: RulesJson | null, faults: Faults}}
 */
export function rulesAlone(chosen, typed) {
  /** @type {Faults} */
  const faults = new Map();
  const json = unlessRefused(() => inRounds(chosen), ({ message }) => {
    faults.set("rules", `These rules cannot be played alone, in rounds. ${message}`);
    return null;
  });
  if (!json || !typed.trim()) return { json, faults };
  const read = () => ({ json: { ...json, target: readTargetAlone(json, typed) }, faults });
  return unlessRefused(read, ({ message }) => ({ json: null, faults: faults.set("scoreToBeat", message) }));
}

/**
 * Fill in the score to beat, unless the player has named one: their record, or else what perfect play reaches half the time.
 * Where the solver cannot tell that, it is the rules' own target.
 * @param {Setup} setup
 * @returns {Promise<Setup>}
 */
export async function withScoreToBeat(setup) {
  const { json } = matchRules(setup);
  if (!json || setup.scoreToBeat?.trim()) return setup;
  const [best] = highScoresOf(entrantName(setup, 0), json);
  const score = best ?? (await medianScore(rulesFrom(json)).catch(() => null));
  // A score that was set by hand may lie between two steps.
  return score === null ? setup : { ...setup, scoreToBeat: inPoints(Math.floor(score / RULEBOOK.step) * RULEBOOK.step) };
}
