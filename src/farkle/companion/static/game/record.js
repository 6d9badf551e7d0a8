// Write a game as the JSON Lines that `farkle review` and `farkle play` read. docs/play.md describes the format.
import { badgeNames, readBadges, withSeatsSwapped } from "../rules/badge-names.js";
import { onGrid } from "../rules/off-grid.js";
import { Refusal } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { isWhole, marksOf } from "../solver/dice.js";
import { legalMoves, setIndex, usesLeft } from "../solver/turn.js";
import { isRolledByPage } from "./computers.js";
import { hasEqualTurns, placesInTurn, roundOf, whyNoAdvice } from "./ending.js";
import { diceOf, stateOf } from "./game.js";
import { gameOn, namesOn } from "./sheet.js";
import { placesToRoll } from "./using.js";
/** @import { Game, Step } from "./game.js" */
/** @import { KeptGame } from "./keeping.js" */
/** @import { Line, Sheet } from "./sheet.js" */

export const RECORD_FORMAT = "farkle-game";
export const RECORD_VERSION = 4;

// What match/characters.py does not allow in a name.
const CONTROL_CHARACTERS = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Say why a file cannot begin with this game, or return null if it can. Its first line holds only the scores, the uses and the round.
 * @param {Game} game
 */
function obstacleToHeading(game) {
  const { rules, seats, turn, offer } = game;
  if (turn || offer) return "begin in the middle of a turn, or with an offer";
  if (seats.some(({ farkles }) => farkles)) return "begin with farkles counted";
  if (rules.opening && seats.some(({ score, onBoard }) => onBoard && !score)) return "begin with a player on the board at 0";
  if (whyNoAdvice(game)) return `begin where ${whyNoAdvice(game)}`;
  return hasEqualTurns(rules.json) && stateOf(game).mover ? "begin in the middle of a round, under equal turns" : null;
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
 * Write the dice of a roll that were rolled. Where a use has fixed them all, that takes no entry.
 * @param {Game} game
 * @param {string} roll  a whole one
 */
function recordedRoll(game, roll) {
  const marks = marksOf(diceOf(game), game.hand, roll);
  const rolled = placesToRoll(game).map((place) => marks[place]);
  return rolled.length ? [{ roll: rolled }] : [];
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
  if (step.kind === "use") return [{ keep: [], then: "badge" }];
  if (step.kind === "total") return [{ total: onGrid(game.rules, step.points).points, hand: game.rules.piggyback ? step.hand : null }];
  if (!step.roll) return [{ roll: [] }];
  const { keep, then } = step.kind === "move" ? step : { keep: "", then: "farkle" };
  // A farkle is a decision only if a use could have rolled it again.
  const move = legalMoves(stateOf(game), step.roll).find((legal) => legal.hold.keep === keep && legal.then === then);
  return [...recordedRoll(game, step.roll), ...(move ? [{ keep: move.hold.marks, then }] : [])];
}

/** @param {string} badge  its name */
export function addsADie(badge) {
  return LIMITS.badges[badge].effect === "seventh-die";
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
  const rules = setIndex(stateOf(game)) ? withSeatsSwapped(start.rules) : start.rules;
  // With three or more players, Python's `optimal` needs an exact table. Its `estimate` does without, as the page does.
  const strategies = start.strategies?.map((strategy) => (strategy === "optimal" && ids.length > 2 ? "estimate" : strategy));
  return {
    format: RECORD_FORMAT,
    format_version: RECORD_VERSION,
    started: began ?? undefined,
    rules: { ...rules, badges: readBadges(badgeNames(rules).map((name) => (addsADie(name) ? "none" : name))) },
    rules_name: start.rulesName,
    players: ids.map((id) => ({ name: names.get(id)?.replace(CONTROL_CHARACTERS, " "), strategy: strategies?.[id] ?? null })),
    real_dice: !start.rollsDice,
    scores: [...scores, ...game.rules.headStarts].some(Boolean) ? scores : null,
    uses: game.seats.some(({ spent }) => spent) ? usesLeft(stateOf(game)) : undefined,
    round: game.seats[game.mover].turns ? roundOf(game.seats[game.mover]) : undefined,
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
    entries.push(...recordedRoll(game, kept.roll));
  }
  const text = [headingOf(kept, lines[first].games[0], namesOn(sheet)), ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
  const lacks = [];
  if (first > 0) lacks.push(`The file starts at turn ${first + 1}, since it cannot ${obstacleToStart(lines[0])}.`);
  if (end < lines.length) lacks.push(`The file stops after turn ${end}, since it cannot ${obstacleToLine(lines[end])}.`);
  if (badgeNames(kept.start.rules).some(addsADie)) lacks.push("The file leaves out the badge that adds a seventh die, which the terminal does not take.");
  return { text, lack: lacks.join(" ") };
}
