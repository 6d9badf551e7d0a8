// Draw a game in play. Nothing here moves the dice or the advice from their places.
/* exported drawScores, drawTurn, drawMoves, drawReplies, drawHint, drawResult, drawHistory */
"use strict";

/**
 * Draw every player's score and, once it is known, their chance.
 * @param {Game} game
 * @param {Answer | null} known  for this game and the dice that are showing
 */
function drawScores({ rules, names, seats, mover, winners }, known) {
  const cells = seats.map((seat, place) => {
    const chance = known?.chances[(place - mover + seats.length) % seats.length];
    let note = known && chance !== undefined ? inPercent(Math.min(chance, 1), known.exact) : "";
    if (winners.includes(place)) note = "winner";
    const counted = `${seat.farkles} of ${rules.penalty?.farkles} farkles in a row`;
    const farkles = html("span", { class: "farkles", role: "img", title: counted, "aria-label": counted }, "✕".repeat(seat.farkles));
    return html(
      "li",
      { "aria-current": place === mover && !winners.length && "true", class: winners.includes(place) && "winner" },
      html("span", { class: "who" }, html("bdi", { class: "name" }, names[place]), seat.farkles ? farkles : ""),
      html("b", { class: "score" }, inPoints(seat.score)),
      html("small", { class: "chance" }, note),
    );
  });
  byId("scores").dataset.seats = String(seats.length);
  byId("scores").replaceChildren(...cells);
}

/**
 * Say what the mover has to reach in this turn, or nothing if any total will do.
 * @param {Game} game
 */
function whatIsNeeded(game) {
  const { rules } = game;
  const seat = game.seats[game.mover];
  const lead = leadOf(stateOf(game));
  const least = leastBank(rules, seat, true, null);
  if (rules.exactTarget && (game.turn >= least || least === toHit(rules, seat))) {
    const more = toHit(rules, seat) - game.turn;
    return more > 0 ? `It takes exactly ${inPoints(more)}${game.turn ? " more" : ""} to win.` : "Any points will pass the target.";
  }
  if (lead === null) {
    if (game.turn >= least) return "";
    return `It takes ${inPoints(least)} to ${seat.onBoard ? "bank" : "get on the board"}.`;
  }
  if (seat.score > lead || lead === rules.cap) return "Last turn!";
  return `Last turn! It takes ${inPoints(Math.max(lead - seat.score + rules.step, least))} to lead.`;
}

/**
 * Draw what has just happened, whose turn it is and what they need.
 * @param {Game} game
 */
function drawTurn(game) {
  const { names, mover, offer, winners, announcements } = game;
  const said = announcements.map(({ kind, text }) => html("p", { class: kind }, text));
  if (!said.length) said.push(html("p", { class: "keep" }, "Under each score is the chance to win."));
  // Drawing the same words again would have a screen reader repeat them at every tap.
  if (byId("announcements").textContent !== said.map((line) => line.textContent).join("")) {
    byId("announcements").replaceChildren(...said);
  }
  const turn = html("span", {}, html("b", { id: "set-aside" }, inPoints(game.turn)), " this turn");
  const heading = names[mover] === "You" ? ["Your turn"] : [html("bdi", {}, names[mover]), "’s turn"];
  const whose = [html("h2", {}, ...heading), turn];
  byId("whose").replaceChildren(...(winners.length ? [html("h2", {}, "Game over")] : whose));
  const offered = offer ? `On offer: ${inPoints(offer.total)} with ${inHand(diceOf(game), offer.hand)}. ` : "";
  byId("with-offer").hidden = !offer;
  byId("need").textContent = winners.length ? "" : offered + whatIsNeeded(game);
}

/**
 * Say what to do next, in the place of the advice.
 * @param {string} headline
 * @param {(Node | string)[]} more
 */
function drawHint(headline, ...more) {
  byId("advice").replaceChildren(html("div", { class: "hint" }, html("p", { class: "headline" }, headline), ...more));
}

/**
 * Draw one move, or one reply to an offer, as a button.
 * @param {TurnState} state
 * @param {Move | RankedMove} move
 * @param {Answer | null} known
 * @param {(event: MouseEvent) => void} make
 */
