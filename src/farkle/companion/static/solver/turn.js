// How a turn changes a seat, and which moves are legal in it. This follows kernels/game/position.py,
// kernels/game/ending.py and game/turn_state.py. Amounts are in points.
import { inPoints } from "../shared/words.js";
import { handOf, keepOf, laidOut, marksOf, scoringHolds, sizeOf, takeOut } from "./dice.js";
import { BLANK, obstacleToBank, tries } from "./step.js";
import { usesOn } from "./uses.js";
/** @import { DiceSet, Hold } from "./dice.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Memory } from "./step.js" */
/** @import { Use } from "./uses.js" */

/**
 * @typedef {{score: number, farkles: number, onBoard: boolean, spent: number, turns?: number}} Seat  `farkles` counts those
 *   in a row, `spent` the uses of the player's badge that are gone, and `turns` those that the player has had. Turns are
 *   counted only in a game of rounds, and a seat without that count has had none.
 */

/** @typedef {{total: number, hand: number}} Offer  What a bank leaves for the next player, under piggybacking. */

/**
 * @typedef {object} TurnState  A turn in progress, as its mover sees it.
 * @property {Rules} rules
 * @property {Seat[]} seats  the mover's first, then in playing order; in a game of rounds there may be only one
 * @property {number} mover  the mover's seat where `seatMatters`, counted from `Game.starter`; else always 0
 * @property {number} turn  the points set aside
 * @property {number} hand  that is rolled next
 * @property {Memory} memory
 * @property {number} misses  tries that this hand has had, and scored nothing with
 * @property {Offer | null} offer  that the mover has yet to take or leave
 * @property {number[]} [stays]  the marks of the dice that stay while the hand is rolled again, by a use that `spent`
 *   already counts. `joinedRoll` makes one ordinary roll of both.
 * @property {number} [lowLead]  the score to beat, in a final round that everyone at the target has left. There is no advice then.
 */

/** @typedef {"roll" | "bank" | "badge" | "farkle"} Then  "badge" spends a use, and "farkle" takes a farkle that a use could roll again. */

/**
 * @typedef {object} Move
 * @property {Hold} hold  in a reply to an offer it keeps no dice, and gives the points and the dice to start from.
 *   With a use that does not bank, it names the dice that the use acts on and the hand that is rolled or changed, and has no points.
 * @property {Then} then
 * @property {number} turn  the turn total with the hold; with a use that banks, what is banked; 0 on taking a farkle
 * @property {Use} [use]  if `then` is "badge"
 * @property {boolean} winsAtOnce
 */

/** @typedef {number[]} Chances  Each seat's chance of winning, the mover's first. */

/**
 * @typedef {Move & {win: number, share: number, risk: number, meanScore?: number}} RankedMove  `share` is how often perfect
 *   play makes it, and `risk` is the chance that the roll after it is a farkle. `meanScore` is as in `Answer`.
 */

/**
 * @typedef {object} Answer
 * @property {Chances} chances  before the roll, with the best reply to any offer; or given the roll, after its best
 *   move, its farkle or its miss
 * @property {RankedMove[]} moves  best first; before the roll, only the replies to an offer; none if nothing scores
 * @property {boolean} exact  if not, the chances are estimates
 * @property {boolean} provisional  better ones are to come: from the table that is being solved, or from the server
 * @property {boolean} standoff  perfect players would never end the game from these scores
 * @property {"passed" | "out-of-reach"} [forPoints]  why a player who is alone is advised to play for the most points: what
 *   has become of the score to beat. The moves are then ranked by their `meanScore`, and not by `win`.
 * @property {number} [meanScore]  with `forPoints`: the mean score at the end of the game, for the same moment as `chances`
 * @property {boolean} [ignoresMight]  not exact, since a badge's seventh die is left out
 * @property {boolean} [estimatesRerolls]  not exact, since a badge has too many ways to roll unlike dice again
 */

/**
 * Whether the chances depend on the mover's seat: under equal turns, in a game of rounds, or if each seat has its own `Rules.sets`.
 * @param {Rules} rules
 */
export function seatMatters(rules) {
  return rules.equalTurns || rules.rounds > 0 || rules.sets.length > 1;
}

