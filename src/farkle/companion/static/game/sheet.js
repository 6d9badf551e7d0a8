// The score sheet: a game's turns, one a line. Any line can be corrected, and the later ones are then played again.
import { Refusal } from "../shared/words.js";
import { hasHadLastTurn, nextToPlay, roundOf } from "./ending.js";
import { afterOutcome, afterStep, firstGame, withDiceAt } from "./game.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { Game, Outcome, Step } from "./game.js" */

/**
 * @typedef {object} Line  One turn, with any changes of seating that were made during it.
 * @property {number} player  the mover's id
 * @property {Step[]} steps
 * @property {Game[]} games  before the first step and, unless there is a doubt, after each one
 * @property {Outcome | null} outcome  as it was entered; null if the turn is in progress, or a seating cut it short
 * @property {string} doubt  why the steps no longer fit the game, since an earlier turn was corrected; usually empty
 * @property {boolean} isCorrected
 */

/** @typedef {{lines: Line[], current: Line}} Sheet  The turns that have ended, and the one in progress. */

/**
 * @typedef {{kind: "correction", line: number, steps: Step[], inserts?: boolean, asFormat2?: boolean}} Correction
 * Other steps for the whole of a turn. With `inserts`, the turn had been forgotten: its old steps were the next
 * player's, and so on down the sheet. For `asFormat2`, see migrate.js.
 */

/** @typedef {Step | Correction} Entry  One thing that the players enter, and that Undo takes back. */

/**
 * @param {Game} game  as the turn begins
 * @returns {Line}
 */
function blankLine(game) {
  return { player: game.ids[game.mover], steps: [], games: [game], outcome: null, doubt: "", isCorrected: false };
}

/**
 * Find the game as a line leaves it.
 * @param {Line} line
 */
export function gameAfter({ games }) {
  return games[games.length - 1];
}

/**
 * Find the game as it stands.
 * @param {Sheet} sheet
 */
export function gameOn(sheet) {
  return gameAfter(sheet.current);
}

/** @param {Line} line */
export function hasEnded(line) {
  return gameAfter(line).turns > line.games[0].turns;
}

/**
 * Whether a turn counts. After a correction it may come after the game's end, or after its player's last turn.
 * @param {Line} line
 */
export function isInGame({ games: [game] }) {
  return !game.winners.length && !hasHadLastTurn(game);
}

/**
 * @param {NewGame} start
 * @returns {Sheet}
 */
export function firstSheet(start) {
  return { lines: [], current: blankLine(firstGame(start)) };
}

/**
 * Play some more steps of a turn, or throw a `Refusal`.
 * @param {Line} line
 * @param {Step[]} steps
 * @returns {Line}
 */
function extended(line, steps) {
  const longer = { ...line, steps: [...line.steps, ...steps], games: [...line.games] };
  for (const step of steps) {
    if (hasEnded(longer)) throw new Refusal("The turn had ended before its last dice.");
    longer.games.push(afterStep(gameAfter(longer), step));
  }
  return longer;
}

/**
 * Play a turn's changes of seating, and nothing else of it.
 * @param {Game} game  as the turn begins
 * @param {Line} line
 */
function seatingsOnly(game, { steps }) {
  return extended(blankLine(game), steps.filter(({ kind }) => kind === "seating"));
}

/**
 * Start afresh where a turn now has an offer that it did not have, and leave that reply out where the offer has gone.
 * @param {Game} game  as the turn begins
 * @param {Step[]} steps
 * @returns {Step[]}
 */
function withFittingReply(game, steps) {
  if (!game.offer) return steps.filter((step) => step.kind !== "reply" || step.takes);
  const isUnanswered = steps.some(({ kind }) => kind !== "seating") && !steps.some(({ kind }) => kind === "reply");
  return isUnanswered ? [{ kind: "reply", takes: false }, ...steps] : steps;
}

/**
 * Play a turn again after an earlier one has been corrected. If its steps no longer fit, its outcome stands.
 * @param {Game} before  as the turn before it now ends
 * @param {Line} line
 * @returns {Line}
 */
function playedAgain(before, line) {
  // A turn stays its player's, although a final round that now begins or ends elsewhere may have passed the dice to another.
  const place = before.ids.indexOf(line.player);
  const game = before.winners.length || place === before.mover ? before : withDiceAt(before, place);
  const seated = seatingsOnly(game, line);
  if (game.winners.length) return { ...line, games: seated.games, doubt: "The game had ended, so this turn does not count." };
  if (hasHadLastTurn(game)) return { ...line, games: seated.games, doubt: "This player had had their last turn, so this one does not count." };
  try {
    const again = extended(blankLine(game), withFittingReply(game, line.steps));
    if (line.outcome && !hasEnded(again)) throw new Refusal("It no longer wins the game.");
    return { ...line, steps: again.steps, games: again.games, doubt: "" };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const ending = line.outcome ? [afterOutcome(gameAfter(seated), line.outcome)] : [];
    return { ...line, games: [...seated.games, ...ending], doubt: error.message };
  }
}

/**
 * Add secure straights to a turn until it has so many, or has won.
 * @param {Line} line
 * @param {number} straights
 * @returns {Line}
 */
function withStraights(line, straights) {
  const isDone = hasEnded(line) || gameAfter(line).straights >= straights;
  return isDone ? line : withStraights(extended(line, [{ kind: "straight" }]), straights);
}

