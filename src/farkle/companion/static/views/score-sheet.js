// Draw the score sheet: a column for each player and a row for each round. A turn is tapped to correct it.
import { isRolledByPage } from "../game/computers.js";
import { gameAfter, gameOn, isInGame, layoutOf, namesOn } from "../game/sheet.js";
import { byId, html } from "../shared/elements.js";
import { inPoints } from "../shared/words.js";
import { dialogById } from "./dialogs.js";
import { beginCorrection, sheetOf } from "./play.js";
/** @import { Game } from "../game/game.js" */
/** @import { Line, Sheet } from "../game/sheet.js" */
/** @import { Playing } from "./play.js" */

/** @type {Sheet | null} */
let drawnSheet = null;

/**
 * List what was called out during a turn.
 * @param {Line} line
 */
function announcedIn({ games }) {
  return games.slice(1).flatMap(({ announcements }) => announcements);
}

/**
 * Say how a turn went, with any change of seating during it.
 * @param {Line} line
 */
export function lineInWords(line) {
  return announcedIn(line).filter(({ kind }) => !["keep", "hot-dice", "another-try"].includes(kind)).map(({ text }) => text).join(" ");
}

/**
 * Give a player's score, or null if they are not at the table.
 * @param {Game} game
 * @param {number} id
 */
function scoreIn({ ids, seats }, id) {
  return seats[ids.indexOf(id)]?.score ?? null;
}

/**
 * Draw one turn: what it came to, and the player's score after it.
 * @param {Playing} now
 * @param {Line} line
 * @param {number} place  of the line
 */
function turnCell(now, line, place) {
  const { outcome, doubt, games, player } = line;
  const score = scoreIn(gameAfter(line), player);
  let made = outcome ? "Farkle" : "–";
  if (outcome?.bank) made = `+${inPoints(outcome.bank.total + outcome.straights * games[0].rules.straight)}`;
  else if (outcome && gameAfter(line).announcements.some(({ kind }) => kind === "instant-win")) made = "Win";
  const correct = () => {
    dialogById("sheet").close();
    beginCorrection(place);
  };
  const disabled = !outcome || !isInGame(line) || isRolledByPage(now.kept.start, games[0]);
  const attributes = { type: "button", class: doubt ? "doubted" : made === "Farkle" && "farkled", "data-turn": place + 1, title: lineInWords(line), disabled, click: correct };
  return html("button", attributes, html("b", {}, made), html("small", {}, score === null ? "left" : inPoints(score), line.isCorrected ? " ✎" : ""));
}

/**
 * Draw the sheet, if it has changed. What a cell has no room for is noted below it.
 * @param {Playing} now
 */
export function drawScoreSheet(now) {
  const sheet = sheetOf(now);
  if (sheet === drawnSheet) return;
  drawnSheet = sheet;
  const [names, game, { ids, rounds }] = [namesOn(sheet), gameOn(sheet), layoutOf(sheet)];
  /** @type {(Node | string)[][]} [round - 1][column]. A game that was taken up part-way has holes for its first rounds. */
  const rows = [];
  const notes = [];
  for (const [place, line] of [...sheet.lines, sheet.current].entries()) {
    if (line !== sheet.current) (rows[rounds[place] - 1] ??= ids.map(() => ""))[ids.indexOf(line.player)] = turnCell(now, line, place);
    const changes = announcedIn(line).filter(({ kind }) => kind === "seating" || kind === "badge");
    for (const { text } of changes) notes.push(html("li", {}, `Round ${rounds[place]}: ${text}`));
    if (line.doubt) notes.push(html("li", { class: "fault" }, `Round ${rounds[place]}, ${names.get(line.player)}: ${line.doubt}`));
  }
  /** @type {(heading: string, cells: (Node | string)[], tag?: string) => HTMLElement} */
  const row = (heading, cells, tag = "td") => html("tr", {}, html("th", { scope: "row" }, heading), ...cells.map((cell) => html(tag, {}, cell)));
  const totals = ids.map((id) => scoreIn(game, id)).map((score) => (score === null ? "left" : inPoints(score)));
  byId("rounds").replaceChildren(
    html("thead", {}, row("", ids.map((id) => html("bdi", {}, names.get(id) ?? "")), "th")),
    html("tbody", {}, ...rows.flatMap((cells, round) => [row(String(round + 1), cells)])),
    html("tfoot", {}, row("", totals)),
  );
  byId("sheet-notes").replaceChildren(...notes);
  byId("sheet-help").hidden = !byId("rounds").querySelector("button:enabled");
  showLatestRound();
}

/** Scroll the sheet to its end. That waits for the next frame, or the whole page would be laid out twice. */
function showLatestRound() {
  requestAnimationFrame(() => byId("rounds").parentElement?.scrollTo(0, byId("rounds").scrollHeight));
}

export function openScoreSheet() {
  dialogById("sheet").showModal();
  showLatestRound();
}
