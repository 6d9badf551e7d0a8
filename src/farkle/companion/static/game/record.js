// Write a game as the JSON Lines that `farkle review` and `farkle play` read. docs/play.md describes the format.
import { Refusal } from "../shared/words.js";
import { isWhole, marksOf } from "../solver/dice.js";
import { holdsOf, setIndex } from "../solver/turn.js";
import { isRolledByPage } from "./computers.js";
import { placesInTurn, whyNoAdvice } from "./ending.js";
import { diceOf, stateOf } from "./game.js";
import { gameOn, namesOn } from "./sheet.js";
/** @import { Game, Step } from "./game.js" */
/** @import { KeptGame } from "./keeping.js" */
/** @import { Line, Sheet } from "./sheet.js" */

export const RECORD_FORMAT = "farkle-game";
export const RECORD_VERSION = 4;

// What match/characters.py does not allow in a name.
const CONTROL_CHARACTERS = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Say why a file cannot begin with this game, or return null if it can. Its first line holds only the scores.
 * @param {Game} game
 */
function obstacleToHeading(game) {
  const { rules, seats, turn, offer } = game;
  if (turn || offer) return "begin in the middle of a turn, or with an offer";
  if (seats.some(({ farkles }) => farkles)) return "begin with farkles counted";
  if (rules.opening && seats.some(({ score, onBoard }) => onBoard && !score)) return "begin with a player on the board at 0";
  if (whyNoAdvice(game)) return `begin where ${whyNoAdvice(game)}`;
  return rules.equalTurns && stateOf(game).mover ? "begin in the middle of a round, under equal turns" : null;
}

/**
 * Say why a file cannot hold this turn, or return null if it can.
 * @param {Line} line
 */
function obstacleToLine({ steps, games, doubt }) {
  if (doubt) return "hold a turn that no longer fits after a correction";
  for (const [place, step] of steps.entries()) {
    const [before, after] = [games[place], games[place + 1]];
    const isOnlyRenamed = String(before.ids) === String(after.ids) && before.mover === after.mover;
    if (step.kind === "seating" && !isOnlyRenamed) return "hold players who join, leave or change places";
    if (step.kind === "seating" && step.players.some(({ change }) => change)) return "hold a score that was set by hand";
    if (step.kind === "straight" || (step.kind === "total" && !step.points)) return "hold a secure straight in a turn that was entered as a total";
  }
  return null;
}

/**
 * Write a step as a file's entries.
 * @param {Game} game  before the step
 * @param {Step} step
 * @returns {object[]}
 */
function recorded(game, step) {
  if (step.kind === "seating" || step.kind === "straight") return [];
  if (step.kind === "reply") return [{ take_offer: step.takes }];
  if (step.kind === "total") return [{ total: step.points, hand: game.rules.piggyback ? step.hand : null }];
  const roll = step.roll ? marksOf(diceOf(game), game.hand, step.roll) : [];
  if (step.kind === "farkle") return [{ roll }];
  const hold = holdsOf(stateOf(game), step.roll).find(({ keep }) => keep === step.keep);
  return [{ roll }, { keep: hold?.marks, then: step.then }];
}

/**
 * Write a file's first line. Its first player is the one to move.
 * @param {KeptGame} kept
 * @param {Game} game
 * @param {Map<number, string>} names  by id
 */
function headingOf({ start, began }, game, names) {
  const ids = placesInTurn(game).map((place) => game.ids[place]);
  const scores = stateOf(game).seats.map(({ score }) => score);
  const sets = start.rules.dice_sets;
  // With three or more players, Python's `optimal` needs an exact table. Its `estimate` does without, as the page does.
  const strategies = start.strategies?.map((strategy) => (strategy === "optimal" && ids.length > 2 ? "estimate" : strategy));
  return {
    format: RECORD_FORMAT,
    format_version: RECORD_VERSION,
    started: began ?? undefined,
    rules: { ...start.rules, dice_sets: sets && setIndex(stateOf(game)) ? [...sets].reverse() : sets },
    rules_name: start.rulesName,
    players: ids.map((id) => ({ name: names.get(id)?.replace(CONTROL_CHARACTERS, " "), strategy: strategies?.[id] ?? null })),
    real_dice: !start.rollsDice,
    scores: scores.some(Boolean) ? scores : null,
  };
}

/**
 * Write as much of a game as a file can hold, and say what it lacks: nothing, for most games.
 * Throws a `Refusal` if it can hold no turn.
 * @param {KeptGame} kept
 * @param {Sheet} sheet
 * @returns {{text: string, lack: string}}
 */
export function recordOf(kept, sheet) {
  const lines = [...sheet.lines, sheet.current].filter(({ games }) => !games[0].winners.length);
  const obstacleToStart = (/** @type {Line} */ line) => obstacleToHeading(line.games[0]) ?? obstacleToLine(line);
  const first = lines.findIndex((line) => !obstacleToStart(line));
  if (first < 0) throw new Refusal(`This game cannot be saved for farkle review: such a file cannot ${obstacleToStart(lines[0])}.`);
  let end = first;
  while (end < lines.length && !obstacleToLine(lines[end])) end++;
  const entries = lines.slice(first, end).flatMap(({ steps, games }) => steps.flatMap((step, place) => recorded(games[place], step)));
  const game = gameOn(sheet);
  // Dice that are being tapped in may still be changed, but those that the page has rolled must not be rolled anew.
  if (isRolledByPage(kept.start, game) && end === lines.length && isWhole(diceOf(game), game.hand, kept.roll)) {
    entries.push({ roll: marksOf(diceOf(game), game.hand, kept.roll) });
  }
  const text = [headingOf(kept, lines[first].games[0], namesOn(sheet)), ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
  const lacks = [];
  if (first > 0) lacks.push(`The file starts at turn ${first + 1}, since it cannot ${obstacleToStart(lines[0])}.`);
  if (end < lines.length) lacks.push(`The file stops after turn ${end}, since it cannot ${obstacleToLine(lines[end])}.`);
  return { text, lack: lacks.join(" ") };
}
