// Draw the start screen. Its fields write into a setup.
import { RULEBOOK } from "../../rulebook.js";
import { byId, html, inputById } from "../../shared/elements.js";
import { blankEntrant, chosenRules } from "./entries.js";
import { opponentsSection } from "./match-view.js";
import { drawChosenRules, rulesSection } from "./rules-view.js";
import { mayChooseFirst } from "./setup.js";
import { turnRemembers } from "./so-far.js";
/** @import { Attributes } from "../../shared/elements.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Setup } from "./entries.js" */

/** @typedef {(redraw: boolean) => void} SetupChanged  Called after each edit, with whether the fields themselves change. */

const LONGEST_ENTRANT_NAME = 24;

/**
 * @param {Setup} setup
 * @param {number} place
 */
export function entrantName(setup, place) {
  return setup.players[place].name.trim() || `Player ${place + 1}`;
}

/**
 * Draw a tick box for one of a setup's switches.
 * @param {Setup} setup
 * @param {"underWay" | "isChanged"} key
 * @param {string} id
 * @param {string} words
 * @param {SetupChanged} changed
 */
export function setupSwitch(setup, key, id, words, changed) {
  const change = () => {
    setup[key] = !setup[key];
    changed(true);
  };
  return html("label", { class: "check" }, html("input", { id, type: "checkbox", checked: setup[key], change }), words);
}

/**
 * Draw a field for one of a setup's texts.
 * @param {Setup} setup
 * @param {"target" | "offer" | "turn" | "dice" | "kept" | "misses" | "roll"} key  which is its id too
 * @param {string} words
 * @param {Attributes} attributes
 * @param {SetupChanged} changed
 */
export function setupField(setup, key, words, attributes, changed) {
  const input = () => {
    setup[key] = inputById(key).value;
    changed(false);
  };
  return html("label", { class: "question" }, words, html("input", { id: key, value: setup[key] ?? "", autocomplete: "off", input, ...attributes }));
}

/**
 * Draw one player's fields.
 * @param {Setup} setup
 * @param {number} place
 * @param {SetupChanged} changed
 */
function entrantRow(setup, place, changed) {
  const entrant = setup.players[place];
  const rules = chosenRules(setup)?.rules;
  const player = `Player ${place + 1}`;
  /**
   * @param {"name" | "score" | "farkles"} key
   * @param {Attributes} attributes
   */
  const field = (key, attributes) =>
    html("input", {
      id: `${key}-${place}`,
      class: key,
      value: entrant[key],
      autocomplete: "off",
      input(event) {
        entrant[key] = event.target.value;
        changed(false);
      },
      ...attributes,
    });
  const name = field("name", { "aria-label": `${player}’s name`, placeholder: player, maxlength: LONGEST_ENTRANT_NAME, autocapitalize: "words" });
  // A phone's keypad may have no minus.
  const score = field("score", { "aria-label": `${player}’s score`, placeholder: "Score", inputmode: rules?.penalty ? "text" : "numeric" });
  const removed = () => {
    setup.players.splice(place, 1);
    if (setup.mover >= place && setup.mover) setup.mover--;
    if (Number(setup.starter) > place) setup.starter = String(Number(setup.starter) - 1);
    else if (Number(setup.starter) === setup.players.length) setup.starter = "0";
    changed(true);
  };
  const remove = { type: "button", class: "remove", "aria-label": `Remove ${player}`, disabled: setup.players.length <= 2, click: removed };
  const row = html("li", {}, html("div", { class: "row" }, name, setup.underWay ? score : "", html("button", remove, "✕")));
  if (!setup.underWay || !rules?.penalty) return row;
  const more = html("div", { class: "row more" });
  if (rules.penalty.farkles > 1) more.append(html("label", {}, "Farkles in a row", field("farkles", { placeholder: 0, inputmode: "numeric" })));
  if (rules.opening) {
    const toggled = () => {
      entrant.onBoard = !entrant.onBoard;
      changed(false);
    };
    more.append(html("label", {}, html("input", { type: "checkbox", checked: entrant.onBoard, change: toggled }), "On the board at 0"));
  }
  row.append(more);
  return row;
}

/**
 * Draw the questions of whose turn it is and who began. `drawWhatFollows` lists the names.
 * @param {Setup} setup
 * @param {RulesJson | undefined} rules
 * @param {SetupChanged} changed
 */
