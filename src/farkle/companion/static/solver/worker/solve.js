// Solve a two-player game, roughly or exactly. docs/app-developers.md explains the method.
import { Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { FULL_PRECISION } from "./horizons.js";
import { fromLogOdds } from "./lines.js";
import { canSolveOutright, solveOutright } from "./outright.js";
import { RoundsGrid } from "./rounds.js";
import { sweepUntilSettled } from "./settling.js";
import { Solver } from "./sweep.js";
import { latticeOf } from "./table.js";
/** @import { Rules } from "../rules.js" */
/** @import { Solved } from "./table.js" */

/**
 * @typedef {object} Effort  How well to solve.
 * @property {number} stride  only every so many scores are played, and the others are interpolated
 * @property {number} error  that cutting one turn short may cause
 * @property {number} near  a turn is played again if its chance after a farkle has since moved by more than this
 * @property {number} settled  sweeps end once those still to come would move no chance by more than this
 */

/** @type {Effort} */
export const EXACT_EFFORT = { stride: 1, error: 1e-7, near: 2e-7, settled: 1e-7 };
const ROUGH_SCORES = 60; // along an axis, at the most

/**
 * Solve some of the scores, without any offers, and interpolate the rest. This takes a small share of the time.
 * Gives null if a penalty's sweeps settle too slowly for that, and in a game of rounds, which is solved at one go.
 * @param {Rules} rules
 */
export function solveRoughly(rules) {
  if (rules.rounds) return null;
  const { scores, counts } = latticeOf(rules);
  const stride = Math.max(Math.ceil(scores.length / ROUGH_SCORES), rules.mostUses ? 8 : 4); // uses multiply the positions
  /** @param {number} index */
  const share = (index) => scores[Math.floor(index / counts)] / rules.target;
  const solver = new Solver(rules, { stride, error: 1e-3, near: 1e-3, settled: 3e-3 }, (_, own, other) => fromLogOdds(5 * (share(own) - share(other))));
  if (!rules.penalty) solver.sweep(true, true, () => {});
  else if (!sweepUntilSettled(solver, { guesses: true, slowestFall: LIMITS.sweeps.slowFall }, () => {})) return null;
  return solver.solved();
}

/**
 * Solve a game to within 1e-6, or throw a `Refusal` if it is too long.
 * @param {Rules} rules
 * @param {Solved | null} rough  to start from
 * @param {(share: number) => void} report  is told how much is done
 */
export function solveExactly(rules, rough, report) {
  if (rules.rounds) return { pairs: new RoundsGrid(rules, 2).solve(report), offers: new Float32Array() };
  const { side } = latticeOf(rules);
  /** @type {(effort: Effort, from: Solved | null) => Solver} */
  const solverFrom = (effort, from) => new Solver(rules, effort, (seat, own, other) => from?.pairs[(seat * side + own) * side + other] ?? 0.5);
  const solver = solverFrom(EXACT_EFFORT, rough);
  if (!rules.penalty) {
    solver.sweep(true, true, report);
    return solver.solved();
  }
  const { slowFall, progress, patience } = LIMITS.sweeps;
  const fits = canSolveOutright(rules);
  const how = { guesses: !rough, slowestFall: fits ? slowFall : progress ** (1 / patience) };
  let swept = 0;
  if (sweepUntilSettled(solver, how, (share) => report((swept = share)))) return solver.solved();
  if (!fits) throw new Refusal("These rules make games too long to solve here. Lower the target, raise the penalty's floor, or make scoring likelier.");
  // A long game adds up what cutting each turn short causes, so the turns are followed further.
  const thorough = solverFrom({ ...EXACT_EFFORT, error: FULL_PRECISION }, solver.solved());
  solveOutright(thorough, (share) => report(swept + (1 - swept) * share));
  return thorough.solved();
}
