// Estimate every seat's chance before the final round, from the two-player game of each pair of seats.
// This follows `chances_from_pairs` in kernels/solve/many_seats.py. With two seats it gives the table's own chances.
/* exported estimateAfter */
"use strict";

/**
 * Number a seat's score and farkle count, as one index along either half of `Table.pairs`.
 * @param {Table} table
 * @param {Seat} seat
 */
function pairIndex({ scores, pairs }, seat) {
  return (seat.onBoard ? scores.lastIndexOf(seat.score) : 0) * pairs.shape[1] + seat.farkles;
}

/**
 * Look up the odds against the player who moves first, in a game of two.
 * @param {Table} table
 * @param {number} earlier  a `pairIndex`
 * @param {number} later
 */
function oddsAgainstEarlier({ pairs: { shape, values }, leastChance }, earlier, later) {
  const wins = Math.min(Math.max(values[earlier * shape[2] * shape[3] + later], leastChance), 1 - leastChance);
  return (1 - wins) / wins;
}

/**
 * Give the chances by the seat that the mover ends their turn on, below the target.
 * The odds against a player are the sum of the odds against them in each of their pairs.
 * @param {Table} table
 * @param {Seat[]} opponents  in playing order
 * @returns {(mover: Seat) => Chances}
 */
function estimateAfter(table, opponents) {
  const indices = opponents.map((seat) => pairIndex(table, seat));
  const amongThemselves = indices.map(() => 0);
  for (let earlier = 0; earlier < indices.length; earlier++) {
    for (let later = earlier + 1; later < indices.length; later++) {
      const odds = oddsAgainstEarlier(table, indices[earlier], indices[later]);
      amongThemselves[earlier] += odds;
      amongThemselves[later] += 1 / odds;
    }
  }
  return (mover) => {
    const moverIndex = pairIndex(table, mover);
    const against = [0, ...amongThemselves];
    indices.forEach((index, place) => {
      const odds = oddsAgainstEarlier(table, index, moverIndex); // every opponent now moves before the mover
      against[place + 1] += odds;
      against[0] += 1 / odds;
    });
    const chances = against.map((odds) => 1 / (1 + odds));
    const sum = chances.reduce((a, b) => a + b);
    return chances.map((chance) => chance / sum);
  };
}
