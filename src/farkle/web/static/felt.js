// Draw the scores, the dice and the two buttons. The server has said which holds are legal; nothing is judged here.

import { byId, html } from "./companion/static/shared/elements.js";
import { asSentence, capitalised, inPercent, inPoints } from "./companion/static/shared/words.js";
import { asRolled, dieButton, faceInWords, kindOf, withFivePutBack } from "./dice.js";

const sorted = (marks) => [...marks].sort().join();

/** Say what a screen reader calls a die: its face, its kind and its state. */
const label = (mark, name, state) => [faceInWords(mark), name, state].filter(Boolean).join(", ");

/** Find some marks in a roll, looking at these places in this order. */
function placesOf(marks, roll, among) {
  const places = new Set();
  for (const mark of marks) places.add(among.find((place) => roll[place] === mark && !places.has(place)));
  return places;
}

/** The places in the roll of the dice that the computer keeps. */
export const computersSelection = ({ roll, computer }) => placesOf(computer?.keep.map(asRolled) ?? [], roll, [...roll.keys()]);

export function drawScores(game, withChances) {
  const crowded = game.players.length > 2;
  const cards = game.players.map((player, seat) => {
    const result = game.winners.includes(seat) && (game.winners.length > 1 ? "tied" : "winner");
    const standing = [
      withChances && `${inPercent(game.chances.at(-1)[seat], game.exact)}${crowded ? "" : " to win"}`,
      !player.on_board && (crowded ? "off board" : "not on the board"),
      player.farkles && `farkles${crowded ? "" : " in a row"}: ${player.farkles}`,
    ];
    const notes = game.winners.length ? [result] : standing;
    const current = game.winners.length ? game.winners.includes(seat) : seat === game.mover;
    return html(
      "li",
      { "aria-current": current && "true" },
      html("span", { class: "name" }, player.name),
      html("b", {}, inPoints(player.score)),
      html("progress", { max: game.rules.target, value: Math.max(player.score, 0), "aria-hidden": "true" }),
      html("small", {}, notes.filter(Boolean).join("\n")),
    );
  });
  byId("scores").dataset.seats = cards.length;
  byId("scores").classList.toggle("crowded", crowded);
  byId("scores").replaceChildren(...cards);
}

export function drawDice(game, toggle) {
  const nameOf = (mark) => game.kinds[kindOf(mark)];
  const fixed = (mark, name, look, state) => dieButton(mark, name, look, { disabled: true, "aria-label": label(mark, name, state) });
  const rolled = game.roll.map((mark, place) =>
    dieButton(mark, nameOf(mark), "thrown rolled-die", { disabled: Boolean(game.computer || game.read_only), click: () => toggle(place) }),
  );
  const dice = [
    ...game.aside.flat().map((mark) => fixed(mark, nameOf(mark), "aside", "set aside")),
    ...game.farkled.map((mark) => fixed(mark, nameOf(mark), "thrown farkled", "farkled")),
    ...rolled,
  ];
  byId("dice").replaceChildren(...(dice.length ? dice : game.to_roll.map((name) => fixed(0, name, "blank", "not rolled"))));
  byId("dice").classList.toggle("named", game.kinds.some(Boolean));
  const last = game.to_beat === null ? "" : `: last turn, ${inPoints(game.to_beat)} to beat`;
  const name = game.players[game.mover].name;
  byId("whose").textContent = game.winners.length ? "Game over" : `${name === "You" ? "Your" : `${name}’s`} turn${last}`;
  byId("goal").textContent = last ? "" : `Target ${inPoints(game.rules.target)}`;
  byId("announcements").replaceChildren(...game.announcements.map(({ kind, text }) => html("p", { class: kind }, text)));
}

