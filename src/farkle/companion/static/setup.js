// How a game is set up: the form's entries as they were typed, what is wrong with them, and links that fill them in.
// The checks follow game/checks.py.
/* exported blankSetup, rulesNamed, readSetup, setupOfLink, linkTo */
"use strict";

/** @typedef {{name: string, score: string, farkles: string, onBoard: boolean}} Entrant  `onBoard` counts at 0 only. */

/**
 * @typedef {object} Setup
 * @property {string} rules  their name
 * @property {Entrant[]} players  in playing order
 * @property {boolean} underWay  whether the game starts from the scores and the turn below
 * @property {number} mover
 * @property {string} starter  the place of the player who began the game; empty if a link does not say
 * @property {string} offer  the points and the dice that the mover may take over
 * @property {string} turn  the points set aside
 * @property {string} dice  how many are rolled next
 * @property {string} roll  the dice that are showing
 */

/** @typedef {Map<string, string>} Faults  A sentence for each field at fault, by names such as "turn" and "score-0". */

/** @returns {Entrant} */
function blankEntrant() {
  return { name: "", score: "", farkles: "", onBoard: false };
}

/**
 * Make a setup for a game from nothing.
 * @param {string} rules
 * @param {string[]} names
 * @returns {Setup}
 */
function blankSetup(rules, names) {
  const players = names.map((name) => ({ ...blankEntrant(), name }));
  return { rules, players, underWay: false, mover: 0, starter: "0", offer: "", turn: "", dice: "", roll: "" };
}

/**
 * Find rules on offer by their name, in any case.
 * @param {string} name
 */
function rulesNamed(name) {
  return OFFER.rules.find((rules) => rules.name.toLowerCase() === name.toLowerCase());
}

/**
 * Read one player's score.
 * @param {Rules} rules
 * @param {Entrant} entrant
 * @param {boolean} toMove
 */
function readScore(rules, entrant, toMove) {
  const score = readPoints(rules, entrant.score);
  const most = Math.min(rules.cap, OFFER.maxScore);
  if (score < 0 && !rules.penalty) throw new Refusal("Under these rules no score is below 0.");
  if (score && score < rules.leastScore) {
    throw new Refusal(`Under these rules the least score on the board is ${inPoints(rules.leastScore)}.`);
  }
  if (score > most) throw new Refusal(`A score can be ${inPoints(most)} at the most.`);
  if (winsAtOnce(rules, score)) throw new Refusal(`With ${inPoints(rules.target)} or more, this player has won already.`);
  if (toMove && score >= rules.target && !rules.straight) {
    throw new Refusal(`With ${inPoints(rules.target)} or more, this player gets no more turns. Whose turn is it?`);
  }
  return score;
}

/**
 * Read how many farkles in a row a player has.
 * @param {Rules} rules
 * @param {string} typed
 * @param {boolean} onBoard
 */
function readFarkles(rules, typed, onBoard) {
  const text = typed.trim() || "0";
  if (!rules.penalty || rules.penalty.farkles < 2) return 0; // the form has no such field
  const most = rules.penalty.farkles - 1;
  if (!/^\d+$/.test(text) || Number(text) > most) throw new Refusal(`Farkles in a row run from 0 to ${most}.`);
  if (Number(text) && !onBoard) throw new Refusal("Farkles count only once a player is on the board.");
  return Number(text);
}

/**
 * Read the points that are set aside.
 * @param {Rules} rules
 * @param {string} typed
 * @param {Seat} seat  the mover's
 */
function readTurn(rules, typed, seat) {
  const turn = readPoints(rules, typed);
  const most = Math.min(rules.cap, OFFER.maxTurn);
  if (turn < 0 || turn > most) throw new Refusal(`A turn has from 0 to ${inPoints(most)} points.`);
  // Only an offer that has been taken can be as much.
  if (turn >= toHit(rules, seat) && !rules.piggyback) throw new Refusal("That would have hit or passed the target.");
  return turn;
}

/**
 * Read who began the game. Under equal turns, nobody who is still to play in the round can be at the target.
 * @param {Game} game
 * @param {string} typed
 */
