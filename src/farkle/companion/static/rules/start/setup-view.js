// Draw the start screen. Its fields write into a setup.
import { computerCalled, STRATEGIES } from "../../game/computers.js";
import { RULEBOOK } from "../../rulebook.js";
import { byId, die, html, inputById } from "../../shared/elements.js";
import { blankEntrant, chooseWayToPlay, chosenRules, entrantName, LONGEST_PLAYER_NAME } from "./entries.js";
import { opponentsSection } from "./match-view.js";
import { drawChosenRules, rulesSection } from "./rules-view.js";
import { turnRemembers } from "./so-far.js";
/** @import { Attributes } from "../../shared/elements.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */

/** @typedef {(redraw: boolean) => void} SetupChanged  Called after each edit, with whether the fields themselves change. */

/** The first screen's two buttons. */
const WAYS_TO_PLAY = [
  { id: "play-computer", rollsDice: true, title: "Play the computer", more: "The dice are on screen. Take on a beginner, or perfect play." },
  { id: "keep-score", rollsDice: false, title: "Keep score", more: "You roll real dice. This is the score sheet, and gives advice if you ask." },
];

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
 * Draw the list from which a computer's way of playing is chosen.
 * @param {Entrant} entrant
 * @param {number} place
 * @param {SetupChanged} changed
 */
function strategyList(entrant, place, changed) {
  const options = [...new Set([...STRATEGIES, entrant.strategy ?? ""])].map((strategy) => {
    const { name, plays } = computerCalled(strategy);
    return html("option", { value: strategy, selected: strategy === entrant.strategy }, `${name}: ${plays}`);
  });
  const change = () => {
    entrant.strategy = inputById(`name-${place}`).value;
    changed(false);
  };
  return html("select", { id: `name-${place}`, class: "name", "aria-label": `How computer ${place + 1} plays`, change }, ...options);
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
  const placeholder = entrantName({ ...setup, players: setup.players.map((each) => ({ ...each, name: "" })) }, place);
  const typed = field("name", { "aria-label": `${player}’s name`, placeholder, maxlength: LONGEST_PLAYER_NAME, autocapitalize: "words" });
  const name = entrant.strategy ? strategyList(entrant, place, changed) : typed;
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
  /** @type {(id: string, words: string, strategy: string | null) => HTMLElement} */
  const addButton = (id, words, strategy) => {
    const click = () => {
      setup.players.push({ ...blankEntrant(), strategy });
      changed(true);
      byId(`name-${setup.players.length - 1}`).focus();
    };
    return html("button", { id, type: "button", class: "add", disabled: setup.players.length >= RULEBOOK.maxSeats, click }, words);
  };
  return html(
    "section",
    { class: "card" },
    html("h2", {}, "Who is playing, in order?"),
    html("ol", { id: "players" }, ...setup.players.map((_, place) => entrantRow(setup, place, changed))),
    html("div", { class: "row buttons" }, addButton("add", "+ A person", null), addButton("add-computer", "+ A computer", "optimal")),
    html("p", { id: "nearly-perfect", class: "lead" }, "With three or more players, Perfect goes by a close estimate until the final round."),
    ...moverFields(setup, rules, changed),
    setupSwitch(setup, "underWay", "under-way", "We have scores already", changed),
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
  byId("nearly-perfect").hidden = setup.players.length < 3 || !setup.players.some(({ strategy }) => strategy === "optimal");
  drawChosenRules(setup);
}

/**
 * Draw the choice between playing the computer and keeping score. Until it is made, it is all that there is.
 * @param {Setup} setup
 * @param {SetupChanged} changed
 */
function waysToPlay(setup, changed) {
  const isFirst = setup.rollsDice === null;
  const buttons = WAYS_TO_PLAY.map(({ id, rollsDice, title, more }) => {
    const click = () => {
      chooseWayToPlay(setup, rollsDice);
      if (isFirst) drawSetup(setup, changed); // there is nothing to keep yet
      else changed(true);
    };
    const isChosen = !isFirst && Boolean(setup.rollsDice) === rollsDice;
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
  const focused = document.activeElement?.id ?? "";
  const words = setup.rollsDice ? "Start and roll" : `Start with ${setup.players.length} players`;
  const start = html("div", { class: "start" }, html("button", { id: "start", class: "primary" }, words));
  const fields = [opponentsSection(setup, changed), playersSection(setup, changed), rulesSection(setup, changed), start];
  byId("setup").replaceChildren(waysToPlay(setup, changed), html("div", { hidden: setup.rollsDice === null }, ...fields));
  drawWhatFollows(setup);
  document.getElementById(focused)?.focus({ preventScroll: true });
}
