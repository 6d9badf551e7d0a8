// Make positions to practise from a player's own mistakes, and keep how each practice went.
import { drawnBy } from "../game/computers.js";
import { whyNoAdvice } from "../game/ending.js";
import { stateOf } from "../game/game.js";
import { replayed } from "../game/keeping.js";
import { adviceOn, isSameName, rollOf } from "../game/review.js";
import { isInGame } from "../game/sheet.js";
import { isLike, readStored, storedNames, writeStored } from "../shared/storage.js";
import { movesOf } from "../solver/turn.js";
import { byHabit, gradeOf, habitOf } from "./habits.js";
/** @import { Game } from "../game/game.js" */
/** @import { ReviewedGame } from "../game/review.js" */
/** @import { Answer } from "../solver/turn.js" */
/** @import { Habit } from "./habits.js" */

/** @typedef {{habit: Habit, game: Game, roll: string, known: Answer}} Exercise  A position in which a habit would cost more than a trifle. */

/**
 * @typedef {object} Practice  How one practice went.
 * @property {string} name  the player's
 * @property {number} ended  in milliseconds since 1970
 * @property {number} asked  positions
 * @property {number} right  answers that cost a trifle at most
 */

const EXERCISES = 10;
const MOST_DRAWS = 400; // of positions, since some scores take the point out of one
const HABITS_PRACTISED = 3;
const SCORE_STEPS = 40; // the width of the range that each score is drawn from

/** Each practice is stored under a name of its own, so that backups and other tabs only ever add to them. */
const PRACTICE_PREFIX = "practice ";
const PRACTICE_FORMAT = 1;
const SAMPLE_PRACTICE = { name: "", ended: 0, asked: 0, right: 0 };

/**
 * Draw other scores near a game's. A mover who has yet to get on the board stays so, since that shapes the turn.
 * In a game of rounds, so does a player who has had no turn.
 * @param {Game} game
 * @returns {Game}
 */
function withOtherScores(game) {
  const { step, leastScore, rounds } = game.rules;
  const seats = game.seats.map((seat, place) => {
    if ((place === game.mover && !seat.onBoard) || (rounds && !seat.turns)) return seat;
    const lowest = Math.max(seat.score - (step * SCORE_STEPS) / 2, leastScore);
    return { ...seat, onBoard: true, score: lowest + step * drawnBy([...Array(SCORE_STEPS + 1).keys()], () => 1) };
  });
  return { ...game, seats };
}

/**
 * Make an exercise of a mistake, with other scores. Gives null if the rules cannot lead to them, or if the habit costs nothing there.
 * @param {Habit} habit
 * @param {Game} played  as it was before the mistake
 * @param {string} roll
 * @returns {Promise<Exercise | null>}
 */
async function exerciseFrom(habit, played, roll) {
  const game = withOtherScores(played);
  const atTarget = (/** @type {Game} */ { seats, rules }) => String(seats.map(({ score }) => score >= rules.target));
  if (atTarget(game) !== atTarget(played) || whyNoAdvice(game) || movesOf(stateOf(game), roll).length < 2) return null;
  const known = await adviceOn(game, roll, { waits: true });
  if (!known || known.forPoints) return null;
  const [best] = known.moves;
  return known.moves.some((move) => gradeOf(best.win - move.win) && habitOf(move, best) === habit) ? { habit, game, roll, known } : null;
}

/**
 * Make the exercises of one practice. The more that a habit has cost, the more often it comes up.
 * Throws a `Refusal` if a game is damaged.
 * @param {ReviewedGame[]} games  one player's, under the rules whose advice is ready
 */
export async function exercisesFrom(games) {
  const costs = games.flatMap(({ habits, kept }) => {
    const lines = replayed(kept)[kept.entries.length].lines.filter(isInGame);
    return habits.map((cost) => ({ ...cost, costliest: cost.costliest.map((mistake) => ({ ...mistake, line: lines[mistake.turn - 1] })) }));
  });
  const habits = byHabit(costs).slice(0, HABITS_PRACTISED);
  const exercises = [];
  for (let draws = 0; draws < MOST_DRAWS && exercises.length < EXERCISES; draws++) {
    const { habit, costliest } = drawnBy(habits, ({ loss }) => loss);
    const { line, step } = drawnBy(costliest, () => 1);
    const exercise = await exerciseFrom(habit, line.games[step], rollOf(line.steps[step]));
    if (exercise) exercises.push(exercise);
  }
  return exercises;
}

/**
 * Store a practice, and say whether that worked.
 * @param {Practice} practice
 */
export function keepPractice(practice) {
  return writeStored(PRACTICE_PREFIX + practice.ended, { format: PRACTICE_FORMAT, ...practice });
}

/**
 * List a player's practices, the earliest first. Any that cannot be read are left as they are.
 * @param {string} name
 * @returns {Practice[]}
 */
export function practicesOf(name) {
  const stored = storedNames().filter((each) => each.startsWith(PRACTICE_PREFIX)).map(readStored);
  const readable = stored.filter((practice) => isLike(practice, SAMPLE_PRACTICE) && practice.format === PRACTICE_FORMAT);
  return readable.filter((practice) => isSameName(practice.name, name)).sort((a, b) => a.ended - b.ended);
}
