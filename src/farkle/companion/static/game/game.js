// The state of a game, how each step changes it, and what is called out. This follows game/engine.py.
import { RULEBOOK } from "../rulebook.js";
import { onGrid } from "../rules/off-grid.js";
import { holdInWords } from "../rules/wording.js";
import { inPoints, Refusal } from "../shared/words.js";
import { inHand, isMixed, isWhole, scoringHolds, sizeOf, UNTAPPED } from "../solver/dice.js";
import { rulesFrom } from "../solver/rules.js";
import { BLANK, obstacleToBank } from "../solver/step.js";
import {
  afterBank, afterFarkle, afterStraight, holdsOf, legalMoves, obstacle, seatMatters, setOf, shortfall, toHit, triesLeft,
  winsAtOnce, withHold,
} from "../solver/turn.js";
import {
  highestOfOthers, isLeadBelowTarget, lastTurnsAfter, lastTurnsByScores, nextToPlay, NOBODY, placesInTurn, roundOf, takesLead, winnersOf,
} from "./ending.js";
import { reseated } from "./seating.js";
import { fixedBy, isChangedRoll, isFixed, useInWords, usesOf } from "./using.js";
/** @import { NewGame } from "../rules/start/setup.js" */
/** @import { Rules } from "../solver/rules.js" */
/** @import { Memory } from "../solver/step.js" */
/** @import { Offer, Seat, Then, TurnState } from "../solver/turn.js" */
/** @import { Seating } from "./seating.js" */

/**
 * @typedef {object} Game  A game at one moment. It never changes: `afterStep` gives the next one.
 * @property {Rules} rules
 * @property {number[]} ids  a number for each player, which stays theirs when names and places change
 * @property {string[]} names  in the order of the ids
 * @property {Seat[]} seats  in the same order, whoever is to move
 * @property {number} starter  who began the game, if everybody has as many turns; and who has the first set and badge, if those differ
 * @property {number} mover
 * @property {number} turns  that have ended
 * @property {number} turn  the points set aside
 * @property {number} hand  that is rolled next
 * @property {Memory} memory
 * @property {number} misses  tries that the last die has had, and scored nothing with
 * @property {number} straights  the secure straights of this turn so far
 * @property {number} uses  of the mover's badge in this turn so far
 * @property {string} fixedDice  the next roll as far as a use has fixed it, with UNTAPPED for a die that is rolled again; usually empty
 * @property {Offer | null} offer  waiting for the mover's reply
 * @property {Outcome | null} outcome  of the turn before this one, if it was played to its end
 * @property {number[] | null} lastTurns  the ids of those who have yet to finish their last turn; null before the final round.
 *   In a play-off they are those who have yet to answer its leader. A game of rounds has none, since each seat counts its turns.
 * @property {number[]} winners  none until the game is over; NOBODY if a player who is alone has lost
 * @property {Announcement[]} announcements  of the step that led here
 */

/**
 * @typedef {object} Outcome  What a turn came to, whichever dice it had.
 * @property {number} straights  the secure ones
 * @property {number} uses  of the badge
 * @property {Offer | null} bank  the total and the dice left; null for a farkle or an instant win
 * @property {boolean} winsAtOnce
 */

/**
 * @typedef {{kind: string, text: string}} Announcement
 * The kinds are those of text/announcements.py, and "keep", "badge", "seating", "correction" and "doubt".
 */

/**
 * @typedef {{kind: "move", roll: string, keep: string, then: Then}
 *   | {kind: "total", points: number, hand?: number}
 *   | {kind: "straight"}
 *   | {kind: "use"}
 *   | {kind: "reply", takes: boolean}
 *   | {kind: "farkle", roll: string}
 *   | Seating} Step
 * A total is banked as the whole turn's, and needs the hand left under piggybacking. A straight is a secure one in a
 * turn that is entered as a total. A farkle's roll is empty if nobody tapped it in; with a roll, it is only a miss
 * while the last die has another try. A total or a farkle may end a turn whose offer has had no reply.
 * A use is one of a badge, with dice that nobody noted. A roll is always of the whole hand, with any dice that a use has fixed.
 */

/** What a turn begins with, besides the mover's dice. */
function blankTurn() {
  return { turn: 0, memory: BLANK, misses: 0, straights: 0, uses: 0, fixedDice: "", offer: null };
}

