// Draw the parts of the start screen that are for a match with loaded dice: the dice, the target, and recent opponents.
import { RULEBOOK } from "../../rulebook.js";
import { html, listOptions, tickBox } from "../../shared/elements.js";
import { inPoints } from "../../shared/words.js";
import { dieLabel, listedDie } from "../dice-names.js";
import { loadedDiceInWords, ruleLabel } from "../wording.js";
import { bestSetButton } from "./best-set-view.js";
import { enteredSets, entrantName } from "./entries.js";
import { playAgainst, playerAgainst, recentOpponents } from "./opponents.js";
import { setupField } from "./setup-view.js";
/** @import { RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */
/** @import { Editing } from "./setup-view.js" */

const OWN_WEIGHTS = "own weights"; // a value in a list of dice

/**
 * Say whose each set is.
 * @param {Setup} setup
 * @param {RulesJson} rules  the chosen ones
 */
export function drawOwners(setup, rules) {
  const sets = enteredSets(setup, rules);
  document.querySelectorAll("#sets legend").forEach((legend, set) => {
    const { owner } = sets[set];
    if (owner === null) legend.textContent = "Everybody’s dice";
    else if (setup.underWay && !setup.starter) legend.textContent = set ? "Second set" : "First set";
    else legend.textContent = `Dice of ${entrantName(setup, owner)}`;
  });
}

/**
 * Draw the list from which one die is picked, and a field for its weights if it is not on the list.
 * @param {string} id
 * @param {string} label
 * @param {string} typed
 * @param {(typed: string, redraw: boolean) => void} enter
 */
function diePicker(id, label, typed, enter) {
  const { catalogue } = RULEBOOK.dice;
  const isListed = Object.hasOwn(catalogue, typed);
  const names = [...new Set(["ordinary", ...Object.keys(catalogue)])].map((name) => [name, catalogue[name].title]);
  const options = listOptions([...names, [OWN_WEIGHTS, "Own weights…"]], isListed ? typed : OWN_WEIGHTS);
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) =>
    enter(target.value === OWN_WEIGHTS ? dieLabel({ ...listedDie(typed), name: "" }) : target.value, true);
  const list = html("select", { id: isListed ? id : `${id}-list`, "aria-label": label, change }, ...options);
  if (isListed) return list;
  const input = (/** @type {{target: HTMLInputElement}} */ { target }) => enter(target.value, false);
  const plain = { placeholder: "6-0-1-1-6-4", autocomplete: "off", autocapitalize: "none" };
  return html("div", {}, list, html("input", { id, "aria-label": `${label}: weights of the faces 1 to 6`, value: typed, input, ...plain }));
}

/**
 * Draw the list of the opponents' titles, if the rules have any. Choosing one sets the target. `drawChosenRules` selects it.
 * @param {Editing} editing
 */
function titleList({ setup, chosen, edit }) {
  if (!chosen?.opponents) return "";
  const titles = Object.entries(chosen.opponents).map(([target, who]) => [target, `${inPoints(Number(target))}: ${who}`]);
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => edit(setup, { target: inPoints(Number(target.value)) }, true);
  return html("label", { class: "question" }, "Opponent", html("select", { id: "opponent-title", change }, ...listOptions(titles, "")));
}

/**
 * Draw the tick box for a match, and if it is ticked the dice and the target.
 * @param {Editing} editing
 * @param {RulesJson} rules  the chosen ones
 */
export function matchFields(editing, rules) {
  const { setup, changed, edit } = editing;
  const change = () => edit(setup, { isChanged: !setup.isChanged }, true);
  const box = tickBox({ id: "change", checked: setup.isChanged, change }, "Loaded dice, or another target");
  if (!setup.isChanged) return [box];
  const sets = enteredSets(setup, rules).map(({ dice, entries }, set) => {
    const pickers = dice.map((typed, place) =>
      diePicker(`die-${set}-${place}`, `Die ${place + 1}`, typed, (entered, redraw) => {
        entries[place] = entered;
        changed(redraw);
      }),
    );
    return html("fieldset", {}, html("legend"), html("div", { class: "row set" }, ...pickers));
  });
  const target = setupField(editing, "target", ruleLabel("target"), { inputmode: "numeric", placeholder: inPoints(rules.target) });
  return [box, titleList(editing), target, html("div", { id: "sets" }, ...sets), bestSetButton(editing, rules)];
}

/**
 * Whether a player's fields have this name and these dice.
 * @param {{name: string, dice: string[]}} player
 * @param {Entrant | undefined} entrant
 */
function isEntered({ name, dice }, entrant) {
  return entrant?.name.trim() === name && dice.every((die, place) => die === (entrant.ownDice[place] ?? "ordinary"));
}

/**
 * Draw a button for each recent opponent. It names both players' dice, whose fields are further down than a phone shows.
 * @param {Editing} editing
 */
export function opponentsSection({ setup, changed }) {
  const inWords = (/** @type {string[]} */ dice) => loadedDiceInWords(dice.map((name) => ({ ...listedDie("ordinary"), name })));
  const buttons = recentOpponents().map((opponent) => {
    const click = () => {
      playAgainst(setup, opponent);
      changed(true);
    };
    const [dice, you] = [inWords(opponent.dice), playerAgainst(setup, opponent)];
    const isChosen = setup.isChanged && [you, opponent].every((player, place) => isEntered(player, setup.players[place]));
    const words = [
      html("b", {}, opponent.name || "No name"),
      html("small", {}, opponent.target ? `${dice} · to ${opponent.target}` : dice),
      html("small", {}, `${you.name || "You"}: ${inWords(you.dice)}`),
    ];
    return html("button", { type: "button", "aria-pressed": String(isChosen), click }, ...words);
  });
  if (!buttons.length) return "";
  return html("section", { class: "card" }, html("h2", {}, "Play again against"), html("div", { id: "opponents" }, ...buttons));
}
