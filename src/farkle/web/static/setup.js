// The form for a new game. Nothing here writes over an entry: a field that is not in use is only hidden, and the
// rules' own dice and target are placeholders, which count while their fields are empty.

import { diceFields, drawFaults, fieldAtFault, showFirstFault, suggestDice } from "./companion/static/forms.js";
import { byId, html, inputById } from "./companion/static/shared/elements.js";
import { asSentence, inPoints } from "./companion/static/shared/words.js";
import { keepEntry, restoreEntries, wasEntered } from "./entries.js";
import { ServerRefusal, ask, askWhenReady } from "./server.js";
import { rulesExplained } from "./tables.js";

/**
 * @typedef {import("./server.js").Task} Task
 * @typedef {object} RulesView as far as the form uses it
 * @property {string} name
 * @property {string[]} sentences
 * @property {Record<string, string>} scoring
 * @property {number} target
 * @property {number} dice
 * @property {string[][]} dice_sets
 * @property {number} max_players
 */

/** @type {RulesView[]} */
let offered = [];
/** @type {{ name: string, title: string, takes_points: boolean }[]} Who can take a seat. */
let kinds = [];
/** Sent with Start game, so that the server knows a repeat. It is renewed once a game has been seen to start. */
let key = newKey();
/** Leaves the question about the rules' words when the form has changed again. */
let describing = new AbortController();

function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-"); // `randomUUID` is missing on a home network's http
}

/** @param {number} length */
const upTo = (length) => Array.from({ length }, (_, place) => place);
/** @param {string} id */
const valueOf = (id) => inputById(id).value;
/** @param {string} kind */
const takesPoints = (kind) => kinds.some(({ name, takes_points }) => name === kind && takes_points);

const chosenRules = () => offered.find(({ name }) => name === valueOf("rules")) ?? offered[0];
const seatCount = () => Number(valueOf("count"));
const isChanged = () => inputById("own-dice").checked;

/** List the seats in playing order. */
function seatsInOrder() {
  const isSwapped = isChanged() && seatCount() === 2 && valueOf("first") === "Seat 2";
  return isSwapped ? [1, 0] : upTo(seatCount());
}

/** List the sets in playing order: one for each of two players, or else one for everybody. */
const setsInOrder = () => (seatCount() === 2 ? seatsInOrder() : [0]);

/** @param {number} seat */
function seatFields(seat) {
  const options = kinds.map(({ name, title }) => html("option", { value: name }, title));
  const kind = html("select", { id: `kind-${seat}` }, ...options);
  const name = html("input", { id: `name-${seat}`, value: seat ? `Player ${seat + 1}` : "You" });
  const total = html("input", { id: `total-${seat}`, inputmode: "numeric", value: 350 });
  const labels = [html("label", {}, `Seat ${seat + 1}`, kind), html("label", {}, "Name", name), html("label", {}, "Banks from", total)];
  return html("div", { id: `seat-${seat}`, class: "row" }, ...labels);
}

/**
 * Show the fields that a seat needs.
 * @param {number} seat
 */
function fitSeat(seat) {
  // Perfect play for more than two needs a table that takes long to solve, and for more than five there is none.
  if (seat > 0 && !wasEntered(`kind-${seat}`)) inputById(`kind-${seat}`).value = seatCount() > 2 ? "estimate" : "optimal";
  const [, name, total] = byId(`seat-${seat}`).querySelectorAll("label");
  name.hidden = valueOf(`kind-${seat}`) !== "person";
  total.hidden = !takesPoints(valueOf(`kind-${seat}`));
  byId(`seat-${seat}`).hidden = seat >= seatCount();
}

/** Show the dice and the target that the players and the rules need. */
function fitMatch() {
  const { dice, dice_sets: own, target } = chosenRules();
  const isPair = seatCount() === 2;
  byId("match").hidden = !isChanged();
  byId("first-field").hidden = !isPair;
  inputById("target").placeholder = inPoints(target);
  byId("sets").querySelectorAll("fieldset").forEach((fields, set) => {
    fields.hidden = set > 0 && !isPair;
    fields.firstChild?.replaceWith(html("legend", {}, isPair ? `Seat ${set + 1}’s dice` : "Everybody’s dice"));
    fields.querySelectorAll("input").forEach((field, place) => {
      field.hidden = place >= dice;
      field.placeholder = (own[set] ?? own[0])[place] ?? "";
    });
  });
}

