// Follow perfect play forward through a turn, to the chance of each way in which it can end. Totals are in steps.
import { gainOf, LIFTED, onwardOf, WON } from "../graph.js";
import { FULL_PRECISION, leastRisks } from "./horizons.js";
import { lanesFor, playLanes } from "./layers.js";
/** @import { Graph } from "../graph.js" */
/** @import { LayerInLine } from "./lines.js" */

const NOT_FOLLOWED = 1e-18; // a chance of standing somewhere in a turn

/**
 * @typedef {object} PlayedLayer  A layer with the results of its pass.
 * @property {LayerInLine} layer
 * @property {number} top  as in `Horizon`
 * @property {(total: number, state: number) => number} worth  the mover's chance with best play
 */

/**
 * Push the chances of standing at each place in a layer forward to its ends.
 * @param {Graph} graph
 * @param {PlayedLayer[]} played  this layer, then the later ones
 * @param {Float64Array} standing  [total, state - 1]; it is left at 0
 * @param {Float64Array} ends  is added to: [place in the layer's `banks`], and last the chance of winning on the spot
 * @returns {number[]} [total]: the chance of entering the next layer
 */
function followLayer(graph, [{ layer, top, worth }, next], standing, ends) {
  const { banks: [own], first, last, earliest, limit, farkle: [farkled], farkleAt } = layer;
  const [size, won] = [graph.states.length, ends.length - 1];
  const risks = limit < Infinity ? [] : leastRisks(graph); // as the pass takes them from its top on
  const lifted = Array(next ? top : 0).fill(0);
  for (let place = 0; place < standing.length; place++) {
    const chance = standing[place];
    standing[place] = 0;
    if (chance <= NOT_FOLLOWED) continue;
    const [total, state] = [Math.floor(place / size), (place % size) + 1];
    const bankAt = Math.min(first + total, last);
    if (total >= limit) {
      ends[total === limit ? won : farkleAt] += chance;
    } else if (total >= top || (total >= earliest && graph.bankable[state - 1] && worth(total, state) <= own[bankAt])) {
      const risk = total < earliest ? 1 : (risks[state - 1] ?? 0);
      ends[farkleAt] += chance * risk;
      if (risk < 1) ends[bankAt] += chance * (1 - risk);
    } else {
      const onLifting = next ? next.worth(total, graph.afterLift) : farkled;
      for (const choice of graph.choices[state - 1]) {
        let [best, bestWorth] = [0, -Infinity];
        for (const option of choice.options) {
          const onward = onwardOf(option);
          const optionWorth = onward === WON ? Infinity : onward === LIFTED ? onLifting : worth(total + gainOf(option), onward);
          if (!best || optionWorth > bestWorth) [best, bestWorth] = [option, optionWorth];
        }
        const [onward, share] = [onwardOf(best), chance * choice.chance];
        if (onward === WON) ends[won] += share;
        else if (onward === LIFTED && next) lifted[total] += share;
        else if (onward === LIFTED || !best) ends[farkleAt] += share;
        else standing[(total + gainOf(best)) * size + onward - 1] += share;
      }
    }
  }
  return lifted;
}

/**
 * Play some turns perfectly, and find where each of them ends. Their layers must all read one array of chances.
 * @param {Graph} graph
 * @param {LayerInLine[][]} turns
 * @param {(turn: number, ends: Float64Array) => void} take  gets each turn's result, as in `followLayer`
 */
export function followBest(graph, turns, take) {
  const [size, wanted] = [graph.states.length, { highest: 0, error: FULL_PRECISION }];
  const ends = new Float64Array(turns[0][0].banks[0].length + 1);
  for (let first = 0; first < turns.length; first += lanesFor({})) {
    const lanes = turns.slice(first, first + lanesFor({})).map((layers) => ({ layers, seats: [0] }));
    /** @type {PlayedLayer[][]} [lane, layer] */
    const played = lanes.map(() => []);
    playLanes(graph, lanes, wanted, (pass, depth, top) => {
      const values = pass.floats.slice(pass.value, pass.value + pass.entryOf(0, top + graph.largestGain, 1));
      lanes.forEach(({ layers }, lane) => {
        played[lane][depth] = { layer: layers[depth], top, worth: (total, state) => values[pass.entryOf(0, total, state) + lane] };
      });
    });
    const standing = new Float64Array((played[0][0].top + graph.largestGain) * size);
    played.forEach((layers, lane) => {
      ends.fill(0);
      standing[size - 1] = 1;
      for (let depth = 0; depth < layers.length; depth++) {
        const lifted = followLayer(graph, layers.slice(depth), standing, ends);
        lifted.forEach((chance, total) => (standing[total * size + graph.afterLift - 1] = chance));
      }
      take(first + lane, ends);
    });
  }
}
