// The form for a new game.

import { ask, byId, html, prepare, rulesInWords } from "./common.js";

let kinds = []; // who can take a seat

const takesPoints = (kind) => kinds.find(({ name }) => name === kind).takes_points;

function seatFields(number) {
  const options = kinds.map(({ name, title }) => html("option", { value: name }, title));
  const kind = html("select", { name: "kind" }, ...options);
  const name = html("input", { name: "name", maxlength: 24, value: number === 1 ? "You" : `Player ${number}` });
  const total = html("input", { name: "total", inputmode: "numeric", value: 350 });
  const [nameLabel, totalLabel] = [html("label", {}, "Name", name), html("label", {}, "Banks from", total)];
  const fit = () => {
    nameLabel.hidden = kind.value !== "person";
    totalLabel.hidden = !takesPoints(kind.value);
  };
  kind.selectedIndex = number === 1 ? 0 : 1;
  kind.addEventListener("change", fit);
  fit();
  return html("div", { class: "fields" }, html("label", {}, `Seat ${number}`, kind), nameLabel, totalLabel);
}

function playerIn(fields) {
  const [kind, name, total] = ["kind", "name", "total"].map((key) => fields.querySelector(`[name=${key}]`).value);
  if (kind === "person") return { name };
  const strategy = takesPoints(kind) ? `${kind}:${total}` : kind;
  return { name: strategy.slice(0, 24), strategy };
}

export async function fillSetup() {
  const offered = await ask("rules");
  kinds = [{ name: "person", title: "A person" }, ...(await ask("strategies"))];
  byId("rules").replaceChildren(...offered.map((rules) => html("option", {}, rules.name)));
  byId("seats").replaceChildren(...[1, 2, 3, 4].map(seatFields));
  const fit = () => {
    byId("setup-rules").replaceChildren(...rulesInWords(offered[byId("rules").selectedIndex]));
    [...byId("seats").children].forEach((fields, seat) => (fields.hidden = seat >= byId("count").value));
  };
  byId("setup").addEventListener("change", fit);
  fit();
}

/** Start the game that the form describes, once what its computer players need is ready. */
export async function startGame() {
  const rules = byId("rules").value;
  const players = [...byId("seats").children].filter((fields) => !fields.hidden).map(playerIn);
  for (const { strategy } of players) {
    if (strategy) await prepare({ rules, players: players.length, strategy });
  }
  return ask("games", { rules, players });
}
