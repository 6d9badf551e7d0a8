// Keep the dice that the player owns. They are stored as a list, whose entries are like {die: "odd", count: 2}.
import { storedList, writeStored } from "../../shared/storage.js";
import { unlessRefused } from "../../shared/words.js";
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
