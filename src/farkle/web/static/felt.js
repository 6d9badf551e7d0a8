// Draw the scores, the dice and the two buttons. The server has said which holds are legal; nothing is judged here.

import { byId, capitalised, die, html, percent, points, sentence } from "./common.js";

const sorted = (faces) => [...faces].sort().join("");

/** Find some faces in a roll, looking at these places in this order. */
function placesOf(faces, roll, among) {
  const places = new Set();
  for (const face of faces) places.add(among.find((place) => roll[place] === face && !places.has(place)));
  return places;
}

/** The places in the roll of the dice that the computer keeps. */
export const computersSelection = ({ roll, computer }) => placesOf(computer?.keep ?? [], roll, [...roll.keys()]);

export function drawScores(game, withChances) {
  const crowded = game.players.length > 2;
  const cards = game.players.map((player, seat) => {
    const notes = [
      game.winners.includes(seat) && (game.winners.length > 1 ? "tied" : "winner"),
      withChances && !game.winners.length && `${percent(game.chances.at(-1)[seat], game.exact)}${crowded ? "" : " to win"}`,
      !player.on_board && (crowded ? "off board" : "not on the board"),
      player.farkles && `farkles${crowded ? "" : " in a row"}: ${player.farkles}`,
    ];
    const current = game.winners.length ? game.winners.includes(seat) : seat === game.mover;
    return html(
      "li",
      { "aria-current": current && "true" },
      html("span", { class: "name", title: player.name }, player.name),
      html("b", {}, points(player.score)),
      html("progress", { max: game.rules.target, value: Math.max(player.score, 0), "aria-hidden": "true" }),
      html("small", {}, notes.filter(Boolean).join("\n")),
    );
  });
  byId("scores").classList.toggle("crowded", crowded);
  byId("scores").replaceChildren(...cards);
}

export function drawDice(game, toggle) {
  const fixed = (look, words) => (face) => die(face, look, { disabled: true, "aria-label": `${face || "A die"}, ${words}` });
  const rolled = game.roll.map((face, place) =>
    die(face, "thrown rolled-die", { disabled: Boolean(game.computer || game.read_only), click: () => toggle(place) }),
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

function guidance(game, hold, refused) {
  const name = game.players[game.mover].name;
  if (game.winners.length) return "";
  if (game.read_only) return capitalised(game.read_only);
  if (!game.roll.length) return game.computer ? `${name} is about to roll.` : "Press Roll Dice to start the turn.";
  if (game.computer) return `${name} keeps these and ${game.computer.then === "roll" ? "rolls on" : "is done"}.`;
  if (!hold) return refused ? `You cannot keep that: ${refused.why}.` : "Select the dice to keep.";
  if (hold.bank_warning) return hold.bank_warning;
  if (hold.cannot_roll || hold.cannot_bank) return sentence(hold.cannot_roll ?? `you cannot bank yet: ${hold.cannot_bank}`);
  return `Roll ${hold.dice_left} more, or bank ${points(hold.turn)}.`;
}

/** Mark the selected dice, and among them those that stop the selection from being a hold. */
function markDice(game, selection, refused) {
  const spare = placesOf(refused?.spare ?? [], game.roll, [...selection].reverse());
  byId("dice").querySelectorAll(".rolled-die").forEach((button, place) => {
    button.setAttribute("aria-pressed", selection.has(place));
    button.setAttribute("aria-label", `${game.roll[place]}${spare.has(place) ? ", cannot be kept" : ""}`);
    button.classList.toggle("spare", spare.has(place));
  });
}

export function drawSelection(game, selection) {
  const kept = sorted([...selection].map((place) => game.roll[place]));
  const [hold, refused] = [game.holds, game.refused].map((list) => list.find(({ keep }) => sorted(keep) === kept));
  const loses = Boolean(hold?.bank_warning) && !game.computer && !game.read_only;
  markDice(game, selection, refused);
  const may = game.computer
    ? { [game.computer.then]: true }
    : { roll: !game.roll.length || (hold && !hold.cannot_roll), bank: hold && !hold.cannot_bank };
  byId("roll").disabled = game.winners.length > 0 || Boolean(game.read_only) || !may.roll;
  byId("done").disabled = Boolean(game.read_only) || !may.bank;
  byId("done").textContent = loses ? "Done, and lose" : "Done";
  byId("felt").classList.toggle("warning", loses);
  byId("turn").textContent = points(game.turn);
  byId("selected").textContent = hold ? `${points(hold.points)}${hold.secure ? " secure" : ""}` : kept ? "no score" : "0";
  byId("why").textContent = guidance(game, hold, refused);
}