/**
 * Make the game as it stands before its first step.
 * @param {NewGame} start
 * @returns {Game}
 */
export function firstGame({ rules, names, seats, starter, mover, turn, hand, memory, misses = 0, offer, note }) {
  // A game that an earlier page began has no count of uses.
  const players = { ids: [...names.keys()], names, seats: seats.map((seat) => ({ ...seat, spent: seat.spent ?? 0 })), starter, mover };
  const turnSoFar = { ...blankTurn(), turn, hand, memory, misses, offer };
  const game = { rules: rulesFrom(rules), ...players, ...turnSoFar, turns: 0, outcome: null, lastTurns: null, winners: [], announcements: [] };
  return { ...game, lastTurns: lastTurnsByScores(game), announcements: note ? [{ kind: "keep", text: note }] : [] };
}

/**
 * Show a game as its mover sees it.
 * @param {Game} game
 * @returns {TurnState}
 */
export function stateOf(game) {
  const { rules, seats, starter, mover, lastTurns, turn, hand, memory, misses, offer } = game;
  let seat = seatMatters(rules) ? (mover - starter + seats.length) % seats.length : 0;
  // Under equal turns the seat says how many are still to play. Where it says whose dice are rolled, nobody can join or leave.
  if (rules.equalTurns && rules.sets.length === 1 && lastTurns?.length) seat = seats.length - lastTurns.length;
  const state = { rules, seats: placesInTurn(game).map((place) => seats[place]), mover: seat, turn, hand, memory, misses, offer };
  return isLeadBelowTarget(game) ? { ...state, lowLead: highestOfOthers(game) } : state;
}

/**
 * Find a player's dice: the mover's, unless another is named.
 * @param {Game} game
 */
export function diceOf(game, mover = game.mover) {
  return setOf(stateOf({ ...game, mover }));
}

/**
 * Count the dice of the next roll: none while an offer waits for its reply.
 * @param {Game} game
 */
export function diceToTap(game) {
  return game.offer ? 0 : sizeOf(diceOf(game), game.hand);
}

/**
 * Whether some signs are a roll of the mover's dice, or a part of one.
 * @param {Game} game
 * @param {string} roll
 */
export function couldBeTapped(game, roll) {
  const set = diceOf(game);
  const signsAt = (/** @type {number} */ place) => set.kinds[set.hands[game.hand - 1].kinds[place]].signs + UNTAPPED;
  return roll.length <= diceToTap(game) && [...roll].every((sign, place) => signsAt(place).includes(sign)) && hasFixedDice(game, roll);
}

/**
 * Whether a roll has each die that a use has fixed.
 * @param {Game} game
 * @param {string} roll
 */
function hasFixedDice(game, roll) {
  return [...game.fixedDice].every((sign, place) => !isFixed(game, place) || roll[place] === sign);
}

/**
 * Write "Ann, Bo and Cy".
 * @param {string[]} names
 */
export function inList(names) {
  return new Intl.ListFormat("en-GB").format(names);
}

/**
 * Announce the result of a game, if it has one.
 * @param {Game} game
 * @returns {Announcement[]}
 */
export function resultCalled({ names, seats, winners }) {
  if (winners[0] === NOBODY) return [{ kind: "loss", text: `${names[0]} finished on ${inPoints(seats[0].score)}.` }];
  const won = inList(winners.map((place) => names[place]));
  if (winners.length > 1) return [{ kind: "tie", text: `A tie! ${won} share the win on ${inPoints(seats[winners[0]].score)}.` }];
  return winners.length ? [{ kind: "win", text: `${won} won the game.` }] : [];
}

/**
 * Give the dice to the player at this place, for a turn that has yet to begin.
 * @param {Game} game
 * @param {number} mover
 * @returns {Game}
 */
export function withDiceAt(game, mover) {
  return { ...game, ...blankTurn(), mover, hand: diceOf(game, mover).hands.length };
}

/**
 * List the seats with the mover's replaced.
 * @param {Game} game
 * @param {Seat} seat
 */
function seatsWith(game, seat) {
  return game.seats.map((other, place) => (place === game.mover ? seat : other));
}

/**
 * End the turn with its player on this seat, and announce the final round or the result if that is due.
 * @param {Game} game
 * @param {Seat} seat
 * @param {Announcement[]} said
 * @param {Partial<Outcome>} how  nothing, for a farkle
 * @returns {Game}
 */
