// Draw how a game ended for a player who is alone.
import { NOBODY } from "../game/ending.js";
import { highScoresOf, isForRecord, scoreToBeat } from "../game/high-scores.js";
import { html } from "../shared/elements.js";
import { inPoints } from "../shared/words.js";
import { drawEnd } from "./play-view.js";
/** @import { Game } from "../game/game.js" */
/** @import { KeptGame } from "../game/keeping.js" */

/**
 * Say whether a score is a new record: in a headline, and then in a sentence.
 * @param {KeptGame} kept
 * @param {string} name
 * @param {number} score
 */
function recordInWords({ id, start }, name, score) {
  if (!isForRecord(start)) return ["Game over", "Only a person’s game from its very start can set a record."];
  const [best] = highScoresOf(name, start.rules, id);
  if (best === undefined) return ["Your first record!", ""];
  return score > best ? ["A new record!", `The old one was ${inPoints(best)}.`] : ["No new record", `Yours is ${inPoints(best)}.`];
}

/**
 * @param {KeptGame} kept
 * @param {Game} game  which is over
 * @param {() => void} again
 */
export function drawResultAlone(kept, { rules, names, seats: [{ score }], winners, outcome }, again) {
  const [headline, record] = recordInWords(kept, names[0], score);
  let verdict = `${winners[0] === NOBODY ? "does not beat" : "beats"} ${inPoints(scoreToBeat(rules))}`;
  if (outcome?.winsAtOnce) verdict = "is the score at your instant win";
  drawEnd(headline, html("p", {}, `${inPoints(score)} ${verdict}. ${record}`), again);
}
