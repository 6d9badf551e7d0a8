// Under `farkle serve`, list and open the games that the server and the terminal have saved.
import { byId, html } from "../shared/elements.js";
import { inPoints, Refusal } from "../shared/words.js";
import { showNotice } from "./dialogs.js";
import { inDate } from "./earlier-games.js";

/** @typedef {(text: string, told: string) => void} RecordOpener  Puts a saved game on screen, or throws a `Refusal`. */
/** @typedef {{id: string, played: string, rules: string, players: {name: string, score: number}[], winners: number[]}} ServerGame */

/**
 * Open one of the server's games, or say why it cannot be opened.
 * @param {string} id
 * @param {RecordOpener} open
 */
export async function openServerGame(id, open) {
  try {
    const response = await fetch(`api/games/${encodeURIComponent(id)}/file`);
    if (!response.ok) throw new Refusal(response.status === 404 ? "The server has no such game." : "The server cannot read that game.");
    open(await response.text(), "Play goes on in this browser’s copy. The server’s file stays as it is.");
  } catch (error) {
    showNotice(error instanceof Refusal ? error.message : "The server does not answer, so that game cannot be opened.");
    scrollTo(0, 0);
  }
}

/**
 * List the server's latest games below the kept ones, or with `skip`, add older ones.
 * @param {RecordOpener} open
 */
export async function drawServerGames(open, skip = 0) {
  /** @type {{games: ServerGame[], next: number | null}} */
  let listed;
  try {
    // Another machine is told only of the games that it names. An earlier page of the server noted those that it had opened.
    const known = localStorage.getItem("games") ?? localStorage.getItem("game") ?? "";
    listed = await (await fetch(`api/games?${new URLSearchParams({ known, skip: String(skip) })}`)).json();
  } catch {
    return; // the page plays without its server
  }
  const { games = [], next } = listed;
  const items = games.map(({ id, played, rules, players, winners }) => {
    const scores = players.map(({ name, score }) => `${name}\u00a0${inPoints(score)}`).join(" · ");
    const words = [html("b", {}, winners.length ? "Finished" : "Carry on"), ` · ${inDate(played)}`, html("div", {}, scores), html("small", {}, rules)];
    return html("li", { class: "row" }, html("button", { type: "button", class: "open", click: () => openServerGame(id, open) }, ...words));
  });
  const list = html("ol", { id: "server-games" }, ...(skip ? byId("server-games").children : []), ...items);
  const older = html("button", { id: "older-games", type: "button", hidden: !next, click: () => drawServerGames(open, next ?? 0) }, "Older games");
  const words = [html("h2", {}, "Games on the server"), html("p", { class: "rules" }, "Opening one copies it to this browser, where play goes on.")];
  byId("on-server")?.remove();
  if (list.children.length || next) byId("earlier").after(html("section", { id: "on-server", class: "card" }, ...words, list, html("div", { class: "row buttons" }, older)));
}
