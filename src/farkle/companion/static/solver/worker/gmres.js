// Solve a large linear system by GMRES (Saad and Schultz, 1986), as kernels/solve/long_chain.py has scipy do.
import { LIMITS } from "../../solver-data.js";

/**
 * @param {Float64Array} one
 * @param {Float64Array} other
 */
function dot(one, other) {
  let sum = 0;
  for (let place = 0; place < one.length; place++) sum += one[place] * other[place];
  return sum;
}

/**
 * Add a multiple of one vector to another.
 * @param {Float64Array} sum
 * @param {number} times
 * @param {Float64Array} vector
 */
function addTo(sum, times, vector) {
  for (let place = 0; place < sum.length; place++) sum[place] += times * vector[place];
}

/**
 * Find the x for which `system(x)` is nearest to `wanted`, among the sums of wanted, system(wanted), and so on.
 * @param {(x: Float64Array) => Float64Array} system
 * @param {Float64Array} wanted
 * @param {number} enough  the length of a residual at which to stop
 */
function leastResidual(system, wanted, enough) {
  const residual = [Math.sqrt(dot(wanted, wanted))]; // along the directions, after the rotations
  const directions = [wanted.map((entry) => entry / residual[0])];
  /** @type {number[][]} [direction]: the system on it, as a column of a triangular matrix */
  const columns = [];
  /** @type {number[][]} the cosine and the sine of each rotation that keeps that matrix triangular */
  const rotations = [];
  for (let step = 0; step < LIMITS.gmres.directions && Math.abs(residual[step]) > enough; step++) {
    const next = system(directions[step]);
    const column = directions.map((direction) => {
      const along = dot(next, direction);
      addTo(next, -along, direction);
      return along;
    });
    const length = Math.sqrt(dot(next, next));
    directions.push(next.map((entry) => entry / length));
    rotations.forEach(([cos, sin], row) => {
      [column[row], column[row + 1]] = [cos * column[row] + sin * column[row + 1], cos * column[row + 1] - sin * column[row]];
    });
    const diagonal = Math.hypot(column[step], length);
    const [cos, sin] = [column[step] / diagonal, length / diagonal];
    column[step] = diagonal;
    [residual[step], residual[step + 1]] = [cos * residual[step], -sin * residual[step]];
    rotations.push([cos, sin]);
    columns.push(column);
  }
  const solution = new Float64Array(wanted.length);
  for (let step = columns.length - 1; step >= 0; step--) {
    const weight = residual[step] / columns[step][step];
    for (let row = 0; row < step; row++) residual[row] -= weight * columns[step][row];
    addTo(solution, weight, directions[step]);
  }
  return solution;
}

/**
 * Solve x = sweep(x) + added, for a linear `sweep`. The caller must check the result, which may fall short.
 * @param {(x: Float64Array) => Float64Array} sweep
 * @param {Float64Array} added
 */
export function fixedPoint(sweep, added) {
  /** @param {Float64Array} x */
  const system = (x) => sweep(x).map((swept, place) => x[place] - swept);
  const [solution, enough] = [new Float64Array(added.length), LIMITS.gmres.shareLeft * Math.sqrt(dot(added, added))];
  for (let restart = 0; restart < LIMITS.gmres.restarts; restart++) {
    const residual = system(solution).map((reached, place) => added[place] - reached);
    addTo(solution, 1, leastResidual(system, residual, enough));
  }
  return solution;
}
