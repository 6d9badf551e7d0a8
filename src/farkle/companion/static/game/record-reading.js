// Read a saved game's file as a game to keep. This follows match/record.py and match/match.py.
import { isSameJson } from "../rules/dice-names.js";
import { knownRules } from "../rules/known-rules.js";
import { readRules } from "../rules/reading.js";
import { blankEntrant, blankSetup } from "../rules/start/entries.js";
import { readSetup } from "../rules/start/setup.js";
import { isLike, parsedJson } from "../shared/storage.js";
import { Refusal } from "../shared/words.js";
import { isWhole, MARKS_PER_KIND, SIGNS } from "../solver/dice.js";
import { holdsOf } from "../solver/turn.js";
import { isStrategy } from "./computers.js";
import { couldBeTapped, diceOf, stateOf } from "./game.js";
import { isWellFormed, newKeptGame, standingOf } from "./keeping.js";
import { keptRules } from "./migrate.js";
import { RECORD_FORMAT, RECORD_VERSION } from "./record.js";
import { afterEntry, firstSheet, gameOn } from "./sheet.js";
/** @import { Game, Step } from "./game.js" */
/** @import { Sheet } from "./sheet.js" */

/** @typedef {{sheet: Sheet, roll: string, step?: Step}} Progress  A game after an event of its file: a step, or a roll that waits for its move. */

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
function startOfRecord({ format_version: version, rules, rules_name: rulesName, players, scores, real_dice: hasRealDice }) {
  // `must_hold_all` changed its meaning in format 4 of the files, which is format 3 of the kept games.
  const json = keptRules(readRules(rules), version - 1);
  const entrants = (scores ?? players.map(() => 0)).map((/** @type {number} */ score) => ({ ...blankEntrant(), score: String(score) }));
  const { game } = readSetup({ ...blankSetup(), rules: "", players: entrants, underWay: true }, { json, faults: new Map() });
  if (!game || entrants.length !== players.length || !isLike(players, [{ name: "" }])) throw new Refusal("No game starts like this.");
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
 * Write some marks, in any order, as a roll of the mover's dice, or throw.
 * @param {Game} game
 * @param {number[]} marks
 */
function rollOfMarks(game, marks) {
  const set = diceOf(game);
  const byKind = set.kinds.map((_, kind) => marks.filter((mark) => Math.floor(mark / MARKS_PER_KIND) === kind));
  const roll = set.hands[game.hand - 1].kinds.map((kind) => SIGNS[(Number(byKind[kind].shift()) % MARKS_PER_KIND) - 1]).join("");
  if (roll.length !== marks.length || !isWhole(set, game.hand, roll) || !couldBeTapped(game, roll)) throw new Refusal("These are other dice.");
  return roll;
}

/**
 * Play one event of a file, or throw. A roll that scores makes a step only with the decision after it.
 * @param {Progress} before
 * @param {any} event
 * @returns {Progress}
 */
function afterEvent({ sheet, roll: waiting }, event) {
  const game = gameOn(sheet);
  /** @type {Step | undefined} */
  let step;
  if (waiting) {
    const hold = holdsOf(stateOf(game), waiting).find(({ marks }) => isSameJson([...marks].sort(), [...event.keep].sort()));
    if (hold && ["roll", "bank"].includes(event.then)) step = { kind: "move", roll: waiting, keep: hold.keep, then: event.then };
  } else if (Array.isArray(event.roll)) {
    const roll = event.roll.length ? rollOfMarks(game, event.roll) : "";
    if (roll && !game.winners.length && holdsOf(stateOf(game), roll).length) return { sheet, roll };
    step = { kind: "farkle", roll };
  } else {
    step = "total" in event ? { kind: "total", points: event.total, hand: Number(event.hand ?? 0) } : { kind: "reply", takes: event.take_offer };
  }
  if (!step || !isWellFormed(step)) throw new Refusal("This cannot come next.");
  return { sheet: afterEntry(sheet, step), roll: "", step };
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
    const course = [{ sheet: firstSheet(start), roll: "" }];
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
    const entries = course.flatMap(({ step }) => step ?? []);
    return { kept: { ...newKeptGame(start), began, entries, roll, standing: standingOf(gameOn(sheet)) }, notes };
  } catch {
    // Whatever went wrong, the cause is what the file holds.
    throw new Refusal(`That saved game cannot be opened, since line ${lineNumber} is damaged or breaks the game’s rules.`);
  }
}
