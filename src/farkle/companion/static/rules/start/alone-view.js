// Draw the part of the start screen that is for a player who is alone.
import { highScoresOf } from "../../game/high-scores.js";
import { RULEBOOK } from "../../rulebook.js";
import { byId, html, inputById, tickBox } from "../../shared/elements.js";
import { inPoints } from "../../shared/words.js";
import { withScoreToBeat } from "./alone.js";
import { chosenRules, entrantName, LONGEST_PLAYER_NAME, matchRules } from "./entries.js";
import { drawChosenRules } from "./rules-view.js";
import { setupField } from "./setup-view.js";
/** @import { Setup } from "./entries.js" */
/** @import { Editing } from "./setup-view.js" */

const HIGH_SCORES_SHOWN = 5;

/** @param {Editing} editing */
export function aloneSection(editing) {
  const { setup, edit } = editing;
  const [entrant] = setup.players;
  const input = (/** @type {{target: HTMLInputElement}} */ { target }) => edit(entrant, { name: target.value }, false);
  const name = { id: "name-0", value: entrant.name, placeholder: "You", maxlength: LONGEST_PLAYER_NAME, autocomplete: "off", input };
  const change = () => edit(setup, { rollsDice: !setup.rollsDice }, true);
  return html(
    "section",
    { class: "card" },
    html("label", { class: "question wide" }, "Name", html("input", name)),
    setupField(editing, "scoreToBeat", "Score to beat", { inputmode: "numeric" }),
    html("p", { id: "alone-note", class: "lead", role: "status" }),
    tickBox({ id: "real-dice", checked: !setup.rollsDice, change }, "I roll real dice"),
  );
}

/**
 * Say which score is to be beaten unless the player names another, and whether the penalty's floor is lowered.
 * @param {Setup} setup
 */
export async function drawScoreToBeat(setup) {
  const unnamed = { ...setup, scoreToBeat: "" };
  const [{ json }, floor] = [matchRules(unnamed), chosenRules(setup)?.rules.penalty?.floor];
  // The note is a new one, so that a late answer about earlier rules goes unseen.
  const note = /** @type {HTMLElement} */ (byId("alone-note").cloneNode());
  byId("alone-note").replaceWith(note);
  inputById("scoreToBeat").placeholder = "";
  if (!json) return;
  const lowered = json.penalty?.floor === floor ? "" : ` In rounds no penalty is cut short, so the lowest score is ${inPoints(json.penalty.floor)}, not ${inPoints(floor)}.`;
  note.textContent = `Working out a score to beat…${lowered}`;
  const { scoreToBeat = "" } = await withScoreToBeat(unnamed);
  if (!note.isConnected) return;
  const [best, ...others] = highScoresOf(entrantName(setup, 0), json).slice(0, HIGH_SCORES_SHOWN).map(inPoints);
  let said = scoreToBeat ? `You have no record under these rules yet. Perfect play reaches ${scoreToBeat} half the time.` : "";
  if (best) said = `Your record is ${best}.${others.length ? ` Next come ${others.join(" · ")}.` : ""}`;
  note.textContent = said + lowered;
  inputById("scoreToBeat").placeholder = scoreToBeat || inPoints(json.target - RULEBOOK.step);
  if (!setup.scoreToBeat?.trim()) drawChosenRules({ ...setup, scoreToBeat });
}