function turnEnded(game, seat, said, how = {}) {
  const { rules } = game;
  // The turn is counted here, since one that wins at once or does not count has neither a bank nor a farkle.
  const seats = seatsWith(game, rules.rounds ? { ...seat, turns: roundOf(game.seats[game.mover]) } : seat);
  const outcome = { straights: game.straights, uses: game.uses, bank: null, winsAtOnce: false, ...how };
  const ended = { ...game, seats, turns: game.turns + 1, outcome, lastTurns: lastTurnsAfter({ ...game, seats }) };
  const next = withDiceAt(ended, nextToPlay(ended, (game.mover + 1) % seats.length));
  next.winners = outcome.winsAtOnce ? [game.mover] : winnersOf(next);
  next.announcements = [...said, ...resultCalled(next)];
  if (next.winners.length) return next;
  if (takesLead({ ...game, seats })) {
    const text = `${game.lastTurns ? "A new leader!" : "Play-off!"} The rest must beat ${inPoints(seat.score)}.`;
    next.announcements.push({ kind: "lead", text });
  } else if (roundOf(seats[next.mover]) === rules.rounds && next.mover === game.starter) {
    next.announcements.push({ kind: "final-round", text: "Last round!" });
  } else if (next.lastTurns && !game.lastTurns) {
    const call = rules.equalTurns ? "Last round! The rest must" : "Final round! One turn each to";
    next.announcements.push({ kind: "final-round", text: `${call} beat ${inPoints(seat.score)}.` });
  }
  return next;
}

/**
 * Bank a total, which ends the turn. Under piggybacking the next player is offered it, with the dice left.
 * @param {Game} game
 * @param {Offer} bank  the total and the dice
 * @param {Announcement[]} said
 * @returns {Game}
 */
function banked(game, bank, said) {
  const after = afterBank(game.rules, game.seats[game.mover], bank.total);
  // The total is 0 if the turn's only score is a secure straight.
  const did = bank.total ? `banked ${inPoints(bank.total)}, making` : "ended the turn on";
  const text = `${game.names[game.mover]} ${did} ${inPoints(after.score)}.`;
  const next = turnEnded(game, after, [...said, { kind: "bank", text }], { bank });
  return game.rules.piggyback && !next.winners.length && next.seats[next.mover].onBoard ? { ...next, offer: bank } : next;
}

/**
 * Take the offer, or start afresh.
 * @param {Game} game
 * @param {boolean} takes
 * @returns {Game}
 */
function replied(game, takes) {
  if (!game.offer) throw new Refusal("There is no offer to take or leave.");
  const { total, hand } = takes ? game.offer : { total: 0, hand: game.hand };
  const text = `${game.names[game.mover]} ${takes ? `took over ${inPoints(total)} with ${inHand(diceOf(game), hand)}` : "started afresh"}.`;
  return { ...game, turn: total, hand, offer: null, announcements: [{ kind: "offer", text }] };
}

/**
 * Lose the turn's points, which ends the turn.
 * @param {Game} game
 * @param {string} why  a sentence with a space before it, if dice that score were rolled
 */
function farkled(game, why = "") {
  const name = game.names[game.mover];
  const before = game.seats[game.mover];
  const after = afterFarkle(game.rules, before);
  const lost = game.turn ? `${inPoints(game.turn)} points` : "the turn";
  const said = [{ kind: "farkle", text: `Farkle! ${name} lost ${lost}.${why}` }];
  if (after.score < before.score) {
    const text = `Penalty: ${name} lost ${inPoints(before.score - after.score)}, leaving ${inPoints(after.score)}.`;
    said.push({ kind: "penalty", text });
  }
  return turnEnded(game, after, said);
}

/**
 * Play a roll that scores nothing: a farkle, unless the last die has another try.
 * @param {Game} game
 * @param {string} roll
 * @returns {Game}
 */
function missed(game, roll) {
  const state = stateOf(game);
  if (!isWhole(setOf(state), game.hand, roll)) throw new Refusal("That is no roll of the dice that were left.");
  if (holdsOf(state, roll).length) throw new Refusal("That roll scores.");
  const left = triesLeft(state) - 1;
  const overshoots = game.rules.exactTarget && scoringHolds(game.rules, setOf(state), game.hand, roll, game.memory).length > 0;
  const room = Math.max(toHit(game.rules, state.seats[0]) - game.turn, 0);
  if (!left) return farkled(game, overshoots ? ` The dice made more than the ${inPoints(room)} needed.` : "");
  const text = `Nothing scores. The last die has ${left} more ${left === 1 ? "try" : "tries"}.`;
  return { ...game, misses: game.misses + 1, announcements: [{ kind: "another-try", text }] };
}