function moverFields(setup, rules, changed) {
  const choseMover = () => {
    setup.mover = Number(inputById("mover").value);
    changed(false);
  };
  const choseStarter = () => {
    // Sets that a link gave to nobody go to the starter first. Otherwise each player keeps their own.
    const [first, second] = setup.players;
    if (!setup.starter && inputById("starter").value === "1") [first.ownDice, second.ownDice] = [second.ownDice, first.ownDice];
    setup.starter = inputById("starter").value;
    changed(true);
  };
  const isEqualTurns = rules?.ending === "equal-turns";
  const asksWhoseDice = setup.isChanged ? !setup.starter && setup.players.length === 2 : rules?.dice_sets?.length > 1;
  const asksMover = setup.underWay || (rules !== undefined && mayChooseFirst(setup, rules));
  const asksStarter = setup.underWay && (isEqualTurns || asksWhoseDice);
  const moverWords = setup.underWay ? "Whose turn is it?" : "Who goes first?";
  const starterWords = isEqualTurns ? "Who began the game?" : "Who has the first set?";
  return [
    html("label", { class: "question", hidden: !asksMover }, moverWords, html("select", { id: "mover", change: choseMover })),
    html("label", { class: "question", hidden: !asksStarter }, starterWords, html("select", { id: "starter", change: choseStarter })),
  ];
}

/**
 * Draw the fields for a turn that is under way.
 * @param {Setup} setup
 * @param {RulesJson | undefined} rules
 * @param {SetupChanged} changed
 */
function turnFields(setup, rules, changed) {
  const inputmode = setup.isChanged || rules?.dice_sets ? "text" : "numeric";
  const offer = setupField(setup, "offer", "Points / dice on offer", { placeholder: "none, or 600/2" }, changed);
  const kept = setupField(setup, "kept", "Dice kept from each roll", { placeholder: "like 222,15" }, changed);
  const misses = setupField(setup, "misses", "Tries that the last die has missed", { inputmode: "numeric", placeholder: 0 }, changed);
  const midTurn = html(
    "details",
    { id: "mid-turn", open: Boolean(setup.turn || setup.dice || setup.kept || setup.misses || setup.roll) },
    html("summary", {}, "In the middle of a turn?"),
    setupField(setup, "turn", "Points set aside", { inputmode: "numeric", placeholder: 0 }, changed),
    setupField(setup, "dice", "Dice left to roll", { inputmode }, changed),
    setup.kept || (rules && turnRemembers(rules)) ? kept : "",
    setup.misses || rules?.last_die_tries > 1 ? misses : "",
    setupField(setup, "roll", "Dice showing, if they are rolled", { inputmode }, changed),
  );
  return [rules?.piggyback || setup.offer ? offer : "", midTurn];
}

/**
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
function playersSection(setup, changed) {
  const rules = chosenRules(setup)?.rules;
  const added = () => {
    setup.players.push(blankEntrant());
    changed(true);
    byId(`name-${setup.players.length - 1}`).focus();
  };
  return html(
    "section",
    { class: "card" },
    html("h2", {}, "Who is playing, in order?"),
    html("ol", { id: "players" }, ...setup.players.map((_, place) => entrantRow(setup, place, changed))),
    html("button", { id: "add", type: "button", disabled: setup.players.length >= RULEBOOK.maxSeats, click: added }, "+ Add a player"),
    setupSwitch(setup, "underWay", "under-way", "We have scores already", changed),
    ...moverFields(setup, rules, changed),
    ...(setup.underWay ? turnFields(setup, rules, changed) : []),
  );
}

/**
 * Draw what follows from the entries and has nothing to type in: the rules in words, and the players' names.
 * @param {Setup} setup
 */
export function drawWhatFollows(setup) {
  const options = (/** @type {string} */ chosen) =>
    setup.players.map((_, place) => html("option", { value: place, selected: String(place) === chosen }, entrantName(setup, place)));
  byId("mover").replaceChildren(...options(String(setup.mover)));
  const unknown = setup.starter ? "" : html("option", { selected: true, disabled: true }, "Choose…");
  byId("starter").replaceChildren(unknown, ...options(setup.starter));
  drawChosenRules(setup);
}

/**
 * Draw all the fields anew. The cursor stays where it was.
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
export function drawSetup(setup, changed) {
  const focused = document.activeElement?.id ?? "";
  byId("setup").replaceChildren(
    html("p", { class: "lead" }, "You roll real dice. This keeps the score and shows the best move."),
    opponentsSection(setup, changed),
    rulesSection(setup, changed),
    playersSection(setup, changed),
    html("div", { class: "start" }, html("button", { id: "start", class: "primary" }, `Start with ${setup.players.length} players`)),
  );
  drawWhatFollows(setup);
  document.getElementById(focused)?.focus({ preventScroll: true });
}
