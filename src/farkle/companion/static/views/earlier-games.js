// Draw what the start screen has below its form: the kept games, backing them up, and opening a file.
import { backupText, restoreBackup } from "../game/backup.js";
import { inList } from "../game/game.js";
import { deleteGame, keptGames } from "../game/keeping.js";
import { isRecord } from "../game/record-reading.js";
import { describeMatch } from "../rules/wording.js";
import { byId, html, inputById, saveAsFile } from "../shared/elements.js";
import { inPoints, Refusal } from "../shared/words.js";
import { askFirst } from "./dialogs.js";
import { drawProgress } from "./review-view.js";
/** @import { ClosedGame, KeptGame } from "../game/keeping.js" */

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string | null} began */
export function inDate(began) {
  return began ? DATES.format(new Date(began)) : "No date";
}

/**
 * Say who played a kept game, when, by which rules and how it stands.
 * @param {KeptGame | ClosedGame} game
 */
function gameInWords(game) {
  if ("fault" in game) return [html("b", {}, "Cannot be opened yet"), html("span", {}, game.names.join(" · ")), html("small", {}, game.fault)];
  const { names, scores, winners, starter } = game.standing;
  const { rules, rulesName } = game.start;
  return [
    html("b", {}, winners.length ? "Finished" : "Carry on"),
    ` · ${inDate(game.began)}`,
    html("span", {}, names.map((name, place) => `${name}\u00a0${inPoints(scores[place])}`).join(" · ")),
    html("small", {}, describeMatch({ rules, rulesName, names, starter })),
  ];
}

/**
 * List the kept games, to go back to one or to delete it.
 * @param {(id: string) => void} resume
 */
export function drawEarlierGames(resume) {
  const games = keptGames();
  const items = games.map((game) => {
    const names = inList("fault" in game ? game.names : game.standing.names) || "unknown players";
    const remove = async () => {
      if (!(await askFirst(`Delete the game of ${names}? That cannot be undone.`, "Delete it"))) return;
      deleteGame(game.id);
      drawEarlierGames(resume);
    };
    const open = html("button", { type: "button", class: "open", click: () => resume(game.id) }, ...gameInWords(game));
    return html("li", { class: "row" }, open, html("button", { type: "button", class: "delete", "aria-label": `Delete the game of ${names}`, click: remove }, "✕"));
  });
  byId("earlier").hidden = byId("back").hidden = !games.length;
  byId("earlier-games").replaceChildren(...items);
  drawProgress(games.filter((game) => "start" in game));
}

/**
 * Wire the buttons that save a backup, and that open a backup or a saved game.
 * @param {() => void} restored  draws the start screen again
 * @param {(text: string) => void} openRecord  puts a saved game on screen, or throws a `Refusal`
 */
export function wireFiles(restored, openRecord) {
  const chooser = inputById("backup-file");
  byId("back-up").onclick = () => saveAsFile(`farkle-backup-${new Date().toISOString().slice(0, 10)}.json`, backupText(), "application/json");
  byId("restore").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const text = await chooser.files?.[0]?.text();
    chooser.value = ""; // so that the same file can be chosen again
    if (text === undefined) return;
    byId("backup-note").textContent = "";
    try {
      if (isRecord(text)) return openRecord(text);
      const games = restoreBackup(text);
      byId("backup-note").textContent = `Restored, with ${games} ${games === 1 ? "game" : "games"} that this browser lacked.`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      byId("backup-note").textContent = error.message;
    }
    restored();
    byId("backup-note").scrollIntoView({ block: "end" });
  };
}
