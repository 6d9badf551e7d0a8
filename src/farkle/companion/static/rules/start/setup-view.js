// Draw the start screen. Its fields write into a setup.
import { computerCalled, STRATEGIES } from "../../game/computers.js";
import { hasEqualTurns } from "../../game/ending.js";
import { RULEBOOK } from "../../rulebook.js";
import { byId, die, html, listOptions, tickBox } from "../../shared/elements.js";
import { counted } from "../../shared/words.js";
import { aloneSection, drawScoreToBeat } from "./alone-view.js";
import { blankEntrant, chooseToPlayAlone, chooseWayToPlay, chosenRules, entrantName, LONGEST_PLAYER_NAME, matchRules } from "./entries.js";
import { opponentsSection } from "./match-view.js";
import { drawChosenRules, rulesSection } from "./rules-view.js";
import { turnRemembers } from "./so-far.js";
/** @import { Attributes } from "../../shared/elements.js" */
/** @import { NamedRules } from "../types.js" */
/** @import { Setup } from "./entries.js" */

/** @typedef {(redraw: boolean) => void} SetupChanged  Called after each edit, with whether the fields themselves change. */

/**
 * @typedef {object} Editing  What the start screen's fields are drawn from, and report to.
 * @property {Setup} setup
 * @property {NamedRules | undefined} chosen  its rules, as they were when the fields were drawn
 * @property {SetupChanged} changed
 * @property {<Part extends object>(part: Part, edits: Partial<Part>, redraw: boolean) => void} edit  a part of the setup, and call `changed`
 */

/** The first screen's buttons. */
const WAYS_TO_PLAY = [
  { id: "play-computer", rollsDice: true, title: "Play the computer", more: "The dice are on screen. Take on a beginner, or perfect play." },
  { id: "keep-score", rollsDice: false, title: "Keep score", more: "You roll real dice. This is the score sheet, and gives advice if you ask." },
  { id: "play-alone", rollsDice: null, title: "Play alone", more: "Ten rounds for a high score. Beat your own record." },
];

/**
 * Draw a field for one of a setup's texts.
 * @param {Editing} editing
 * @param {"target" | "scoreToBeat" | "round" | "offer" | "turn" | "dice" | "kept" | "misses" | "roll"} key  which is its id too
 * @param {string} words
 * @param {Attributes} attributes
 */
export function setupField({ setup, edit }, key, words, attributes) {
  const input = (/** @type {{target: HTMLInputElement}} */ { target }) => edit(setup, { [key]: target.value }, false);
  return html("label", { class: "question" }, words, html("input", { id: key, value: setup[key] ?? "", autocomplete: "off", input, ...attributes }));
}

/**
 * Draw the list from which a computer's way of playing is chosen.
 * @param {Editing} editing
 * @param {number} place
 */
function strategyList({ setup, edit }, place) {
  const chosen = setup.players[place].strategy ?? "";
  const choices = [...new Set([...STRATEGIES, chosen])].map((strategy) => {
    const { name, plays } = computerCalled(strategy);
    return [strategy, `${name}: ${plays}`];
  });
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => edit(setup.players[place], { strategy: target.value }, false);
  const attributes = { id: `name-${place}`, class: "name", "aria-label": `How computer ${place + 1} plays`, change };
  return html("select", attributes, ...listOptions(choices, chosen));
}

/**
 * Draw one player's fields.
 * @param {Editing} editing
 * @param {number} place
 */
