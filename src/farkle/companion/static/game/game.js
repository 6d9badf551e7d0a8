// The state of a game, how each step changes it, and what is called out. This follows game/engine.py.
/* exported afterStep, couldBeTapped */
"use strict";

/**
 * @typedef {object} Game  A game at one moment. It never changes: `afterStep` gives the next one.
 * @property {Rules} rules
 * @property {string[]} names
 * @property {Seat[]} seats  in the order of the names, whoever is to move
 * @property {number} starter  who began the game, under equal turns; and who has the first set, if the dice differ
 * @property {number} mover
 * @property {number} turn  the points set aside
 * @property {number} hand  that is rolled next
 * @property {Offer | null} offer  waiting for the mover's reply
 * @property {number[]} winners  none until the game is over
 * @property {Announcement[]} announcements  of the step that led here
 */

/** @typedef {{kind: string, text: string}} Announcement  The kinds are those of text/announcements.py, and "keep". */

/**
 * @typedef {{kind: "move", roll: string, keep: string, then: Then}
 *   | {kind: "total", points: number, hand?: number}
 *   | {kind: "reply", takes: boolean}
 *   | {kind: "farkle", roll: string}} Step
 * A total is banked as the whole turn's, and needs the hand left under piggybacking. A farkle's roll is empty if
 * nobody tapped it in. Either may end a turn whose offer has had no reply.
 */

/**
 * Show a game as its mover sees it.
 * @param {Game} game
 * @returns {TurnState}
 */
function stateOf({ rules, seats, starter, mover, turn, hand, offer }) {
  const seat = seatMatters(rules) ? (mover - starter + seats.length) % seats.length : 0;
  return { rules, seats: [...seats.slice(mover), ...seats.slice(0, mover)], mover: seat, turn, hand, offer };
}

/**
 * Find a player's dice: the mover's, unless another is named.
 * @param {Game} game
 */
function diceOf(game, mover = game.mover) {
  return setOf(stateOf({ ...game, mover }));
}

/**
 * Count the dice of the next roll: none while an offer waits for its reply.
 * @param {Game} game
 */
function diceToTap(game) {
  return game.offer ? 0 : sizeOf(diceOf(game), game.hand);
}

/**
 * Whether some signs are a roll of the mover's dice, or a part of one.
 * @param {Game} game
 * @param {string} roll
 */
function couldBeTapped(game, roll) {
  const set = diceOf(game);
  const signsAt = (/** @type {number} */ place) => set.kinds[set.hands[game.hand - 1].kinds[place]].signs + UNTAPPED;
  return roll.length <= diceToTap(game) && [...roll].every((sign, place) => signsAt(place).includes(sign));
}

/**
 * Whether the game ends after a turn, given the seats then and who would be next.
 * @param {Game} game
 * @param {Seat[]} seats
 * @param {number} next
 */
