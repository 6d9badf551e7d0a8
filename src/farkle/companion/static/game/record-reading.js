// Read a saved game's file as a game to keep. This follows match/record.py and match/match.py.
import { isSameJson } from "../rules/dice-names.js";
import { knownRules } from "../rules/known-rules.js";
import { readRules } from "../rules/reading.js";
import { blankEntrant, blankSetup } from "../rules/start/entries.js";
import { readSetup } from "../rules/start/setup.js";
import { isLike, parsedJson } from "../shared/storage.js";
import { Refusal } from "../shared/words.js";
import { isWhole, kindOfMark, MARKS_PER_KIND, SIGNS } from "../solver/dice.js";
import { legalMoves } from "../solver/turn.js";
import { isStrategy } from "./computers.js";
import { couldBeTapped, diceOf, stateOf } from "./game.js";
import { isWellFormed, newKeptGame, standingOf } from "./keeping.js";
import { keptRules } from "./migrate.js";
import { RECORD_FORMAT, RECORD_VERSION } from "./record.js";
import { stepOf } from "./selection.js";
import { afterEntry, firstSheet, gameOn } from "./sheet.js";
import { isChangedRoll, isFixed, placesToRoll } from "./using.js";
/** @import { Move } from "../solver/turn.js" */
/** @import { Game, Step } from "./game.js" */
/** @import { Sheet } from "./sheet.js" */

/** @typedef {{sheet: Sheet, roll: string, steps: Step[]}} Progress  A game after an event of its file, which made these steps. A roll waits for its move. */

/** @param {string} text  of a file that may be a saved game */
export function isRecord(text) {
  return parsedJson(text.split("\n", 1)[0])?.format === RECORD_FORMAT;
}

/** @param {string} strategy  one of Python's, for which the nearest of the page's is given */
function nearestStrategy(strategy) {
  if (isStrategy(strategy)) return strategy;
  return strategy === "max-points" ? "one-roll" : "optimal";
}

/**
 * Read where a game starts, or throw. Its scores are checked as the start screen's are.
 * @param {{players: {name: string, strategy?: string}[]} & Record<string, any>} heading  a file's first line
 */
function startOfRecord({ format_version: version, rules, rules_name: rulesName, players, scores, uses, round, real_dice: hasRealDice }) {
  // `must_hold_all` changed its meaning in format 4 of the files, which is format 3 of the kept games.
  const json = keptRules(readRules(rules), version - 1);
  const entrants = players.map((_, place) => ({ ...blankEntrant(), score: String(scores?.[place] ?? ""), uses: String(uses?.[place] ?? "") }));
  const setup = { ...blankSetup(), rules: "", players: entrants, underWay: true, round: String(round ?? "") };
  const { game } = readSetup(setup, { json, faults: new Map() });
  const hasOneEach = [scores, uses].every((list) => !list || list.length === players.length);
  if (!game || !hasOneEach || !isLike(players, [{ name: "" }])) throw new Refusal("No game starts like this.");
  const isShared = (/** @type {string} */ name) => players.filter((other) => other.name === name).length > 1;
  return {
    ...game,
    rulesName: String(rulesName ?? knownRules().find((known) => isSameJson(known.rules, json))?.name ?? "house rules"),
    names: players.map(({ name }, place) => (isShared(name) ? `${name} (${place + 1})` : name)),
    strategies: players.map(({ strategy }) => (strategy ? nearestStrategy(strategy) : null)),
    rollsDice: !hasRealDice,
  };
}

/**
 * Lay the marks that were rolled, in any order, among any dice that a use has fixed, or throw.
 * @param {Game} game
 * @param {number[]} marks
 */
function rollWithMarks(game, marks) {
  const set = diceOf(game);
  const byKind = set.kinds.map((_, kind) => marks.filter((mark) => kindOfMark(mark) === kind));
  const signAt = (/** @type {number} */ kind, /** @type {number} */ place) =>
    isFixed(game, place) ? game.fixedDice[place] : SIGNS[(Number(byKind[kind].shift()) % MARKS_PER_KIND) - 1];
  const roll = set.hands[game.hand - 1].kinds.map(signAt).join("");
  if (marks.length !== placesToRoll(game).length || !isWhole(set, game.hand, roll) || !couldBeTapped(game, roll)) throw new Refusal("These are other dice.");
  return roll;
}

