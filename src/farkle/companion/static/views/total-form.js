// The form for a turn that is entered as its total.
import { diceOf } from "../game/game.js";
import { checkTotal, isSurprising } from "../game/totals.js";
import { readPoints } from "../rules/reading.js";
import { byId, html, inputById } from "../shared/elements.js";
import { inPoints, Refusal } from "../shared/words.js";
import { askFirst } from "./dialogs.js";
import { handTicked } from "./dice-view.js";
import { commit, draftOf, gameOf, playing, playStep } from "./play.js";
/** @import { Game } from "../game/game.js" */
/** @import { Playing } from "./play.js" */

const QUICK_POINTS = [50, 100, 500, 1000];

/** @param {string} sentence  empty for no fault */
function showTotalFault(sentence) {
  byId("total-fault").textContent = sentence;
  byId("total").setAttribute("aria-invalid", String(Boolean(sentence)));
}

/**
 * @param {Game} game
 * @param {string} typed
 */
export function drawTotalForm({ rules, turn, straights }, typed) {
  const counted = [turn ? `with the ${inPoints(turn)} so far` : "", rules.straight ? "without any secure straight" : ""];
  byId("total-label").textContent = ["Points for the whole turn", ...counted.filter(Boolean)].join(", ");
  inputById("total").value = typed;
  inputById("total").placeholder = inPoints(turn);
  byId("straight").hidden = !rules.straight;
  byId("straight").textContent = `${straights ? "Another" : "Secure"} straight: add ${inPoints(rules.straight)} to the score now`;
  byId("total-note").hidden = !rules.hasInstantWin;
  showTotalFault("");
}

/**
 * Read the typed total and act on it, or mark what is wrong with it. With nothing typed, it is the points set aside.
 * @param {(points: number, now: Playing) => void} act
 */
function withTotal(act) {
  if (!playing) return;
  const typed = draftOf(playing).total;
  try {
    act(typed.trim() ? readPoints(typed) : gameOf(playing).turn, playing);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showTotalFault(error.message);
  }
}

/**
 * Bank the typed total.
 * @param {number} hand  that is left, under piggybacking
 */
export function bankTotal(hand) {
  withTotal((points, now) => {
    const game = gameOf(now);
    const total = { kind: /** @type {const} */ ("total"), points, hand };
    checkTotal(game, total);
    if (!isSurprising(game, points)) playStep(total);
    else askFirst(`${inPoints(points)} in one turn, for ${game.names[game.mover]}?`, "Yes, bank it").then((agrees) => agrees && playStep(total));
  });
}

/** @param {number} more */
function addToTotal(more) {
  withTotal((points, now) => {
    draftOf(now).total = inPoints(points + more);
    commit();
  });
}

export function wireTotalForm() {
  const quick = QUICK_POINTS.map((more) => html("button", { type: "button", click: () => addToTotal(more) }, `+${inPoints(more)}`));
  byId("quick").replaceChildren(...quick);
  byId("straight").onclick = () => playStep({ kind: "straight" });
  byId("total").oninput = () => {
    if (playing) draftOf(playing).total = inputById("total").value;
    commit();
  };
  byId("total-form").onsubmit = (event) => {
    event.preventDefault();
    if (playing) bankTotal(handTicked(diceOf(gameOf(playing))));
  };
}