function guidance(game, hold, refused) {
  const name = game.players[game.mover].name;
  if (game.winners.length) return "";
  if (game.read_only) return capitalised(game.read_only);
  if (game.offer && game.computer) return `${name} ${game.computer.take_offer ? "takes the offer" : "starts afresh"}.`;
  if (game.offer) return `Start afresh, or take over ${inPoints(game.offer[0])} and roll the ${game.offer[1]} left.`;
  if (!game.roll.length && game.computer) return `${name} is about to roll.`;
  if (!game.roll.length) return `Press Roll Dice to ${game.turn ? "try again" : "start the turn"}.`;
  if (game.computer) return `${name} keeps these and ${game.computer.then === "roll" ? "rolls on" : "is done"}.`;
  if (!hold) return refused ? `You cannot keep that: ${refused.why}.` : "Select the dice to keep.";
  if (hold.bank_warning) return hold.bank_warning;
  if (hold.cannot_roll || hold.cannot_bank) return asSentence(hold.cannot_roll ?? `you cannot bank yet: ${hold.cannot_bank}`);
  // After a secure straight there may be nothing left to bank.
  return `Roll ${hold.dice_left} more, or ${hold.turn ? `bank ${inPoints(hold.turn)}` : "end the turn"}.`;
}

function worthOf(hold) {
  if (hold.wins) return "a win";
  return `${inPoints(hold.points)}${hold.secure ? " secure" : ""}`;
}

/** Mark the selected dice, and among them those that stop the selection from being a hold. */
function markDice(game, selection, refused) {
  const spare = placesOf(refused?.spare ?? [], game.roll, [...selection].reverse());
  byId("dice").querySelectorAll(".rolled-die").forEach((button, place) => {
    button.setAttribute("aria-pressed", selection.has(place));
    const mark = game.roll[place];
    button.setAttribute("aria-label", label(mark, game.kinds[kindOf(mark)], spare.has(place) && "cannot be kept"));
    button.classList.toggle("spare", spare.has(place));
  });
}

/** Give the selected dice with a 5 put back, if the rules have such a hold. */
function puttingBack(game, marks) {
  const changed = withFivePutBack(marks);
  return sorted(changed) !== sorted(marks) && game.holds.some(({ keep }) => sorted(keep) === sorted(changed)) ? changed : null;
}

/** Give the marks of the hold that is chosen on screen. */
export function chosenKeep(game, selection) {
  if (game.computer) return game.computer.keep;
  const marks = [...selection].map((place) => game.roll[place]);
  return (byId("put-back").checked && puttingBack(game, marks)) || marks;
}

export function drawSelection(game, selection) {
  const mayPutBack = !game.computer && puttingBack(game, [...selection].map((place) => game.roll[place]));
  byId("put-back").parentElement.hidden = !mayPutBack;
  if (!mayPutBack) byId("put-back").checked = false;
  const kept = sorted(chosenKeep(game, selection));
  const [hold, refused] = [game.holds, game.refused].map((list) => list.find(({ keep }) => sorted(keep) === kept));
  const loses = Boolean(hold?.bank_warning) && !game.computer && !game.read_only;
  markDice(game, selection, refused);
  const may = game.computer
    ? { [game.computer.then]: true }
    : { roll: !game.roll.length || (hold && !hold.cannot_roll), bank: hold && !hold.cannot_bank };
  if (game.offer) { // the second button then takes the offer
    may.bank = game.computer?.take_offer ?? true;
    may.roll = !game.computer?.take_offer;
  }
  byId("roll").textContent = game.offer ? "Start afresh" : "Roll Dice";
  byId("roll").disabled = game.winners.length > 0 || Boolean(game.read_only) || !may.roll;
  byId("done").disabled = Boolean(game.read_only) || !may.bank;
  byId("done").textContent = game.offer ? `Take ${inPoints(game.offer[0])}` : loses ? "Done, and lose" : "Done";
  byId("felt").classList.toggle("warning", loses);
  byId("turn").textContent = inPoints(game.turn);
  byId("selected").textContent = hold ? worthOf(hold) : kept ? "no score" : "0";
  byId("why").textContent = guidance(game, hold, refused);
}
