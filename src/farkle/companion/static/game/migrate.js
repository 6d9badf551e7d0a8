// Bring the games of earlier formats up to date.
// Format 1 had them all under one key, each as the entries of the start screen, the id of its rules, and its steps.
// Format 2 kept no correction in progress, and gave two kinds of entry another meaning. After a change of seating, it
// worked the final round out from the scores alone; and a turn that a correction made start again lost its secure
// straights. An entry that is marked `asFormat2` still has that meaning.
import { sha256 } from "../rules/rules-id.js";
import { storedDraft } from "../rules/start/entries.js";
import { newGameOfReleased, setupOfReleased } from "../rules/start/migrate.js";
import { isLike, readStored, STORAGE_PREFIX, writeStored } from "../shared/storage.js";
import { Refusal } from "../shared/words.js";
import { rulesFrom } from "../solver/rules.js";
import { mostDiceIsAnotherGame } from "../solver/step.js";
import { lastTurnsByScores } from "./ending.js";
import { GAME_PREFIX, isWellFormed, newKeptGame, replayed, saveGame, standingOf } from "./keeping.js";
import { gameOn } from "./sheet.js";
/** @import { RulesJson } from "../rules/types.js" */
/** @import { Seat } from "../solver/turn.js" */
/** @import { Game } from "./game.js" */
/** @import { ClosedGame, KeptGame } from "./keeping.js" */
/** @import { Entry } from "./sheet.js" */

const RELEASED_KEY = STORAGE_PREFIX.trimEnd();

const SAMPLE_RELEASED = { rulesId: "", setup: { players: [{ name: "" }] }, steps: [{ kind: "" }], roll: "", total: "", byTotal: [true] };

/**
 * Move each game of format 1 to a name of its own, as it is. The old key goes only once all of them are stored.
 * Says whether that left nothing behind.
 */
export function splitReleasedGames() {
  try {
    const text = localStorage.getItem(RELEASED_KEY);
    if (text === null) return true;
    /** @type {{games: object[], setup: object | null}} */
    const { games, setup } = JSON.parse(text);
    const now = Date.now();
    for (const [place, game] of games.entries()) {
      // A tab that still shows the older page may write the key again, so the same game must get the same id.
      const id = `released-${games.length - place}-${sha256(JSON.stringify(game)).slice(0, 12)}`;
      const name = GAME_PREFIX + id;
      if (readStored(name) === null && !writeStored(name, { ...game, format: 1, id, opened: now - place })) return false;
    }
    if (setup && !storedDraft()) writeStored("draft", setupOfReleased(setup));
    localStorage.removeItem(RELEASED_KEY);
    return true;
  } catch (error) {
    return error instanceof DOMException; // storage is switched off, so there is nothing in it
  }
}

/**
 * Give a game of format 1 its whole rules, and store it in today's format. If no rules on this page have its id, it
 * stays as it is, and is tried again whenever it is read.
 * @param {any} released
 * @param {ClosedGame} closed  what is given if it cannot be opened
 * @returns {KeptGame | ClosedGame}
 */
export function upgradedGame(released, closed) {
  if (!isLike(released, SAMPLE_RELEASED) || !released.steps.every(isWellFormed)) return closed;
  const { steps, roll, total, byTotal, setup } = released;
  try {
    const start = newGameOfReleased(released);
    const kept = { ...newKeptGame(start), id: closed.id, began: null, opened: closed.opened, entries: steps, roll, total };
    kept.byTotal = [...start.names.keys()].filter((id) => byTotal[id]);
    kept.standing = standingOf(gameOn(replayed(kept)[steps.length]));
    saveGame(kept);
    return kept;
  } catch (error) {
    const names = setup.players.map((/** @type {{name: string}} */ { name }) => name).filter(Boolean);
    return { ...closed, names, fault: error instanceof Refusal ? error.message : closed.fault };
  }
}

/**
 * Give the rules that a kept game was played by. Before format 3, `must_hold_all: yes` meant `most-dice`.
 * @param {RulesJson} json
 * @param {number} format
 * @returns {RulesJson}
 */
export function keptRules(json, format) {
  const isRenamed = format < 3 && json.must_hold_all && mostDiceIsAnotherGame(rulesFrom(json));
  return isRenamed ? { ...json, must_hold_all: "most-dice" } : json;
}

/**
 * Work out `Game.lastTurns` as format 2 did after a change of seating.
 * @param {Game} game  after the change
 * @param {boolean} isNewTurn
 */
export function lastTurnsOfFormat2(game, isNewTurn) {
  const { rules, seats, starter, mover } = game;
  const isAtTarget = (/** @type {Seat} */ { score }) => score >= rules.target;
  const isOver = rules.equalTurns ? mover === starter && seats.some(isAtTarget) : isAtTarget(seats[mover]);
  return isNewTurn && isOver ? [] : lastTurnsByScores(game);
}

/**
 * Write down how a game stands after each of its entries, those that Redo brings back included.
 * Gives null if they cannot all be played.
 * @param {KeptGame} kept
 */
function courseOf(kept) {
  try {
    const sheets = replayed({ ...kept, entries: [...kept.entries, ...[...kept.undone].reverse()], roll: "" });
    return JSON.stringify(sheets.map(gameOn).map((game) => [standingOf(game), game.mover, game.turn]));
  } catch {
    return null;
  }
}

/**
 * Store a game of format 2 in today's format, or throw a `Refusal` if it is damaged. It opens as it was left: its
 * entries keep their old meaning if today's would give the game another course, as when it went on past its right end.
 * @param {KeptGame} plain  with its entries as they were stored
 */
export function gameOfFormat2(plain) {
  const mark = (/** @type {Entry} */ entry) => (entry.kind === "seating" || entry.kind === "correction" ? { ...entry, asFormat2: true } : entry);
  const marked = { ...plain, entries: plain.entries.map(mark), undone: plain.undone.map(mark) };
  const course = courseOf(plain);
  const kept = course !== null && course === courseOf(marked) ? plain : marked;
  replayed(kept);
  saveGame(kept);
  return kept;
}
