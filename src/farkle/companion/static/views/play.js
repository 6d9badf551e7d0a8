// Run the game that is in play: enter its steps, correct its turns, and undo and redo both.
import { isRolledByPage, strategyToMove } from "../game/computers.js";
import { diceOf, diceToTap, stateOf } from "../game/game.js";
import { standingOf } from "../game/keeping.js";
import { isDecision } from "../game/review.js";
import { afterEntry, enteredAnew, firstStepsOfCorrection, gameAfter, gameOn, hasEnded, withCorrectingStep } from "../game/sheet.js";
import { isChangedRoll, placesToRoll, trimmedRoll, usesOf } from "../game/using.js";
import { byId, die, html, inputById } from "../shared/elements.js";
import { inPoints } from "../shared/words.js";
import { canShow, isMixed, isWhole, signOf, SIGNS, UNTAPPED } from "../solver/dice.js";
import { remembered } from "../solver/rules.js";
import { groupOf } from "../solver/scoring.js";
import { step } from "../solver/step.js";
import { holdsOf, triesLeft } from "../solver/turn.js";
import { askForAdvice, watchAdvice } from "./asking.js";
import { keepAwake } from "./device.js";
import { askFirst, dialogById } from "./dialogs.js";
import { drawBankButtons, drawTray, nextPlace, untickDiceLeft } from "./dice-view.js";
import { wireMenu } from "./menu.js";
import { correctionCalled, drawCorrecting, drawTurn } from "./play-view.js";
import { pressRollingKey, stopAutoPlay, wireRolling } from "./rolling.js";
import { drawScoreSheet, openScoreSheet } from "./score-sheet.js";
import { bankTotal, drawTotalForm, wireTotalForm } from "./total-form.js";
/** @import { Step } from "../game/game.js" */
/** @import { Correcting, KeptGame } from "../game/keeping.js" */
/** @import { Entry, Sheet } from "../game/sheet.js" */

/**
 * @typedef {object} Playing
 * @property {KeptGame} kept
 * @property {Sheet[]} sheets  at the start and after each entry
 * @property {() => void} save
 * @property {() => void} again  sets up the next game
 * @property {() => void} againAlone  starts the next game of a player who is alone
 */

/** @type {Playing | null} */
export let playing = null;

/** @param {Playing} now */
export function sheetOf({ sheets }) {
  return sheets[sheets.length - 1];
}

/**
 * Find the game that is on screen.
 * @param {Playing} now
 */
export function gameOf(now) {
  const { correcting } = now.kept;
  if (!correcting) return gameOn(sheetOf(now));
  // The same steps must give the same object, or its advice would be asked for again.
  return remembered(correcting.steps, "game", () => gameAfter(enteredAnew(sheetOf(now).lines[correcting.line], correcting.steps)));
}

/**
 * Find where the dice and the total are noted while they are being entered.
 * @param {Playing} now
 */
export function draftOf(now) {
  return now.kept.correcting ?? now.kept;
}

/**
 * Whether the mover's turns are entered as a total.
 * @param {Playing} now
 */
function isByTotal(now) {
  const { ids, mover } = gameOf(now);
  return draftOf(now).byTotal.includes(ids[mover]);
}

/**
 * Have the mover's turns entered as a total, or by their dice.
 * @param {Playing} now
 * @param {boolean} byTotal
 * @param {number[]} followers  the ids of other players who do the same
 */
function setByTotal(now, byTotal, followers = []) {
  const { ids, mover } = gameOf(now);
  const draft = draftOf(now);
  draft.byTotal = ids.filter((id) => (id === ids[mover] || followers.includes(id) ? byTotal : draft.byTotal.includes(id)));
}

/**
 * Find the last entry that a person chose to make, which is where Undo goes back to. It is -1 if there is none.
 * @param {Playing} now
 */
export function lastByAPerson({ kept: { start, entries }, sheets }) {
  for (let place = entries.length - 1; place >= 0; place--) {
    const [entry, game] = [entries[place], gameOn(sheets[place])];
    if (entry.kind === "seating" || entry.kind === "correction") return place;
    const isRolledFarkle = entry.kind === "farkle" && start.rollsDice && !isDecision(game, entry);
    if (!isRolledFarkle && !strategyToMove(start, game)) return place;
  }
  return -1;
}

