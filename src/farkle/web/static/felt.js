// Draw the scores, the dice and the two buttons. The server has said which holds are legal; nothing is judged here.

import { byId, die, html, percent, points, sentence } from "./common.js";

const sorted = (faces) => [...faces].sort().join("");

/** The places in the roll of the dice that the computer keeps. */
export function computersSelection({ roll, computer }) {
  const places = new Set();
  for (const face of computer?.keep ?? []) places.add(roll.findIndex((shown, place) => shown === face && !places.has(place)));
  return places;
}

export function drawScores(game, withChances) {
  const cards = game.players.map((player, seat) => {
    const notes = [
      game.winners.includes(seat) && (game.winners.length > 1 ? "tied" : "winner"),
      withChances && !game.winners.length && `${percent(game.chances.at(-1)[seat])} to win`,
      !player.on_board && "not on the board",
      player.farkles && `farkles in a row: ${player.farkles}`,
    ];
    const current = game.winners.length ? game.winners.includes(seat) : seat === game.mover;
    return html(
      "li",
      { "aria-current": current && "true" },
      html("span", { class: "name" }, player.name),
      html("b", {}, points(player.score)),
      html("progress", { max: game.rules.target, value: Math.max(player.score, 0), "aria-hidden": "true" }),
      html("small", {}, notes.filter(Boolean).join("\n")),
    );
  });
  byId("scores").replaceChildren(...cards);
}

export function drawDice(game, toggle) {
  const fixed = (look, words) => (face) => die(face, look, { disabled: true, "aria-label": `${face || "A die"}, ${words}` });
  const rolled = game.roll.map((face, place) =>
    die(face, "thrown rolled-die", { disabled: Boolean(game.computer), "aria-label": face, click: () => toggle(place) }),
  );
  const dice = [
    ...game.aside.flat().map(fixed("aside", "set aside")),
    ...game.farkled.map(fixed("thrown farkled", "farkled")),
    ...rolled,
  ];
  byId("dice").replaceChildren(...(dice.length ? dice : Array(6).fill(0).map(fixed("blank", "not rolled"))));
  const last = game.to_beat === null ? "" : `: last turn, ${points(game.to_beat)} to beat`;
  const name = game.players[game.mover].name;
  byId("whose").textContent = game.winners.length ? "Game over" : `${name === "You" ? "Your" : `${name}’s`} turn${last}`;
  byId("announcements").replaceChildren(...game.announcements.map(({ kind, text }) => html("p", { class: kind }, text)));
}

function guidance(game, hold, selecting) {
  const name = game.players[game.mover].name;
  if (game.winners.length) return "";
  if (!game.roll.length) return game.computer ? `${name} is about to roll.` : "Press Roll Dice to start the turn.";
  if (game.computer) return `${name} keeps these and ${game.computer.then === "roll" ? "rolls on" : "is done"}.`;
  if (!hold) return selecting ? "That is not a legal selection: every selected die must score." : "Select the dice to keep.";
  if (hold.cannot_roll || hold.cannot_bank) return sentence(hold.cannot_roll ?? `you cannot bank yet: ${hold.cannot_bank}`);
  return `Roll ${hold.dice_left} more, or bank ${points(hold.turn)}.`;
}

export function drawSelection(game, selection) {
  byId("dice").querySelectorAll(".rolled-die").forEach((button, place) => button.setAttribute("aria-pressed", selection.has(place)));
  const kept = sorted([...selection].map((place) => game.roll[place]));
  const hold = game.holds.find(({ keep }) => sorted(keep) === kept);
  const may = game.computer
    ? { [game.computer.then]: true }
    : { roll: !game.roll.length || (hold && !hold.cannot_roll), bank: hold && !hold.cannot_bank };
  byId("roll").disabled = game.winners.length > 0 || !may.roll;
  byId("done").disabled = !may.bank;
  byId("turn").textContent = points(game.turn);
  byId("selected").textContent = hold ? `${points(hold.points)}${hold.secure ? " secure" : ""}` : kept ? "no score" : "0";
  byId("why").textContent = guidance(game, hold, kept);
}
