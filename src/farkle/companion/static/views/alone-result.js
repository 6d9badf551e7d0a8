// Draw how a game ended for a player who is alone.
import { NOBODY } from "../game/ending.js";
import { highScoresOf, isForRecord, scoreToBeat } from "../game/high-scores.js";
import { html } from "../shared/elements.js";
import { inPoints } from "../shared/words.js";
import { drawEnd } from "./play-view.js";
/** @import { Game } from "../game/game.js" */
/** @import { KeptGame } from "../game/keeping.js" */

/**
 * Say whether the score is a new record, and whether it passes the score to beat.
 * @param {KeptGame} kept
 * @param {Game} game  which is over
 * @param {() => void} again
 */
export function drawResultAlone({ id, start }, { rules, names, seats: [{ score }], winners, outcome }, again) {
  const [record] = highScoresOf(names[0], start.rules, id);
  const wasAgainstRecord = record === scoreToBeat(rules);
  const goal = `${wasAgainstRecord ? "your record of " : ""}${inPoints(scoreToBeat(rules))}`;
  const said = [`${inPoints(score)} ${winners[0] === NOBODY ? "does not beat" : "beats"} ${goal}.`];
  if (outcome?.winsAtOnce) said[0] = `An instant win, on ${inPoints(score)}.`;
  let headline = score > record ? "A new record!" : "No new record";
  if (!isForRecord(start)) {
    headline = "Game over";
    said.push("Only a person’s game from its very start can set a record.");
  } else if (record === undefined) {
    headline = "Your first record!";
  } else if (!wasAgainstRecord) {
    said.push(`Your record ${score > record ? "was" : "is"} ${inPoints(record)}.`);
  }
  drawEnd(headline, html("p", {}, said.join(" ")), again);
}