/**
 * Whether a person has begun to enter a roll or a total.
 * @param {Playing} now
 */
function hasEntered(now) {
  const { roll, total } = draftOf(now);
  return (roll !== gameOf(now).fixedDice || total !== "") && !isRolledByPage(now.kept.start, gameOf(now));
}

/** The switches of a game, by the ids of their tick boxes. */
const SETTINGS = /** @type {const} */ ([["hide-advice", "hidesAdvice"], ["tutor", "tutor"], ["auto-play", "autoPlay"]]);

/** Draw the game. */
function drawGame() {
  if (!playing) return;
  const { kept } = playing;
  const { correcting } = kept;
  const [game, draft] = [gameOf(playing), draftOf(playing)];
  let entry = isByTotal(playing) && !game.fixedDice ? "total" : "dice";
  if (game.offer) entry = "reply";
  if (isRolledByPage(kept.start, game)) entry = "rolled";
  if (game.winners.length) entry = "none";
  stopAutoPlay();
  for (const [id, setting] of SETTINGS) inputById(id).checked = kept[setting];
  byId("tutor-field").hidden = !kept.start.rollsDice;
  byId("auto-play-field").hidden = !kept.start.strategies?.some(Boolean);
  byId("redo").hidden = Boolean(kept.start.rollsDice);
  byId("play").dataset.entry = entry;
  byId("switch").textContent = isByTotal(playing) ? "Tap the dice" : "Enter a total";
  inputById("switch").disabled = game.fixedDice !== "";
  inputById("farkle").disabled = isChangedRoll(game);
  inputById("undo").disabled = !correcting && lastByAPerson(playing) < 0 && !hasEntered(playing);
  inputById("redo").disabled = Boolean(correcting) || !kept.undone.length;
  drawCorrecting(playing);
  const latest = correcting ? undefined : kept.entries.at(-1);
  drawTurn(game, latest?.kind === "correction" ? correctionCalled(sheetOf(playing), latest) : game.announcements);
  drawTotalForm(playing);
  drawScoreSheet(playing);
  drawTray(game, draft.roll, takeDieBack);
  askForAdvice(playing);
  keepAwake(!game.winners.length);
}

/** Keep a change, and show it. A roll begins with any dice that a use has fixed. */
export function commit() {
  if (playing) draftOf(playing).roll ||= gameOf(playing).fixedDice;
  playing?.save();
  drawGame();
}

/**
 * Note that the sheet has another entry, or one fewer.
 * @param {Playing} now
 */
function sheetChanged(now) {
  Object.assign(now.kept, { standing: standingOf(gameOn(sheetOf(now))), review: null });
}

/**
 * Make an entry on the sheet. Throws a `Refusal`, and changes nothing, if the rules forbid it.
 * @param {Entry} entry
 */
export function enter(entry) {
  if (!playing) return;
  const { kept } = playing;
  const before = gameOn(sheetOf(playing));
  playing.sheets.push(afterEntry(sheetOf(playing), entry));
  kept.entries.push(entry);
  if (entry.kind === "correction") kept.correcting = null;
  // An entry that repeats the one that was undone leaves the rest to be redone.
  if (JSON.stringify(kept.undone.pop()) !== JSON.stringify(entry)) kept.undone = [];
  sheetChanged(playing);
  const after = gameOn(sheetOf(playing));
  if (before.ids.every((id) => kept.byTotal.includes(id))) kept.byTotal = [...new Set([...kept.byTotal, ...after.ids])]; // whoever joins follows
  const isSameTurn = after.turns === before.turns && after.ids[after.mover] === before.ids[before.mover] && !after.winners.length;
  const isSameRoll = isSameTurn && after.hand === before.hand && after.fixedDice === before.fixedDice && !after.offer;
  if (!isSameRoll || !["seating", "correction", "straight", "use"].includes(entry.kind)) Object.assign(kept, { roll: "", total: "" });
  commit();
}

/**
 * Play a step of the turn that is on screen. Throws a `Refusal`, and changes nothing, if the rules forbid it.
 * @param {Step} step
 */
export function playStep(step) {
  if (!playing) return;
  const { correcting } = playing.kept;
  if (correcting) playCorrectingStep(playing, correcting, step);
  else enter(step);
  untickDiceLeft();
}