function entrantRow(editing, place) {
  const { setup, chosen, changed, edit } = editing;
  const entrant = setup.players[place];
  const rules = chosen?.rules;
  const player = `Player ${place + 1}`;
  /**
   * @param {"name" | "score" | "farkles" | "uses"} key
   * @param {Attributes} attributes
   */
  const field = (key, attributes) => {
    const input = (/** @type {{target: HTMLInputElement}} */ { target }) => edit(entrant, { [key]: target.value }, false);
    return html("input", { id: `${key}-${place}`, class: key, value: entrant[key] ?? "", autocomplete: "off", input, ...attributes });
  };
  const placeholder = entrantName({ ...setup, players: setup.players.map((each) => ({ ...each, name: "" })) }, place);
  const typed = field("name", { "aria-label": `${player}’s name`, placeholder, maxlength: LONGEST_PLAYER_NAME, autocapitalize: "words" });
  const name = entrant.strategy ? strategyList(editing, place) : typed;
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
  if (setup.underWay && matchRules(setup).json?.badges) {
    const uses = field("uses", { placeholder: "all", inputmode: "numeric" });
    row.append(html("div", { class: "row more" }, html("label", {}, "Uses that the badge has left", uses)));
  }
  if (!setup.underWay || !rules?.penalty) return row;
  const more = html("div", { class: "row more" });
  if (rules.penalty.farkles > 1) more.append(html("label", {}, "Farkles in a row", field("farkles", { placeholder: 0, inputmode: "numeric" })));
  const change = () => edit(entrant, { onBoard: !entrant.onBoard }, false);
  if (rules.opening) more.append(tickBox({ checked: entrant.onBoard, change }, "On the board at 0"));
  row.append(more);
  return row;
}

/**
 * Draw the questions of whose turn it is and who began. `drawWhatFollows` lists the names.
 * @param {Editing} editing
 */
function moverFields({ setup, chosen, edit }) {
  const choseMover = (/** @type {{target: HTMLSelectElement}} */ { target }) => edit(setup, { mover: Number(target.value) }, false);
  const choseStarter = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    // Sets that a link gave to nobody go to the starter first. Otherwise each player keeps their own.
    const [first, second] = setup.players;
    if (!setup.starter && target.value === "1") {
      [first.ownDice, second.ownDice] = [second.ownDice, first.ownDice];
      [first.badge, second.badge] = [second.badge, first.badge];
    }
    edit(setup, { starter: target.value }, true);
  };
  const isEqualTurns = chosen !== undefined && hasEqualTurns(chosen.rules);
  const asksWhoseDice = setup.isChanged ? !setup.starter && setup.players.length === 2 : chosen?.rules.dice_sets?.length > 1 || chosen?.rules.badges;
  const asksStarter = setup.underWay && (isEqualTurns || asksWhoseDice);
  const moverWords = setup.underWay ? "Whose turn is it?" : "Who goes first?";
  const starterWords = isEqualTurns ? "Who began the game?" : "Who has the first set?";
  return [
    html("label", { class: "question" }, moverWords, html("select", { id: "mover", change: choseMover })),
    html("label", { class: "question", hidden: !asksStarter }, starterWords, html("select", { id: "starter", change: choseStarter })),
  ];
}

/**
 * Draw the fields for a turn that is under way.
 * @param {Editing} editing
 */
function turnFields(editing) {
  const [setup, rules] = [editing.setup, editing.chosen?.rules];
  const inputmode = setup.isChanged || rules?.dice_sets ? "text" : "numeric";
  const offer = setupField(editing, "offer", "Points / dice on offer", { placeholder: "none, or 600/2" });
  const kept = setupField(editing, "kept", "Dice kept from each roll", { placeholder: "like 222,15" });
  const misses = setupField(editing, "misses", "Tries that the last die has missed", { inputmode: "numeric", placeholder: 0 });
  const midTurn = html(
    "details",
    { id: "mid-turn", open: Boolean(setup.turn || setup.dice || setup.kept || setup.misses || setup.roll) },
    html("summary", {}, "In the middle of a turn?"),
    setupField(editing, "turn", "Points set aside", { inputmode: "numeric", placeholder: 0 }),
    setupField(editing, "dice", "Dice left to roll", { inputmode }),
    setup.kept || (rules && turnRemembers(rules)) ? kept : "",
    setup.misses || rules?.last_die_tries > 1 ? misses : "",
    setupField(editing, "roll", "Dice showing, if they are rolled", { inputmode }),
  );
  const round = setupField(editing, "round", `Which round of ${rules?.rounds} is it?`, { inputmode: "numeric", placeholder: 1 });
  return [rules?.rounds ? round : "", rules?.piggyback || setup.offer ? offer : "", midTurn];
}