/**
 * Add a secure straight to the mover's score. The turn goes on with all the dice, unless that wins the game.
 * @param {Game} game
 * @returns {Game}
 */
function secured(game) {
  const { rules, names, mover } = game;
  if (!rules.straight) throw new Refusal("These rules have no secure straight.");
  const seat = afterStraight(rules, game.seats[mover]);
  const said = [{ kind: "secure-straight", text: `Secure straight! ${inPoints(rules.straight)} banked for ${names[mover]}.` }];
  const next = { ...game, seats: seatsWith(game, seat), straights: game.straights + 1, announcements: said };
  if (winsAtOnce(rules, seat.score)) return turnEnded(next, seat, [...said, { kind: "instant-win", text: "Instant win!" }]);
  return { ...next, hand: diceOf(game).hands.length, memory: BLANK, misses: 0 };
}

/**
 * Spend one use of the mover's badge.
 * @param {Game} game
 * @param {string} what  it did, if that is known
 * @returns {Game}
 */
function withUseSpent(game, what = "") {
  const seat = game.seats[game.mover];
  if (usesOf(game) < 1) throw new Refusal("The badge has no use left.");
  const text = `${game.names[game.mover]} used ${diceOf(game).badge.title}${what && ` to ${what}`}.`;
  return { ...game, seats: seatsWith(game, { ...seat, spent: seat.spent + 1 }), uses: game.uses + 1, announcements: [{ kind: "badge", text }] };
}

/**
 * Spend a use on some dice of a roll: bank them, change one, or have them rolled again.
 * @param {Game} game
 * @param {{roll: string, keep: string}} step
 * @returns {Game}
 */
function usedOnRoll(game, { roll, keep }) {
  const set = diceOf(game);
  const move = isWhole(set, game.hand, roll) && legalMoves(stateOf(game), roll).find(({ hold, use }) => use && hold.keep === keep);
  if (!move || !move.use) throw new Refusal("The badge has no use left for those dice.");
  const spent = withUseSpent(game, move.use.points ? "" : useInWords(set, move));
  if (move.use.points) return banked(spent, { total: move.turn, hand: move.hold.hand }, spent.announcements);
  return { ...spent, fixedDice: fixedBy(game, roll, move.use) };
}

/**
 * Keep some dice of a roll, and then bank or go on.
 * @param {Game} game
 * @param {{roll: string, keep: string, then: Then}} move
 * @returns {Game}
 */
function moved(game, { roll, keep, then }) {
  const { rules } = game;
  const state = stateOf(game);
  const set = setOf(state);
  const hold = isWhole(set, game.hand, roll) && holdsOf(state, roll).find((legal) => legal.keep === keep);
  if (!hold) throw new Refusal("Those dice cannot be kept from this roll.");
  const refused = obstacle(state, hold, then);
  if (refused) throw new Refusal(refused);
  const { seat, total, wins } = withHold(state, hold);
  const bank = { total, hand: hold.hand };
  const held = hold.secure ? secured(game) : { ...game, announcements: [] };
  if (held.winners.length) return held;
  if (total === toHit(rules, seat)) {
    return turnEnded(held, afterBank(rules, seat, total), [{ kind: "instant-win", text: `Exactly ${inPoints(rules.target)}!` }], { bank });
  }
  if (wins) return turnEnded(held, seat, [{ kind: "instant-win", text: "Instant win!" }], { winsAtOnce: true });
  if (then === "bank") return banked(held, bank, held.announcements);
  const announcements = [...held.announcements];
  if (hold.hand < set.hands.length) {
    announcements.push({ kind: "keep", text: `${game.names[game.mover]} kept ${holdInWords(set, hold)} for ${inPoints(hold.points)}.` });
  } else if (!hold.secure) {
    announcements.push({ kind: "hot-dice", text: `Hot dice! Every die scored, so all ${rules.dice} are rolled again.` });
  }
  return { ...held, turn: total, hand: hold.hand, memory: hold.memory, misses: 0, fixedDice: "", announcements };
}

