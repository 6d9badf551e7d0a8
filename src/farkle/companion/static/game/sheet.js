// The score sheet: a game's turns, one a line. Any line can be corrected, and the later ones are then played again.
/* exported firstSheet, afterEntry, gameOn, startOfCorrection, namesOn */
"use strict";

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

/** @typedef {{kind: "correction", line: number, steps: Step[]}} Correction  Other steps for the whole of a turn. */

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
function gameAfter({ games }) {
  return games[games.length - 1];
}

/**
 * Find the game as it stands.
 * @param {Sheet} sheet
 */
function gameOn(sheet) {
  return gameAfter(sheet.current);
}

/** @param {Line} line */
function hasEnded(line) {
  return gameAfter(line).turns > line.games[0].turns;
}

/**
 * @param {NewGame} start
 * @returns {Sheet}
 */
function firstSheet(start) {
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
 * @param {Game} game  as the turn now begins
 * @param {Line} line
 * @returns {Line}
 */
function playedAgain(game, line) {
  const seated = seatingsOnly(game, line);
  if (game.winners.length) return { ...line, games: seated.games, doubt: "The game had ended, so this turn does not count." };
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
 * Find the game that a corrected turn is entered from.
 * @param {Line} line
 */
function startOfCorrection(line) {
  return gameAfter(seatingsOnly(line.games[0], line));
}

/**
 * Put other steps in the place of a turn's, and play the later turns again.
 * @param {Sheet} sheet
 * @param {Correction} correction
 * @returns {Sheet}
 */
function corrected(sheet, { line: place, steps }) {
  const old = sheet.lines[place];
  const line = extended(seatingsOnly(old.games[0], old), steps);
  if (!hasEnded(line)) throw new Refusal("A corrected turn must be entered to its end.");
  const lines = [...sheet.lines.slice(0, place), { ...line, outcome: gameAfter(line).outcome, isCorrected: true }];
  for (const later of sheet.lines.slice(place + 1)) lines.push(playedAgain(gameAfter(lines[lines.length - 1]), later));
  const game = gameAfter(lines[lines.length - 1]);
  const current = playedAgain(game, sheet.current);
  // A turn in progress has no outcome to stand on, so it starts again if its dice no longer fit.
  return { lines, current: current.doubt || hasEnded(current) ? seatingsOnly(game, sheet.current) : current };
}

/**
 * Make one entry on the sheet, or throw a `Refusal` if the rules forbid it.
 * @param {Sheet} sheet
 * @param {Entry} entry
 * @returns {Sheet}
 */
function afterEntry(sheet, entry) {
  if (entry.kind === "correction") return corrected(sheet, entry);
  const current = extended(sheet.current, [entry]);
  if (!hasEnded(current)) return { ...sheet, current };
  const game = gameAfter(current);
  return { lines: [...sheet.lines, { ...current, outcome: game.outcome }], current: blankLine(game) };
}

/**
 * Give the latest name of everyone who has played, those who left included, by their id.
 * @param {Sheet} sheet
 */
function namesOn({ lines, current }) {
  const games = [...lines, current].flatMap((line) => line.games);
  return new Map(games.flatMap(({ ids, names }) => ids.map((id, place) => /** @type {[number, string]} */ ([id, names[place]]))));
}
