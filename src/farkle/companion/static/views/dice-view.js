// Draw the controls that enter dice: the roll as it is tapped, the faces to tap, and the dice that a bank leaves.
import { diceOf, diceToTap } from "../game/game.js";
import { isFixed } from "../game/using.js";
import { dieTitle } from "../rules/dice-names.js";
import { byId, die, html } from "../shared/elements.js";
import { inDice } from "../shared/words.js";
import { canShow, handOf, isMixed, signOf, SIGNS, UNTAPPED } from "../solver/dice.js";
import { BLANK, obstacleToBank } from "../solver/step.js";
/** @import { Game } from "../game/game.js" */
/** @import { DiceSet } from "../solver/dice.js" */
/** @import { Rules } from "../solver/rules.js" */

/**
 * Find the place in a roll that the next tap fills.
 * @param {string} roll
 */
export function nextPlace(roll) {
  return (roll + UNTAPPED).indexOf(UNTAPPED);
}

/** @param {string} sign */
function signInWords(sign) {
  return sign === "j" ? "joker" : sign;
}

/**
 * Draw a die in the colour of its kind. An ordinary die has none.
 * @param {DiceSet} set
 * @param {number} kind
 * @param {string} sign  empty for a die that has not been rolled
 */
export function colouredDie(set, kind, sign) {
  const face = sign ? die(sign) : html("span", { class: "face" });
  if (set.kinds[kind].name !== "ordinary") face.dataset.kind = String(kind);
  return face;
}

/**
 * Draw one of the mover's dice. Where the game has loaded dice, each has its name below it.
 * @param {Game} game
 * @param {number} kind
 * @param {string} sign  empty for a die that has not been rolled
 */
export function namedDie(game, kind, sign) {
  const set = diceOf(game);
  const title = game.rules.json.dice_sets ? html("small", {}, dieTitle(set.kinds[kind].name)) : "";
  return [colouredDie(set, kind, sign), html("span", { class: "spoken" }, signInWords(sign) || "not rolled"), title];
}

/**
 * Draw a place for each die of this roll with the dice tapped so far, and the faces that the next one can show.
 * @param {Game} game
 * @param {string} roll
 * @param {(place: number) => void} remove
 */
export function drawTray(game, roll, remove) {
  const set = diceOf(game);
  const kinds = set.hands[game.hand - 1].kinds.slice(0, diceToTap(game));
  const isNamed = game.rules.json.dice_sets !== null;
  const next = nextPlace(roll);
  const places = kinds.map((kind, place) => {
    const [sign, name] = [roll[place] ?? UNTAPPED, isNamed ? dieTitle(set.kinds[kind].name) : ""];
    const label = `Remove the ${name} ${signInWords(sign)}`.replace("  ", " ");
    const attributes = { type: "button", "aria-label": label, disabled: isFixed(game, place), click: () => remove(place) };
    const slot = sign === UNTAPPED ? html("span", { class: "empty" }, colouredDie(set, kind, "")) : html("button", attributes, colouredDie(set, kind, sign));
    return html("div", { "aria-current": isMixed(set) && place === next && "true" }, name && html("small", {}, name), slot);
  });
  byId("tray").classList.toggle("named", isNamed);
  byId("tray").replaceChildren(...places);
  const isFull = next >= kinds.length;
  byId("faces").setAttribute("aria-label", isMixed(set) && !isFull ? `Add the ${dieTitle(set.kinds[kinds[next]].name)} die` : "Add a die");
  for (const [side, face] of [...byId("faces").children].entries()) {
    face.setAttribute("aria-disabled", String(isFull || !canShow(set, kinds[next], SIGNS[side])));
  }
  const [one] = byId("faces").children;
  const sign = isFull ? "1" : signOf(set, kinds[next], "1");
  if (one.ariaLabel === `Add a ${signInWords(sign)}`) return;
  one.ariaLabel = `Add a ${signInWords(sign)}`;
  one.replaceChildren(die(sign));
}

/**
 * Draw what banks a typed total. Under piggybacking that is a button for each number of dice left, or where the
 * dice differ a box to tick for each; otherwise it is just one button.
 * @param {Rules} rules
 * @param {(hand: number) => void} bank
 */
export function drawBankButtons(rules, bank) {
  const { piggyback, dice, sets: [set] } = rules;
  const counts = Array.from({ length: dice }, (_, place) => place + 1).filter((left) => !obstacleToBank(rules, left, BLANK));
  /** @param {number} left */
  const button = (left) => {
    const attributes = { type: "button", class: "primary", "aria-label": `Bank, leaving ${inDice(left)}`, click: () => bank(left) };
    return html("button", attributes, left < dice ? String(left) : "All");
  };
  /** @type {(label: string, place: number) => HTMLElement} */
  const box = (label, place) => html("label", {}, html("input", { type: "checkbox", value: set.kindByPlace[place] }), label);
  byId("dice-left").replaceChildren(...(!piggyback ? [] : isMixed(set) ? set.labels.map(box) : counts.map(button)));
  byId("leaving-label").textContent = isMixed(set) ? "First tick the dice left to roll: all, after hot dice" : "Bank, leaving this many dice to roll";
  byId("leaving").hidden = !piggyback;
  byId("bank").hidden = piggyback && !isMixed(set);
}

/**
 * Find the hand whose dice are ticked, or 0 if none is.
 * @param {DiceSet} set
 */
export function handTicked(set) {
  const kinds = [...byId("dice-left").querySelectorAll("input")].filter(({ checked }) => checked).map(({ value }) => Number(value));
  return kinds.length && handOf(set, kinds);
}

export function untickDiceLeft() {
  for (const box of byId("dice-left").querySelectorAll("input")) box.checked = false;
}
