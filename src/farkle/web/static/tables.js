// Draw what the server gives as tables: the ranked moves of a hint, and a game's rules.
import { html, rulesInWords } from "./companion/static/shared/elements.js";
import { inPercent } from "./companion/static/shared/words.js";

/**
 * @param {string[]} headings
 * @param {string[][]} rows each [class, heading, ...cells]
 */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map(([look, heading, ...cells]) =>
    html("tr", { class: look }, html("th", { scope: "row" }, heading), ...cells.map((cell) => html("td", {}, cell))),
  );
  return html("div", { class: "scrolls" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/**
 * @typedef {{ keep: string, keep_dice?: string[], then: string, action: string, win: number, cost: number, share: number, farkle_risk: number }} Move
 */

/**
 * Put a move's dice into words: "1 1 5", or where the dice differ "1 1 (odd), 5 (pie)".
 * @param {Move} move
 */
function keptInWords({ keep, keep_dice: names }) {
  if (!names) return [...keep].join("\u00a0");
  const facesOf = (/** @type {string} */ name) => [...keep].filter((_, place) => names[place] === name);
  return [...new Set(names)].map((name) => [...facesOf(name), `(${name})`].join("\u00a0")).join(", ");
}

/**
 * @param {{ advice: string, exact: boolean, moves: Move[] }} answer
 */
export function ranked({ advice, exact, moves }) {
  const rows = moves.map((move) => [
    `${move.share ? "best" : ""}${move.keep_dice ? " named" : ""}`,
    move.keep ? `${keptInWords(move)}${move.keep_dice ? ";" : ","} ${move.action}` : move.action,
    inPercent(move.win, exact),
    move.share ? "best" : `${exact ? "" : "about "}${inPercent(move.cost, true)}`,
    move.then === "roll" ? `${(100 * move.farkle_risk).toFixed(1)}%` : "–",
  ]);
  return [html("p", { class: "advice" }, advice), moves.length ? table(["Keep, then", "Win", "Cost", "Farkle"], rows) : ""];
}

/** @param {{ sentences: string[], scoring: Record<string, string> }} rules */
export const rulesExplained = ({ sentences, scoring }) => rulesInWords({ sentences, scoring: Object.entries(scoring) });
