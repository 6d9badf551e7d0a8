// A finished game's luck, skill and mistakes.

import { html, percent, points, table } from "./common.js";

const MISTAKES_SHOWN = 5;

const signed = (change) => `${change < -5e-5 ? "−" : "+"}${Math.abs(100 * change).toFixed(2)}%`;

const ROWS = [
  ["", "Chance at the start", (player) => percent(player.opening)],
  ["", "Luck, in all rolls", (player) => signed(player.net_luck)],
  ["", "Errors, by all players", (player) => signed(player.net_errors)],
  ["sum", "Result", (player) => percent(player.result)],
  ["", "Luck in own rolls", (player) => signed(player.luck)],
  ["", "Own errors", (player) => signed(player.errors)],
  ["", "Mistakes in unforced decisions", (player) => `${player.mistakes} in ${player.decisions}`],
  ["", "Mean loss per unforced decision", (player) => `${(100 * player.mean_loss).toFixed(3)}%`],
];

export function review({ players, mistakes }) {
  const names = players.map((player) => player.name);
  const standings = table(["", ...names], ROWS.map(([look, label, cell]) => [look, label, ...players.map(cell)]));
  const listed = mistakes.slice(0, MISTAKES_SHOWN).map((mistake) =>
    html(
      "li",
      {},
      html("b", {}, `${percent(mistake.cost)}, ${names[mistake.seat]}`),
      `, in round ${mistake.round} at ${mistake.scores.map(points).join(" to ")}, with ${points(mistake.turn)} in hand`,
      ` and ${mistake.roll.join("\u00a0")} rolled. Played: ${mistake.played}. Better: ${mistake.best}.`,
    ),
  );
  const worst = listed.length ? html("ol", {}, ...listed) : html("p", {}, "Nobody made a mistake.");
  return [
    html("h2", {}, "Review"),
    html(
      "div",
      { class: "halves" },
      html("div", {}, html("h3", {}, "Luck and skill"), standings),
      html("div", {}, html("h3", {}, "Costliest mistakes"), worst),
    ),
  ];
}