/**
 * Play a step of a file, or throw. After a use that changes a die, the changed roll is showing.
 * @param {Sheet} before
 * @param {Step | undefined} step
 * @returns {Progress}
 */
function afterRecordedStep(before, step) {
  if (!step || !isWellFormed(step)) throw new Refusal("This cannot come next.");
  const sheet = afterEntry(before, step);
  const game = gameOn(sheet);
  const progress = isChangedRoll(game) ? afterRoll(sheet, game.fixedDice) : { sheet, roll: "", steps: [] };
  return { ...progress, steps: [step, ...progress.steps] };
}

/**
 * Show a roll. One that allows a move makes a step only with the decision after it.
 * @param {Sheet} sheet
 * @param {string} roll  none, for a farkle whose dice nobody noted
 * @returns {Progress}
 */
function afterRoll(sheet, roll) {
  const game = gameOn(sheet);
  if (roll && !game.winners.length && legalMoves(stateOf(game), roll).length) return { sheet, roll, steps: [] };
  return afterRecordedStep(sheet, { kind: "farkle", roll });
}

/**
 * Play one event of a file, or throw.
 * @param {Progress} before
 * @param {any} event
 * @returns {Progress}
 */
function afterEvent({ sheet, roll: waiting }, event) {
  const game = gameOn(sheet);
  if (waiting) {
    const isDecided = (/** @type {Move} */ { hold, then }) => then === event.then && isSameJson([...hold.marks].sort(), [...event.keep].sort());
    const move = legalMoves(stateOf(game), waiting).find(isDecided);
    return afterRecordedStep(sheet, move && stepOf(move, waiting));
  }
  if (Array.isArray(event.roll)) return afterRoll(sheet, event.roll.length ? rollWithMarks(game, event.roll) : "");
  if (event.then === "badge" && !event.keep.length) return afterRecordedStep(sheet, { kind: "use" });
  if ("total" in event) return afterRecordedStep(sheet, { kind: "total", points: event.total, hand: Number(event.hand ?? 0) });
  return afterRecordedStep(sheet, { kind: "reply", takes: event.take_offer });
}

/**
 * Read a saved game, with a sentence for each way in which it differs from its file. Throws a `Refusal` if it cannot.
 * @param {string} text
 */
export function gameOfRecord(text) {
  const [heading, ...events] = text.split("\n").map((line) => (line.trim() ? parsedJson(line) : undefined));
  if (heading?.format_version > RECORD_VERSION) throw new Refusal("A newer version of Farkle saved that game, so this page cannot open it.");
  const notes = events.at(-1) === null ? ["The file’s last line was cut short, and is left out."] : [];
  if (notes.length) events.pop();
  let lineNumber = 1;
  try {
    if (!isRecord(text) || !(heading.format_version >= 1)) throw new Refusal("This is no saved game.");
    const start = startOfRecord(heading);
    /** @type {Progress[]} At the start, and after each event that has not been taken back. */
    const course = [{ sheet: firstSheet(start), roll: "", steps: [] }];
    for (const event of events) {
      lineNumber++;
      if (event === undefined) continue;
      if (event.take_back >= 1 && event.take_back < course.length) course.length -= event.take_back;
      else course.push(afterEvent(course[course.length - 1], event));
    }
    for (const [place, nearest] of start.strategies.entries()) {
      const { strategy } = heading.players[place];
      const instead = nearest === "optimal" ? "plays perfectly" : "looks one roll ahead";
      if (nearest && ![nearest, "estimate"].includes(strategy)) notes.push(`This page cannot play as “${strategy}”, so that computer now ${instead}.`);
    }
    const { sheet, roll } = course[course.length - 1];
    const began = Date.parse(heading.started) ? String(heading.started) : null;
    const entries = course.flatMap(({ steps }) => steps);
    return { kept: { ...newKeptGame(start), began, entries, roll: roll || gameOn(sheet).fixedDice, standing: standingOf(gameOn(sheet)) }, notes };
  } catch {
    // Whatever went wrong, the cause is what the file holds.
    throw new Refusal(`That saved game cannot be opened, since line ${lineNumber} is damaged or breaks the game’s rules.`);
  }
}
