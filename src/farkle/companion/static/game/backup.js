// Write all that the page keeps, but for the tables that it can solve again, as one file; and restore such a file.
// Neither a backup nor a saved game's file replaces anything that was played in this browser.
import { mergeBackup } from "../rules/known-rules.js";
import { isLike, parsedJson, readStored, storedNames, writeStored } from "../shared/storage.js";
import { Refusal } from "../shared/words.js";
import { GAME_PREFIX, keptGames } from "./keeping.js";
/** @import { KeptGame } from "./keeping.js" */
/** @import { Entry } from "./sheet.js" */

const BACKUP_FORMAT = "farkle-companion-backup";
const BACKUP_VERSION = 1;

export function backupText() {
  const stored = Object.fromEntries(storedNames().map((name) => [name, readStored(name)]));
  return JSON.stringify({ format: BACKUP_FORMAT, format_version: BACKUP_VERSION, stored });
}

/**
 * Whether a stored game has all the entries of another, and maybe more.
 * @param {any} game
 * @param {any} other
 */
function goesOnFrom(game, other) {
  const [longer, shorter] = [game, other].map((each) => each?.entries ?? each?.steps ?? []);
  // One of the two may have been brought up to date; see migrate.js.
  const written = (/** @type {Entry[]} */ entries) => JSON.stringify(entries, (key, value) => (key === "asFormat2" ? undefined : value));
  return written(longer.slice(0, shorter.length)) === written(shorter);
}

/**
 * Choose the name to restore a game under, or null if the browser has it already.
 * A game that went on differently here and in the backup is kept both ways.
 * @param {string} name
 * @param {any} theirs
 * @returns {string | null}
 */
function nameToRestore(name, theirs) {
  const mine = readStored(name);
  if (mine === null) return name;
  if (goesOnFrom(mine, theirs)) return null;
  return goesOnFrom(theirs, mine) ? name : nameToRestore(`${name}-restored`, theirs);
}

/**
 * Choose the game to open for one that was read from a file: the kept one, unless the file has gone further or another way.
 * @param {KeptGame} theirs
 */
export function gameToOpen(theirs) {
  const originOf = (/** @type {KeptGame} */ { began, start }) => JSON.stringify([began, start.rules, [...start.names].sort()]);
  const copies = keptGames().filter((game) => "start" in game).filter((game) => originOf(game) === originOf(theirs));
  const lacksRoll = (/** @type {KeptGame} */ mine) => theirs.roll && !mine.roll && mine.entries.length === theirs.entries.length;
  const ahead = copies.find((mine) => goesOnFrom(mine, theirs) && !lacksRoll(mine));
  const behind = copies.find((mine) => goesOnFrom(theirs, mine));
  return ahead ?? (behind ? { ...theirs, id: behind.id, hidesAdvice: behind.hidesAdvice } : theirs);
}

/**
 * Add a backup to what the browser has, and count the games that it brought. Throws a `Refusal` if it cannot.
 * @param {string} text
 */
export function restoreBackup(text) {
  const backup = parsedJson(text);
  if (backup?.format !== BACKUP_FORMAT || !isLike(backup, { stored: {} })) {
    throw new Refusal("That file is not a backup or a saved game, or it is damaged. Nothing has changed.");
  }
  if (backup.format_version !== BACKUP_VERSION) throw new Refusal("A newer version of this page wrote that backup. Reload with a connection.");
  let games = 0;
  for (const [name, theirs] of Object.entries(backup.stored)) {
    const isGame = name.startsWith(GAME_PREFIX);
    const target = isGame ? nameToRestore(name, theirs) : name;
    if (target === null || theirs === null) continue;
    const mine = readStored(target);
    if (!writeStored(target, isGame || mine === null ? theirs : mergeBackup(name, mine, theirs))) {
      throw new Refusal("This browser has no room for all of the backup. Delete some games, and restore it again.");
    }
    if (isGame) games++;
  }
  return games;
}
