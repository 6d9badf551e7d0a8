// The Menu of a game: its turns, which can be corrected, its rules, a link to it, and saving it as a file.
import { isLeadBelowTarget } from "../game/ending.js";
import { stateOf } from "../game/game.js";
import { recordOf } from "../game/record.js";
import { gameAfter, gameOn, isInGame, namesOn } from "../game/sheet.js";
import { shareRules } from "../rules/share/share-view.js";
import { linkTo } from "../rules/start/links.js";
import { describeRules } from "../rules/wording.js";
import { byId, html, inputById, rulesInWords, saveAsFile } from "../shared/elements.js";
import { Refusal } from "../shared/words.js";
import { dialogById } from "./dialogs.js";
import { beginCorrection, commit, playing, sheetOf } from "./play.js";
import { openSeating } from "./seating-view.js";
/** @import { Line, Sheet } from "../game/sheet.js" */
/** @import { Playing } from "./play.js" */

/**
 * Say how a turn went, with any change of seating during it.
 * @param {Line} line
 */
export function lineInWords({ games }) {
  const said = games.slice(1).flatMap(({ announcements }) => announcements);
  return said.filter(({ kind }) => !["keep", "hot-dice", "another-try"].includes(kind)).map(({ text }) => text).join(" ");
}

/**
 * List the turns, the latest first. Each one that was played to its end is a button, to correct it.
 * @param {Sheet} sheet
 */
function drawHistory(sheet) {
  const names = namesOn(sheet);
  const items = [...sheet.lines, sheet.current].map((line, place) => {
    const words = lineInWords(line) || (line.doubt && `${names.get(line.player)}’s turn.`);
    if (!words) return "";
    const note = line.doubt || (line.isCorrected ? "Corrected." : "");
    const content = [html("span", { class: "number" }, String(place + 1)), html("span", {}, words, html("small", { class: line.doubt && "fault" }, note))];
    const correct = () => {
      dialogById("menu").close();
      beginCorrection(place);
    };
    const mayCorrect = line.outcome !== null && isInGame(line);
    return html("li", {}, mayCorrect ? html("button", { type: "button", "data-turn": place + 1, click: correct }, ...content) : html("p", {}, ...content));
  });
  byId("history").replaceChildren(...items.reverse());
  byId("history-note").textContent = sheet.lines.length ? "Tap a turn to correct it. The later ones stay." : "No turn has ended yet.";
}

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
  try {
    const { text, lack } = recordOf(now.kept, sheetOf(now));
    const name = `farkle-${(now.kept.began ?? "game").slice(0, 16).replace(/[T:]/g, "-")}.jsonl`;
    saveAsFile(name, text, "application/jsonl");
    byId("record-note").textContent = `On a computer, run: farkle review ${name}${lack && `\n${lack}`}`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    byId("record-note").textContent = error.message;
  }
}

function openMenu() {
  if (!playing) return;
  const now = playing;
  const { rules, rulesName } = now.kept.start;
  byId("menu-rules-name").textContent = rulesName;
  byId("menu-rules").replaceChildren(...rulesInWords(describeRules(rules)));
  byId("menu-share").onclick = () => shareRules(rules, rulesName);
  byId("link-field").hidden = gameOn(sheetOf(now)).winners.length > 0 || isLeadBelowTarget(gameOn(sheetOf(now)));
  if (!byId("link-field").hidden) inputById("link").value = addressOf(now);
  byId("save-record").onclick = () => saveRecord(now);
  byId("record-note").textContent = "";
  inputById("hide-advice").checked = now.kept.hidesAdvice;
  byId("hide-advice").onchange = () => {
    now.kept.hidesAdvice = inputById("hide-advice").checked;
    commit();
  };
  byId("open-seating").onclick = () => {
    dialogById("menu").close();
    openSeating(sheetOf(now));
  };
  drawHistory(sheetOf(now));
  dialogById("menu").showModal();
}

export function wireMenu() {
  byId("open-menu").onclick = openMenu;
  byId("link").onfocus = () => inputById("link").select();
}
