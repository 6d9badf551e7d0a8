// Play one turn perfectly, given what banking and farkling lead to. This follows kernels/turn/plain.py.
// A pass works back through the mover's own chance alone. The other seats' chances come from following the
// chosen moves forward. Totals are in steps.
//
// A *node* is a place in a turn. Each total has one for each hand left, then one for holding a
// secure straight there, and one for winning on the spot.
/* exported playTurn, ownOnRolling, chancesOnRolling */
"use strict";

/** @typedef {number[]} Chances  Each seat's chance of winning, the mover's first. */

/**
 * @typedef {object} Exits  Where a turn leads for a mover who has held some number of secure straights.
 * @property {(total: number, hand: number) => Chances | null} bank  by the hand left; null where it is forbidden
 * @property {number} totals  banking any more leads to the same as the last of these
 * @property {Chances} farkle
 * @property {boolean} handsOn  the dice left matter to a bank, and a higher bank may be a worse one
 * @property {number} toHit  from this total upward the turn is over, as `bank` says; infinite without an exact target
 */

/**
 * @typedef {object} Turn  A turn with its best play worked out.
 * @property {Hands} hands
 * @property {Exits} exits
 * @property {Turn | null} secured  the rest of the turn after a secure straight; null counts one as a farkle
 * @property {number} top  banking is best, or the turn is over, from this total upward
 * @property {Float64Array} values  [node]: the mover's chance, by the better of banking and rolling
 */

// The winner of each comparison in the roll that was last valued: its value, and its node.
const MOST_COMPARISONS = 1 << 16; // six unlike dice take about 8,000
const winningValues = new Float64Array(MOST_COMPARISONS).fill(-Infinity);
const winningNodes = new Int32Array(MOST_COMPARISONS);

/**
 * Count the nodes of one total.
 * @param {Hands} hands
 */
function nodesPerTotal(hands) {
  return hands.rolls.length + 2;
}

/**
 * Give the mover's chance on banking a total.
 * @param {Exits} exits
 * @param {number} total
 * @param {number} hand
 */
function ownOnBanking(exits, total, hand) {
  const chances = exits.bank(total, hand);
  return chances ? chances[0] : -Infinity;
}

/**
 * Give the mover's chance on coming to this turn by a secure straight, with a total set aside.
 * @param {Turn} turn
 * @param {number} total
 */
function ownOnArriving({ hands, exits, top, values }, total) {
  const row = Math.min(total, exits.totals - 1);
  return row < top ? values[row * nodesPerTotal(hands) + hands.rolls.length - 1] : ownOnBanking(exits, row, hands.rolls.length);
}

/**
 * Count the totals that a pass must cover before banking is best for good.
 * A roll farkles with a chance of at least q, and otherwise gains no more than the best bank or an instant win.
 * @param {Hands} hands
 * @param {Exits} exits
 * @param {Turn | null} secured
 * @param {number} totals
 */
function horizon(hands, exits, secured, totals) {
  if (exits.handsOn || hands.bankable < hands.rolls.length) return totals - 1 + hands.overrun;
  const q = hands.leastFarkle;
  const farkle = exits.farkle[0];
  let best = secured ? ownOnArriving(secured, totals - 1) : 0;
  for (let total = totals - 1; total >= 0; total--) {
    const bank = ownOnBanking(exits, total, hands.rolls.length);
    best = Math.max(best, bank);
    const gain = (1 - q) * (best - bank) + hands.instantWin * (1 - best);
    const sure = bank >= farkle && q * (bank - farkle) >= gain;
    if (!sure) return total === totals - 1 ? total + hands.overrun : total + 1;
  }
  return 0;
}

/**
 * Average, over the rolls of one hand that score, the value of the best option.
 * @param {Comparisons} roll
 * @param {Float64Array} values
 * @param {number} first  the first node of the total that is rolled from
 */
function meanOfBest({ earlier, nodes, later, chances }, values, first) {
  let mean = 0;
  for (let place = 0; place < nodes.length; place++) {
    const rival = values[first + nodes[place]];
    const incumbent = winningValues[earlier[place]];
    const best = rival > incumbent ? rival : incumbent;
    winningValues[place + 1] = best;
    mean += chances[place] * best;
  }
  for (let place = nodes.length; place < earlier.length; place++) {
    const rival = winningValues[later[place - nodes.length]];
    const incumbent = winningValues[earlier[place]];
    const best = rival > incumbent ? rival : incumbent;
    winningValues[place + 1] = best;
    mean += chances[place] * best;
  }
  return mean;
}

/**
 * Hand the chance of rolling one hand on to the nodes that its best options lead to.
 * @param {Comparisons} roll
 * @param {Float64Array} values
 * @param {number} first  as in `meanOfBest`
 * @param {number} chance
 * @param {Float64Array} flow  [node]: the chance of coming there
 */
