// List the saved games, and remember which ones this browser has opened.

import { byId, html } from "./companion/static/shared/elements.js";
import { inPoints } from "./companion/static/shared/words.js";
import { ask } from "./server.js";

const REMEMBERED = 100; // their ids all go into one URL

/** @typedef {{ id: string, played: string, rules: string, players: { name: string, score: number }[], winners: number[] }} Saved */

/** The ids of the games that were opened here, the latest first. */
export const knownGames = () => (localStorage.getItem("games") ?? localStorage.getItem("game") ?? "").split(",").filter(Boolean);

/** @param {string} id */
export function rememberGame(id) {
  localStorage.setItem("games", [...new Set([id, ...knownGames()])].slice(0, REMEMBERED).join());
}

/** @param {Saved} game */
function entry({ id, played, rules, players, winners }) {
  const scores = players.map(({ name, score }) => `${name}:\u00a0${inPoints(score)}`).join(", ");
  const when = new Date(played).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const state = winners.length ? "finished" : html("b", {}, "unfinished");
  return html("li", {}, html("a", { href: `?game=${id}` }, scores, html("small", {}, state, ` · ${rules} · ${when}`)));
}

/**
 * List the latest games, or with `skip`, add older ones.
 * @param {import("./server.js").Task} task
 * @param {number} skip
 * @param {(skip: number) => void} askForOlder
 */
export async function listGames(task, skip, askForOlder) {
  const query = new URLSearchParams({ known: knownGames().join(), skip: String(skip) });
  /** @type {{ games: Saved[], next: number | null }} */
  const { games, next } = await ask(`games?${query}`, null, task);
  const list = byId("saved-games");
  list.replaceChildren(...(skip ? list.children : []), ...games.map(entry));
  byId("saved").hidden = !list.children.length && next === null;
  byId("older").hidden = next === null;
  byId("older").onclick = () => askForOlder(next ?? 0);
}
