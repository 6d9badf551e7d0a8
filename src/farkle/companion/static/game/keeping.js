// Keep the games in the browser's storage, each under a name of its own, so that two tabs never overwrite each other's.
import { readRules } from "../rules/reading.js";
import { isLike, readStored, removeStored, storedNames, writeStored } from "../shared/storage.js";
import { Refusal } from "../shared/words.js";
import { isStrategy } from "./computers.js";
import { couldBeTapped, firstGame } from "./game.js";
import { gameOfFormat2, keptRules, upgradedGame } from "./migrate.js";
import { afterEntry, enteredAnew, firstSheet, gameAfter } from "./sheet.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { Game, Step } from "./game.js" */
/** @import { Review } from "./review.js" */
/** @import { Entry } from "./sheet.js" */

/**
 * @typedef {object} KeptGame  A game is its start and its entries. Everything else about it can be worked out again.
 * @property {number} format
 * @property {string} id
 * @property {string | null} began  as ISO 8601; null if the page that began it did not note that
 * @property {number} opened  when it was last on screen, in milliseconds since 1970
 * @property {NewGame} start  with the whole rules, so that no later export can change them
 * @property {Entry[]} entries
 * @property {Entry[]} undone  those that Redo brings back, the next one last
 * @property {string} roll  the dice tapped so far, or those that the page has rolled
 * @property {string} total  the turn's total, as far as it has been typed
 * @property {number[]} byTotal  the ids of the players whose turns are entered as a total
 * @property {Correcting | null} correcting
 * @property {boolean} hidesAdvice  until the move has been made
 * @property {boolean} tutor  shows the chances and judges each move, where the page rolls the people's dice
 * @property {boolean} autoPlay  whether the computers move by themselves
 * @property {Standing} standing  so that a list of games need not play them all again
 * @property {Review | null} review  once the game is over
 */

/**
 * @typedef {object} Correcting  An earlier turn that is being entered anew. It reaches the sheet when that turn ends.
 * @property {number} line
 * @property {Step[]} steps
 * @property {boolean} [inserts]  as in `Correction`
 * @property {string} roll
 * @property {string} total
 * @property {number[]} byTotal
 */

/** @typedef {Pick<Game, "ids" | "names" | "starter" | "winners"> & {scores: number[]}} Standing */

/**
 * @typedef {object} ClosedGame  A kept game that cannot be opened. It stays in the storage as it is.
 * @property {string} id
 * @property {number} opened
 * @property {string[]} names  if they are known
 * @property {string} fault  a sentence for the player
 */

/** migrate.js brings the earlier formats up to date. */
const GAME_FORMAT = 3;
export const GAME_PREFIX = "game ";

/** So many positions that were opened from a link, and not played on, are kept. Every other game stays until it is deleted. */
const POSITIONS_KEPT = 5;

const DAMAGED = "This game is damaged. Enter its scores to carry on.";

const USUAL_SETTINGS = { hidesAdvice: false, tutor: true, autoPlay: true };

const SAMPLE_GAME = {
  id: "",
  opened: 0,
  start: { rules: {}, rulesName: "", names: [""], seats: [{ score: 0, farkles: 0, onBoard: true }], starter: 0, mover: 0, turn: 0, hand: 0 },
  entries: [{ kind: "" }],
  undone: [{ kind: "" }],
  roll: "",
  total: "",
  byTotal: [0],
  standing: { ids: [0], names: [""], scores: [0], winners: [0], starter: 0 },
};

const SAMPLE_CORRECTING = { line: 0, steps: [{ kind: "" }], roll: "", total: "", byTotal: [0] };

const SAMPLE_HABIT = { habit: "", count: 0, loss: 0, costliest: [{ loss: 0, turn: 0, step: 0, reason: "" }] };

/** A review that is unlike this, such as one from before habits were named, is worked out again. */
const SAMPLE_REVIEW = { players: [{ name: "", chances: [undefined], decisions: 0, loss: 0, habits: [SAMPLE_HABIT] }] };

/** @type {Record<string, object>} One entry of each kind, to check the kept ones against. */
const SAMPLE_ENTRIES = {
  move: { roll: "", keep: "", then: "" },
  total: { points: 0 },
  straight: {},
  use: {},
  reply: { takes: true },
  farkle: { roll: "" },
  seating: { players: [{ id: 0, name: "" }] },
  correction: { line: 0, steps: [{ kind: "" }] },
};