/**
 * Find the place in `Rules.sets` of the mover's dice, or of those of a player so many turns later.
 * @param {{rules: Rules, mover: number}} state
 */
export function setIndex({ rules, mover }, later = 0) {
  return (mover + later) % rules.sets.length;
}

/**
 * Find the mover's dice.
 * @param {TurnState} state
 */
export function setOf(state) {
  return state.rules.sets[setIndex(state)];
}

/**
 * Give a seat as the game starts: with nothing, unless its badge gives it a head start.
 * @param {Rules} rules
 * @param {number} seat  0 for the player who begins
 * @returns {Seat}
 */
export function openingSeat(rules, seat) {
  const score = rules.headStarts[seat] ?? 0;
  return { score, farkles: 0, onBoard: score > 0 || !rules.opening, spent: 0 };
}

/**
 * Count the uses that each player's badge has left, the mover's first.
 * @param {Pick<TurnState, "rules" | "seats" | "mover">} state
 */
export function usesLeft(state) {
  return state.seats.map(({ spent }, later) => state.rules.sets[setIndex(state, later)].badge.uses - spent);
}

/**
 * Join the dice that stayed with those that were rolled again. Gives the hand that they make, and its roll in the set's order.
 * @param {TurnState} state
 * @param {string} roll  a whole one of the state's hand
 */
export function joinedRoll(state, roll) {
  return laidOut(setOf(state), [...(state.stays ?? []), ...marksOf(setOf(state), state.hand, roll)]);
}

/**
 * Spend a use that does not bank. Gives the turn afterwards and the roll that shows, which is none if dice are to be rolled.
 * @param {TurnState} state
 * @param {Use} use
 * @returns {{state: TurnState, roll: string}}
 */
export function afterUse(state, { showing, again }) {
  const [own, ...others] = state.seats;
  const seats = [{ ...own, spent: own.spent + 1 }, ...others];
  if (again.length) return { state: { ...state, seats, hand: handOf(setOf(state), again), stays: showing }, roll: "" };
  return { state: { ...state, seats }, roll: laidOut(setOf(state), showing).roll };
}

/**
 * Whether a player wins the moment that their banked score is this.
 * @param {Rules} rules
 * @param {number} score
 */
export function winsAtOnce(rules, score) {
  return !rules.hasFinalRound && !rules.rounds && score >= rules.target;
}

/**
 * Find the score to beat in the final round, or null before that round. A game of rounds has no final round.
 * @param {TurnState} state
 */
export function leadOf({ rules, seats, lowLead }) {
  if (rules.rounds) return null;
  const highest = Math.max(...seats.slice(1).map((seat) => seat.score));
  return highest >= rules.target ? highest : (lowLead ?? null);
}

/**
 * List the players who have a last turn after this one, if the final round has begun or this turn begins it.
 * @param {TurnState} state
 */
export function chasersOf({ rules, seats, mover }) {
  if (!rules.hasFinalRound) return [];
  if (rules.equalTurns) return laterSeats({ seats, mover });
  const others = seats.slice(1);
  // In a play-off a tie takes no lead, so the leader is the first of the highest.
  const goal = rules.isPlayOff ? Math.max(rules.target, ...others.map((seat) => seat.score)) : rules.target;
  const firstThere = others.findIndex((seat) => seat.score >= goal);
  return firstThere < 0 ? others : others.slice(0, firstThere);
}

/**
 * Count the turns that a player has yet to finish in a game of rounds. Under the other endings it is 0.
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function turnsLeft(rules, { turns = 0 }) {
  return rules.rounds - turns;
}

/**
 * List the players who come after the mover in this round, where `seatMatters`.
 * @param {Pick<TurnState, "seats" | "mover">} state
 */
export function laterSeats({ seats, mover }) {
  return seats.slice(1, seats.length - mover);
}

/**
 * Find the least score with which the mover leads, joins a leader at the cap, or wins alone.
 * Gives null unless this may be their last turn.
 * @param {TurnState} state
 */
export function scoreToPass(state) {
  const { rules, seats: [own, ...others] } = state;
  if (turnsLeft(rules, own) === 1) return others.length ? Math.max(...others.map(({ score }) => score)) + rules.step : rules.target;
  const lead = leadOf(state);
  return lead === null ? null : Math.min(lead + rules.step, rules.cap);
}

