// Play turns perfectly, given what banking and farkling lead to. The solver and the advice both walk a turn's layers
// here. Totals are in steps.
import { LIMITS } from "../../solver-data.js";
import { remembered } from "../rules.js";
import { CompiledPass } from "./compiled-pass.js";
import { FULL_PRECISION, horizonOf } from "./horizons.js";
/** @import { Graph } from "../graph.js" */
/** @import { Chances } from "../turn.js" */

/**
 * @typedef {object} Layer  A stretch of a turn in which the banked score stays the same, by its ways out.
 *   A turn is a list of them: as it stands, then after one secure straight, after two, and so on.
 * @property {Float64Array[]} banks  [seat]: the chances after banking, the mover's first. Each total has a row.
 * @property {number} columns  of a row: 1, or one for each state if a bank's value depends on it
 * @property {number} first  where the row for a total of 0 would be
 * @property {number} last  where the last row is, which stands for all higher totals
 * @property {number} earliest  the least total that may be banked
 * @property {Chances} farkle
 * @property {number} limit  the total that wins at once and may not be passed; infinite if there is none
 */

/**
 * @typedef {object} Wanted  What a pass is asked for.
 * @property {number} highest  the highest total to roll from; at 0, only the start state is rolled
 * @property {number} error  that cutting the turn short may cause
 * @property {boolean} [single]  single precision will do, which plays twice as many turns at once
 */

/**
 * Count the turns that one pass plays.
 * @param {Pick<Wanted, "single">} wanted
 */
export function lanesFor({ single }) {
  return LIMITS.vectorBytes / (single ? 4 : 8);
}

/**
 * Make a layer from the chances after each bank.
 * @param {(total: number, state: number) => Chances} bank
 * @param {Pick<Layer, "columns" | "earliest" | "farkle" | "limit"> & {totals: number}} exits  Banking more than so many
 *   totals leads to the same as the last of them.
 * @returns {Layer}
 */
export function layerOf(bank, { totals, columns, earliest, farkle, limit }) {
  const rows = Math.max(totals, earliest + 1);
  const banks = farkle.map(() => new Float64Array(rows * columns));
  for (let place = earliest * columns; place < rows * columns; place++) {
    const chances = bank(Math.floor(place / columns), (place % columns) + 1);
    for (let seat = 0; seat < banks.length; seat++) banks[seat][place] = chances[seat];
  }
  return { banks, columns, first: 0, last: (rows - 1) * columns, earliest, farkle, limit };
}

/**
 * Give the chance that a pass counts as 0; a win is always 1. In single precision it is the mover's after a farkle, so that
 * the few digits are spent on what the turn can change.
 * @param {Layer[]} layers
 * @param {Wanted} wanted
 */
function zeroOf([{ farkle }], { single }) {
  return single ? Math.min(farkle[0], 1 - LIMITS.leastChance) : 0;
}

/**
 * Fill one seat's part of one lane of the pass's inputs.
 * @param {CompiledPass} pass
 * @param {Layer} layer
 * @param {{lane: number, place: number, seat: number, zero: number}} where  `place` is the seat's among the pass's seats
 * @param {number} totals
 */
function loadLayer(pass, { banks, columns, first, last, earliest, farkle, limit }, { lane, place, seat, zero }, totals) {
  const { floats, lanes } = pass;
  const chances = banks[seat];
  const scale = 1 / (1 - zero);
  let to = pass.bank + pass.rowOf(place, 0) + lane;
  for (let total = 0; total < totals; total++) {
    const row = Math.min(first + total * columns, last);
    for (let column = 0; column < columns; column++, to += lanes) {
      if (total >= earliest) floats[to] = (chances[row + column] - zero) * scale;
      else floats[to] = place ? 0 : -Infinity;
    }
  }
  floats[pass.farkle + place * lanes + lane] = (farkle[seat] - zero) * scale;
  floats[pass.limit + lane] = limit;
}

/**
 * Play a turn in each lane, from its last layer back. Gives the pass, whose `rolled` is the first layer's.
 * @param {Graph} graph
 * @param {{layers: Layer[], seats: number[]}[]} lanes  each with the one or two seats whose chances it carries
 * @param {Wanted} wanted
 * @param {(pass: CompiledPass, depth: number, top: number) => void} afterLayer  may read each layer's results
 */
