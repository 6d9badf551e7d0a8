// The form for a turn that is entered as its total.
import { diceOf } from "../game/game.js";
import { checkTotal, isSurprising } from "../game/totals.js";
import { usesOf } from "../game/using.js";
import { readPoints } from "../rules/reading.js";
import { byId, html, inputById } from "../shared/elements.js";
import { inPoints, unlessRefused } from "../shared/words.js";
import { askFirst } from "./dialogs.js";
import { handTicked } from "./dice-view.js";
import { commit, draftOf, gameOf, playing, playStep, sheetOf } from "./play.js";
/** @import { Playing } from "./play.js" */

/** The keypad, by rows. A key with a plus adds so many points, and any other types its digits. */
const KEYS = ["1", "2", "3", "+50", "4", "5", "6", "+100", "7", "8", "9", "+500", "50", "0", "00", "+1,000"];

/** @param {string} sentence  empty for no fault */
function showTotalFault(sentence) {
  byId("total-fault").textContent = sentence;
  byId("total").setAttribute("aria-invalid", String(Boolean(sentence)));
}

/**
 * Give the total that is banked if nothing is typed: the points set aside, or what a turn that is being corrected had.
 * @param {Playing} now
 */
function untypedTotal(now) {
  const { correcting } = now.kept;
  const corrected = correcting && !correcting.inserts ? sheetOf(now).lines[correcting.line].outcome?.bank : null;
  return gameOf(now).turn || (corrected?.total ?? 0);
}

/** @param {Playing} now */
export function drawTotalForm(now) {
  const { rules, turn, straights } = gameOf(now);
  const counted = [turn ? `with the ${inPoints(turn)} so far` : "", rules.straight ? "without any secure straight" : ""];
  byId("total-label").textContent = ["Points for the whole turn", ...counted.filter(Boolean)].join(", ");
  inputById("total").value = draftOf(now).total;
  inputById("total").placeholder = inPoints(untypedTotal(now));
  byId("straight").hidden = !rules.straight;
  byId("straight").textContent = `${straights ? "Another" : "Secure"} straight: add ${inPoints(rules.straight)} to the score now`;
  byId("note-use").hidden = usesOf(gameOf(now)) < 1;
  byId("note-use").textContent = `Note a use of ${diceOf(gameOf(now)).badge.title}`;
  byId("total-note").hidden = !rules.hasInstantWin;
  showTotalFault("");
}

/**
 * Read the typed total and act on it, or mark what is wrong with it.
 * @param {(points: number, now: Playing) => void} act
 */
function withTotal(act) {
  const now = playing;
  if (!now) return;
  const typed = draftOf(now).total;
  const step = diceOf(gameOf(now)).badge.turnPercent === 100 ? undefined : 1; // a Warlord's total is rounded down when it is banked
  unlessRefused(() => act(typed.trim() ? readPoints(typed, step) : untypedTotal(now), now), ({ message }) => showTotalFault(message));
}

/**
 * Bank the typed total.
 * @param {number} hand  that is left, under piggybacking
 */
export function bankTotal(hand) {
  withTotal((points, now) => {
    // Only a Warlord's use leads off the grid, so the player need not note it.
    if (points % gameOf(now).rules.step > 0 && usesOf(gameOf(now)) > 0) playStep({ kind: "use" });
    const game = gameOf(now);
    const total = { kind: /** @type {const} */ ("total"), points, hand };
    checkTotal(game, total);
    if (!isSurprising(game, points)) playStep(total);
    else askFirst(`${inPoints(points)} in one turn, for ${game.names[game.mover]}?`, "Yes, bank it").then((agrees) => agrees && playStep(total));
  });
}

/** @param {string} text */
function typeTotal(text) {
  if (playing) draftOf(playing).total = text;
  commit();
}

/** @param {string} key  of the keypad */
function pressKeypad(key) {
  if (key.startsWith("+")) withTotal((points) => typeTotal(inPoints(points + readPoints(key))));
  else typeTotal(inputById("total").value.replaceAll(",", "") + key);
}

export function wireTotalForm() {
  byId("keypad").replaceChildren(...KEYS.map((key) => html("button", { type: "button", "data-key": key, click: () => pressKeypad(key) }, key)));
  byId("erase").onclick = () => typeTotal(inputById("total").value.replaceAll(",", "").slice(0, -1));
  byId("straight").onclick = () => playStep({ kind: "straight" });
  byId("note-use").onclick = () => playStep({ kind: "use" });
  byId("total").oninput = () => typeTotal(inputById("total").value);
  byId("total-form").onsubmit = (event) => {
    event.preventDefault();
    if (playing) bankTotal(handTicked(diceOf(gameOf(playing))));
  };
}