function readStarter(game, typed) {
  if (!game.rules.equalTurns) return 0; // the form has no such field
  const starter = Number(typed || NaN);
  if (!game.seats[starter]) throw new Refusal("Everyone gets the same number of turns, so say who began the game.");
  if (chasersOf(stateOf({ ...game, starter })).some((seat) => seat.score >= game.rules.target)) {
    throw new Refusal("Then the game is over: a player reached the target, and that round has been finished.");
  }
  return starter;
}

/**
 * Read what the mover is offered: 600/2, 600,2 or 1,050 2.
 * @param {Game} game
 * @param {string} typed
 * @param {string} roll
 * @returns {Offer | null}
 */
function readOffer(game, typed, roll) {
  if (!typed.trim()) return null;
  const { rules, seats, turn } = stateOf(game);
  if (!rules.piggyback) throw new Refusal("These rules have no piggybacking, so leave this empty.");
  const parts = /^(.*0)[\s,/]+(\d)$/.exec(typed.trim());
  if (!parts) throw new Refusal("Write the points just banked and the dice left, like 600/2, or leave this empty.");
  const [total, dice, most] = [readPoints(rules, parts[1]), Number(parts[2]), seats[seats.length - 1].score];
  if (!seats[0].onBoard) throw new Refusal("A player who is not on the board gets no offer.");
  if (turn || roll) throw new Refusal("An offer comes before the first roll. Once it is taken, its points are set aside.");
  if (total <= 0 || total > most) throw new Refusal(`An offer is what the last player has just banked, and they have ${inPoints(most)}.`);
  if (dice < 1 || dice > rules.bankable) throw new Refusal(`A bank leaves 1 to ${rules.bankable} dice.`);
  return { total, dice };
}

/**
 * Read the dice that are showing: 11523, 1 1 5 2 3 or 1-1-5-2-3.
 * @param {Rules} rules
 * @param {string} typed
 */
function readRoll(rules, typed) {
  const roll = typed.replace(/[\s,-]/g, "");
  if (!/^[1-6]*$/.test(roll) || roll.length > rules.dice) {
    throw new Refusal(`Write up to ${rules.dice} digits from 1 to 6, like 1152, or leave this empty.`);
  }
  return roll;
}

/**
 * Read how many dice are rolled next. In mid-turn, the dice that are showing say so if nothing else does.
 * @param {Rules} rules
 * @param {string} typed
 * @param {number} turn
 * @param {string} roll
 */
function readDice(rules, typed, turn, roll) {
  const dice = Number(typed.trim() || (turn ? roll.length : rules.dice));
  const least = rules.leastTurn[dice - 1];
  if (least === undefined) throw new Refusal(`Say how many dice are left to roll, from 1 to ${rules.dice}.`);
  if (roll.length > dice) throw new Refusal(`${inDice(roll.length)} are showing, which is more than this.`);
  if (!turn) {
    if (dice < rules.dice) throw new Refusal(`With nothing set aside, all ${rules.dice} dice are rolled.`);
  } else if (least === null || turn < least) {
    throw new Refusal(`${inPoints(turn)} points cannot leave ${inDice(dice)}. Say how many are left to roll.`);
  }
  return dice;
}

/**
 * Read a setup. The game is null if any field is at fault.
 * @param {Setup} setup
 * @param {Rules | undefined} rules
 * @returns {{game: Game | null, roll: string, faults: Faults}}
 */
