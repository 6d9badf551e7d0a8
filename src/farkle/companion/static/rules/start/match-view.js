// Draw the parts of the start screen that are for a match with loaded dice: the dice, the badges, the target, and recent opponents.
import { RULEBOOK } from "../../rulebook.js";
import { html, listOptions, tickBox } from "../../shared/elements.js";
import { asSentence, inPoints } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { badgesByTitle, whatBadgeDoes } from "../badge-names.js";
import { dieLabel, listedDie } from "../dice-names.js";
import { equipmentInWords, ruleLabel } from "../wording.js";
import { bestSetButton } from "./best-set-view.js";
import { enteredSets, entrantName, hasLoadedDie, takesBadges } from "./entries.js";
import { playAgainst, playerAgainst, recentOpponents } from "./opponents.js";
import { setupField } from "./setup-view.js";
/** @import { RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */
/** @import { Equipped } from "./opponents.js" */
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
    if (owner === null) legend.textContent = setup.isAlone ? "Your dice" : "Everybody’s dice";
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
 * Draw the list from which a player's badge is picked, and a line on what that badge does.
 * @param {Editing} editing
 * @param {Entrant} entrant
 * @param {string[]} badges  the name of each seat's
 * @param {number} seat
 */
function badgePicker({ edit }, entrant, badges, seat) {
  const options = listOptions(["none", ...badgesByTitle()].map((name) => [name, LIMITS.badges[name].title]), badges[seat]);
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => edit(entrant, { badge: target.value, uses: "" }, true);
  const list = html("label", { class: "question" }, "Badge", html("select", { id: `badge-${seat}`, change }, ...options));
  const isKnown = badges.every((name) => Object.hasOwn(LIMITS.badges, name)); // a newer page may have kept another
  return [list, isKnown && badges[seat] !== "none" ? html("p", { class: "lead" }, asSentence(`it ${whatBadgeDoes(badges, seat)}`)) : ""];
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
 * Draw the tick box for a match, and if it is ticked the dice, the badges and the target.
 * @param {Editing} editing
 * @param {RulesJson} rules  the chosen ones
 */
export function matchFields(editing, rules) {
  const { setup, changed, edit } = editing;
  const change = () => edit(setup, { isChanged: !setup.isChanged }, true);
  const hasBadges = takesBadges(setup, rules);
  const hasTarget = !setup.isAlone && !rules.rounds;
  const words = hasTarget ? `Loaded dice, ${hasBadges ? "badges, " : ""}or another target` : "Loaded dice";
  const box = tickBox({ id: "change", checked: setup.isChanged, change }, words);
  if (!setup.isChanged) return [box];
  const sets = enteredSets(setup, rules).map(({ dice, entries, owner }, set, all) => {
    const pickers = dice.map((typed, place) =>
      diePicker(`die-${set}-${place}`, `Die ${place + 1}`, typed, (entered, redraw) => {
        entries[place] = entered;
        changed(redraw);
      }),
    );
    const click = () => edit(entries, dice.map(() => "ordinary"), true);
    const clear = html("button", { id: `clear-${set}`, type: "button", class: "clear", hidden: !hasLoadedDie(dice), click }, "Make them all ordinary");
    const badge = hasBadges ? badgePicker(editing, setup.players[Number(owner)], all.map((each) => each.badge), set) : [];
    return html("fieldset", {}, html("legend"), html("div", { class: "row set" }, ...pickers), clear, ...badge);
  });
  const target = setupField(editing, "target", ruleLabel("target"), { inputmode: "numeric", placeholder: inPoints(rules.target) });
  return [box, ...(hasTarget ? [titleList(editing), target] : []), html("div", { id: "sets" }, ...sets), bestSetButton(editing, rules)];
}

/**
 * Whether a player's fields have this name, these dice and this badge.
 * @param {Equipped} player
 * @param {Entrant | undefined} entrant
 */
function isEntered({ name, dice, badge = "none" }, entrant) {
  if (entrant?.name.trim() !== name || (entrant.badge ?? "none") !== badge) return false;
  return dice.every((die, place) => die === (entrant.ownDice[place] ?? "ordinary"));
}

/**
 * Draw a button for each recent opponent. It names both players' dice, whose fields are further down than a phone shows.
 * @param {Editing} editing
 */
export function opponentsSection({ setup, changed }) {
  const buttons = recentOpponents().map((opponent) => {
    const click = () => {
      playAgainst(setup, opponent);
      changed(true);
    };
    const [dice, you] = [equipmentInWords(opponent.dice, opponent.badge), playerAgainst(setup, opponent)];
    const isChosen = setup.isChanged && [you, opponent].every((player, place) => isEntered(player, setup.players[place]));
    const words = [
      html("b", {}, opponent.name || "No name"),
      html("small", {}, opponent.target ? `${dice} · to ${opponent.target}` : dice),
      html("small", {}, `${you.name || "You"}: ${equipmentInWords(you.dice, you.badge)}`),
    ];
    return html("button", { type: "button", "aria-pressed": String(isChosen), click }, ...words);
  });
  if (!buttons.length) return "";
  return html("section", { class: "card" }, html("h2", {}, "Play again against"), html("div", { id: "opponents" }, ...buttons));
}
