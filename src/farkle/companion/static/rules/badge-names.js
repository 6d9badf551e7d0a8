// Read and write Kingdom Come's badges as people name them. This follows kernels/game/badges.py, whose catalogue it is given.
// Unlike Python it accepts the badges that add a seventh die, since the page can still keep the score.
import { RULEBOOK } from "../rulebook.js";
import { Refusal } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { badgeInForce } from "../solver/rules.js";
/** @import { RulesJson } from "./types.js" */

/**
 * Read one badge's name, such as "Gold Warlord", and give its name in the catalogue.
 * @param {unknown} typed
 */
function badgeNamed(typed) {
  let name = String(typed || "none").trim().toLowerCase().replace(/[\s_-]+/g, "-");
  for (const [other, ours] of Object.entries(RULEBOOK.badges.spellings)) name = name.replaceAll(other, ours);
  if (!Object.hasOwn(LIMITS.badges, name)) throw new Refusal(`No badge is called “${String(typed).trim().slice(0, 30)}”.`);
  return name;
}

/**
 * Read both seats' badges, and write them like gold-warlord/none. Two seats with none give null.
 * @param {unknown} given
 */
export function readBadges(given) {
  const names = (Array.isArray(given) ? given : String(given || "none").split(/[/,]/)).map(badgeNamed);
  if (names.every((name) => name === "none")) return null;
  if (names.length !== 2) throw new Refusal(`Give the first player’s badge and then the second’s, like ${names[0]}/none.`);
  return names.join("/");
}

/**
 * Name each seat's badge, whether or not the other's cancels it.
 * @param {RulesJson} rules
 * @returns {string[]}
 */
export function badgeNames(rules) {
  return rules.badges?.split("/") ?? ["none", "none"];
}

/** List the names of all the badges, in the order of their titles. */
export function badgesByTitle() {
  return Object.keys(LIMITS.badges).filter((name) => name !== "none").sort();
}

/**
 * Say what a seat's badge does, in words that follow its title.
 * @param {string[]} names  of each seat's badge
 * @param {number} seat
 */
export function whatBadgeDoes(names, seat) {
  const own = LIMITS.badges[names[seat]];
  if (badgeInForce(names[seat], names[1 - seat]) !== own) return RULEBOOK.wording.phrases.cancelled;
  return own.effect === "seventh-die" ? `${own.words}, which the advice and the page’s own dice ignore: ${RULEBOOK.badges.notModelled}` : own.words;
}

/**
 * Give the same rules with each seat's dice and badge at the other seat.
 * @param {RulesJson} rules
 * @returns {RulesJson}
 */
export function withSeatsSwapped(rules) {
  return { ...rules, dice_sets: rules.dice_sets && [...rules.dice_sets].reverse(), badges: readBadges(badgeNames(rules).reverse()) };
}
