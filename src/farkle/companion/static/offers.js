// Allow for what a bank hands on under piggybacking. This follows `with_offers` in advice/successors.py and in
// kernels/turn/offers.py, and unpacks what offers.py packs. Totals and scores are in steps.
/* exported offerFactors, withOffer */
"use strict";

const SCORES_KEPT = 16;

/** @type {Map<string, Uint16Array>} The edges that have been unpacked, by their rules and players; the oldest first. */
const unpackedEdges = new Map();

/**
 * Inflate what zlib has deflated.
 * @param {string} base64
 */
async function inflated(base64) {
  const stream = new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Add up one taker's differences, as far as one score of the banker's. Gives edges: [banker's new score, hand - 1].
 * @param {Table} table
 * @param {Uint8Array} planes
 * @param {number} before  the index of the banker's score
 */
function edgesFrom({ scores, hands }, planes, before) {
  const full = hands[0].rolls.length;
  const count = planes.length / 2;
  const edges = new Uint16Array(scores.length * full);
  for (let hand = 0; hand < full; hand++) {
    let place = (hand * count) / full;
    for (let from = 0; from <= before; from++) {
      let rise = 0;
      for (let to = from + 1; to < scores.length; to++, place++) {
        rise += planes[place] + 256 * planes[count + place] - 128;
        edges[to * full + hand] += rise;
      }
    }
  }
  return edges;
}

/**
 * Look up the edges of the offers that the mover can make to the next player, as `edgesFrom` gives them.
 * @param {Table} table
 * @param {Offers} offers
 * @param {number} takersSeat  in the game of those two
 * @param {Seat[]} seats
 * @returns {Work<Uint16Array>}
 */
function* edgesAfter(table, offers, takersSeat, seats) {
  const [before, taker] = seats.map((seat) => scoreIndex(table, seat));
  const key = [table.id, takersSeat, taker, before].join();
  for (;;) {
    const edges = unpackedEdges.get(key);
    if (edges) return edges;
    if (unpackedEdges.size >= SCORES_KEPT) unpackedEdges.delete([...unpackedEdges.keys()][0]);
    yield inflated(offers.edges[takersSeat][taker]).then((planes) => unpackedEdges.set(key, edgesFrom(table, planes, before)));
  }
}

/**
 * Find by what factor the offer of each bank multiplies the next player's odds, as it would between those two alone.
 * @param {Table} table
 * @param {Offers} offers
 * @param {TurnState} state
 * @returns {Work<(total: number, hand: number) => number>}
 */
function* offerFactors(table, offers, state) {
  const { rules, seats } = state;
  if (!seats[1].onBoard || (leadOf(state) !== null && !chasersOf(state).length)) return () => 1;
  const isLast = state.mover === seats.length - 1;
  const edges = yield* edgesAfter(table, offers, Number(rules.equalTurns && !isLast), seats);
  const [own, other] = seats.map((seat) => seat.score / rules.step);
  const target = rules.target / rules.step;
  const cap = rules.cap / rules.step;
  const full = table.hands[0].rolls.length;
  return (total, hand) => {
    const score = own + total;
    if (score < target) return Math.exp(offers.unit * edges[(table.scores.length - target + score) * full + hand - 1]);
    if (!rules.hasFinalRound || isLast) return 1;
    const lead = Math.min(score, cap, seats.length > 2 ? target + table.safeLead - 1 : Infinity);
    const afresh = chanceAlone(rules, table, { score: other, atRisk: false, set: 0 }, lead);
    const { shape, values } = score < cap ? offers.lastTurn : offers.lastTurnAtCap;
    const behind = Math.min(score, cap) - other - total;
    const taken = values[Math.min(Math.max(behind + 1, 0), shape[0] - 1) * shape[1] + hand - 1];
    return taken > afresh && afresh > 0 ? (taken * (1 - afresh)) / (afresh * Math.max(1 - taken, Number.EPSILON ** 2)) : 1;
  };
}

/**
 * Multiply the next player's odds by a factor.
 * @param {Chances} chances
 * @param {number} factor
 * @returns {Chances}
 */
function withOffer(chances, factor) {
  if (factor === 1) return chances;
  const scaled = chances.map((chance, place) => (place === 1 ? chance * factor : chance));
  const sum = scaled.reduce((a, b) => a + b);
  return scaled.map((chance) => chance / sum);
}
