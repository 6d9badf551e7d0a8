// Grade a mistake by its cost, name the habit that it shows, and add up what each habit has cost.
import { LIMITS } from "../solver-data.js";
/** @import { Mistake } from "../game/review.js" */
/** @import { Move } from "../solver/turn.js" */

/** The kinds of mistake in words, by the names that they are stored under. */
export const HABITS = {
  banking: "Banked too soon",
  rolling: "Rolled too long",
  tooMany: "Kept too many dice",
  wrongDice: "Kept the wrong dice",
  offer: "Took or refused an offer",
  badge: "Spent or saved a badge",
};

/** @typedef {keyof typeof HABITS} Habit */

/**
 * @template [Example=Mistake]
 * @typedef {object} HabitCost  What one habit has cost a player.
 * @property {Habit} habit
 * @property {number} count  of its mistakes
 * @property {number} loss  of all of them together
 * @property {Example[]} costliest  the costliest first
 */

/**
 * Grade a loss, as `grade` in match/review.py does. Gives null for a trifle.
 * @param {number} loss
 */
export function gradeOf(loss) {
  return LIMITS.grades.find(([, least]) => loss >= least)?.[0] ?? null;
}

/**
 * Name the habit that a move shows, beside the best one.
 * @param {Move} made
 * @param {Move} best
 * @returns {Habit}
 */
export function habitOf(made, best) {
  if ([made, best].some(({ then }) => ["badge", "farkle"].includes(then))) return "badge";
  if (!made.hold.keep) return "offer";
  if (best.winsAtOnce) return "wrongDice";
  if (made.then !== best.then) return made.then === "bank" ? "banking" : "rolling";
  return made.hold.marks.length > best.hold.marks.length ? "tooMany" : "wrongDice";
}

/**
 * Add up some costs by habit, the costliest first. A habit that comes to a trifle in all is left out.
 * @template {{loss: number}} Example
 * @param {HabitCost<Example>[]} costs
 * @returns {HabitCost<Example>[]}
 */
export function byHabit(costs) {
  const sums = [...new Set(costs.map(({ habit }) => habit))].map((habit) => {
    const own = costs.filter((cost) => cost.habit === habit);
    return {
      habit,
      count: own.reduce((sum, { count }) => sum + count, 0),
      loss: own.reduce((sum, { loss }) => sum + loss, 0),
      costliest: own.flatMap(({ costliest }) => costliest).sort((a, b) => b.loss - a.loss),
    };
  });
  return sums.filter(({ loss }) => gradeOf(loss)).sort((a, b) => b.loss - a.loss);
}
