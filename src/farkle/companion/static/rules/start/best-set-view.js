// Ask which dice and badges a player owns, rank the sets that they make, and start the match with one of them.
import { addsADie } from "../../game/record.js";
import { RULEBOOK } from "../../rulebook.js";
import { byId, html, inputById, listOptions, tickBox } from "../../shared/elements.js";
import { asSentence, inPercent, unlessRefused } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { badgeInForce } from "../../solver/rules.js";
import { PageWorker } from "../../solver/sources.js";
import { dialogById } from "../../views/dialogs.js";
import { badgesByTitle } from "../badge-names.js";
import { readDiceLine, typedDie } from "../dice-names.js";
import { drawFaults, showFirstFault } from "../faults.js";
import { readRules } from "../reading.js";
import { openSheet } from "../share/share-view.js";
import { equipmentInWords, lengthInWords } from "../wording.js";
import { enteredSets, entrantName, matchRules, takesBadges } from "./entries.js";
import { keepOwnedBadge, keepOwnedDie, ownedBadges, ownedDice } from "./owned.js";
/** @import { RankedSet } from "../../solver-data.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Editing } from "./setup-view.js" */

/**
 * @typedef {object} MatchToPickFor
 * @property {RulesJson} json
 * @property {string[]} entered  the player's dice, as the start screen has them
 * @property {string[]} against  the opponent's
 * @property {string} [againstBadge]  the name of the opponent's; missing if the rules take no badges
 * @property {number} seat  as in `SetQuestion`
 * @property {string} opener  the name of whoever goes first
 * @property {(dice: string[], badge: string) => void} start
 */

/** @param {string} typed  a die's name or weights */
function titleOfDie(typed) {
  return RULEBOOK.dice.catalogue[typed]?.title ?? typed;
}

/**
 * Say at a tick box if its change could not be kept.
 * @param {string} id
 * @param {boolean} isKept
 */
function markUnlessKept(id, isKept) {
  drawFaults(new Map(isKept ? [] : [[id, "This browser cannot keep your dice: its storage is full or switched off."]]), byId("picking"));
}

/**
 * Draw a die's tick box, and how many of it the player owns.
 * @param {string} typed
 * @param {number} count
 */
function ownedRow(typed, count) {
  const id = `own-${typed}`;
  const change = () => {
    list.hidden = !inputById(id).checked;
    markUnlessKept(id, keepOwnedDie(typed, list.hidden ? 0 : Number(inputById(list.id).value)));
  };
  const counts = Array.from({ length: Number(RULEBOOK.keys.dice.most) }, (_, index) => String(index + 1));
  const options = listOptions(counts.map((each) => [each, each]), String(count || 1));
  const list = html("select", { id: `${id}-count`, "aria-label": `How many: ${titleOfDie(typed)}`, hidden: !count, change }, ...options);
  return html("li", {}, html("div", { class: "row" }, tickBox({ id, checked: count > 0, change }, titleOfDie(typed)), list));
}

/** Draw a tick box for each badge. */
function ownedBadgeList() {
  const owned = ownedBadges();
  const rows = badgesByTitle().map((name) => {
    const id = `own-badge-${name}`;
    const change = () => markUnlessKept(id, keepOwnedBadge(name, inputById(id).checked));
    return html("li", {}, tickBox({ id, checked: owned.includes(name), change }, LIMITS.badges[name].title));
  });
  return html("details", { id: "owned-badges" }, html("summary", {}, "The badges that you own"), html("ol", {}, ...rows));
}

/**
 * Ask which badges and dice the player owns: any of the catalogue's, and any that they have entered by its weights.
 * @param {MatchToPickFor} match
 */
function askForOwnedDice(match) {
  const owned = ownedDice();
  const names = new Set([...match.entered, ...owned.keys(), ...Object.keys(RULEBOOK.dice.catalogue)]);
  names.delete("ordinary");
  const rows = [...names].sort().map((typed) => ownedRow(typed, owned.get(typed) ?? 0));
  const lead = html("p", { class: "lead" }, "Tick the dice that you own. Ordinary dice are always to hand.");
  const content = html("div", { class: "content" }, match.againstBadge ? ownedBadgeList() : "", lead, html("ol", { id: "owned" }, ...rows));
  const rank = html("button", { id: "rank-sets", class: "primary", click: () => showBestSets(match) }, "Find my best set");
  openSheet("picking", match.againstBadge ? "Your dice and badges" : "Your dice", content, html("div", { class: "row bottom" }, rank));
}

