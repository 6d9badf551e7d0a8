// The form for a new game.

import { byId, html, rulesInWords, sentence } from "./common.js";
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

/** Fill the form, unless that has been done: it keeps the player's choices. */
export async function fillSetup(task) {
  if (kinds.length) return;
  const [offered, strategies] = await Promise.all([ask("rules", null, task), ask("strategies", null, task)]);
  const seats = Array.from({ length: offered[0].max_players }, (_, seat) => seat + 1);
  kinds = [{ name: "person", title: "A person" }, ...strategies];
  byId("rules").replaceChildren(...offered.map(({ name }) => html("option", { value: name }, name)));
  byId("count").replaceChildren(...seats.slice(1).map((count) => html("option", {}, count)));
  byId("seats").replaceChildren(...seats.map(seatFields));
  const fit = () => {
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
  const input = byId("seats").querySelector("[aria-invalid]");
  input?.removeAttribute("aria-invalid");
  input?.removeAttribute("aria-describedby");
}

function markFault(fields, reason) {
  const input = fields.querySelector("label:not([hidden]) input");
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("aria-describedby", "fault");
  fields.append(html("p", { id: "fault", role: "alert" }, sentence(reason)));
  input.focus();
  fields.scrollIntoView({ block: "nearest" });
}

/** Start the game that the form describes. If the server refuses a seat, which it does before any solve, mark it. */
export async function startGame(task) {
  const rules = byId("rules").value;
  const seats = [...byId("seats").children].filter((fields) => !fields.hidden);
  const players = seats.map(playerIn);
  const needs = players.filter(({ strategy }) => strategy).map(({ strategy }) => ({ rules, players: players.length, strategy }));
  clearFault();
  try {
    return await askWhenReady("games", { rules, players }, needs, task);
  } catch (error) {
    const [list, seat] = error.field?.split(".") ?? [];
    if (list !== "players" || !seats[seat]) throw error;
    markFault(seats[seat], error.reason);
    return null;
  }
}
