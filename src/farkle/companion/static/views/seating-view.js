// The dialog in which players join, leave, are renamed, change places and have their scores set by hand.
import { RULEBOOK } from "../rulebook.js";
import { checkSeating, placeAfter, reseated } from "../game/seating.js";
import { gameOn, namesOn } from "../game/sheet.js";
import { readPoints } from "../rules/reading.js";
import { LONGEST_PLAYER_NAME } from "../rules/start/entries.js";
import { byId, html, inputById } from "../shared/elements.js";
import { inPoints, unlessRefused } from "../shared/words.js";
import { dialogById } from "./dialogs.js";
import { enter } from "./play.js";
/** @import { Seating } from "../game/seating.js" */
/** @import { Sheet } from "../game/sheet.js" */
/** @import { Attributes } from "../shared/elements.js" */

/** @typedef {{id: number, name: string, score: string}} SeatingRow  The score is as it is typed. */

/**
 * Draw one player's row. Its fields and buttons change the rows.
 * @param {SeatingRow[]} rows
 * @param {number} place
 * @param {() => void} redraw
 */
function seatingRow(rows, place, redraw) {
  const row = rows[place];
  /** @type {(key: "name" | "score", attributes: Attributes) => HTMLElement} */
  const field = (key, attributes) =>
    html("input", { class: key, value: row[key], autocomplete: "off", input: (event) => (row[key] = event.target.value), ...attributes });
  /** @type {(label: string, sign: string, disabled: boolean, change: () => void) => HTMLElement} */
  const button = (label, sign, disabled, change) => {
    const click = () => {
      change();
      redraw();
    };
    return html("button", { type: "button", "aria-label": label, disabled, click }, sign);
  };
  const called = row.name || "the new player";
  const name = field("name", { "aria-label": `Name of player ${place + 1}`, placeholder: "Name", maxlength: LONGEST_PLAYER_NAME, autocapitalize: "words" });
  const score = field("score", { "aria-label": `Score of ${called}`, placeholder: "Score" }); // the whole keyboard, since a keypad may have no minus
  const up = button(`Move ${called} up`, "↑", place === 0, () => rows.splice(place - 1, 0, ...rows.splice(place, 1)));
  const leave = button(`Remove ${called}`, "✕", false, () => rows.splice(place, 1));
  return html("li", { class: "row" }, name, score, up, leave);
}

/**
 * Open the dialog. Nothing changes until its form is sent.
 * @param {Sheet} sheet
 */
export function openSeating(sheet) {
  const game = gameOn(sheet);
  /** @type {SeatingRow[]} */
  const rows = game.ids.map((id, place) => ({ id, name: game.names[place], score: inPoints(game.seats[place].score) }));
  let nextId = 1 + Math.max(...namesOn(sheet).keys());
  const movers = inputById("seating-mover");
  const moverInTurn = () => rows[placeAfter(game.ids, game.mover, rows.map(({ id }) => id))]?.id;
  /** @type {number | null} Null until the player chooses one. */
  let chosen = null;

  function drawMoverChoice() {
    if (!rows.some(({ id }) => id === chosen)) chosen = null;
    movers.replaceChildren(...rows.map(({ id, name }) => html("option", { value: id, selected: id === (chosen ?? moverInTurn()) }, name)));
  }

  function redraw() {
    byId("seating-rows").replaceChildren(...rows.map((_, place) => seatingRow(rows, place, redraw)));
    inputById("join").disabled = rows.length >= RULEBOOK.maxSeats;
    byId("seating-fault").textContent = "";
    drawMoverChoice();
  }

  function send() {
    const players = rows.map(({ id, name, score: typed }) => {
      const seat = game.seats[game.ids.indexOf(id)];
      if (!seat) return { id, name: name.trim(), score: readPoints(typed) };
      const terms = typed.replace(/([-+\u2212])\s*/g, "|$1").split("|"); // as in 1,250 - 500
      return { id, name: name.trim(), change: terms.reduce((sum, term) => sum + readPoints(term, 1), -seat.score) || undefined };
    });
    /** @type {Seating} */
    const seating = { kind: "seating", players, mover: chosen === null || chosen === moverInTurn() ? undefined : chosen };
    checkSeating(game, seating);
    dialogById("seating").close();
    if (reseated(game, seating).announcements.length) enter(seating);
  }

  movers.onchange = () => (chosen = Number(movers.value));
  byId("seating-rows").oninput = drawMoverChoice;
  byId("join").onclick = () => {
    rows.push({ id: nextId++, name: "", score: "" });
    redraw();
    byId("seating-rows").lastElementChild?.querySelector("input")?.focus();
  };
  byId("cancel-seating").onclick = () => dialogById("seating").close();
  byId("seating-form").onsubmit = (event) => {
    event.preventDefault();
    unlessRefused(send, ({ message }) => (byId("seating-fault").textContent = message));
  };
  redraw();
  dialogById("seating").showModal();
}