/**
 * Say why the mover's score does not allow a turn to end by banking so many points, or return null if it does.
 * @param {Game} game
 * @param {number} points
 */
function obstacleToTotal(game, points) {
  const seat = game.seats[game.mover];
  const most = toHit(game.rules, seat);
  if (points > most) return `That passes the target, which takes exactly ${inPoints(most)}.`;
  return shortfall(stateOf(game), seat, Math.min(points, game.rules.cap), game.straights > 0);
}

/**
 * Bank a whole turn's total, without knowing its dice.
 * @param {Game} game
 * @param {{points: number, hand?: number}} total
 */
function totalled(game, { points: typed, hand = 0 }) {
  const { rules } = game;
  const { badge } = diceOf(game);
  const { points, note } = onGrid(rules, typed);
  if (note && !game.uses) throw new Refusal(`Only a use of ${badge.title} makes such a total, and this turn has none.`);
  const least = game.straights ? 0 : rules.step;
  if (!(points >= least) || points % rules.step) throw new Refusal("Enter the turn’s points, or press Farkle.");
  if (points > RULEBOOK.maxTurn) throw new Refusal(`A turn can have ${inPoints(RULEBOOK.maxTurn)} at the most.`);
  if (points < game.turn) throw new Refusal(`${inPoints(game.turn)} is set aside already. Enter the whole turn’s total.`);
  const refused = obstacleToTotal(game, points);
  if (refused) throw new Refusal(refused);
  if (rules.piggyback) {
    const set = diceOf(game);
    if (!set.hands[hand - 1]) throw new Refusal(`The next player may take over, so tap ${isMixed(set) ? "which" : "how many"} dice are left.`);
    const forbidden = obstacleToBank(rules, sizeOf(set, hand), BLANK);
    if (forbidden) throw new Refusal(forbidden);
  }
  return banked(game, { total: Math.min(points, rules.cap), hand }, note ? [{ kind: "badge", text: note }] : []);
}

/**
 * Whether a step can come after what a use has left on the table. While dice are to be rolled again, the turn may still end without them.
 * @param {Game} game
 * @param {Step} step
 */
function followsFixedDice(game, step) {
  if ("roll" in step && step.roll) return hasFixedDice(game, step.roll);
  return step.kind === "use" ? !game.fixedDice : !isChangedRoll(game);
}

/**
 * Play one step, or throw a `Refusal` if the rules forbid it.
 * @param {Game} game
 * @param {Step} step
 * @returns {Game}
 */
export function afterStep(game, step) {
  if (step.kind === "seating") return reseated(game, step);
  if (game.winners.length) throw new Refusal("The game is over.");
  if (!followsFixedDice(game, step)) throw new Refusal("Go on from the dice that the badge left showing.");
  if (step.kind === "use") return withUseSpent(game);
  if (step.kind === "reply") return replied(game, step.takes);
  if (step.kind === "total") return totalled(game, step);
  if (step.kind === "straight") return secured(game);
  if (step.roll && game.offer) throw new Refusal("Take the offer or start afresh first.");
  if (step.kind === "move") return step.then === "badge" ? usedOnRoll(game, step) : moved(game, step);
  return step.roll ? missed(game, step.roll) : farkled(game);
}

/**
 * End a turn as it once ended, although its steps no longer fit the game. A bank that is now too small, or that
 * passes an exact target, scores nothing: it would leave a score that the rules do not have.
 * @param {Game} before
 * @param {Outcome} outcome
 * @returns {Game}
 */
export function afterOutcome(before, { straights, uses, bank, winsAtOnce: wins }) {
  let game = before;
  while (game.uses < uses && usesOf(game) > 0) game = withUseSpent(game);
  while (game.straights < straights) {
    game = secured(game);
    if (game.winners.length) return game;
  }
  const seat = game.seats[game.mover];
  if (wins) return turnEnded(game, seat, [{ kind: "instant-win", text: "Instant win!" }], { winsAtOnce: true });
  if (!bank) return farkled(game);
  if (!obstacleToTotal(game, bank.total)) return banked(game, bank, []);
  return turnEnded(game, seat, [{ kind: "farkle", text: `${game.names[game.mover]} had ${inPoints(bank.total)}, which does not count.` }]);
}
