// Find the best sets among the dice that a player owns: change one die at a time for as long as the screen says
// that it helps, and solve the likeliest sets. This is a shorter form of service/choosing.py.
import { Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { rulesFrom } from "../rules.js";
import { sizeOfSolve, warningOn } from "./limits.js";
import { screenSet, sharesOf } from "./screen.js";
import { solveExactly, solveRoughly } from "./solve.js";
import { latticeOf, pairIndex } from "./table.js";
/** @import { DieJson } from "../../rules/types.js" */
/** @import { RankedSet, SetQuestion } from "../../solver-data.js" */
/** @import { Rules } from "../rules.js" */

const FINALISTS = 4;
const SAMPLED_SCORES = [0, 1 / 3, 2 / 3]; // shares of the target, at which both players stand in a screened turn

/**
 * Name a set by how its dice fall, so that sets which play alike are tried once.
 * @param {DieJson[]} dice
 */
function nameOfSet(dice) {
  return dice.map(({ weights, joker }) => `${weights} ${joker}`).sort().join("/");
}

/**
 * List the sets that differ from one by a single die.
 * @param {DieJson[]} dice
 * @param {DieJson[]} pool  every die that is to hand, each as an object of its own
 */
function setsNextTo(dice, pool) {
  return pool.filter((die) => !dice.includes(die)).flatMap((added) => {
    return dice.map((removed) => pool.filter((die) => die === added || (die !== removed && dice.includes(die))));
  });
}

/**
 * List some sets to search from: the dice that are likeliest to show a 1, to show a 5, and to be a joker.
 * Dice that are alike help each other, so single changes may not lead from one of these sorts to another.
 * @param {DieJson[]} pool
 * @param {number} size  of a set
 */
function firstSets(pool, size) {
  /** @type {((die: DieJson) => number)[]} */
  const merits = [(die) => (die.joker ? 0 : sharesOf(die)[0]), (die) => sharesOf(die)[4], (die) => Number(die.joker) + sharesOf(die)[0]];
  return merits.map((merit) => {
    const best = [...pool].sort((a, b) => merit(b) - merit(a)).slice(0, size);
    return pool.filter((die) => best.includes(die));
  });
}

/**
 * From each of some sets, make the best change of one die until none helps. Gives the *peaks* at which that ends,
 * and every set that was screened, both best first.
 * @param {Rules} rules
 * @param {DieJson[]} pool
 * @param {DieJson[][]} starts
 * @param {number[][]} turns  as in `screenSet`
 */
function climbFrom(rules, pool, starts, turns) {
  /** @type {Map<string, {dice: DieJson[], worth: number}>} */
  const screened = new Map();
  /** @type {(sets: DieJson[][]) => DieJson[][]} Sets that play alike come back as one and the same list. */
  const bestFirst = (sets) => {
    const entries = sets.map((dice) => {
      const entry = screened.get(nameOfSet(dice)) ?? { dice, worth: screenSet(rules, dice, turns) };
      screened.set(nameOfSet(dice), entry);
      return entry;
    });
    return [...new Set(entries)].sort((a, b) => b.worth - a.worth).map(({ dice }) => dice);
  };
  /** @type {(dice: DieJson[]) => DieJson[]} */
  const peakFrom = (dice) => {
    const [best] = bestFirst([dice, ...setsNextTo(dice, pool)]);
    return best === dice ? dice : peakFrom(best);
  };
  const peaks = bestFirst(starts.map(peakFrom));
  return { peaks, sets: bestFirst([...screened.values()].map(({ dice }) => dice)) };
}

/**
 * Solve the match with a set, exactly if that is quick. Gives its place in a ranking, and some turns of its game.
 * @param {Rules} rules
 * @param {DieJson[]} dice
 * @param {SetQuestion} question
 */
function solveWithSet({ json }, dice, { against, seat }) {
  const rules = { ...rulesFrom({ ...json, dice_sets: seat ? [against, dice] : [dice, against] }) }; // a copy lets its graphs be freed
  if (warningOn(rules)) throw new Refusal("This match is too big for the page to solve. Try a lower target.");
  const rough = sizeOfSolve(rules).isShort ? null : solveRoughly(rules);
  const { pairs } = rough ?? solveExactly(rules, null, () => {});
  const { side } = latticeOf(rules);
  /** @param {number} score */
  const indexOf = (score) => pairIndex(rules, { score, farkles: 0, spent: 0, onBoard: score >= Math.max(rules.opening, rules.leastScore) });
  /** @type {(mover: number, own: number, other: number) => number} The mover's chance, by both scores. */
  const chanceAt = (mover, own, other) => pairs[(mover * side + indexOf(own)) * side + indexOf(other)];
  const turns = SAMPLED_SCORES.map((share) => {
    const score = Math.floor((share * rules.target) / rules.step) * rules.step;
    return Array.from({ length: (rules.target - score) / rules.step }, (_, total) => 1 - chanceAt(1 - seat, score, score + total * rules.step));
  });
  return { ranked: { dice, badge: "none", chance: seat ? 1 - chanceAt(0, 0, 0) : chanceAt(0, 0, 0), exact: !rough }, turns };
}

/**
 * Rank the likeliest sets by their chance of winning. Throws a `Refusal` at a set whose match cannot be solved.
 * @param {Rules} rules  whose own dice are ignored
 * @param {SetQuestion} question
 * @param {(sets: RankedSet[]) => void} tell  gets the ranking so far, after each solve
 */
export function rankSets(rules, question, tell) {
  const pool = [...Array(rules.dice).fill(LIMITS.ordinaryDie), ...question.owned].map((die) => ({ ...die }));
  // Until a game is solved, a first turn that is played for points stands in for its turns.
  const steps = rules.target / rules.step;
  const { peaks } = climbFrom(rules, pool, firstSets(pool, rules.dice), [Array.from({ length: steps }, (_, total) => total / steps)]);
  const [byPoints] = peaks;
  const { ranked, turns } = solveWithSet(rules, byPoints, question);
  const sets = [ranked];
  tell(sets);
  const others = climbFrom(rules, pool, peaks, turns).sets.filter((dice) => nameOfSet(dice) !== nameOfSet(byPoints));
  for (const dice of others.slice(0, FINALISTS - 1)) {
    sets.push(solveWithSet(rules, dice, question).ranked);
    tell(sets.sort((a, b) => b.chance - a.chance));
  }
  // Single changes lead from any set to any other, so if none leads out of those that are solved, there are no others.
  const solved = sets.map(({ dice }) => nameOfSet(dice));
  return { sets, isExhaustive: sets.flatMap(({ dice }) => setsNextTo(dice, pool)).every((dice) => solved.includes(nameOfSet(dice))) };
}