/** @param {Editing} editing */
function playersSection(editing) {
  const { setup, edit } = editing;
  /** @type {(id: string, words: string, strategy: string | null) => HTMLElement} */
  const addButton = (id, words, strategy) => {
    const click = () => {
      edit(setup, { players: [...setup.players, { ...blankEntrant(), strategy }] }, true);
      byId(`name-${setup.players.length - 1}`).focus();
    };
    return html("button", { id, type: "button", class: "add", disabled: setup.players.length >= RULEBOOK.maxSeats, click }, words);
  };
  return html(
    "section",
    { class: "card" },
    html("h2", {}, "Who is playing, in order?"),
    html("ol", { id: "players" }, ...setup.players.map((_, place) => entrantRow(editing, place))),
    html("div", { class: "row buttons" }, addButton("add", "+ A person", null), addButton("add-computer", "+ A computer", "optimal")),
    html("p", { id: "nearly-perfect", class: "lead" }, "With three or more players, Perfect goes by a close estimate until the final round."),
    ...moverFields(editing),
    tickBox({ id: "under-way", checked: setup.underWay, change: () => edit(setup, { underWay: !setup.underWay }, true) }, "We have scores already"),
    ...(setup.underWay ? turnFields(editing) : []),
  );
}

/**
 * Draw what follows from the entries and has nothing to type in: the rules in words, and the players' names.
 * @param {Setup} setup
 */
export function drawWhatFollows(setup) {
  drawChosenRules(setup);
  if (setup.isAlone) {
    drawScoreToBeat(setup);
    return;
  }
  const names = setup.players.map((_, place) => [String(place), entrantName(setup, place)]);
  byId("mover").replaceChildren(...listOptions(names, String(setup.mover)));
  byId("starter").replaceChildren(...listOptions(names, setup.starter));
  byId("nearly-perfect").hidden = setup.players.length < 3 || !setup.players.some(({ strategy }) => strategy === "optimal");
}

/**
 * Draw the choice between playing the computer, keeping score and playing alone. Until it is made, it is all that there is.
 * @param {Editing} editing
 */
function waysToPlay({ setup, changed }) {
  const isFirst = setup.rollsDice === null;
  const buttons = WAYS_TO_PLAY.map(({ id, rollsDice, title, more }) => {
    const click = () => {
      if (rollsDice === null) chooseToPlayAlone(setup);
      else chooseWayToPlay(setup, rollsDice);
      if (isFirst) drawSetup(setup, changed); // there is nothing to keep yet
      else changed(true);
    };
    const isChosen = !isFirst && rollsDice === (setup.isAlone ? null : Boolean(setup.rollsDice));
    return html("button", { id, type: "button", "aria-pressed": String(isChosen), click }, html("b", {}, title), isFirst ? html("small", {}, more) : "");
  });
  const welcome = [
    html("div", { class: "dice" }, ...[..."151436"].map(die)),
    html("p", {}, "Roll the dice, and keep those that score. Then bank your points, or roll the rest and risk them all."),
  ];
  return html("section", { id: "ways", class: isFirst && "first" }, ...(isFirst ? welcome : []), ...buttons);
}

/**
 * Draw all the fields anew. The cursor stays where it was.
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
export function drawSetup(setup, changed) {
  /** @type {Editing["edit"]} */
  const edit = (part, edits, redraw) => {
    Object.assign(part, edits);
    changed(redraw);
  };
  const editing = { setup, chosen: chosenRules(setup), changed, edit };
  const focused = document.activeElement?.id ?? "";
  const words = setup.rollsDice ? "Start and roll" : `Start with ${counted(setup.players.length, "player")}`;
  const start = html("div", { class: "start" }, html("button", { id: "start", class: "primary" }, words));
  const who = setup.isAlone ? [aloneSection(editing)] : [opponentsSection(editing), playersSection(editing)];
  const fields = [...who, rulesSection(editing), start];
  byId("setup").replaceChildren(waysToPlay(editing), html("div", { hidden: setup.rollsDice === null }, ...fields));
  drawWhatFollows(setup);
  document.getElementById(focused)?.focus({ preventScroll: true });
}
