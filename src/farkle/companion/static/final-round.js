// Work out the final round for any number of seats. This follows `long_final_round` in kernels/solve/many_seats.py
// and `final_round_after` in advice/estimate.py, cut for cut: other cuts would settle near-ties otherwise.
// Scores here are in steps.
/* exported finalRoundAfter */
"use strict";

/**
 * @template Result
 * @typedef {Generator<Promise<unknown> | void, Result, void>} Work  A long computation that pauses often, so that taps
 *   get through. It yields a promise if it has to wait for one.
 */

/** @typedef {{score: number, atRisk: boolean, set: number}} Chaser  A player who has yet to take their last turn. */

/**
 * @typedef {object} Leads  A range of leading scores. Past it, scores stop growing if `capped`, and are safe if not.
 * @property {number} first
 * @property {number} count
 * @property {boolean} capped
 */

/**
 * @typedef {object} FinalRound  What is left of it after some player's turn.
 * @property {Leads} leads
 * @property {(ties: number) => Chances[]} after  by the number of tied leaders, [leading score]:
 *   each remaining player's chance, and last the leaders' together
 * @property {Chances[]} ahead  [leading score]: the chances if that player takes the lead there; see `byFinalScore`
 */

/**
 * Put together what is left of a final round.
 * @param {Leads} leads
 * @param {FinalRound["after"]} after
 * @returns {FinalRound}
 */
function finalRoundOf(leads, after) {
  return { leads, after, ahead: after(1).map((chances) => [chances[chances.length - 1], ...chances.slice(0, -1), 0]) };
}

/**
 * Give the chances by the score that a player ends their last turn on: theirs, each later player's, and the leaders'.
 * @param {FinalRound} rest  after that player's turn
 * @param {number} ties
 * @param {number} lead
 * @returns {(score: number) => Chances}
 */
function byFinalScore({ leads, after, ahead }, ties, lead) {
  const behind = [0, ...after(ties)[lead - leads.first]];
  const joined = after(ties + 1)[lead - leads.first];
  const tied = joined[joined.length - 1];
  const level = [tied / (ties + 1), ...joined.slice(0, -1), (tied * ties) / (ties + 1)];
  const last = leads.first + leads.count - 1;
  return (score) => {
    if (score < lead) return behind;
    if (score === lead || (leads.capped && lead === last)) return level;
    return ahead[Math.min(score, last) - leads.first];
  };
}

/**
 * Play one chaser's last turn, against so many tied leaders.
 * `mustCatchUp` makes no difference here: banking behind the leader loses just as a farkle does.
 * @param {Rules} rules
 * @param {Table} table
 * @param {FinalRound} rest
 * @param {Chaser} chaser
 * @param {number} ties
 * @param {number} lead
 */
function lastTurn(rules, table, rest, chaser, ties, lead) {
  const { leads } = rest;
  const ending = byFinalScore(rest, ties, lead);
  const cap = leads.capped ? rules.cap / rules.step : 1 << 29;
  const least = rules.minBank / rules.step;
  const penalty = chaser.atRisk && rules.penalty ? rules.penalty.points / rules.step : 0;
  /** @type {Exits[]} */
  const chain = [];
  for (let straights = 0; straights <= table.straightsFollowed; straights++) {
    const score = Math.min(chaser.score + (straights * rules.straight) / rules.step, cap);
    chain.push({
      bank: (total) => (total < least ? null : ending(score + Math.min(total, cap))),
      totals: Math.max(leads.first + leads.count + 1 - score, least + 1, 2),
      farkle: ending(score - penalty),
      handsOn: false,
      toHit: Infinity,
    });
  }
  const hands = table.hands[chaser.set];
  return chancesOnRolling(playTurn(hands, chain, 0), 0, hands.rolls.length);
}

/**
 * Look up a chaser's chance in a two-player game's last turn.
 * @param {Rules} rules
 * @param {Table} table
 * @param {Chaser} chaser
 * @param {number} lead
 */
function chanceAlone(rules, { lastTurn: { shape, values }, lastTurnIsShifted }, { score, atRisk, set }, lead) {
  const target = rules.target / rules.step;
  const row = lastTurnIsShifted ? 0 : score - (rules.penalty?.floor ?? 0) / rules.step;
  const column = lastTurnIsShifted ? lead - score - 1 : lead - target;
  const first = (set * shape[0]) / rules.sets.length + Number(atRisk);
  return values[(first * shape[1] + row) * shape[2] + Math.min(Math.max(column, 0), shape[2] - 1)];
}

