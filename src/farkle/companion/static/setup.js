// How a game is set up: the form's entries as they were typed, what is wrong with them, and links that fill them in.
// The checks follow game/checks.py.
/* exported blankSetup, readPoints, readSetup, setupOfLink, linkTo */
"use strict";

/**
 * @typedef {object} Entrant
 * @property {string} name
 * @property {string} score
 * @property {string} farkles
 * @property {boolean} onBoard  counts at 0 only
 * @property {string[]} [enteredDice]  this player's own, whether or not they are in use
 */

/**
 * @typedef {object} Setup
 * @property {string} rules  their name
 * @property {boolean} isChanged  whether the game has the dice and the target below, in place of those rules' own
 * @property {string[][]} sets  each die by its name or weights, and empty if it is ordinary
 * @property {string[]} [enteredDice]  everybody's, whether or not they are in use
 * @property {string} target  empty for the rules' own
 * @property {Entrant[]} players  in playing order
 * @property {boolean} underWay  whether the game starts from the scores and the turn below
 * @property {number} mover
 * @property {string} starter  as in `Game`; empty if a link does not say
 * @property {string} offer  the points and the dice that the mover may take over
 * @property {string} turn  the points set aside
 * @property {string} dice  those that are rolled next
 * @property {string} roll  the dice that are showing
 */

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
  const match = { isChanged: false, sets: [[""]], target: "" };
  return { rules, ...match, players, underWay: false, mover: 0, starter: "0", offer: "", turn: "", dice: "", roll: "" };
}

/**
 * Read points as people write them: 4200, 4,200 or 4 200. Nothing at all is 0.
 * @param {Rules} rules
 * @param {string} typed
 */
function readPoints(rules, typed) {
  const text = typed.normalize("NFKC").trim().replace("\u2212", "-") || "0";
  if (!/^[-+]?(\d{1,9}|[1-9]\d{0,2}([,_ ]\d{3}){1,2})$/.test(text)) {
    throw new Refusal("Write a whole number, like 4200 or 4,200.");
  }
  const points = Number(text.replace(/[,_ ]/g, "")) || 0; // never -0
  if (points % rules.step) throw new Refusal(`Points come in ${rules.step}s, so ${inPoints(points)} cannot be right.`);
  return points;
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
 * Read who began the game, or has the first set. Under equal turns, nobody who is still to play in the round can be at the target.
 * @param {Game} game
 * @param {string} typed
 */
function readStarter(game, typed) {
  if (!seatMatters(game.rules)) return 0; // the form has no such field
  const starter = Number(typed || NaN);
  if (!game.seats[starter]) {
    const why = game.rules.equalTurns ? "Everyone gets the same number of turns, so say who began the game." : "";
    throw new Refusal(why || "The players’ dice differ, so say who has the first set.");
  }
  if (game.rules.equalTurns && chasersOf(stateOf({ ...game, starter })).some((seat) => seat.score >= game.rules.target)) {
    throw new Refusal("Then the game is over: a player reached the target, and that round has been finished.");
  }
  return starter;
}

/**
 * Read what the mover is offered: 600/2, 600,2, 1,050 2 or 600/odd,pie.
 * @param {Game} game
 * @param {string} typed
 * @param {string} roll
 * @returns {Offer | null}
 */
function readOffer(game, typed, roll) {
  if (!typed.trim()) return null;
  const { rules, seats, turn } = stateOf(game);
  if (!rules.piggyback) throw new Refusal("These rules have no piggybacking, so leave this empty.");
  const parts = /^([\d,_ ]*0)[\s,/]+(\d|[^\s,/]*[-a-z].*)$/i.exec(typed.trim());
  if (!parts) throw new Refusal("Write the points just banked and the dice left, like 600/2, or leave this empty.");
  const [total, hand, most] = [readPoints(rules, parts[1]), readHand(diceOf(game), parts[2]), seats[seats.length - 1].score];
  if (!seats[0].onBoard) throw new Refusal("A player who is not on the board gets no offer.");
  if (turn || roll) throw new Refusal("An offer comes before the first roll. Once it is taken, its points are set aside.");
  if (total <= 0 || total > most) throw new Refusal(`An offer is what the last player has just banked, and they have ${inPoints(most)}.`);
  if (hand > diceOf(game).bankable) throw new Refusal("Hot dice must be rolled, so a bank never leaves all the dice.");
  return { total, hand };
}

/**
 * Settle which dice are rolled next. In mid-turn, the dice that are showing say so if nothing else does.
 * @param {DiceSet} set
 * @param {number} named  the hand that the form names, or 0
 * @param {number} showing  the hand of the dice that are showing, or 0
 * @param {number} turn
 */
function settledHand(set, named, showing, turn) {
  const full = set.hands.length;
  const hand = named || (turn || isMixed(set) ? showing : 0) || (turn ? readHand(set, "") : full);
  const least = set.hands[hand - 1].leastTurn;
  if (isMixed(set) && showing && showing !== hand) throw new Refusal("The dice that are showing are other dice than these.");
  if (showing > hand) throw new Refusal(`${inDice(showing)} are showing, which is more than this.`);
  if (!turn) {
    if (hand < full) throw new Refusal(`With nothing set aside, all ${set.labels.length} dice are rolled.`);
  } else if (least === null || turn < least) {
    throw new Refusal(`${inPoints(turn)} points cannot leave ${inHand(set, hand)}. Say what is left to roll.`);
  }
  return hand;
}

/**
 * Whether the form asks who goes first. Two players may have their own dice, which the order of their names settles.
 * @param {Setup} setup
 */
function mayChooseFirst(setup) {
  const rules = rulesNamed(setup.rules);
  return rules !== undefined && !rules.equalTurns && setup.players.length === 2 && (setup.isChanged || rules.sets.length > 1);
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
    if (!rulesNamed(setup.rules)) faults.set("rules", `This page does not have the rules “${setup.rules}”. Choose from these.`);
    return { game: null, roll: "", faults };
  }
  if (rules.sets.length > 1 && names.length > 2) faults.set("rules", "These rules give each player their own dice, so they are for 2 players.");
  const mover = setup.underWay || mayChooseFirst(setup) ? setup.mover : 0;
  const seats = setup.players.map((entrant, place) => {
    const score = fromField(`score-${place}`, () => readScore(rules, entrant, place === mover), 0);
    const fellToZero = setup.underWay && entrant.onBoard && rules.penalty !== null;
    const onBoard = score !== 0 || !rules.opening || fellToZero || faults.has(`score-${place}`);
    return { score, farkles: fromField(`farkles-${place}`, () => readFarkles(rules, entrant.farkles, onBoard), 0), onBoard };
  });
  const turn = fromField("turn", () => readTurn(rules, setup.turn, seats[mover]), 0);
  const game = { rules, names, seats, starter: 0, mover, turn, hand: 0, offer: null, winners: [], announcements: [] };
  game.starter = fromField("starter", () => readStarter(game, setup.starter), 0);
  if (faults.has("starter") && rules.sets.length > 1) return { game: null, roll: "", faults }; // the dice are unknown
  const set = diceOf(game);
  const named = setup.dice.trim() ? fromField("dice", () => readHand(set, setup.dice), 0) : 0;
  const { roll, hand: showing } = fromField("roll", () => readRoll(set, setup.roll, named), { roll: "", hand: 0 });
  game.hand = set.hands.length;
  if (!["turn", "dice", "roll"].some((field) => faults.has(field))) {
    game.hand = fromField("dice", () => settledHand(set, named, showing, turn), game.hand);
  }
  const hasScores = seats.every((_, place) => !faults.has(`score-${place}`));
  const offer = hasScores ? fromField("offer", () => readOffer(game, setup.offer, roll), null) : null;
  return { game: faults.size ? null : { ...game, offer }, roll, faults };
}