export function playLanes(graph, lanes, wanted, afterLayer = () => {}) {
  const [{ layers, seats }] = lanes;
  const [{ limit, columns }] = layers;
  const itemBytes = LIMITS.vectorBytes / lanesFor(wanted);
  const form = { seats: seats.length, itemBytes, hasLimit: limit < Infinity, byState: columns > 1 };
  const pass = remembered(graph, `pass ${Object.values(form)}`, () => new CompiledPass(graph, form));
  const horizon = horizonOf(graph, [...new Set(lanes.map((lane) => lane.layers))], wanted, pass.valuesForcedRolls);
  const { top } = horizon;
  pass.reserve(top + graph.largestGain);
  const { floats } = pass;
  for (let depth = layers.length - 1; depth >= 0; depth--) {
    for (let lane = 0; lane < pass.lanes; lane++) {
      const own = lanes[Math.min(lane, lanes.length - 1)];
      const zero = zeroOf(own.layers, wanted);
      own.seats.forEach((seat, place) => loadLayer(pass, own.layers[depth], { lane, place, seat, zero }, top + graph.largestGain));
    }
    for (let place = 0; place < seats.length && layers.length > 1; place++) {
      for (let total = 0; total < top; total++) {
        // A lift from the last layer is too rare to matter, and counts as a farkle.
        const from = depth === layers.length - 1 ? pass.farkle + place * pass.lanes : pass.value + pass.entryOf(place, total, graph.afterLift);
        floats.copyWithin(pass.lifted + pass.rowOf(place, total), from, from + pass.lanes);
      }
    }
    pass.run(horizon, wanted.highest === 0, layers.length > 1);
    afterLayer(pass, depth, top);
  }
  return pass;
}

/**
 * Play some turns for the mover's chance alone. Turns that are alike should be neighbours, as they share a horizon.
 * @param {Graph} graph
 * @param {Layer[][]} turns
 * @param {Wanted} wanted
 * @param {(turn: number, onRolling: (total: number, state: number) => number) => void} take  gets each turn's result
 */
export function playOwn(graph, turns, wanted, take) {
  for (let first = 0; first < turns.length; first += lanesFor(wanted)) {
    const lanes = turns.slice(first, first + lanesFor(wanted)).map((layers) => ({ layers, seats: [0] }));
    const pass = playLanes(graph, lanes, wanted);
    lanes.forEach(({ layers }, lane) => {
      const zero = zeroOf(layers, wanted);
      take(first + lane, (total, state) => zero + (1 - zero) * pass.floats[pass.rolled + pass.entryOf(0, total, state) + lane]);
    });
  }
}

/**
 * Give every seat's chance when the mover rolls: [turn][place]. Each other seat has a lane, beside the mover's chance.
 * @param {Graph} graph
 * @param {Layer[][]} turns
 * @param {{total: number, state: number}[]} places
 * @returns {Chances[][]}
 */
export function chancesOnRolling(graph, turns, places) {
  const atStart = places.every(({ total, state }) => !total && state === graph.states.length);
  const highest = Math.max(atStart ? 0 : 1, ...places.map(({ total }) => total));
  const found = turns.map(([{ farkle }]) => places.map(() => [...farkle]));
  const every = turns.flatMap((layers, turn) => layers[0].farkle.slice(1).map((_, other) => ({ layers, seats: [0, other + 1], turn })));
  const wanted = { highest, error: FULL_PRECISION, single: false };
  for (let first = 0; first < every.length; first += lanesFor(wanted)) {
    const lanes = every.slice(first, first + lanesFor(wanted));
    const pass = playLanes(graph, lanes, wanted);
    for (const [lane, { seats, turn }] of lanes.entries()) {
      for (const [index, { total, state }] of places.entries()) {
        seats.forEach((seat, place) => (found[turn][index][seat] = pass.floats[pass.rolled + pass.entryOf(place, total, state) + lane]));
      }
    }
  }
  return found;
}
