// Play turns perfectly, given what banking and farkling lead to. The solver and the advice both walk a turn's layers
// here. Totals are in steps.
import { LIMITS } from "../../solver-data.js";
import { remembered } from "../rules.js";
import { CompiledPass } from "./compiled-pass.js";
import { FULL_PRECISION, horizonOf } from "./horizons.js";
/** @import { Graph } from "../graph.js" */
/** @import { Chances } from "../turn.js" */

/**
 * @typedef {object} Layer  A stretch of a turn in which the banked score and the uses left stay the same, by its ways out.
 *   A turn is a list of them: as it stands, then after one secure straight or use of a badge, after two, and so on.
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
 * @property {number} [near]  A lower layer of uses is not played again if the pass still has its values for the same
 *   banks, and for a chance after a farkle that was at most this far off.
 */

/** @typedef {{total: number, state: number, mayBank?: boolean}} Place  In a turn. The mover rolls there, unless they may bank and that is better. */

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
 * @param {number} top  as in `Horizon`
 * @param {number} turnPercent  what a total counts on banking
 */
function loadLayer(pass, { banks, columns, first, last, earliest, farkle, limit }, { lane, place, seat, zero }, top, turnPercent) {
  const { floats, lanes } = pass;
  const totals = top + pass.graph.largestGain;
  const chances = banks[seat];
  const scale = 1 / (1 - zero);
  let to = pass.bank + pass.rowOf(place, 0) + lane;
  for (let total = 0; total < totals; total++) {
    const row = Math.min(first + Math.floor((total * turnPercent) / 100) * columns, last);
    for (let column = 0; column < columns; column++, to += lanes) {
      if (total >= earliest) floats[to] = (chances[row + column] - zero) * scale;
      else if (total >= top) floats[to] = (farkle[seat] - zero) * scale; // the least bank is out of reach
      else floats[to] = place ? 0 : -Infinity;
    }
  }
  floats[pass.farkle + place * lanes + lane] = (farkle[seat] - zero) * scale;
  floats[pass.limit + lane] = limit;
}

/**
 * List what to play of a turn, from the last back: each layer's place in the turn's list, and its graph.
 * A use may lead through two graphs, the midway one and the ordinary one.
 * @param {Graph} graph
 * @param {Layer[]} layers
 */
function stretchesOf(graph, layers) {
  if (!graph.uses) return layers.map((_, depth) => ({ depth, own: graph })).reverse();
  const stretches = [];
  for (let own = /** @type {Graph | undefined} */ (graph); own?.uses; own = own.uses.below) {
    stretches.unshift({ depth: graph.uses.left - own.uses.left, own });
  }
  return stretches;
}

/**
 * Whether the values that were played for one layer serve for another.
 * @param {Layer | undefined} played
 * @param {Layer} layer
 * @param {Wanted} wanted
 */
function serves(played, { banks, first, farkle }, { near = -1 }) {
  return played?.banks[0] === banks[0] && played.first === first && Math.abs(played.farkle[0] - farkle[0]) <= near;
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
  const whole = graph.uses?.every.at(-1) ?? graph;
  const pass = remembered(whole, `pass ${Object.values(form)}`, () => new CompiledPass(whole, form));
  const horizon = horizonOf(graph, [...new Set(lanes.map((lane) => lane.layers))], wanted, pass.valuesForcedRolls);
  const { top } = horizon;
  pass.reserve(top + graph.largestGain);
  const { floats } = pass;
  const isLifted = layers.length > 1 && !graph.uses;
  for (const { depth, own } of stretchesOf(graph, layers)) {
    const byLane = lanes.map((lane) => lane.layers[depth]);
    if (own !== graph && byLane.every((layer, lane) => serves(pass.played.get(own)?.[lane], layer, wanted))) continue;
    pass.played.set(own, byLane);
    for (let lane = 0; lane < pass.lanes; lane++) {
      const turn = lanes[Math.min(lane, lanes.length - 1)];
      const [zero, turnPercent] = [zeroOf(turn.layers, wanted), own.uses?.turnPercent ?? 100];
      turn.seats.forEach((seat, place) => loadLayer(pass, turn.layers[depth], { lane, place, seat, zero }, top, turnPercent));
    }
    for (let place = 0; place < seats.length && isLifted; place++) {
      for (let total = 0; total < top; total++) {
        // A lift from the last layer is too rare to matter, and counts as a farkle.
        const from = depth === layers.length - 1 ? pass.farkle + place * pass.lanes : pass.value + pass.entryOf(place, total, graph.afterLift);
        floats.copyWithin(pass.lifted + pass.rowOf(place, total), from, from + pass.lanes);
      }
    }
    pass.run(own, horizon, wanted.highest === 0, isLifted);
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
 * @param {Place[]} places
 * @returns {Chances[][]}
 */
export function chancesOnRolling(graph, turns, places) {
  const atStart = places.every(({ total, state }) => !total && state === graph.states.length);
  const highest = Math.max(atStart ? 0 : 1, ...places.map(({ total }) => total));
  const found = turns.map(([{ farkle }]) => places.map(() => [...farkle]));
  const every = turns.flatMap((layers, turn) => {
    const others = layers[0].farkle.slice(1).map((_, other) => ({ layers, seats: [0, other + 1], turn }));
    return others.length ? others : [{ layers, seats: [0], turn }];
  });
  const wanted = { highest, error: FULL_PRECISION, single: false };
  for (let first = 0; first < every.length; first += lanesFor(wanted)) {
    const lanes = every.slice(first, first + lanesFor(wanted));
    const pass = playLanes(graph, lanes, wanted);
    for (const [lane, { seats, turn }] of lanes.entries()) {
      for (const [index, { total, state, mayBank }] of places.entries()) {
        const array = mayBank ? pass.value : pass.rolled;
        seats.forEach((seat, place) => (found[turn][index][seat] = pass.floats[array + pass.entryOf(place, total, state) + lane]));
      }
    }
  }
  return found;
}