/** Name the rules as the server takes them. */
function rulesWanted() {
  const { name, dice } = chosenRules();
  if (!isChanged()) return { rules: name };
  /** @param {HTMLInputElement} field */
  const dieIn = ({ value, placeholder }) => value.trim() || placeholder;
  const sets = setsInOrder().map((set) => upTo(dice).map((place) => dieIn(inputById(`die-${set}-${place}`))));
  return { rules: name, dice_sets: sets, target: valueOf("target") };
}

/** Put the rules into words. With other dice or another target, that takes the server. */
async function describeRules() {
  describing.abort();
  describing = new AbortController();
  const { signal } = describing;
  try {
    const rules = isChanged() ? await ask("rules", rulesWanted(), { signal }) : chosenRules();
    byId("setup-rules").replaceChildren(...rulesExplained(rules));
  } catch (error) {
    if (signal.aborted || !(error instanceof Error)) return;
    const why = error instanceof ServerRefusal ? error.reason : error.message;
    byId("setup-rules").replaceChildren(html("p", {}, asSentence(why)));
  }
}

function fitForm() {
  upTo(offered[0].max_players).forEach(fitSeat);
  fitMatch();
  describeRules();
}

/**
 * Fill the form, unless that has been done.
 * @param {Task} task
 */
export async function fillSetup(task) {
  if (offered.length) return;
  const [rules, strategies] = await Promise.all([ask("rules", null, task), ask("strategies", null, task)]);
  offered = rules;
  kinds = [{ name: "person", title: "A person", takes_points: false }, ...strategies];
  const seats = upTo(offered[0].max_players);
  const mostDice = Math.max(...offered.map(({ dice }) => dice));
  byId("rules").replaceChildren(...offered.map(({ name }) => html("option", { value: name }, name)));
  byId("count").replaceChildren(...seats.slice(1).map((seat) => html("option", {}, String(seat + 1))));
  byId("seats").replaceChildren(...seats.map(seatFields));
  byId("sets").replaceChildren(...upTo(2).map((set) => diceFields(set, Array(mostDice).fill({}))));
  suggestDice();
  restoreEntries();
  byId("entries").addEventListener("change", fitForm);
  byId("entries").addEventListener("input", ({ target }) => {
    keepEntry(/** @type {HTMLInputElement} */ (target));
    drawFaults(new Map());
  });
  fitForm();
}

/** @param {number} seat */
function playerIn(seat) {
  const kind = valueOf(`kind-${seat}`);
  if (kind === "person") return { name: valueOf(`name-${seat}`) };
  const strategy = takesPoints(kind) ? `${kind}:${valueOf(`total-${seat}`)}` : kind;
  return { name: strategy.slice(0, 24), strategy };
}

/**
 * Find the id of the input that a refusal's field stands for, such as `players.1.name`, if the form shows it.
 * @param {string | undefined} field
 */
function inputAtFault(field) {
  const [name, place] = field?.split(".") ?? [];
  if (name !== "players") return isChanged() ? fieldAtFault(field, setsInOrder()) : null;
  if (place === undefined) return "count";
  return byId(`seat-${seatsInOrder()[Number(place)]}`).querySelector("label:not([hidden]) input")?.id;
}

/**
 * Start the game that the form describes. If the server refuses a field, which it does before any solve, mark it.
 * The form is locked meanwhile, since an edit would come too late.
 * @param {Task} task
 */
export async function startGame(task) {
  const rules = rulesWanted();
  const players = seatsInOrder().map(playerIn);
  const needs = players.filter(({ strategy }) => strategy).map(({ strategy }) => ({ ...rules, players: players.length, strategy }));
  const unlock = () => byId("entries").removeAttribute("disabled");
  drawFaults(new Map());
  byId("start").focus({ preventScroll: true }); // a locked field would lose the focus
  byId("entries").setAttribute("disabled", "");
  task.signal?.addEventListener("abort", unlock); // however the task ends
  try {
    const game = await askWhenReady("games", { ...rules, players, key }, needs, task);
    key = newKey();
    return game;
  } catch (error) {
    if (!(error instanceof ServerRefusal)) throw error;
    const id = inputAtFault(error.field);
    if (!id) throw error;
    unlock();
    drawFaults(new Map([[id, asSentence(error.reason)]]));
    showFirstFault();
    return null;
  }
}
