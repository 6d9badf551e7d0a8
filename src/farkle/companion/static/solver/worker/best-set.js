// Find the best sets and badges among those that a player owns: change one die at a time for as long as the screen says
// that it helps, and solve the likeliest sets. This is a shorter form of service/choosing.py.
import { Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { badgeInForce, remembered, rulesFrom } from "../rules.js";
import { openingSeat } from "../turn.js";
import { badgeCaveats } from "./advice.js";
import { longestTurn } from "./horizons.js";
import { checkPlayable, sizeOfSolve } from "./limits.js";
import { RoundsGrid, standingOf } from "./rounds.js";
import { screenSet, sharesOf } from "./screen.js";
import { solveExactly, solveRoughly } from "./solve.js";
import { latticeOf, pairIndex } from "./table.js";
/** @import { DieJson } from "../../rules/types.js" */
/** @import { Badge, RankedSet, SetQuestion } from "../../solver-data.js" */
/** @import { Rules } from "../rules.js" */

const FINALISTS = 4; // sets that are solved with the best badge
const FINALISTS_WITH_USES = 2; // since each then takes several times as long
const SAMPLED_SCORES = [0, 1 / 3, 2 / 3]; // shares of the target or of the rounds, at which both players stand in a screened turn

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
 * List some sets to search from: the dice that are likeliest to show a 1, to show a 5, to be a joker, and to show
 * the faces that a badge scores more for.
 * Dice that are alike help each other, so single changes may not lead from one of these sorts to another.
 * @param {DieJson[]} pool
 * @param {Rules} rules
 */
function firstSets(pool, { dice: size, badges: [{ combinations }] }) {
  /** @type {((die: DieJson) => number)[]} */
  const merits = [(die) => (die.joker ? 0 : sharesOf(die)[0]), (die) => sharesOf(die)[4], (die) => Number(die.joker) + sharesOf(die)[0]];
  for (const [faces] of combinations.slice(0, 1)) merits.push((die) => [...faces].reduce((sum, face) => sum + sharesOf(die)[Number(face) - 1], 0));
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
 * Whether a badge that is in force does anything for its owner's own play.
 * @param {Badge} badge
 */
function isActive({ uses, headStart, combinations }) {
  return Boolean(uses || headStart || combinations.length);
}

/**
 * List the badges that are worth trying, with "none" last. One that changes nothing against this opponent is left out.
 * @param {SetQuestion} question
 */
function badgesToTry({ ownedBadges = [], againstBadge = "none" }) {
  /** @param {string} own */
  const cancelsSomething = (own) => isActive(badgeInForce(againstBadge, "none")) && !isActive(badgeInForce(againstBadge, own));
  return [...new Set(ownedBadges.filter((own) => isActive(badgeInForce(own, againstBadge)) || cancelsSomething(own))), "none"];
}

/**
 * Read the first player's chance at the start of a game to a target, and some turns of one seat, as `screenSet` takes them.
 * @param {Rules} rules
 * @param {Float64Array} pairs
 * @param {number} seat
 */
function sampledRace(rules, pairs, seat) {
  const { side } = latticeOf(rules);
  /** @param {number} score */
  const indexOf = (score) => pairIndex(rules, { score, farkles: 0, spent: 0, onBoard: score >= Math.max(rules.opening, rules.leastScore) });
  /** @type {(mover: number, own: number, other: number) => number} The mover's chance, by both scores. */
  const chanceAt = (mover, own, other) => pairs[(mover * side + indexOf(own)) * side + indexOf(other)];
  const turns = SAMPLED_SCORES.map((share) => {
    const score = Math.floor((share * rules.target) / rules.step) * rules.step;
    return Array.from({ length: (rules.target - score) / rules.step }, (_, total) => 1 - chanceAt(1 - seat, score, score + total * rules.step));
  });
  const opening = pairs[pairIndex(rules, openingSeat(rules, 0)) * side + pairIndex(rules, openingSeat(rules, 1))];
  return { opening, turns };
}

/**
 * Read the same as `sampledRace` from the table of a game of rounds.
 * @param {Rules} rules
 * @param {Float64Array} pairs
 * @param {number} seat
 */
function sampledRounds(rules, pairs, seat) {
  const [grid, standing] = [new RoundsGrid(rules, 2), standingOf(rules, openingSeat(rules, 0))];
  const turns = SAMPLED_SCORES.map((share) => {
    const left = 2 * Math.ceil((1 - share) * rules.rounds) - seat - 1; // after the turn
    return Array.from({ length: longestTurn(rules) }, (_, total) => 1 - pairs[grid.placeOf(left, 0, 0, -total)]);
  });
  return { opening: pairs[grid.placeOf(2 * rules.rounds, standing, standing, 0)], turns };
}

/**
 * Solve the match with a set and a badge, exactly if that is quick. Gives its place in a ranking and some turns of its
 * game, or null if it is too large.
 * @param {Rules} rules
 * @param {{dice: DieJson[], badge: string}} choice
 * @param {SetQuestion} question
 */
function solveWithSet({ json }, { dice, badge }, { against, againstBadge = "none", seat }) {
  const badges = (seat ? [againstBadge, badge] : [badge, againstBadge]).join("/");
  const rules = { ...rulesFrom({ ...json, dice_sets: seat ? [against, dice] : [dice, against], badges }) }; // a copy lets its graphs be freed
  checkPlayable(rules);
  const { isShort, isTooLargeToEstimate } = sizeOfSolve(rules);
  if (isTooLargeToEstimate) return null;
  const rough = isShort ? null : solveRoughly(rules);
  const { pairs } = rough ?? solveExactly(rules, null, () => {});
  const { opening, turns } = (rules.rounds ? sampledRounds : sampledRace)(rules, pairs, seat);
  const exact = !rough && !Object.values(badgeCaveats(rules)).includes(true);
  return { ranked: { dice, badge, chance: seat ? 1 - opening : opening, exact }, turns };
}

/**
 * List the sets that the screen finds for a badge, best first. The screen knows of a badge only how it scores.
 * @param {Rules} rules
 * @param {DieJson[]} pool
 * @param {string} badge  that is in force
 * @param {number[][]} [turns]  of a game that was solved. Until then, a first turn that is played for points stands in.
 */
function setsFor(rules, pool, badge, turns) {
  const { combinations, onlyJokerDice } = LIMITS.badges[badge];
  const scoring = combinations.length ? badge : "none";
  const screened = rulesFrom({ ...rules.json, badges: `${scoring}/${scoring}` });
  const steps = rules.target / rules.step;
  const forPoints = [Array.from({ length: steps }, (_, total) => total / steps)];
  const byPoints = remembered(pool, scoring, () => climbFrom(screened, pool, firstSets(pool, screened), forPoints));
  const { sets } = turns ? climbFrom(screened, pool, byPoints.peaks, turns) : byPoints;
  return sets.filter((dice) => !onlyJokerDice || dice.some(({ joker }) => joker));
}

/**
 * Rank the likeliest sets and badges by their chance of winning: first each badge with its likeliest set, and then
 * more sets with the best badge. A match that is too large is passed over, and if all are, this throws a `Refusal`.
 * @param {Rules} rules  whose own dice and badges are ignored
 * @param {SetQuestion} question
 * @param {(sets: RankedSet[]) => void} tell  gets the ranking so far, after each solve
 */
export function rankSets(rules, question, tell) {
  const pool = [...Array(rules.dice).fill(LIMITS.ordinaryDie), ...question.owned].map((die) => ({ ...die }));
  /** @type {{ranked: RankedSet, turns: number[][]}[]} Best first. */
  const solved = [];
  /** @type {(dice: DieJson[], badge: string) => boolean} */
  const isSolved = (dice, badge) => solved.some(({ ranked }) => ranked.badge === badge && nameOfSet(ranked.dice) === nameOfSet(dice));
  /** @type {(sets: DieJson[][], most: number, badge: string) => void} */
  const solveFirst = (sets, most, badge) => {
    for (const dice of sets.filter((each) => !isSolved(each, badge)).slice(0, most)) {
      const match = solveWithSet(rules, { dice, badge }, question);
      if (!match) continue;
      solved.push(match);
      tell(solved.sort((a, b) => b.ranked.chance - a.ranked.chance).map(({ ranked }) => ranked));
    }
  };
  const badges = badgesToTry(question);
  for (const badge of badges) solveFirst(setsFor(rules, pool, badge), 1, badge);
  const { badge } = solved[0]?.ranked ?? { badge: "none" };
  solveFirst(setsFor(rules, pool, badge, solved[0]?.turns), (LIMITS.badges[badge].uses ? FINALISTS_WITH_USES : FINALISTS) - 1, badge);
  if (!solved.length) throw new Refusal("This match is too big for the page to solve. Try a lower target.");
  // Single changes lead from any set to any other, so if none leads out of those that are solved, there are no others.
  const sets = solved.map(({ ranked }) => ranked);
  const isExhaustive = sets.flatMap(({ dice }) => [dice, ...setsNextTo(dice, pool)]).every((dice) => badges.every((each) => isSolved(dice, each)));
  return { sets, isExhaustive };
}