/**
 * Play a step of the turn that is being corrected, and enter the correction if that ends the turn.
 * @param {Playing} now
 * @param {Correcting} correcting
 * @param {Step} step
 */
function playCorrectingStep(now, correcting, step) {
  const line = sheetOf(now).lines[correcting.line];
  const steps = withCorrectingStep(line, correcting.steps, step);
  if (hasEnded(enteredAnew(line, steps))) {
    enter({ kind: "correction", line: correcting.line, steps, inserts: correcting.inserts || undefined });
  } else {
    Object.assign(correcting, { steps, roll: "", total: ["straight", "use"].includes(step.kind) ? correcting.total : "" });
    commit();
  }
}

/**
 * Put an earlier turn on screen, to be entered anew.
 * @param {number} place  of its line
 */
export function beginCorrection(place) {
  if (!playing) return;
  const line = sheetOf(playing).lines[place];
  playing.kept.correcting = { line: place, steps: firstStepsOfCorrection(line), roll: "", total: "", byTotal: [line.player] };
  commit();
}

/** Switch between correcting a turn and inserting a forgotten one, which has none of the other's secure straights. */
function switchInserting() {
  const correcting = playing?.kept.correcting;
  if (!playing || !correcting) return;
  correcting.inserts = !correcting.inserts;
  Object.assign(correcting, { roll: "", steps: correcting.inserts ? [] : firstStepsOfCorrection(sheetOf(playing).lines[correcting.line]) });
  commit();
}

function cancelCorrection() {
  if (playing) playing.kept.correcting = null;
  commit();
}

/**
 * Put what a step had entered back on screen, now that it has been undone.
 * @param {Playing} now
 * @param {Entry} entry
 */
function redraft(now, entry) {
  const draft = draftOf(now);
  if (entry.kind === "total") draft.total = inPoints(entry.points);
  if (entry.kind === "move" || entry.kind === "farkle") draft.roll = entry.roll;
  if (draft.total || draft.roll) setByTotal(now, entry.kind === "total");
}

/** Clear what has been entered for this roll. If there is nothing, go back to just before the last entry that a person made. */
function undo() {
  if (!playing) return;
  const { kept, sheets } = playing;
  const { correcting } = kept;
  const draft = draftOf(playing);
  const [hadDraft, place] = [hasEntered(playing), lastByAPerson(playing)];
  Object.assign(draft, { roll: "", total: "" });
  let entry = correcting ? correcting.steps.at(-1) : kept.entries[place];
  if (hadDraft) entry = undefined;
  if (entry && correcting) {
    correcting.steps = correcting.steps.slice(0, -1);
  } else if (entry) {
    kept.undone.push(...kept.entries.splice(place).reverse());
    sheets.splice(place + 1);
    sheetChanged(playing);
  } else if (!hadDraft) {
    kept.correcting = null;
  }
  if (entry) redraft(playing, entry);
  commit();
}

function redo() {
  const entry = playing?.kept.undone.at(-1);
  if (!playing || !entry) return;
  Object.assign(playing.kept, { roll: "", total: "" });
  enter(entry);
}

/**
 * Put a sign at a place in the roll.
 * @param {Playing} now
 * @param {number} place
 * @param {string} sign
 */
function setSign(now, place, sign) {
  const draft = draftOf(now);
  draft.roll = trimmedRoll(draft.roll.slice(0, place) + sign + draft.roll.slice(place + 1));
  commit();
}

/**
 * Have the next die of the roll show a face, if it has that face.
 * @param {string} face
 */
function tapDie(face) {
  if (!playing) return;
  const game = gameOf(playing);
  const [set, place] = [diceOf(game), nextPlace(draftOf(playing).roll)];
  if (place >= diceToTap(game)) return;
  const kind = set.hands[game.hand - 1].kinds[place];
  if (canShow(set, kind, face)) setSign(playing, place, signOf(set, kind, face));
}

/**
 * Take a die out of the roll. Where the dice differ or a use has fixed some, the others stay in their places.
 * @param {number} place
 */
function takeDieBack(place) {
  if (!playing) return;
  const game = gameOf(playing);
  setSign(playing, place, isMixed(diceOf(game)) || game.fixedDice ? UNTAPPED : "");
}

/** @param {Playing} now */
function takeLastDieBack(now) {
  const tapped = placesToRoll(gameOf(now)).filter((place) => (draftOf(now).roll[place] ?? UNTAPPED) !== UNTAPPED);
  if (tapped.length) takeDieBack(tapped[tapped.length - 1]);
}