function moveButton(state, move, known, make) {
  const { hold, then, turn } = move;
  const set = setOf(state);
  let action = then === "bank" ? `Bank ${inPoints(turn)}` : `Roll ${inDice(sizeOf(set, hold.hand))}`;
  if (then === "bank" && !turn) action = "End the turn"; // after a secure straight
  const risk = Math.round(100 * farkleRisk(state, move));
  let detail = then === "roll" ? `${risk}% to lose ${inPoints(turn)}` : "";
  if (!hold.keep && !turn) detail = "from 0";
  if (hold.secure) detail = `${inPoints(hold.points)} secured`;
  if (move.winsAtOnce) [action, detail] = ["Win the game", ""];
  const worth = html("span", { class: "worth" });
  if (known && "win" in move) {
    const cost = 100 * (known.moves[0].win - move.win);
    const digits = known.exact ? 2 : 1;
    let verdict = cost < 0.5 * 10 ** -digits ? "very close" : `costs ${cost.toFixed(digits)}%`;
    if (move.share) verdict = move.share < 1 ? `${Math.round(100 * move.share)}% of the time` : "best";
    worth.append(html("b", {}, inPercent(move.win, known.exact)), html("small", {}, verdict));
  }
  const groups = keptByKind(set, hold).map(({ name, signs }) => (isMixed(set) ? [html("span", {}, ...signs.map(die), name)] : signs.map(die)));
  const kept = hold.keep
    ? html("span", { class: isMixed(set) ? "keep named" : "keep", role: "img", "aria-label": `Keep ${spokenHold(set, hold)}` }, ...groups.flat())
    : html("span", { class: "reply" }, turn ? `Take ${inPoints(turn)}` : "Start afresh");
  const name = hold.keep ? `${hold.keep} ${then}` : turn ? "take" : "afresh";
  return html(
    "button",
    { type: "button", class: "share" in move && move.share ? "move best" : "move", "data-move": name, click: make },
    kept,
    html("span", { class: "then" }, html("b", {}, action), html("small", {}, detail)),
    worth,
  );
}

/**
 * Draw the headings over some moves.
 * @param {string} first
 * @param {string} second
 * @param {Answer | null} known
 */
function headingOfMoves(first, second, known) {
  return html("p", { class: "columns" }, ...[first, second, known ? "To win" : ""].map((words) => html("span", {}, words)));
}

/**
 * Leave out each bank that differs from an earlier one only in which dice show its faces. It ends the turn the same.
 * @template {Move} Listed
 * @param {Rules} rules
 * @param {Listed[]} moves
 */
function distinctMoves(rules, moves) {
  const outcomes = moves.map(({ hold, then }, place) =>
    then === "bank" && !rules.piggyback ? [...hold.keep.replaceAll("x", "")].sort().join("") : place,
  );
  return moves.filter((_, place) => outcomes.indexOf(outcomes[place]) === place);
}

/**
 * Draw the moves that a whole roll allows: ranked if the answer is known, and else as they come.
 * @param {Game} game
 * @param {string} roll
 * @param {Answer | null} known
 * @param {(step: Step) => void} play
 */
function drawMoves(game, roll, known, play) {
  const state = stateOf(game);
  const moves = distinctMoves(game.rules, known?.moves ?? legalMoves(state, roll));
  const buttons = moves.map((move) =>
    moveButton(state, move, known, () => play({ kind: "move", roll, keep: move.hold.keep, then: move.then })),
  );
  const canBank = moves.some((move) => move.then === "bank");
  const why = canBank ? null : obstacle(state, moves[0].hold, "bank");
  const heading = headingOfMoves("Keep", moves.length > 1 ? `Tap one of ${moves.length} moves` : "Tap the move", known);
  byId("advice").replaceChildren(heading, ...buttons, why ? html("p", { class: "why" }, why) : "");
  byId("advice").scrollTop = 0;
}

/**
 * Draw the two replies to an offer: ranked if the answer is known, and else as they come.
 * @param {Game} game
 * @param {Answer | null} known
 * @param {(step: Step) => void} play
 */
function drawReplies(game, known, play) {
  const state = stateOf(game);
  const buttons = (known?.moves ?? movesOf(state, "")).map((move) =>
    // They appear where the bank was tapped, so the second half of a double tap must not count.
    moveButton(state, move, known, (event) => event.detail < 2 && play({ kind: "reply", takes: move.turn > 0 })),
  );
  byId("advice").replaceChildren(headingOfMoves("Offer", "Take it or leave it", known), ...buttons);
}

/**
 * Draw how the game ended.
 * @param {Game} game
 * @param {() => void} again
 */
function drawResult({ names, winners }, again) {
  const won = new Intl.ListFormat("en-GB").format(winners.map((place) => names[place]));
  const button = html("button", { type: "button", class: "primary", click: again }, "Play again");
  drawHint(winners.length > 1 ? `${won} share the win!` : `${won} won!`, button);
}

/**
 * List how each turn ended, the latest first.
 * @param {Game[]} games
 */
function drawHistory(games) {
  const said = games.map(({ announcements }) => announcements.filter(({ kind }) => kind !== "keep" && kind !== "hot-dice"));
  const lines = said.filter((some) => some.length).map((some) => html("li", {}, some.map(({ text }) => text).join(" ")));
  byId("history").replaceChildren(...(lines.length ? lines.reverse() : [html("li", {}, "No turn has ended yet.")]));
}