function spread({ earlier, nodes, later, chances }, values, first, chance, flow) {
  for (let place = 0; place < nodes.length; place++) {
    let node = first + nodes[place];
    let best = values[node];
    if (!(best > winningValues[earlier[place]])) {
      node = winningNodes[earlier[place]];
      best = winningValues[earlier[place]];
    }
    winningValues[place + 1] = best;
    winningNodes[place + 1] = node;
    flow[node] += chance * chances[place];
  }
  for (let place = nodes.length; place < earlier.length; place++) {
    const rival = later[place - nodes.length];
    const winner = winningValues[rival] > winningValues[earlier[place]] ? rival : earlier[place];
    winningValues[place + 1] = winningValues[winner];
    winningNodes[place + 1] = winningNodes[winner];
    flow[winningNodes[winner]] += chance * chances[place];
  }
}

/**
 * Work back through a turn, from its horizon to a total of 0.
 * @param {Hands} hands
 * @param {Exits[]} chain  its exits as it stands, then after one secure straight, after two, and so on
 * @param {number} highest  the highest total that will be asked about
 * @returns {Turn}
 */
function playTurn(hands, [exits, ...later], highest) {
  const secured = later.length ? playTurn(hands, later, 0) : null;
  const asked = highest + 1;
  const top = exits.toHit < Infinity ? exits.toHit : Math.max(asked, horizon(hands, exits, secured, Math.max(exits.totals, asked)));
  const totals = Math.max(top, asked) + hands.largestGain;
  const width = nodesPerTotal(hands);
  const full = hands.rolls.length;
  const farkle = exits.farkle[0];
  const values = new Float64Array(totals * width);
  for (let total = totals - 1; total >= 0; total--) {
    const first = total * width;
    values[first + full] = secured && total < top ? ownOnArriving(secured, total) : farkle;
    values[first + full + 1] = 1;
    let bank = 0;
    for (let hand = 1; hand <= full; hand++) {
      if (hand === 1 || exits.handsOn) bank = ownOnBanking(exits, total, hand);
      values[first + hand - 1] = bank;
      if (total >= top) continue;
      const roll = hands.rolls[hand - 1];
      const rolled = meanOfBest(roll, values, first) + roll.farkle * farkle;
      if (hand > hands.bankable || rolled > bank) values[first + hand - 1] = rolled;
    }
  }
  return { hands, exits, secured, top, values };
}

/**
 * Give the mover's chance on rolling a hand at a total.
 * @param {Turn} turn
 * @param {number} total
 * @param {number} hand
 */
function ownOnRolling({ hands, exits, values }, total, hand) {
  const roll = hands.rolls[hand - 1];
  return meanOfBest(roll, values, total * nodesPerTotal(hands)) + roll.farkle * exits.farkle[0];
}

/**
 * Add one way for the turn to end into a running mean.
 * @param {Chances} mean
 * @param {Chances | null} ending
 * @param {number} chance
 */
function addEnding(mean, ending, chance) {
  if (!ending || !chance) return;
  for (let seat = 0; seat < mean.length; seat++) mean[seat] += chance * ending[seat];
}

/**
 * Follow best play forward from a flow, and add every way in which the turn then ends into `mean`.
 * @param {Turn} turn
 * @param {Float64Array} flow  [node]: the chance of coming there
 * @param {number} mustRoll  the node at which the mover rolls whether or not that is best; -1 for none
 * @param {Chances} mean
 */
function follow({ hands, exits, secured, top, values }, flow, mustRoll, mean) {
  const width = nodesPerTotal(hands);
  const full = hands.rolls.length;
  const onward = new Float64Array(secured ? secured.values.length : 0);
  let farkled = 0;
  for (let total = 0; total < values.length / width; total++) {
    const first = total * width;
    for (let hand = 1; hand <= full; hand++) {
      const node = first + hand - 1;
      if (!flow[node]) continue;
      const bank = exits.bank(total, hand);
      const banks = total >= top || (bank !== null && hand <= hands.bankable && values[node] === bank[0]);
      if (banks && node !== mustRoll) {
        addEnding(mean, bank, flow[node]);
      } else {
        farkled += flow[node] * hands.rolls[hand - 1].farkle;
        spread(hands.rolls[hand - 1], values, first, flow[node], flow);
      }
    }
    mean[0] += flow[first + full + 1];
    const straight = flow[first + full];
    if (!secured) {
      farkled += straight;
    } else if (straight) {
      const row = Math.min(total, secured.exits.totals - 1);
      if (row < secured.top) onward[row * width + full - 1] += straight;
      else addEnding(mean, secured.exits.bank(row, full), straight);
    }
  }
  addEnding(mean, exits.farkle, farkled);
  if (secured) follow(secured, onward, -1, mean);
}

/**
 * Give each seat's chance when the mover rolls a hand at a total, and plays on perfectly.
 * @param {Turn} turn
 * @param {number} total
 * @param {number} hand
 */
function chancesOnRolling(turn, total, hand) {
  const node = total * nodesPerTotal(turn.hands) + hand - 1;
  const flow = new Float64Array(turn.values.length);
  const mean = turn.exits.farkle.map(() => 0);
  flow[node] = 1;
  follow(turn, flow, node, mean);
  return mean;
}