/**
 * Find the turn total that wins at once, and that no hold may pass. Without an exact target it is infinite.
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function toHit(rules, seat) {
  return rules.exactTarget ? rules.target - seat.score : Infinity;
}

/**
 * List the legal holds of a roll. A farkle has none.
 * @param {TurnState} state
 * @param {string} roll  a whole one
 */
export function holdsOf(state, roll) {
  const { rules, seats, turn, hand, memory } = state;
  const scoring = scoringHolds(rules, setOf(state), hand, roll, memory);
  return scoring.filter((hold) => hold.wins || turn + hold.points <= toHit(rules, seats[0]));
}

/**
 * Count how often the hand may still be rolled if it scores nothing, the coming roll included.
 * @param {TurnState} state
 */
export function triesLeft(state) {
  return tries(state.rules, sizeOf(setOf(state), state.hand)) - state.misses;
}

/**
 * Find the smallest turn total that may be banked.
 * @param {Rules} rules
 * @param {Seat} seat
 * @param {boolean} justSecured  whether the last hold was a secure straight
 * @param {number | null} lead
 */
export function leastBank(rules, seat, justSecured, lead) {
  const least = Math.max(
    justSecured ? 0 : rules.step,
    rules.minBank,
    seat.onBoard ? 0 : rules.opening,
    rules.json.must_catch_up && lead !== null ? lead - seat.score : 0,
  );
  return Math.min(least, toHit(rules, seat));
}

/**
 * Count a turn that has ended, in a game of rounds.
 * @param {Rules} rules
 * @param {Seat} seat
 */
function withTurnCounted(rules, seat) {
  return rules.rounds ? { ...seat, turns: (seat.turns ?? 0) + 1 } : seat;
}

/**
 * End a turn by banking its total.
 * @param {Rules} rules
 * @param {Seat} seat
 * @param {number} total
 * @returns {Seat}
 */
export function afterBank(rules, seat, total) {
  return { ...withTurnCounted(rules, seat), score: Math.min(seat.score + total, rules.cap), farkles: 0, onBoard: true };
}

/**
 * End a turn with a farkle, and apply the penalty if it is due.
 * @param {Rules} rules
 * @param {Seat} before
 * @returns {Seat}
 */
export function afterFarkle(rules, before) {
  const { penalty } = rules;
  const seat = withTurnCounted(rules, before);
  if (!penalty || !seat.onBoard || winsAtOnce(rules, seat.score)) return seat;
  if (seat.farkles + 1 < penalty.farkles) return { ...seat, farkles: seat.farkles + 1 };
  return { ...seat, score: Math.max(seat.score - penalty.points, penalty.floor), farkles: 0, onBoard: true };
}

/**
 * Bank a secure straight. It puts the player on the board, and leaves their farkle count as it is.
 * @param {Rules} rules
 * @param {Seat} seat
 * @returns {Seat}
 */
export function afterStraight(rules, seat) {
  return { ...seat, score: Math.min(seat.score + rules.straight, rules.cap), onBoard: true };
}

/**
 * Whether a farkle that comes after a secure straight would be penalised.
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function isAtRisk(rules, seat) {
  return rules.straight > 0 && seat.farkles + 1 === rules.penalty?.farkles;
}

/**
 * Set some dice aside: give the mover's seat, the turn total, and whether that wins the game.
 * @param {TurnState} state
 * @param {Hold} hold
 */
export function withHold({ rules, seats, turn }, hold) {
  const seat = hold.secure ? afterStraight(rules, seats[0]) : seats[0];
  const total = hold.secure ? turn : Math.min(turn + hold.points, rules.cap);
  return { seat, total, wins: hold.wins || winsAtOnce(rules, seat.score) || total === toHit(rules, seat) };
}

/**
 * Say why a total is too small to bank, or return null if it is enough.
 * @param {TurnState} state
 * @param {Seat} seat
 * @param {number} total
 * @param {boolean} justSecured
 */
export function shortfall(state, seat, total, justSecured) {
  const lead = leadOf(state);
  const least = leastBank(state.rules, seat, justSecured, lead);
  if (total >= least) return null;
  if (lead !== null && least > leastBank(state.rules, seat, justSecured, null)) {
    return `In the final round you must catch up with ${inPoints(lead)}, which takes ${inPoints(least)} in this turn.`;
  }
  return `You need ${inPoints(least)} in one turn to ${seat.onBoard ? "bank" : "get on the board"}.`;
}

