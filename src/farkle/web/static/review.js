// A finished game's mistakes, luck and skill.

import { html } from "./companion/static/shared/elements.js";
import { inPercent } from "./companion/static/shared/words.js";
import { table } from "./tables.js";

const MISTAKES_SHOWN = 3; // the rest are one press away

const signed = (change) => `${change < -5e-5 ? "−" : "+"}${Math.abs(100 * change).toFixed(2)}%`;

function mistakesOf(player, mistakes) {
  const heading = `${player.name}: ${mistakes.length || "no"} mistake${mistakes.length === 1 ? "" : "s"}`;
  const items = mistakes.map(({ situation, lesson }) => html("li", {}, html("small", {}, situation), lesson));
  const folded = (summary, from) =>
    html("details", {}, html("summary", {}, summary), html("ol", { start: from + 1 }, ...items.slice(from)));
  if (!items.length) return html("section", {}, html("h3", {}, heading));
  if (!player.person) return html("section", {}, folded(html("h3", {}, heading), 0));
  const more = items.length - MISTAKES_SHOWN;
  return html(
    "section",
    {},
    html("h3", {}, heading),
    html("ol", {}, ...items.slice(0, MISTAKES_SHOWN)),
    more > 0 ? folded(`${more} more`, MISTAKES_SHOWN) : "",
  );
}

export function review({ players, mistakes, exact, notes = [] }) {
  const seats = [...players.keys()].sort((one, other) => players[other].person - players[one].person);
  const byPlayer = (headings, cells) => table(["", ...headings], players.map((player) => ["", player.name, ...cells(player)]));
  return [
    html("h2", {}, "Review"),
    ...notes.map((note) => html("p", {}, note)),
    ...seats.map((seat) => mistakesOf(players[seat], mistakes.filter((mistake) => mistake.seat === seat))),
    html("h3", {}, "Luck and skill"),
    html("p", {}, "How everyone’s dice and everyone’s mistakes took each chance of winning from the start to the end."),
    byPlayer(["Start", "Dice", "Mistakes", "End"], (player) => [
      inPercent(player.opening, exact),
      signed(player.net_luck),
      signed(player.net_errors),
      inPercent(player.result, true),
    ]),
    html("p", {}, "What each player’s own dice and own mistakes did."),
    byPlayer(["Dice", "Mistakes", "Right choices", "Lost per choice"], (player) => [
      signed(player.luck),
      signed(player.errors),
      `${player.decisions - player.mistakes} of ${player.decisions}`,
      `${(100 * player.mean_loss).toFixed(3)}%`,
    ]),
  ];
}
