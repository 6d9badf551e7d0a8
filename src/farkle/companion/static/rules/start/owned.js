// Keep the dice and the badges that the player owns.
// They are stored as one list, whose entries are like {die: "odd", count: 2} and {badge: "gold-warlord"}.
import { storedList, writeStored } from "../../shared/storage.js";
import { unlessRefused } from "../../shared/words.js";
import { badgesByTitle } from "../badge-names.js";
import { readDiceLine } from "../dice-names.js";

/**
 * Count the dice that the player owns, by their names or weights. Entries that cannot be read are passed over.
 * @returns {Map<string, number>}
 */
export function ownedDice() {
  const readable = storedList("owned").filter((entry) => unlessRefused(() => readDiceLine(`${entry?.die}:${entry?.count}`).length, () => 0));
  // A backup's entries come after this browser's own, which count.
  return new Map(readable.reverse().map(({ die, count }) => [die, count]));
}

/**
 * Keep how many of a die the player owns, and say whether that worked.
 * @param {string} die  its name or weights
 * @param {number} count
 */
export function keepOwnedDie(die, count) {
  const others = storedList("owned").filter((entry) => entry?.die !== die);
  return writeStored("owned", count ? [...others, { die, count }] : others);
}

/** Name the badges that the player owns. */
export function ownedBadges() {
  const stored = storedList("owned", { badge: "" }).map(({ badge }) => badge);
  return badgesByTitle().filter((name) => stored.includes(name));
}

/**
 * Keep whether the player owns a badge, and say whether that worked.
 * @param {string} badge  its name
 * @param {boolean} isOwned
 */
export function keepOwnedBadge(badge, isOwned) {
  const others = storedList("owned").filter((entry) => entry?.badge !== badge);
  return writeStored("owned", isOwned ? [...others, { badge }] : others);
}
