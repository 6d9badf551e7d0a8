// Repeat the sweeps of a penalty game until its chances are known well enough. This follows
// pipeline/stages/between_sweeps.py, and kernels/solve/sweep_error.py has the proof of the bound.
import { LIMITS } from "../../solver-data.js";
import { graphOf } from "../graph.js";
import { chanceOfNoHold } from "./advice.js";
import { chanceOfALift } from "./horizons.js";
/** @import { Solver } from "./sweep.js" */

export const USUAL_SWEEPS = 5;
const LEAST_RATIO = 0.05; // of one sweep's move to that of the one before, in judging what is still to come
const SINGLE_SERVES_ABOVE = 2e-4; // while a sweep moves the chances by more, the next needs only single precision
const ERROR_BY_MOVE = 1e-4; // cutting a turn short may cause this share of what the last sweep moved the chances by
const MOST_ERROR = 1e-4; // that the sweeps may be proved to leave: one in the last digit that the page shows

/**
 * Give the ratio of a farkle's error to the fall that it brings.
 * @param {number} start  the mover's chance as the turn begins
 * @param {number} farkled  and after the farkle
 * @param {number} moved  how far the sweep moved that
 */
function errorByFall(start, farkled, moved) {
  const swing = Math.sqrt(start * (1 - farkled)) - Math.sqrt(farkled * (1 - start));
  const spread = Math.sqrt(start * (1 - start));
  if (!moved && spread < 1e-6) return 0; // a chance so near to 0 or 1 has no digits left to move
  const withRounding = moved + 4 * Number.EPSILON * spread;
  return swing ** 2 > withRounding ? (spread * withRounding) / (swing ** 2 - withRounding) : Infinity;
}

/**
 * Bound the error that the latest sweep has left in any chance.
 * @param {Solver} solver
 * @param {Float64Array} before  its `lines` before that sweep
 */
function sweepError(solver, before) {
  const { rules, lines, lattice } = solver;
  let worst = 0;
  for (let seat = 0; seat < lattice.movers; seat++) {
    const graph = graphOf(rules, seat % rules.sets.length);
    const leastFarkle = chanceOfNoHold(graph, graph.states.length, Infinity);
    const lift = rules.straight ? chanceOfALift(graph) : 0;
    for (const [own, exits] of solver.exits.entries()) {
      // A farkle that only raises the count leads to a position that this sweep had solved already.
      const readsOld = exits.map(({ farkle }) => farkle <= Math.floor(own / lattice.counts));
      if (!readsOld.includes(true) || !solver.isPlayed(seat, own)) continue;
      for (let other = 0; other < lattice.side; other++) {
        if (!solver.isPlayed(1 - seat, other)) continue;
        const [line, start] = [solver.lineOf(seat, other, 0), 1 - lines[solver.cellOf(seat, own, other)]];
        let [separately, charged] = [0, 0];
        for (const [layer, { farkle }] of exits.entries()) {
          if (!readsOld[layer]) continue;
          const moved = Math.abs(lines[line + farkle] - before[line + farkle]);
          separately = Math.max(separately, errorByFall(start, lines[line + farkle], moved));
          charged += layer ? (moved * lift ** layer) / leastFarkle : moved;
        }
        const together = readsOld[0] && leastFarkle ? errorByFall(start, lines[line + exits[0].farkle], charged) : Infinity;
        worst = Math.max(worst, Math.min(separately, together));
      }
    }
  }
  return worst;
}

/**
 * Give the share of its move that each recent sweep left for the next, or 0 while it is too early to tell.
 * @param {number[]} moves  the most that each sweep moved a chance
 */
function recentFall(moves) {
  const { patience, recent } = LIMITS.sweeps;
  if (moves.length < patience) return 0;
  const earlier = moves[moves.length - 1 - recent];
  return earlier ? (moves[moves.length - 1] / earlier) ** (1 / recent) : 1;
}

/**
 * Sweep until the chances settle, and say whether they did.
 * @param {Solver} solver
 * @param {{guesses: boolean, slowestFall: number}} how  `guesses` is as in `Solver.sweep`, for the first sweep. The
 *   sweeps are given up if each leaves more than `slowestFall` of the move before.
 * @param {(share: number) => void} report
 */
export function sweepUntilSettled(solver, { guesses, slowestFall }, report) {
  const { effort, lines } = solver;
  const moves = [1];
  // Progress never goes back: what is not yet done is shared among the sweeps that are thought to be still to come.
  let [done, toCome, lastRatio] = [0, USUAL_SWEEPS + 1, 0];
  for (let sweeps = 0; recentFall(moves.slice(1)) <= slowestFall; sweeps++) {
    const [before, movedBefore] = [lines.slice(), moves[sweeps]];
    const single = movedBefore > SINGLE_SERVES_ABOVE;
    solver.error = Math.max(effort.error, single ? ERROR_BY_MOVE * movedBefore : 0);
    solver.sweep(guesses && !sweeps, single, (share) => report(done + ((1 - done) * share) / toCome));
    done += (1 - done) / toCome;
    const moved = lines.reduce((most, chance, cell) => Math.max(most, Math.abs(chance - before[cell])), 0);
    moves.push(moved);
    // Each sweep moves the chances by about the same share of what the one before did. The worse of two is taken.
    const ratio = Math.min(Math.max(moved / movedBefore || 0, lastRatio, LEAST_RATIO), 0.999);
    lastRatio = moved / movedBefore || 0;
    const left = (moved * ratio) / (1 - ratio);
    if (sweeps && left <= effort.settled && !solver.hasOpenCycle) {
      // That is only a guess, which will do for a rough table. An exact one needs the proof as well.
      if (effort.stride > 1 || (!single && sweepError(solver, before) <= MOST_ERROR)) return true;
    }
    // The first few ratios foretell too many sweeps. The last sweep, in double precision, takes as long as two.
    const foretold = Math.max(Math.ceil(Math.log(effort.settled / left) / Math.log(ratio)), 2);
    toCome = sweeps + 2 < USUAL_SWEEPS ? toCome - 1 : foretold;
  }
  return false;
}
