// The Menu of a game: its settings, its rules, a link to it, and saving it as a file.
import { whyNoAdvice } from "../game/ending.js";
import { diceOf, stateOf } from "../game/game.js";
import { recordOf } from "../game/record.js";
import { gameAfter, gameOn } from "../game/sheet.js";
import { rulesTitle } from "../rules/known-rules.js";
import { shareRules } from "../rules/share/share-view.js";
import { linkTo } from "../rules/start/links.js";
import { describeRules } from "../rules/wording.js";
import { byId, inputById, rulesInWords, saveAsFile } from "../shared/elements.js";
import { unlessRefused } from "../shared/words.js";
import { isWhole } from "../solver/dice.js";
import { dialogById } from "./dialogs.js";
import { playing, sheetOf } from "./play.js";
import { openSeating } from "./seating-view.js";
/** @import { Playing } from "./play.js" */

/**
 * Write the address of the position that the game has come to.
 * @param {Playing} now
 */
function addressOf(now) {
  const { start, roll } = now.kept;
  const { current } = sheetOf(now);
  const holds = current.steps.flatMap((made) => (made.kind === "move" ? [made.keep] : []));
  return new URL(`?${linkTo(stateOf(gameAfter(current)), roll, start.rules, start.rulesName, holds)}`, location.href).href;
}

/**
 * Save the game as a file for `farkle review`, and say what the file lacks.
 * @param {Playing} now
 */
function saveRecord(now) {
  const save = () => {
    const { text, lack } = recordOf(now.kept, sheetOf(now));
    const name = `farkle-${(now.kept.began ?? "game").slice(0, 16).replace(/[T:]/g, "-")}.jsonl`;
    saveAsFile(name, text, "application/jsonl");
    return `On a computer, run: farkle review ${name}${lack && `\n${lack}`}`;
  };
  byId("record-note").textContent = unlessRefused(save, ({ message }) => message);
}

function openMenu() {
  if (!playing) return;
  const now = playing;
  const { rules, rulesName } = now.kept.start;
  byId("menu-rules-name").textContent = rulesTitle(rulesName);
  byId("menu-rules").replaceChildren(...rulesInWords(describeRules(rules)));
  byId("menu-share").onclick = () => shareRules(rules, rulesName);
  const game = gameOn(sheetOf(now));
  const isRollingAgain = game.fixedDice !== "" && !isWhole(diceOf(game), game.hand, now.kept.roll); // a link cannot say which dice stay
  byId("link-field").hidden = game.winners.length > 0 || whyNoAdvice(game) !== "" || isRollingAgain;
  if (!byId("link-field").hidden) inputById("link").value = addressOf(now);
  byId("save-record").onclick = () => saveRecord(now);
  byId("record-note").textContent = "";
  byId("hide-advice-field").hidden = Boolean(now.kept.start.rollsDice);
  byId("open-seating").onclick = () => {
    dialogById("menu").close();
    openSeating(sheetOf(now));
  };
  dialogById("menu").showModal();
}

/** Open the Menu at its table of points. */
export function showRules() {
  openMenu();
  byId("menu-rules").closest("details")?.setAttribute("open", "");
  byId("menu-rules").scrollIntoView();
}

export function wireMenu() {
  byId("open-menu").onclick = openMenu;
  byId("link").onfocus = () => inputById("link").select();
}