function readSetup(setup, rules) {
  /** @type {Faults} */
  const faults = new Map();
  /**
   * @template Value
   * @param {string} field
   * @param {() => Value} read
   * @param {Value} otherwise  for a field that is at fault or not in use
   */
  function fromField(field, read, otherwise) {
    try {
      return setup.underWay ? read() : otherwise;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.set(field, error.message);
      return otherwise;
    }
  }

  const names = setup.players.map(({ name }, place) => name.trim() || `Player ${place + 1}`);
  names.forEach((name, place) => {
    if (names.indexOf(name) < place) faults.set(`name-${place}`, "Another player has this name.");
  });
  if (names.length < 2 || names.length > OFFER.maxSeats) faults.set("add", `A game has 2 to ${OFFER.maxSeats} players.`);
  if (!rules) {
    faults.set("rules", `This page does not have the rules “${setup.rules}”. Choose from these.`);
    return { game: null, roll: "", faults };
  }
  const mover = setup.underWay ? setup.mover : 0;
  const seats = setup.players.map((entrant, place) => {
    const score = fromField(`score-${place}`, () => readScore(rules, entrant, place === mover), 0);
    const fellToZero = setup.underWay && entrant.onBoard && rules.penalty !== null;
    const onBoard = score !== 0 || !rules.opening || fellToZero || faults.has(`score-${place}`);
    return { score, farkles: fromField(`farkles-${place}`, () => readFarkles(rules, entrant.farkles, onBoard), 0), onBoard };
  });
  const turn = fromField("turn", () => readTurn(rules, setup.turn, seats[mover]), 0);
  const roll = fromField("roll", () => readRoll(rules, setup.roll), "");
  const canReadDice = !faults.has("turn") && !faults.has("roll");
  const dice = canReadDice ? fromField("dice", () => readDice(rules, setup.dice, turn, roll), rules.dice) : rules.dice;
  const game = { rules, names, seats, starter: 0, mover, turn, dice, offer: null, winners: [], announcements: [] };
  const starter = fromField("starter", () => readStarter(game, setup.starter), 0);
  const hasScores = seats.every((_, place) => !faults.has(`score-${place}`));
  const offer = hasScores ? fromField("offer", () => readOffer(game, setup.offer, roll), null) : null;
  return { game: faults.size ? null : { ...game, starter, offer }, roll, faults };
}

/**
 * Fill in a setup from a link's parameters, which are those of /api/advice. Null if it has none of them.
 * @param {URLSearchParams} query
 * @returns {Setup | null}
 */
function setupOfLink(query) {
  if (!["rules", "scores", "turn", "roll", "mover", "offer"].some((key) => query.has(key))) return null;
  /** @param {string} key */
  const text = (key) => query.get(key)?.trim() ?? "";
  /** @param {string} key */
  const list = (key) => text(key).split(/[\s,]+/);
  // Commas part the scores unless something else does.
  const parted = text("scores").split(/\s*[;/]\s*|,?\s+/);
  const scores = parted.length > 1 ? parted : text("scores").split(",");
  const players = scores.map((score, place) => ({
    name: place ? "" : "You",
    score,
    farkles: list("farkles")[place] ?? "",
    onBoard: /^(y|yes|t|true|on|1)$/i.test(list("on_board")[place] ?? ""),
  }));
  if (!text("scores")) players.push(blankEntrant());
  const rules = text("rules") || OFFER.rules[0].name;
  const seat = Number(text("mover")); // counted from 1
  const starter = players[seat - 1] ? String((players.length + 1 - seat) % players.length) : "";
  const turnSoFar = { offer: text("offer"), turn: text("turn"), dice: text("dice"), roll: text("roll") };
  return { rules, players, underWay: true, mover: 0, starter, ...turnSoFar };
}

/**
 * Write a position as a link's parameters, which /api/advice takes too.
 * @param {TurnState} state
 * @param {string} roll
 */
function linkTo({ rules, seats, mover, turn, dice, offer }, roll) {
  const query = new URLSearchParams({ rules: rules.name, scores: seats.map((seat) => seat.score).join() });
  if (rules.penalty) query.set("farkles", seats.map((seat) => seat.farkles).join());
  if (rules.penalty && rules.opening) query.set("on_board", seats.map((seat) => (seat.onBoard ? "yes" : "no")).join());
  if (rules.equalTurns) query.set("mover", String(mover + 1));
  if (offer) query.set("offer", `${offer.total}/${offer.dice}`);
  if (turn) query.set("turn", String(turn));
  if (turn) query.set("dice", String(dice));
  if (roll) query.set("roll", roll);
  return query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/");
}
