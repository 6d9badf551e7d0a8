// The form for a new game.

import { byId, html, rulesInWords, sentence } from "./common.js";
import { diceFields, namesIn, suggestDice } from "./dice-fields.js";
import { ask, askWhenReady } from "./server.js";

let kinds = []; // who can take a seat

const takesPoints = (kind) => kinds.find(({ name }) => name === kind).takes_points;

function seatFields(number) {
  const options = kinds.map(({ name, title }) => html("option", { value: name }, title));
  const kind = html("select", { name: "kind" }, ...options);
  const name = html("input", { name: "name", value: number === 1 ? "You" : `Player ${number}` });
  const total = html("input", { name: "total", inputmode: "numeric", value: 350 });
  const [nameLabel, totalLabel] = [html("label", {}, "Name", name), html("label", {}, "Banks from", total)];
  const fit = () => {
    nameLabel.hidden = kind.value !== "person";
    totalLabel.hidden = !takesPoints(kind.value);
  };
  kind.selectedIndex = number === 1 ? 0 : 1;
  kind.addEventListener("change", fit);
  kind.addEventListener("input", () => (kind.dataset.chosen = "yes"));
  fit();
  return html("div", { class: "fields" }, html("label", {}, `Seat ${number}`, kind), nameLabel, totalLabel);
}

function playerIn(fields) {
  const [kind, name, total] = ["kind", "name", "total"].map((key) => fields.querySelector(`[name=${key}]`).value);
  if (kind === "person") return { name };
  const strategy = takesPoints(kind) ? `${kind}:${total}` : kind;
  return { name: strategy.slice(0, 24), strategy };
}

const shown = (id) => [...byId(id).children].filter((fields) => !fields.hidden);

/** Fill in the dice and the target that some rules have. Dice that the player has chosen outlast fair ones. */
function fillMatch({ dice, dice_sets: own, target }) {
  const keeps = byId("own-dice").checked && own.flat().every((name) => name === "ordinary");
  const [first = [], second = first] = keeps ? [...byId("sets").children].map(namesIn) : own;
  byId("sets").replaceChildren(...[first, second].map((names) => diceFields(Array.from({ length: dice }, (_, place) => names[place] ?? ""))));
  byId("target").value = target;
}

/** Show a set for each of two players, or else one for everybody. */
function fitMatch() {
  const isPair = byId("count").value === "2";
  const [first, second] = byId("sets").children;
  byId("match").hidden = !byId("own-dice").checked;
  second.hidden = byId("first-field").hidden = !isPair;
  first.firstChild.textContent = isPair ? "Seat 1’s dice" : "Everybody’s dice";
  second.firstChild.textContent = "Seat 2’s dice";
}

/** Fill the form, unless that has been done: it keeps the player's choices. */
export async function fillSetup(task) {
  if (kinds.length) return;
  const [offered, strategies, catalogue] = await Promise.all(["rules", "strategies", "dice"].map((path) => ask(path, null, task)));
  const seats = Array.from({ length: offered[0].max_players }, (_, seat) => seat + 1);
  kinds = [{ name: "person", title: "A person" }, ...strategies];
  byId("rules").replaceChildren(...offered.map(({ name }) => html("option", { value: name }, name)));
  byId("count").replaceChildren(...seats.slice(1).map((count) => html("option", {}, count)));
  byId("seats").replaceChildren(...seats.map(seatFields));
  suggestDice(catalogue);
  fillMatch(offered[0]);
  byId("rules").addEventListener("change", () => fillMatch(offered[byId("rules").selectedIndex]));
  const fit = () => {
    fitMatch();
    byId("setup-rules").replaceChildren(...rulesInWords(offered[byId("rules").selectedIndex]));
    [...byId("seats").children].forEach((fields, seat) => (fields.hidden = seat >= byId("count").value));
    // Perfect play for more than two needs a table that takes long to solve, and for more than four there is none.
    const computers = [...byId("seats").querySelectorAll("select:not([data-chosen])")].filter(({ value }) => value !== "person");
    for (const kind of computers) kind.value = byId("count").value > 2 ? "estimate" : "optimal";
  };
  byId("setup").addEventListener("change", fit);
  byId("setup").addEventListener("input", clearFault);
  fit();
}

function clearFault() {
  byId("fault")?.remove();
  const input = byId("setup").querySelector("[aria-invalid]");
  input?.removeAttribute("aria-invalid");
  input?.removeAttribute("aria-describedby");
}

/** Find the input that a refusal's field stands for, such as `players.1.name`, if the form has it. */
function inputAtFault(field, seats, sets) {
  const [key, seat = 0, place = 0] = field?.split(".") ?? [];
  if (key === "players") return field === key ? byId("count") : seats[seat]?.querySelector("label:not([hidden]) input");
  if (byId("match").hidden) return null;
  return key === "target" ? byId("target") : key === "dice_sets" && sets[seat]?.querySelectorAll("input")[place];
}

function markFault(input, reason) {
  const fields = input.closest(".fields, .set") ?? input.parentElement;
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("aria-describedby", "fault");
  fields.append(html("p", { id: "fault", role: "alert" }, sentence(reason)));
  input.focus();
  fields.scrollIntoView({ block: "nearest" });
}

/** Start the game that the form describes. If the server refuses a field, which it does before any solve, mark it. */
export async function startGame(task) {
  const [seats, sets, isChanged] = [shown("seats"), shown("sets"), byId("own-dice").checked];
  if (isChanged && seats.length === 2 && byId("first").selectedIndex) for (const list of [seats, sets]) list.reverse();
  const rules = { rules: byId("rules").value, ...(isChanged && { dice_sets: sets.map(namesIn), target: byId("target").value }) };
  const players = seats.map(playerIn);
  const needs = players.filter(({ strategy }) => strategy).map(({ strategy }) => ({ ...rules, players: players.length, strategy }));
  clearFault();
  try {
    return await askWhenReady("games", { ...rules, players }, needs, task);
  } catch (error) {
    const input = inputAtFault(error.field, seats, sets);
    if (!input) throw error;
    markFault(input, error.reason);
    return null;
  }
}
