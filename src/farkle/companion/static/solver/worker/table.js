// A two-player table: how its positions are numbered, and the forms in which it comes. This follows
// kernels/game/lattice.py, and unpacks what data.py and offers.py pack.
import { LIMITS } from "../../solver-data.js";
import { remembered } from "../rules.js";
import { seatMatters } from "../turn.js";
import { bytesOf } from "./compiled-pass.js";
import { RoundsGrid } from "./rounds.js";
/** @import { SentTable } from "../../solver-data.js" */
/** @import { Rules } from "../rules.js" */
/** @import { Seat } from "../turn.js" */

/**
 * @typedef {object} Lattice  The positions below the target.
 * @property {number[]} scores  the points at each index; index 0 is also that of a player who is not on the board
 * @property {number} counts  how many values a seat's `counterOf` can take
 * @property {number} side  scores x counts
 * @property {number} movers  how many seats must be told apart as the mover
 */

/**
 * @typedef {object} Solved  What a solve gives.
 * @property {Float64Array<ArrayBuffer>} pairs  the mover's chance: [mover's seat, mover's `pairIndex`, the other's];
 *   in a game of rounds, as `RoundsGrid` lays it out
 * @property {Float32Array<ArrayBuffer>} offers  the chance on taking each offer, as `offersStart` lays them out; empty without piggybacking
 */

/**
 * @typedef {object} Table
 * @property {Float64Array} pairs
 * @property {(takersSeat: number, taker: number, before: number) => Promise<ArrayLike<number>>} offers  by the indices of
 *   the taker's score and of the banker's before the bank: [each higher score of the banker's, state - 1]
 * @property {"rough" | "rounded" | "exact"} quality  a rough one knows no offers, and a rounded one has rounded offers
 */

/**
 * @param {Rules} rules
 * @returns {Lattice}
 */
export function latticeOf(rules) {
  return remembered(rules, "lattice", () => {
    const scores = !rules.penalty || rules.opening ? [0] : [];
    for (let score = rules.leastScore; score < rules.target; score += rules.step) scores.push(score);
    const counts = (rules.penalty?.farkles ?? 1) + rules.mostUses;
    return { scores, counts, side: scores.length * counts, movers: seatMatters(rules) ? 2 : 1 };
  });
}

/**
 * Find a seat's place among the scores. Those from the target upward continue past the end.
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function scoreIndex(rules, { score, onBoard }) {
  if (!onBoard || (!score && !rules.penalty)) return 0;
  return (score - rules.leastScore) / rules.step + Number(!rules.penalty || rules.opening > 0);
}

/**
 * Give the one small count that a table keeps for a seat. No rules have both a penalty and badges.
 * @param {Seat} seat
 */
export function counterOf({ farkles, spent }) {
  return farkles + spent;
}

/**
 * Number a seat's score and counter, as one index along either player's axis of `pairs`.
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function pairIndex(rules, seat) {
  return scoreIndex(rules, seat) * latticeOf(rules).counts + counterOf(seat);
}

/**
 * @param {Rules} rules
 * @param {number} index
 * @param {number} counter
 * @returns {Seat}
 */
export function seatAt(rules, index, counter) {
  const onBoard = index > 0 || !rules.opening;
  return { score: latticeOf(rules).scores[index], farkles: onBoard && rules.penalty ? counter : 0, spent: rules.penalty ? 0 : counter, onBoard };
}

/**
 * Find where the offers that `Table.offers` gives begin, among all of a table's.
 * @param {Rules} rules
 * @param {number} takersSeat
 * @param {number} taker
 * @param {number} before
 */
export function offersStart(rules, takersSeat, taker, before) {
  const size = latticeOf(rules).scores.length;
  const banks = ((takersSeat * size + taker) * size * (size - 1)) / 2 + before * size - (before * (before + 1)) / 2;
  return banks * rules.sets[0].hands.length; // under piggybacking a turn remembers nothing, so a state is a hand
}

/**
 * Count the numbers in a solved table.
 * @param {Rules} rules
 */
export function tableLengths(rules) {
  if (rules.rounds) return { pairs: new RoundsGrid(rules, 2).length, offers: 0 };
  const { movers, side } = latticeOf(rules);
  return { pairs: movers * side * side, offers: rules.piggyback ? offersStart(rules, movers, 0, 0) : 0 };
}

/**
 * Pack a table for keeping. A blob passes between threads, and into the browser's store, without holding the page up.
 * @param {Solved} solved
 */
export function tableAsBlob({ pairs, offers }) {
  return new Blob([pairs, offers]);
}

/**
 * Open a table that was solved here. Its offers stay in the blob until a turn needs them.
 * @param {Rules} rules
 * @param {Blob} blob
 * @param {boolean} isRough
 * @returns {Promise<Table>}
 */
export async function tableFromBlob(rules, blob, isRough) {
  const lengths = tableLengths(rules);
  const offersFrom = 8 * lengths.pairs;
  if (blob.size !== offersFrom + (isRough ? 0 : 4 * lengths.offers)) throw new Error("the table is damaged");
  return {
    pairs: new Float64Array(await blob.slice(0, offersFrom).arrayBuffer()),
    async offers(takersSeat, taker, before) {
      const [from, to] = [before, before + 1].map((index) => offersFrom + 4 * offersStart(rules, takersSeat, taker, index));
      return new Float32Array(await blob.slice(from, to).arrayBuffer());
    },
    quality: isRough ? "rough" : "exact",
  };
}

/**
 * Open a table that Python solved.
 * @param {Rules} rules
 * @param {SentTable} sent
 * @returns {Table}
 */
export function tableFromScript(rules, sent) {
  const pairs = new Float64Array(bytesOf(sent.pairs).buffer);
  const size = latticeOf(rules).scores.length;
  const hands = rules.sets[0].hands.length;
  return {
    pairs,
    async offers(takersSeat, taker, before) {
      const deflated = new Blob([bytesOf(sent.edges?.[takersSeat][taker] ?? "")]).stream();
      // eslint-disable-next-line baseline-js/use-baseline -- the manual asks for a later browser for advice
      const planes = new Uint8Array(await new Response(deflated.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
      const afresh = pairs.subarray((takersSeat * size + taker) * size + before + 1);
      return Array.from(edgesFrom(planes, size, hands, before).subarray((before + 1) * hands), (edge, place) => {
        const chance = afresh[Math.floor(place / hands)];
        const raised = chance * Math.exp(LIMITS.edgeUnit * edge);
        return raised / (raised + 1 - chance);
      });
    },
    quality: sent.edges ? "rounded" : "exact",
  };
}

/**
 * Add up one taker's differences, as far as one score of the banker's. Gives edges: [banker's new score, hand - 1].
 * @param {Uint8Array} planes
 * @param {number} size  of an axis of scores
 * @param {number} hands
 * @param {number} before  the index of the banker's score
 */
function edgesFrom(planes, size, hands, before) {
  const count = planes.length / 2;
  const edges = new Uint16Array(size * hands);
  for (let hand = 0; hand < hands; hand++) {
    let place = (hand * count) / hands;
    for (let from = 0; from <= before; from++) {
      let rise = 0;
      for (let to = from + 1; to < size; to++, place++) {
        rise += planes[place] + 256 * planes[count + place] - LIMITS.edgeZero;
        edges[to * hands + hand] += rise;
      }
    }
  }
  return edges;
}