/**
 * Whether a kept entry has the fields of its kind.
 * @param {Entry} entry
 * @returns {boolean}
 */
export function isWellFormed(entry) {
  if (!Object.hasOwn(SAMPLE_ENTRIES, entry.kind) || !isLike(entry, SAMPLE_ENTRIES[entry.kind])) return false;
  return entry.kind !== "correction" || entry.steps.every(isWellFormed);
}

/**
 * @param {Game} game
 * @returns {Standing}
 */
export function standingOf({ ids, names, starter, winners, seats }) {
  return { ids, names, starter, winners, scores: seats.map(({ score }) => score) };
}

/**
 * Make a game to keep, with no entries yet.
 * @param {NewGame} start
 * @returns {KeptGame}
 */
export function newKeptGame(start) {
  const began = new Date();
  const id = `${began.getTime()}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  const entered = { entries: [], undone: [], roll: start.roll, total: "", byTotal: [], correcting: null, ...USUAL_SETTINGS };
  const standing = standingOf(firstGame(start));
  return { format: GAME_FORMAT, id, began: began.toISOString(), opened: began.getTime(), start, ...entered, standing, review: null };
}

/**
 * Play a kept game again: give its sheet at the start and after each entry. Throws a `Refusal` if that cannot be done.
 * @param {KeptGame} kept
 */
export function replayed({ start, entries, roll, correcting }) {
  try {
    const sheets = [firstSheet(start)];
    for (const entry of entries) sheets.push(afterEntry(sheets[sheets.length - 1], entry));
    const { lines, current } = sheets[entries.length];
    const game = gameAfter(current);
    const isCorrectionSound = !correcting || couldBeTapped(gameAfter(enteredAnew(lines[correcting.line], correcting.steps)), correcting.roll);
    if (game.seats[game.mover] && couldBeTapped(game, roll) && isCorrectionSound) return sheets;
  } catch {
    // Whatever went wrong, the cause is what was stored.
  }
  throw new Refusal(DAMAGED);
}

/**
 * Read a kept game. One of an earlier format is brought up to date.
 * @param {string} id
 * @returns {KeptGame | ClosedGame}
 */
export function loadGame(id) {
  const stored = readStored(GAME_PREFIX + id);
  const closed = { id, opened: Number(stored?.opened) || 0, names: [], fault: DAMAGED };
  if (stored?.format > GAME_FORMAT) return { ...closed, fault: "A newer version of this page kept this game. Reload with a connection." };
  if (stored?.format === 1) return upgradedGame(stored, closed);
  const isSound = isLike(stored, SAMPLE_GAME) && [...stored.entries, ...stored.undone].every(isWellFormed);
  if (!isSound || !isLike(stored.start.strategies ?? [], []) || !(stored.start.strategies ?? []).every(isStrategy)) return closed;
  const began = Date.parse(stored.began) ? stored.began : null;
  const review = isLike(stored.review, SAMPLE_REVIEW) ? stored.review : null;
  const correcting = isLike(stored.correcting, SAMPLE_CORRECTING) && stored.correcting.steps.every(isWellFormed) ? stored.correcting : null;
  try {
    const rules = keptRules(readRules(stored.start.rules), stored.format);
    const kept = { ...USUAL_SETTINGS, ...stored, format: GAME_FORMAT, id, began, review, correcting, start: { ...stored.start, rules } };
    return stored.format === 2 ? gameOfFormat2(kept) : kept;
  } catch {
    return closed;
  }
}

/** List the kept games, the last that was on screen first. */
export function keptGames() {
  const ids = storedNames().filter((name) => name.startsWith(GAME_PREFIX)).map((name) => name.slice(GAME_PREFIX.length));
  return ids.map(loadGame).sort((a, b) => b.opened - a.opened);
}

/**
 * Store a game, and say whether that worked.
 * @param {KeptGame} kept
 */
export function saveGame(kept) {
  return writeStored(GAME_PREFIX + kept.id, kept);
}

/** @param {string} id */
export function deleteGame(id) {
  removeStored(GAME_PREFIX + id);
}

/** Delete the older positions that were opened from a link and only looked at. */
export function dropOldPositions() {
  const positions = keptGames().filter((game) => "start" in game && game.start.isLink && !game.entries.length && !game.undone.length);
  for (const { id } of positions.slice(POSITIONS_KEPT)) deleteGame(id);
}