/**
 * Play a turn with other steps than its own. Its changes of seating stay.
 * @param {Line} line
 * @param {Step[]} steps
 */
export function enteredAnew(line, steps) {
  return extended(seatingsOnly(line.games[0], line), steps);
}

/**
 * List the steps that a correction begins with: the turn's secure straights, since no total includes them.
 * One that won the game is left out, as nothing could be entered after it. The uses of a badge stay spent too.
 * @param {Line} line
 */
export function firstStepsOfCorrection(line) {
  /** @type {Step[]} */
  const uses = Array(gameAfter(line).outcome?.uses ?? 0).fill({ kind: "use" });
  const begun = withStraights(enteredAnew(line, []), line.outcome?.straights ?? 0);
  return [...begun.steps.filter(({ kind }) => kind === "straight").slice(hasEnded(begun) ? 1 : 0), ...uses];
}

/**
 * Add a step to those of a correction, or throw a `Refusal`.
 * A secure straight that is tapped in takes the place of one that the correction began with.
 * @param {Line} line  that is being corrected
 * @param {Step[]} steps
 * @param {Step} step
 */
export function withCorrectingStep(line, steps, step) {
  const before = gameAfter(enteredAnew(line, steps));
  const after = afterStep(before, step);
  const straights = after.turns > before.turns ? after.outcome?.straights : after.straights;
  const isTappedAgain = step.kind === "move" && straights !== before.straights && steps[0]?.kind === "straight" && line.outcome?.straights;
  return [...steps.slice(isTappedAgain ? 1 : 0), step];
}

/**
 * Make a sheet of the turns that have ended and one more, which may have ended too.
 * @param {Line[]} lines
 * @param {Line} latest
 * @returns {Sheet}
 */
function sheetWith(lines, latest) {
  if (!hasEnded(latest)) return { lines, current: latest };
  const game = gameAfter(latest);
  return { lines: [...lines, { ...latest, outcome: game.outcome }], current: blankLine(game) };
}

/**
 * Put other steps in the place of a turn's, and play the later turns again.
 * @param {Sheet} sheet
 * @param {Correction} correction
 * @returns {Sheet}
 */
function corrected(sheet, { line: place, steps, inserts, asFormat2 }) {
  const line = enteredAnew(sheet.lines[place], steps);
  if (!hasEnded(line)) throw new Refusal("A corrected turn must be entered to its end.");
  const lines = [...sheet.lines.slice(0, place), { ...line, outcome: gameAfter(line).outcome, isCorrected: true }];
  for (const later of sheet.lines.slice(inserts ? place : place + 1)) {
    const before = gameAfter(lines[lines.length - 1]);
    lines.push(playedAgain(before, inserts ? { ...later, player: before.ids[before.mover] } : later));
  }
  const game = gameAfter(lines[lines.length - 1]);
  if (game.winners.length) return { lines, current: seatingsOnly(game, sheet.current) };
  // A game that was over had nobody to move.
  const current = playedAgain(game, isInGame(sheet.current) && !inserts ? sheet.current : { ...sheet.current, player: game.ids[game.mover] });
  if (!isInGame(current)) {
    const passed = gameAfter(current);
    return { lines: [...lines, current], current: blankLine(withDiceAt(passed, nextToPlay(passed, passed.mover))) };
  }
  if (!current.doubt && !hasEnded(current)) return { lines, current };
  // A turn in progress has no outcome to stand on, so it starts again if its dice no longer fit. What it has secured stays.
  return sheetWith(lines, withStraights(enteredAnew(current, []), asFormat2 ? 0 : gameOn(sheet).straights));
}

/**
 * Make one entry on the sheet, or throw a `Refusal` if the rules forbid it.
 * @param {Sheet} sheet
 * @param {Entry} entry
 * @returns {Sheet}
 */
export function afterEntry(sheet, entry) {
  if (entry.kind === "correction") return corrected(sheet, entry);
  const isAfterEnd = entry.kind === "seating" && !entry.asFormat2 && !isInGame(sheet.current);
  return sheetWith(sheet.lines, extended(sheet.current, [isAfterEnd ? { ...entry, onlyNames: true } : entry]));
}

/**
 * Give the latest name of everyone who has played, those who left included, by their id.
 * @param {Sheet} sheet
 */
export function namesOn({ lines, current }) {
  const games = [...lines, current].flatMap((line) => line.games);
  return new Map(games.flatMap(({ ids, names }) => ids.map((id, place) => /** @type {[number, string]} */ ([id, names[place]]))));
}

/**
 * Lay a sheet out as a table. `ids` has the player of each column, and `rounds` the row of each line, counted from 1.
 * @param {Sheet} sheet
 */
export function layoutOf(sheet) {
  const lines = [...sheet.lines, sheet.current];
  const seated = [...new Set([...gameOn(sheet).ids, ...namesOn(sheet).keys()])];
  const [opening] = lines[0].games;
  const first = seated.indexOf(opening.ids[opening.rules.rounds ? opening.starter : opening.mover]);
  const ids = [...seated.slice(first), ...seated.slice(0, first)];
  let round = 0;
  const rounds = lines.map((line, place) => {
    const [{ rules, seats, mover }] = line.games;
    if (rules.rounds && isInGame(line)) round = roundOf(seats[mover]);
    else if (!place || ids.indexOf(line.player) <= ids.indexOf(lines[place - 1].player)) round++;
    return round;
  });
  return { ids, rounds };
}
