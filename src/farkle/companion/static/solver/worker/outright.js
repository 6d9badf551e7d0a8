// Solve a penalty game outright, where its sweeps would take too long. This follows kernels/solve/outright.py, which
// explains the method. A *state* is [the side to move, the other's `pairIndex`, the mover's], and its value is side 0's chance.
import { inPoints, Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { graphOf } from "../graph.js";
import { fixedPoint } from "./gmres.js";
import { latticeOf } from "./table.js";
import { followBest } from "./turn-ends.js";
/** @import { Rules } from "../rules.js" */
/** @import { Solver } from "./sweep.js" */

const EASE_THE_RULES = "Ease the penalty or its floor, or make scoring likelier.";
const MOST_CHAIN_ENTRIES = 1e7; // positions x scores; the solve then takes up to about 400 MB

/** @param {Rules} rules */
export function canSolveOutright(rules) {
  const { side, scores } = latticeOf(rules);
  return side * side * scores.length <= MOST_CHAIN_ENTRIES;
}

/** @param {Float64Array} values */
function largestOf(values) {
  return values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
}

/** @param {number} value */
function asChance(value) {
  return Math.min(Math.max(value, 0), 1);
}

/** Plays every turn against given values, and solves the chain of the policies that it found last. */
class LongGame {
  /**
   * @param {Solver} solver
   * @param {(share: number) => void} report
   */
  constructor(solver, report) {
    const { side, counts } = solver.lattice;
    this.solver = solver;
    this.report = report;
    this.linesPlayed = 0;
    /** @type {{starts: number[], targets: Int32Array, chances: Float64Array}[]} [side to move, other]: where each mover's turn leads while the game goes on */
    this.chain = [];
    const states = Array.from({ length: 2 * side * side }, (_, state) => {
      const [own, other] = [state % side, Math.floor(state / side) % side];
      return { state, height: Math.floor(own / counts) + Math.floor(other / counts), farkles: (own % counts) + (other % counts) };
    });
    // A sweep down the scores reads what banks lead to afresh, and a sweep back up does so for penalties.
    const inOrder = (/** @type {number} */ up) => states.sort((a, b) => up * (a.height - b.height) || b.farkles - a.farkles).map(({ state }) => state);
    this.order = Int32Array.from(inOrder(-1).concat(inOrder(1)));
  }

  /**
   * Find the best policies against some values. Gives how far one turn of them would move each value.
   * @param {Float64Array} values
   */
  play(values) {
    const { solver } = this;
    const { rules, lineLength } = solver;
    const { side, counts, movers, scores } = solver.lattice;
    const moves = new Float64Array(values.length);
    for (let row = 0; row < 2 * side; row++) {
      const [mover, other] = [Math.floor(row / side), row % side];
      const start = solver.lineOf(mover % movers, other, 0);
      const line = solver.lines.slice(start, start + counts * lineLength);
      /** [place in the line]: the state that it leads to, or -1 past the target */
      const leadsTo = Int32Array.from(line, (_, place) => {
        const [count, index] = [Math.floor(place / lineLength), place % lineLength];
        return index < scores.length ? ((1 - mover) * side + index * counts + count) * side + other : -1;
      });
      const worths = line.map((chance, place) => (leadsTo[place] >= 0 ? values[leadsTo[place]] : mover ? 1 - chance : chance));
      const forMover = worths.map((worth) => (mover ? 1 - worth : worth));
      const turns = solver.exits.map((_, own) => solver.layersIn(forMover, 0, own));
      /** @type {number[][]} */
      const [starts, targets, chances] = [[0], [], []];
      followBest(graphOf(rules, mover % rules.sets.length), turns, (own, ends) => {
        // Adding up differences keeps digits that a difference of sums would lose.
        const before = values[row * side + own];
        let move = ends[line.length] * (1 - mover - before);
        for (let place = 0; place < line.length; place++) {
          move += ends[place] * (worths[place] - before);
          if (!ends[place] || leadsTo[place] < 0) continue;
          targets.push(leadsTo[place]);
          chances.push(ends[place]);
        }
        moves[row * side + own] = move;
        starts.push(targets.length);
      });
      this.chain[row] = { starts, targets: Int32Array.from(targets), chances: Float64Array.from(chances) };
      this.report(Math.min(++this.linesPlayed / (2 * side * LIMITS.outright.usualRounds), 0.99));
    }
    return moves;
  }

  /**
   * Add up an amount for each state over all the turns still to come, on average.
   * @param {Float64Array} amounts
   */
  overTheGame(amounts) {
    const { side } = this.solver.lattice;
    const [nothing, goesOn] = [new Float64Array(amounts.length), 1 - LIMITS.outright.leak];
    /** @type {(given: Float64Array, added: Float64Array) => Float64Array} */
    const swept = (given, added) => {
      const values = given.slice();
      for (const state of this.order) {
        const { starts, targets, chances } = this.chain[Math.floor(state / side)];
        let mean = 0;
        for (let entry = starts[state % side], stop = starts[(state % side) + 1]; entry < stop; entry++) mean += chances[entry] * values[targets[entry]];
        values[state] = added[state] + goesOn * mean;
      }
      return values;
    };
    return fixedPoint((values) => swept(values, nothing), swept(nothing, amounts));
  }
}

/**
 * Improve both policies until neither changes. Gives each state's value and the mean number of turns to come, or null.
 * Throws a `Refusal` if the game is too long.
 * @param {LongGame} game
 * @param {Float64Array} firstGuess
 */
function bestValues(game, firstGuess) {
  const { mostRounds, mostTurns, gift, nearlyBest } = LIMITS.outright;
  let [values, roundsTooLong] = [firstGuess, 0];
  for (let round = 0; round < mostRounds; round++) {
    const moves = game.play(values);
    const [turns, correction] = [game.overTheGame(moves.map(() => 1)), game.overTheGame(moves)];
    values = values.map((value, state) => asChance(value + correction[state]));
    if (largestOf(turns) <= mostTurns) {
      if (largestOf(moves) <= gift / 4) return { values, turns };
    } else if (largestOf(moves) <= nearlyBest && ++roundsTooLong === 2) {
      // Earlier policies can be far slower than the best ones, so only these count.
      throw new Refusal(`Under these rules even perfect players need over ${inPoints(mostTurns)} turns on average to finish some games, which is too long to solve. ${EASE_THE_RULES}`);
    }
  }
  return null;
}

/**
 * Look for values a little above these that no turn can raise, or with a sign of -1, values below that none can lower.
 * @param {LongGame} game
 * @param {{values: Float64Array, turns: Float64Array}} solved
 * @param {number} sign
 */
function isBounded(game, { values, turns }, sign) {
  const { mostRounds, gift } = LIMITS.outright;
  let bound = values.map((value, state) => asChance(value + sign * gift * turns[state]));
  for (let round = 0; round < mostRounds; round++) {
    const moves = game.play(bound);
    if (moves.every((move, state) => sign * move <= -gift / 2 || bound[state] === Number(sign > 0))) {
      return largestOf(bound.map((value, state) => value - values[state])) <= LIMITS.outright.mostError;
    }
    const correction = game.overTheGame(moves.map((move) => move + sign * gift));
    bound = bound.map((value, state) => asChance(value + correction[state]));
  }
  return false;
}

/**
 * Replace a solver's chances with the true ones, or throw a `Refusal`.
 * @param {Solver} solver  with a first guess
 * @param {(share: number) => void} report
 */
export function solveOutright(solver, report) {
  const { side, movers } = solver.lattice;
  const game = new LongGame(solver, report);
  /** @param {number} state */
  const cellAt = (state) => solver.cellOf(Math.floor(state / side ** 2) % movers, state % side, Math.floor(state / side) % side);
  const firstGuess = Float64Array.from({ length: 2 * side ** 2 }, (_, state) => {
    return state < side ** 2 ? 1 - solver.lines[cellAt(state)] : solver.lines[cellAt(state)];
  });
  const solved = bestValues(game, firstGuess);
  if (!solved || !isBounded(game, solved, -1) || !isBounded(game, solved, 1)) {
    throw new Refusal(`The best play under these rules was not found within the limit of ${LIMITS.outright.mostRounds} rounds. ${EASE_THE_RULES}`);
  }
  for (let state = 0; state < movers * side ** 2; state++) {
    solver.lines[cellAt(state)] = state < side ** 2 ? 1 - solved.values[state] : solved.values[state];
  }
}