/**
 * Say why the rules forbid rolling or banking after this hold, or return null if they allow it.
 * @param {TurnState} state
 * @param {Hold} hold
 * @param {Then} then
 */
export function obstacle(state, hold, then) {
  const { seat, total, wins } = withHold(state, hold);
  if (wins) return then === "roll" ? "These dice win the game, so there is nothing more to roll." : null;
  if (then === "roll") return null;
  return obstacleToBank(state.rules, sizeOf(setOf(state), hold.hand), hold.memory) ?? shortfall(state, seat, total, hold.secure);
}

/**
 * Make a hold that sets nothing aside, for a move that needs none.
 * @param {number} hand
 * @returns {Hold}
 */
function emptyHold(hand) {
  return { keep: "", marks: [], points: 0, hand, memory: BLANK, secure: false, wins: false };
}

/**
 * Give what a use that banks adds to the score, rounded down to whole steps.
 * @param {Rules} rules
 * @param {DiceSet} set
 * @param {number} total  with what the use's hold adds
 */
function bankedWithUse(rules, { badge }, total) {
  return Math.floor((total * badge.turnPercent) / 100 / rules.step) * rules.step;
}

/**
 * List the moves that spend a use on a roll. If they roll a farkle again, the move that takes the farkle comes first.
 * @param {TurnState} state
 * @param {string} roll
 * @param {Hold[]} holds  of that roll
 * @returns {Move[]}
 */
function movesWithUses(state, roll, holds) {
  const [set, rolled] = [setOf(state), marksOf(setOf(state), state.hand, roll)];
  const uses = usesLeft(state)[0] > 0 ? usesOn(set, [...rolled].sort((a, b) => a - b), holds) : [];
  /** @type {Move[]} */
  const moves = uses.length && !holds.length ? [{ hold: emptyHold(state.hand), then: "farkle", turn: 0, winsAtOnce: false }] : [];
  for (const use of uses) {
    const total = state.turn + use.points;
    if (use.points && shortfall(state, state.seats[0], total, false)) continue;
    const wanted = [...use.dice];
    const keep = keepOf(set, rolled.map((mark) => (takeOut(wanted, mark) ? mark : 0)));
    const banked = holds.find(({ marks }) => use.points && marks === use.dice);
    const hold = banked ?? { ...emptyHold(use.again.length ? handOf(set, use.again) : state.hand), keep, marks: use.dice };
    moves.push({ hold, then: "badge", turn: banked ? bankedWithUse(state.rules, set, total) : total, winsAtOnce: false, use });
  }
  return moves;
}

/**
 * List the moves that a roll allows, in the order that settles ties: banks, then more points, then more dice.
 * Those that spend a use of a badge come last.
 * @param {TurnState} state
 * @param {string} roll
 */
export function legalMoves(state, roll) {
  const holds = holdsOf(state, roll).sort((a, b) => b.points - a.points || b.hand - a.hand);
  /** @type {Move[]} */
  const moves = [];
  for (const then of /** @type {Then[]} */ (["bank", "roll"])) {
    for (const hold of holds) {
      const { total, wins } = withHold(state, hold);
      if (!obstacle(state, hold, then)) moves.push({ hold, then, turn: hold.wins ? state.turn : total, winsAtOnce: wins });
    }
  }
  return [...moves, ...movesWithUses(state, roll, holds)];
}

/**
 * List the replies to an offer, in the order that settles a tie: starting afresh, then taking it.
 * @param {DiceSet} set
 * @param {Offer} offer
 * @returns {Move[]}
 */
function repliesTo(set, offer) {
  return [{ total: 0, hand: set.hands.length }, offer].map(({ total, hand }) => ({
    hold: { ...emptyHold(hand), points: total },
    then: "roll",
    turn: total,
    winsAtOnce: false,
  }));
}

/**
 * List what the mover has to choose from: the replies to an offer, the moves of a roll, or nothing yet.
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 */
export function movesOf(state, roll) {
  if (state.offer) return repliesTo(setOf(state), state.offer);
  return roll ? legalMoves(state, roll) : [];
}