function isOver({ rules, starter }, seats, next) {
  if (!seats.some(({ score }) => score >= rules.target)) return false;
  if (rules.equalTurns) return next === starter;
  // A next player who is at the target began the final round, so everyone else has had their turn.
  return !rules.hasFinalRound || seats[next].score >= rules.target;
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
 * @param {boolean} wonAtOnce
 * @returns {Game}
 */
function turnEnded(game, seat, said, wonAtOnce = false) {
  const { rules, names } = game;
  const seats = seatsWith(game, seat);
  const mover = (game.mover + 1) % seats.length;
  const highest = Math.max(...seats.map(({ score }) => score));
  /** @type {number[]} */
  let winners = [];
  if (wonAtOnce) {
    winners = [game.mover];
  } else if (isOver(game, seats, mover)) {
    winners = [...seats.keys()].filter((place) => seats[place].score === highest);
  }
  const won = new Intl.ListFormat("en-GB").format(winners.map((place) => names[place]));
  const announcements = [...said];
  if (winners.length > 1) {
    announcements.push({ kind: "tie", text: `A tie! ${won} share the win on ${inPoints(highest)}.` });
  } else if (winners.length) {
    announcements.push({ kind: "win", text: `${won} won the game.` });
  } else if (highest >= rules.target && leadOf(stateOf(game)) === null) {
    const call = rules.equalTurns ? "Last round! The rest must" : "Final round! One turn each to";
    announcements.push({ kind: "final-round", text: `${call} beat ${inPoints(highest)}.` });
  }
  return { ...game, seats, mover, turn: 0, hand: diceOf(game, mover).hands.length, offer: null, winners, announcements };
}

/**
 * Bank a total, which ends the turn. Under piggybacking the next player is offered it, with the dice left.
 * @param {Game} game
 * @param {Seat} seat  the mover's, with any secure straight that has just been held
 * @param {Offer} left  the total and the dice
 * @param {Announcement[]} said
 * @returns {Game}
 */
function banked(game, seat, left, said) {
  const after = afterBank(game.rules, seat, left.total);
  // The total is 0 if the turn's only score is a secure straight.
  const did = left.total ? `banked ${inPoints(left.total)}, making` : "ended the turn on";
  const text = `${game.names[game.mover]} ${did} ${inPoints(after.score)}.`;
  const next = turnEnded(game, after, [...said, { kind: "bank", text }]);
  return game.rules.piggyback && !next.winners.length && next.seats[next.mover].onBoard ? { ...next, offer: left } : next;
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
 */
function farkled(game) {
  const name = game.names[game.mover];
  const before = game.seats[game.mover];
  const after = afterFarkle(game.rules, before);
  const lost = game.turn ? `${inPoints(game.turn)} points` : "the turn";
  const said = [{ kind: "farkle", text: `Farkle! ${name} lost ${lost}.` }];
  if (after.score < before.score) {
    const text = `Penalty: ${name} lost ${inPoints(before.score - after.score)}, leaving ${inPoints(after.score)}.`;
    said.push({ kind: "penalty", text });
  }
  return turnEnded(game, after, said);
}

/**
 * Keep some dice of a roll, and then bank or go on.
 * @param {Game} game
 * @param {{roll: string, keep: string, then: Then}} step
 * @returns {Game}
 */
function moved(game, { roll, keep, then }) {
  const { rules } = game;
  const name = game.names[game.mover];
  const state = stateOf(game);
  const set = setOf(state);
  const hold = isWhole(set, game.hand, roll) && holdsOf(state, roll).find((legal) => legal.keep === keep);
  if (!hold) throw new Refusal("Those dice cannot be kept from this roll.");
  const refused = obstacle(state, hold, then);
  if (refused) throw new Refusal(refused);
  const { seat, total, wins } = withHold(state, hold);
  const said = [];
  if (hold.secure) {
    said.push({ kind: "secure-straight", text: `Secure straight! ${inPoints(hold.points)} banked for ${name}.` });
  }
  if (wins) {
    const hits = total === toHit(rules, seat);
    said.push({ kind: "instant-win", text: hits ? `Exactly ${inPoints(rules.target)}!` : "Instant win!" });
    return turnEnded(game, hits ? afterBank(rules, seat, total) : seat, said, true);
  }
  if (then === "bank") return banked(game, seat, { total, hand: hold.hand }, said);
  if (hold.hand < set.hands.length) {
    said.push({ kind: "keep", text: `${name} kept ${spokenHold(set, hold)} for ${inPoints(hold.points)}.` });
  } else if (!hold.secure) {
    said.push({ kind: "hot-dice", text: `Hot dice! Every die scored, so all ${rules.dice} are rolled again.` });
  }
  return { ...game, seats: seatsWith(game, seat), turn: total, hand: hold.hand, announcements: said };
}

/**
 * Bank a whole turn's total, without knowing its dice.
 * @param {Game} game
 * @param {{points: number, hand?: number}} step
 */
function totalled(game, { points, hand = 0 }) {
  const { rules } = game;
  const seat = game.seats[game.mover];
  if (!(points > 0) || points % rules.step) throw new Refusal("Enter the turn’s points, or press Farkle.");
  if (points > OFFER.maxTurn) throw new Refusal(`A turn can have ${inPoints(OFFER.maxTurn)} at the most.`);
  if (points > toHit(rules, seat)) throw new Refusal(`That passes the target, which takes exactly ${inPoints(toHit(rules, seat))}.`);
  if (points < game.turn) throw new Refusal(`${inPoints(game.turn)} is set aside already. Enter the whole turn’s total.`);
  const total = Math.min(points, rules.cap);
  const refused = shortfall(stateOf(game), seat, total, false);
  if (refused) throw new Refusal(refused);
  const set = diceOf(game);
  if (rules.piggyback && !(Number.isInteger(hand) && hand > 0 && hand <= set.bankable)) {
    throw new Refusal(`The next player may take over, so tap ${isMixed(set) ? "which" : "how many"} dice are left.`);
  }
  return banked(game, seat, { total, hand }, []);
}

/**
 * Play one step, or throw a `Refusal` if the rules forbid it.
 * @param {Game} game
 * @param {Step} step
 */
function afterStep(game, step) {
  if (game.winners.length) throw new Refusal("The game is over.");
  if (step.kind === "reply") return replied(game, step.takes);
  if (step.kind === "total") return totalled(game, step);
  if (step.roll && game.offer) throw new Refusal("Take the offer or start afresh first.");
  if (step.kind === "move") return moved(game, step);
  if (step.roll && holdsOf(stateOf(game), step.roll).length) throw new Refusal("That roll scores.");
  return farkled(game);
}