/**
 * Search in a worker of its own, and show the ranking as it grows. Leaving the dialog ends the search.
 * @param {MatchToPickFor} match
 */
async function showBestSets(match) {
  const { json, against, againstBadge, seat, opener, start } = match;
  const worker = new PageWorker();
  const all = [...ownedDice()].flatMap(([typed, count]) => readDiceLine(`${typed}:${count}`));
  // Some rules take no jokers.
  const owned = all.filter((die) => unlessRefused(() => readRules({ ...json, dice_sets: [[die]] }), () => null));
  const barred = all.filter((die) => !owned.includes(die)).map(typedDie);
  const badges = againstBadge ? ownedBadges() : [];
  const cancelled = badges.filter((name) => badgeInForce(name, againstBadge ?? "none") !== LIMITS.badges[name]);
  const lead = [
    `Your chance of winning a game ${lengthInWords(json)} against ${equipmentInWords(against, againstBadge)}.`,
    `First to roll: ${opener}.`,
    barred.length ? `These rules do not allow ${equipmentInWords(barred)}.` : "",
    cancelled.length ? `Their badge cancels your ${cancelled.map((name) => LIMITS.badges[name].title).join(", ")}.` : "",
    [againstBadge ?? "none", ...badges].some(addsADie) ? "The chances ignore a badge’s seventh die." : "",
  ];
  const list = html("ol", { id: "best-sets" });
  const status = html("p", { id: "search-status", class: "lead", role: "status" }, "Searching. This takes some seconds.");
  const best = html("button", { id: "start-best", class: "primary", disabled: true }, "Start with the best");
  const changeDice = () => {
    worker.end();
    askForOwnedDice(match);
  };
  /** @param {RankedSet[]} sets */
  const draw = (sets) => {
    const buttons = sets.map(({ dice, badge, chance, exact }) => {
      const typed = dice.map(typedDie).reverse(); // the ordinary ones last
      const words = [html("span", {}, equipmentInWords(typed, badge)), html("b", {}, inPercent(chance, exact))];
      return html("button", { class: "row", click: () => start(typed, badge) }, ...words);
    });
    list.replaceChildren(...buttons.map((button) => html("li", {}, button)));
    best.removeAttribute("disabled");
    best.onclick = () => buttons[0].click();
    status.textContent = "Still searching, so a better set may follow.";
  };
  const content = html("div", { class: "content" }, html("p", { class: "lead" }, lead.join(" ")), list, status);
  const bottom = html("div", { class: "row bottom" }, html("button", { id: "my-dice", click: changeDice }, "Your dice"), best);
  openSheet("picking", "Your best set", content, bottom).onclose = () => worker.end();
  try {
    const question = { owned, against: readDiceLine(against.join()), seat, ownedBadges: badges, againstBadge };
    const { isExhaustive } = await worker.ask("rank", json, question, draw);
    const doubt = "The search was not exhaustive, so it may have missed a better set.";
    status.textContent = isExhaustive ? "You have no other set that plays differently." : doubt;
  } catch (error) {
    status.textContent = `The search stopped. ${asSentence(/** @type {Error} */ (error).message)}`;
  }
  worker.end();
}

/**
 * Draw the button that picks the first person's dice and badge, for a two-player match from its start.
 * @param {Editing} editing
 * @param {RulesJson} rules  the chosen ones
 */
export function bestSetButton({ setup, edit }, rules) {
  const place = setup.players.findIndex(({ strategy }) => !strategy);
  // Under piggybacking the players cannot have different dice.
  if (setup.players.length !== 2 || place < 0 || setup.underWay || rules.piggyback) return "";
  /** @type {MatchToPickFor["start"]} */
  const start = (ownDice, badge) => {
    dialogById("picking").close();
    edit(setup.players[place], { ownDice, badge }, true);
    byId("start").click();
  };
  const click = () => {
    const { json, faults } = matchRules(setup);
    drawFaults(faults);
    if (!json) return showFirstFault();
    const sets = enteredSets(setup, rules).map(({ dice }) => readDiceLine(dice.join()).map(typedDie));
    const seat = setup.mover === place ? 0 : 1;
    const againstBadge = takesBadges(setup, rules) ? enteredSets(setup, rules)[1 - place].badge : undefined;
    const match = { json, entered: sets[place], against: sets[1 - place], againstBadge, seat, opener: entrantName(setup, setup.mover), start };
    return ownedDice().size || ownedBadges().length ? showBestSets(match) : askForOwnedDice(match);
  };
  return html("button", { id: "pick-set", type: "button", click }, "Pick my best set");
}
