// Estimate every seat's chance before the final round, from the two-player game of each pair of seats.
// This follows `chances_from_pairs` in kernels/solve/many_seats.py. With two seats it gives the table's own chances.
/* exported estimateAfter */
"use strict";

/**
 * Find a seat's place in `Table.scores`.
 * @param {Table} table
 * @param {Seat} seat
 */
function scoreIndex({ scores }, seat) {
  return seat.onBoard ? scores.lastIndexOf(seat.score) : 0;
}

/**
 * Number a seat's score and farkle count, as one index along either player's axes of `Table.pairs`.
 * @param {Table} table
 * @param {Seat} seat
 */
function pairIndex(table, seat) {
  return scoreIndex(table, seat) * table.pairs.shape[2] + seat.farkles;
}

/**
 * Work out the odds against the player who moves next in a game of two, given that neither wins in their next turn.
 * @param {Table} table
 * @param {number} earlier  a `pairIndex`
 * @param {number} later
 * @param {boolean} endsRound  where the seat matters, whether a round ends between their turns
 */
function oddsAgainstEarlier({ pairs: { shape, values }, finishing, leastChance }, earlier, later, endsRound) {
  const side = shape[1] * shape[2];
  const inAll = values[(Number(endsRound) * side + earlier) * side + later];
  const bothFailed = (1 - finishing[earlier]) * (1 - finishing[later]);
  const wins = Math.min(Math.max((inAll - finishing[earlier]) / bothFailed, leastChance), 1 - leastChance);
  return (1 - wins) / wins;
}

/**
 * Give the chances by the seat that the mover ends their turn on, below the target.
 * A player wins in the next lap if they finish and all before them fail to. If everybody fails,
 * the odds against a player are the sum of the odds against them in each of their pairs.
 * @param {Table} table
 * @param {TurnState} state
 * @returns {(mover: Seat) => Chances}
 */
function estimateAfter(table, state) {
  const indices = state.seats.slice(1).map((seat) => pairIndex(table, seat));
  const inThisRound = seatMatters(state.rules) ? indices.length - state.mover : 0;
  const amongThemselves = indices.map(() => 0);
  for (let earlier = 0; earlier < indices.length; earlier++) {
    for (let later = earlier + 1; later < indices.length; later++) {
      const odds = oddsAgainstEarlier(table, indices[earlier], indices[later], earlier < inThisRound && later >= inThisRound);
      amongThemselves[earlier] += odds;
      amongThemselves[later] += 1 / odds;
    }
  }
  let rivalsFailed = 1;
  const rivalsInNextLap = indices.map((index) => {
    const chance = rivalsFailed * table.finishing[index];
    rivalsFailed *= 1 - table.finishing[index];
    return chance;
  });
  return (mover) => {
    const moverIndex = pairIndex(table, mover);
    const against = [0, ...amongThemselves];
    indices.forEach((index, place) => {
      // Every opponent now moves before the mover.
      const odds = oddsAgainstEarlier(table, index, moverIndex, place < inThisRound);
      against[place + 1] += odds;
      against[0] += 1 / odds;
    });
    const chances = against.map((odds) => 1 / (1 + odds));
    const sum = chances.reduce((a, b) => a + b);
    const inNextLap = [rivalsFailed * table.finishing[moverIndex], ...rivalsInNextLap];
    const allFailed = rivalsFailed * (1 - table.finishing[moverIndex]);
    return chances.map((chance, place) => inNextLap[place] + allFailed * (chance / sum));
  };
}