/**
 * Fill in the dice and the target that a link names. They are a change unless the rules have just those.
 * @param {Rules | undefined} rules
 * @param {string} diceSets
 * @param {string} target
 * @returns {Pick<Setup, "isChanged" | "sets" | "target">}
 */
function matchOfLink(rules, diceSets, target) {
  if (!rules) return { isChanged: Boolean(diceSets || target), sets: diceSets ? diceSets.split("/").map(namesIn) : [], target };
  const own = ownSets(rules);
  const sets = diceSets.toLowerCase().split("/").map((line) => {
    const names = namesIn(line).map((name) => (name === "ordinary" ? "" : name));
    return Array.from({ length: Math.max(names.length, rules.dice) }, (_, place) => names[place] ?? "");
  });
  if (sets.length === 1) sets.push([...sets[0]]);
  const hasOtherDice = diceSets !== "" && JSON.stringify(sets) !== JSON.stringify(own);
  const hasOtherTarget = target !== "" && target !== String(rules.target);
  return { isChanged: hasOtherDice || hasOtherTarget, sets: diceSets ? sets : own, target };
}

/**
 * Fill in a setup from a link's parameters, which are those of /api/advice. Null if it has none of them.
 * @param {URLSearchParams} query
 * @returns {Setup | null}
 */
function setupOfLink(query) {
  if (!["rules", "scores", "turn", "roll", "mover", "offer", "dice_sets", "target"].some((key) => query.has(key))) return null;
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
  const match = matchOfLink(rulesNamed(rules), text("dice_sets"), text("target"));
  if (players.length > 2 && new Set(match.sets.map(String)).size === 1) match.sets.length = 1; // everybody's
  return { rules, ...match, players, underWay: true, mover: 0, starter, ...turnSoFar };
}

/**
 * Write a position as a link's parameters, which /api/advice takes too.
 * @param {TurnState} state
 * @param {string} roll  as far as it has been tapped
 */
function linkTo(state, roll) {
  const { rules, seats, mover, turn, hand, offer } = state;
  const set = setOf(state);
  const query = new URLSearchParams({ ...namingOf(rules), scores: seats.map((seat) => seat.score).join() });
  if (rules.penalty) query.set("farkles", seats.map((seat) => seat.farkles).join());
  if (rules.penalty && rules.opening) query.set("on_board", seats.map((seat) => (seat.onBoard ? "yes" : "no")).join());
  if (seatMatters(rules)) query.set("mover", String(mover + 1));
  if (offer) query.set("offer", `${offer.total}/${writtenHand(set, offer.hand)}`);
  if (turn) query.set("turn", String(turn));
  if (turn) query.set("dice", writtenHand(set, hand));
  if (isMixed(set) ? isWhole(set, hand, roll) : roll) query.set("roll", writtenRoll(set, hand, roll));
  return query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/").replaceAll("%3A", ":");
}