/**
 * Count the leading scores for which a chaser's turn is likely enough to matter: [ties - 1].
 * @param {number[][]} alone  [seat, leading score]: the chance that the mover gets there, then each chaser's alone
 * @param {number} seat
 * @param {number} error
 */
function leadsThatMatter(alone, seat, error) {
  const counts = new Array(seat).fill(0);
  for (let row = 0; row < alone[seat].length; row++) {
    const column = alone.map((chances) => chances[row]);
    const later = column.slice(seat + 1).reduce((sum, chance) => sum + chance, 0);
    const likeliest = column.slice(0, seat).sort((a, b) => b - a);
    let together = 1;
    for (let tie = 0; tie < seat; tie++) {
      together *= likeliest[tie];
      if (together * column[seat] * (tie ? 1 : Math.min(later, 1)) > error) counts[tie]++;
    }
  }
  return counts;
}

/**
 * Work out the chasers' turns, from the last back. Where a turn is not played out, the chaser plays as if
 * they were last, and a further tie changes nothing.
 * @param {Rules} rules
 * @param {Table} table
 * @param {{first: number, reach: number, chasers: Chaser[], standing: number}} question  The lead is at least
 *   `first`, which `standing` players hold already, and the mover is taken to get as far as `reach`.
 * @returns {Work<FinalRound>}
 */
function* longFinalRound(rules, table, { first, reach, chasers, standing }) {
  const target = rules.target / rules.step;
  const cap = rules.cap / rules.step;
  const wanted = Math.max(reach - first, 0) + table.safeLead;
  const leads = { first, count: Math.min(wanted, cap - first + 1), capped: first + wanted > cap };
  const scores = Array.from({ length: leads.count }, (_, row) => first + row);
  // The mover is as likely to go some way past `reach` as a chaser is to make up that much.
  const standIn = { score: target - 1, atRisk: false, set: 0 };
  const alone = [
    scores.map((lead) => (lead <= reach ? 1 : chanceAlone(rules, table, standIn, lead + standIn.score - reach))),
    ...chasers.map((chaser) => scores.map((lead) => chanceAlone(rules, table, chaser, lead))),
  ];
  const nobodyLeft = scores.map(() => [1]);
  let rest = finalRoundOf(leads, () => nobodyLeft);
  for (let seat = chasers.length; seat > 0; seat--) {
    const counts = leadsThatMatter(alone, seat, table.finalRoundError);
    let chances = rest.after(1).map((later, row) => {
      const wins = alone[seat][row];
      return [wins, ...later.map((chance) => (1 - wins) * chance)];
    });
    /** @type {Chances[][]} */
    const byTies = [];
    for (let ties = 1; ties <= seat + standing; ties++) {
      const played = Math.max(counts[ties - 1] ?? 0, standing > 0 && standing <= ties ? 1 : 0);
      chances = [...chances];
      for (let row = 0; row < played; row++) {
        chances[row] = lastTurn(rules, table, rest, chasers[seat - 1], ties, first + row);
        yield;
      }
      byTies.push(chances);
    }
    rest = finalRoundOf(leads, (ties) => byTies[ties - 1]);
    yield;
  }
  return rest;
}

const FINAL_ROUNDS_KEPT = 8;

/** @type {Map<string, {work: Work<FinalRound>, result: FinalRound | null}>} The oldest first; some are unfinished. */
const finalRounds = new Map();

/**
 * Work out the final round that follows the mover's turn, or the rest of it if it has begun.
 * One working serves a whole band of turn totals, and one that is left unfinished is taken up where it stopped.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 * @returns {Work<FinalRound>}
 */
function* finalRoundAfter(table, state, highestTurn) {
  const { rules, seats } = state;
  const lead = leadOf(state);
  const band = Math.floor(highestTurn / rules.step / table.reachSteps);
  const question = {
    first: (lead ?? rules.target) / rules.step,
    reach: seats[0].score / rules.step + table.reachSteps * (band + 1),
    chasers: chasersOf(state).map((seat, place) => ({
      score: seat.score / rules.step,
      atRisk: isAtRisk(rules, seat),
      set: setIndex(state, place + 1),
    })),
    standing: seats.slice(1).filter((seat) => seat.score === lead).length,
  };
  const key = JSON.stringify([table.id, question]);
  const working = finalRounds.get(key) ?? { work: longFinalRound(rules, table, question), result: null };
  finalRounds.delete(key);
  finalRounds.set(key, working);
  if (finalRounds.size > FINAL_ROUNDS_KEPT) finalRounds.delete([...finalRounds.keys()][0]);
  while (!working.result) {
    const { done, value } = working.work.next();
    if (done) working.result = value;
    else yield;
  }
  return working.result;
}