/** End the turn with a farkle. Ask first if what has been tapped in scores, a total has been typed, or a badge could roll it again. */
async function pressFarkle() {
  if (!playing) return;
  const game = gameOf(playing);
  const state = stateOf(game);
  const { roll, total } = draftOf(playing);
  const isRolled = isWhole(diceOf(game), game.hand, roll);
  const faces = [...roll.replaceAll(UNTAPPED, "")].map((sign) => SIGNS.indexOf(sign) + 1);
  const { badge } = diceOf(game);
  const scores = (isRolled ? holdsOf(state, roll) : step(game.rules, game.memory, groupOf(faces), badge)).length > 0;
  const mayRevive = badge.effect === "revive" && usesOf(game) > 0 && !isByTotal(playing);
  let doubt = isRolled && triesLeft(state) > 1 ? "The last die has another try." : "";
  if (mayRevive && !isRolled) doubt = `${badge.title} could roll it again: tap the dice to see whether that pays.`;
  if (scores) doubt = "The dice that you tapped in do score.";
  if (/[1-9]/.test(total)) doubt = `You entered ${total.trim()}.`;
  if (doubt && !(await askFirst(`${doubt} Is it a farkle all the same?`, "Yes, a farkle"))) return;
  playStep({ kind: "farkle", roll: isRolled && !doubt ? roll : "" });
}

/** Switch the mover between tapping dice and entering totals, for their later turns too. Whoever has not played yet follows. */
function switchEntry() {
  if (!playing) return;
  const { lines } = sheetOf(playing);
  const followers = gameOf(playing).ids.filter((id) => !lines.some(({ player }) => player === id));
  setByTotal(playing, !isByTotal(playing), followers);
  Object.assign(draftOf(playing), { roll: "", total: "" });
  commit();
}

/**
 * Take the digits and J as dice, Backspace as taking the last one back, and Enter as the best move.
 * @param {KeyboardEvent} event
 */
function pressKey(event) {
  if (!playing || document.querySelector("dialog[open]")) return;
  if (event.repeat && event.key === "Enter") event.preventDefault(); // or a key that is held would press on and on
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const { entry } = byId("play").dataset;
  if (entry === "rolled") pressRollingKey(event);
  if (entry === "total" && /^\d$/.test(event.key)) byId("total").focus();
  if (entry === "dice" && /^[1-6j]$/i.test(event.key)) tapDie(event.key.toLowerCase());
  if (entry === "dice" && event.key === "Backspace") takeLastDieBack(playing);
  if ((entry === "dice" || entry === "reply") && event.key === "Enter" && event.target === document.body) {
    /** @type {HTMLElement | null} */ (document.querySelector("#advice :is(.best, .primary)"))?.click();
  }
}

/** Make the game's fixed buttons work. */
export function wirePlay() {
  const faces = [..."123456"].map((face) =>
    html("button", { type: "button", "aria-label": `Add a ${face}`, click: () => tapDie(face) }, die(face)),
  );
  byId("faces").replaceChildren(...faces);
  byId("farkle").onclick = pressFarkle;
  byId("switch").onclick = switchEntry;
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("cancel-correction").onclick = cancelCorrection;
  byId("inserts").onchange = switchInserting;
  byId("open-sheet").onclick = openScoreSheet;
  for (const [id, setting] of SETTINGS) {
    byId(id).onchange = () => {
      if (playing) playing.kept[setting] = inputById(id).checked;
      commit();
    };
  }
  addEventListener("keydown", pressKey);
  for (const moment of ["visibilitychange", "click"]) {
    document.addEventListener(moment, () => keepAwake(playing !== null && !gameOf(playing).winners.length));
  }
  wireTotalForm();
  wireRolling();
  wireMenu();
}

/**
 * Put a game on screen.
 * @param {Playing} opened
 */
export function openGame(opened) {
  playing = opened;
  drawBankButtons(gameOf(opened).rules, bankTotal);
  watchAdvice(opened);
  drawGame();
}

export function closeGame() {
  playing = null;
  keepAwake(false);
  stopAutoPlay();
  for (const id of ["menu", "sheet", "seating", "ask"]) dialogById(id).close();
}
