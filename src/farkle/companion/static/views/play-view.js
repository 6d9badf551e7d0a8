// Draw a game in play. Nothing here moves the dice or the advice from their places.
import { inRisk } from "../coach/reasons.js";
import { leaderOf, placesInTurn, roundOf, whyNoAdvice } from "../game/ending.js";
import { diceOf, diceToTap, inList, stateOf } from "../game/game.js";
import { scoreToBeat } from "../game/high-scores.js";
import { plainMove, stepOf } from "../game/selection.js";
import { layoutOf } from "../game/sheet.js";
import { placesToRoll, useInWords, usesOf } from "../game/using.js";
import { badgeNames } from "../rules/badge-names.js";
import { dieTitle } from "../rules/dice-names.js";
import { holdInWords } from "../rules/wording.js";
import { byId, html, inputById } from "../shared/elements.js";
import { inDice, inPercent, inPoints } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { inHand, isMixed, keptByKind, putsBack, scoringHolds, sizeOf, UNTAPPED } from "../solver/dice.js";
import { leastBank, movesOf, obstacle, scoreToPass, setOf, toHit, triesLeft } from "../solver/turn.js";
import { isAdviceComing } from "./asking.js";
import { colouredDie } from "./dice-view.js";
import { sheetOf } from "./play.js";
import { lineInWords } from "./score-sheet.js";
/** @import { Announcement, Game, Step } from "../game/game.js" */
/** @import { Correction, Sheet } from "../game/sheet.js" */
/** @import { DiceSet, Hold } from "../solver/dice.js" */
/** @import { Rules } from "../solver/rules.js" */
/** @import { Answer, Move, RankedMove, TurnState } from "../solver/turn.js" */
/** @import { Playing } from "./play.js" */

/** Milliseconds for which moves take no tap once better advice has put them in another order. */
const REORDER_PAUSE = 400;

const MOST_NAMED = 3; // of the players who must answer in a play-off

/**
 * Draw a player's badge and the uses that it has left. A game without badges has no such line.
 * @param {Game} game
 * @param {number} place
 */
export function badgeLine(game, place) {
  if (!game.rules.json.badges) return "";
  const own = LIMITS.badges[badgeNames(game.rules.json)[stateOf({ ...game, mover: place }).mover]];
  const { badge } = diceOf(game, place);
  let standing = badge.uses ? `${usesOf(game, place)} left` : "";
  if (badge.title !== own.title) standing = "cancelled";
  return html("small", { class: "badge" }, html("span", {}, own.title), " ", html("b", {}, standing));
}

/**
 * Say why the advice plays for the most points, or why a badge makes it an estimate, if either is so.
 * @param {Answer | null} known
 */
export function drawCaveat(known) {
  if (known?.forPoints) {
    byId("caveat").textContent = `The score to beat is ${known.forPoints === "passed" ? "passed" : "out of reach"}, so the advice plays for the most points.`;
    return;
  }
  const might = known?.ignoresMight ? "The advice ignores the badge’s seventh die. " : "";
  byId("caveat").textContent = might + (known?.estimatesRerolls ? "Rerolls of so many unlike dice are estimated." : "");
}

/**
 * Draw every player's score and, once it is known, their chance.
 * @param {Game} game
 * @param {Answer | null} known  for this game and the dice that are showing
 */
export function drawScores(game, known) {
  const { rules, names, seats, mover, winners } = game;
  const highest = Math.max(...seats.map(({ score }) => score));
  const cells = seats.map((seat, place) => {
    const leads = seat.score === highest && seats.some(({ score }) => score < highest);
    const chance = known?.chances[placesInTurn(game).indexOf(place)];
    let note = known && chance !== undefined ? inPercent(Math.min(chance, 1), known.exact) : "";
    if (winners.includes(place)) note = "winner";
    // Among several players a game of rounds has no target, so the bar shows the turns that are played.
    const progress = rules.rounds && seats.length > 1 ? { max: rules.rounds, value: seat.turns ?? 0 } : { max: rules.target, value: Math.max(seat.score, 0) };
    const counted = `${seat.farkles} of ${rules.penalty?.farkles} farkles in a row`;
    const farkles = html("span", { class: "farkles", role: "img", title: counted, "aria-label": counted }, "✕".repeat(seat.farkles));
    return html(
      "li",
      { "aria-current": place === mover && !winners.length && "true", class: winners.includes(place) && "winner" },
      html("span", { class: "who" }, html("bdi", { class: "name" }, names[place]), seat.farkles ? farkles : ""),
      html("b", { class: "score" }, inPoints(seat.score)),
      leads ? html("span", { class: "leads", role: "img", "aria-label": "In the lead" }, "★") : "",
      html("small", { class: "chance" }, note),
      html("progress", { ...progress, "aria-hidden": "true" }),
      badgeLine(game, place),
    );
  });
  if (seats.length === 1) {
    cells.push(html("li", { id: "to-beat" }, html("span", { class: "who" }, "Score to beat"), html("b", { class: "score" }, inPoints(scoreToBeat(rules)))));
  }
  byId("scores").dataset.seats = String(cells.length);
  byId("scores").replaceChildren(...cells);
  byId("standoff").hidden = !known?.standoff;
  if (known?.standoff && !byId("standoff").textContent) byId("standoff").textContent = LIMITS.standoff;
}

/**
 * Say what the mover has to reach in this turn, or nothing if any total will do.
 * @param {Game} game
 */
function whatIsNeeded(game) {
  const { rules } = game;
  const seat = game.seats[game.mover];
  const goal = scoreToPass(stateOf(game));
  const least = leastBank(rules, seat, true, null);
  if (rules.exactTarget && (game.turn >= least || least === toHit(rules, seat))) {
    const more = toHit(rules, seat) - game.turn;
    return more > 0 ? `It takes exactly ${inPoints(more)}${game.turn ? " more" : ""} to win.` : "Any points will pass the target.";
  }
  if (goal === null) {
    if (game.turn >= least) return "";
    return `It takes ${inPoints(least)} to ${seat.onBoard ? "bank" : "get on the board"}.`;
  }
  const call = rules.isPlayOff ? playOffInWords(game) : "Last turn!";
  const isLeadAtCap = game.seats.some(({ score }) => score === rules.cap);
  if (seat.score >= goal || isLeadAtCap) return call;
  return `${call} It takes ${inPoints(Math.max(goal - seat.score, least))} to ${game.seats.length > 1 ? "lead" : "win"}.`;
}

/**
 * Say who leads a play-off, and who must answer. Of many, only the mover is named.
 * @param {Game} game
 */
function playOffInWords(game) {
  const { ids, names, seats, lastTurns } = game;
  const toAnswer = placesInTurn(game).filter((place) => lastTurns?.includes(ids[place])).map((place) => names[place]);
  const named = toAnswer.length > MOST_NAMED ? [toAnswer[0], `${toAnswer.length - 1} more`] : toAnswer;
  return `Leader: ${names[leaderOf(game)]}, on ${inPoints(seats[leaderOf(game)].score)}. ${inList(named)} must answer.`;
}

/**
 * Say what the turn remembers that bears on the next roll.
 * @param {Game} game
 */
function whatIsRemembered({ memory: { heldSet, owed } }) {
  const said = [];
  if (heldSet.length) said.push(`More ${heldSet[0]}s add to the set.`);
  if (owed) said.push(`Confirm with ${inPoints(owed)} more before banking.`);
  return said;
}

/**
 * Say what is on offer, what the turn remembers and what it has to reach.
 * @param {Game} game
 */
export function whatToMind(game) {
  const offered = game.offer ? [`On offer: ${inPoints(game.offer.total)} with ${inHand(diceOf(game), game.offer.hand)}.`] : [];
  return [...offered, ...whatIsRemembered(game), whatIsNeeded(game)].join(" ").trim();
}

/**
 * Say which turn is being corrected, if one is.
 * @param {Playing} now
 */
export function drawCorrecting(now) {
  const [{ correcting, start }, { lines, current }] = [now.kept, sheetOf(now)];
  const line = correcting && lines[correcting.line];
  let stays = line?.outcome?.straights && correcting?.steps[0]?.kind === "straight" ? " The secure straight stays, unless you tap Undo." : "";
  if (line?.outcome?.uses && correcting?.steps[0]?.kind === "use") stays = " The badge stays used, unless you tap Undo.";
  // A later turn can be moved on to the next player only while the players stay the same, and enter all the turns themselves.
  const isSeated = [...lines.slice(correcting?.line), current].some(({ steps }) => steps.some(({ kind }) => kind === "seating"));
  byId("inserts-field").hidden = isSeated || Boolean(start.strategies?.some(Boolean));
  inputById("inserts").checked = Boolean(correcting?.inserts);
  byId("correcting").hidden = !line;
  byId("announcements").hidden = line !== null;
  byId("correcting-words").textContent = line ? `Enter this turn anew.${stays} It was: ${lineInWords(line)}` : "";
}

/**
 * Say what a correction has come to.
 * @param {Sheet} sheet  after it
 * @param {Correction} correction
 * @returns {Announcement[]}
 */
export function correctionCalled(sheet, { line }) {
  const { lines } = sheet;
  const said = [{ kind: "correction", text: `Round ${layoutOf(sheet).rounds[line]} now has: ${lineInWords(lines[line])}` }];
  const doubted = lines.filter(({ doubt }) => doubt).length;
  if (doubted) said.push({ kind: "doubt", text: `${doubted} ${doubted === 1 ? "turn no longer fits" : "turns no longer fit"}. See the Sheet.` });
  return said;
}

/**
 * Draw what has just happened, whose turn it is and what they need.
 * @param {Game} game
 * @param {Announcement[]} announcements
 */
export function drawTurn(game, announcements) {
  const { names, mover, winners } = game;
  const said = announcements.map(({ kind, text }) => html("p", { class: kind }, text));
  if (!said.length) said.push(html("p", { class: "keep" }, "A percentage under a score is the chance to win."));
  // Drawing the same words again would have a screen reader repeat them at every tap.
  if (byId("announcements").textContent !== said.map((line) => line.textContent).join("")) {
    byId("announcements").replaceChildren(...said);
  }
  const turn = html("span", {}, html("b", { id: "set-aside" }, inPoints(game.turn)), " this turn");
  const { rounds, target } = game.rules;
  if (rounds) byId("goal").replaceChildren("Round ", html("b", {}, `${Math.min(roundOf(game.seats[mover]), rounds)} of ${rounds}`));
  else byId("goal").replaceChildren("Play to ", html("b", {}, inPoints(target)));
  const heading = names[mover] === "You" ? ["Your turn"] : [html("bdi", {}, names[mover]), "’s turn"];
  const whose = [html("h2", {}, ...heading), turn];
  byId("whose").replaceChildren(...(winners.length ? [html("h2", {}, "Game over")] : whose));
  byId("need").textContent = winners.length ? "" : whatToMind(game);
}

/**
 * Say what to do next, in the place of the advice.
 * @param {string} headline
 * @param {(Node | string)[]} more
 */
export function drawHint(headline, ...more) {
  byId("advice").replaceChildren(html("div", { class: "hint" }, html("p", { class: "headline" }, headline), ...more));
}

/**
 * Say how many dice are still to be tapped.
 * @param {Game} game
 * @param {string} tapped
 */
export function drawRollHint(game, tapped) {
  const dice = placesToRoll(game).length;
  const more = dice === 1 ? "Then tap it below." : `Then tap each one below${isMixed(diceOf(game)) ? ", in the order of the names" : ""}.`;
  if (tapped !== game.fixedDice) drawHint(`Tap ${diceToTap(game) - tapped.replaceAll(UNTAPPED, "").length} more`, html("p", {}, "Wrong die? Tap it to take it back."));
  else drawHint(`Roll ${inDice(dice)}${game.fixedDice && " again"}`, html("p", {}, more));
}

/**
 * Draw a whole roll that has no hold.
 * @param {Game} game
 * @param {string} roll
 * @param {() => void} goOn
 */
export function drawMiss(game, roll, goOn) {
  const button = (/** @type {string} */ words) => html("button", { type: "button", class: "primary", click: goOn }, words);
  const overshoots = scoringHolds(game.rules, diceOf(game), game.hand, roll, game.memory).length > 0;
  if (triesLeft(stateOf(game)) > 1) drawHint("Nothing scores, but there is another try.", button("Roll it again"));
  else drawHint(overshoots ? "Farkle! That passes the target." : "Farkle! Nothing scores.", button("Pass the dice"));
}

/**
 * Draw the dice of a hold. Where the dice differ, those of each kind have its colour and its name.
 * @param {DiceSet} set
 * @param {Hold} hold
 */
function diceOfHold(set, hold) {
  return keptByKind(set, hold).flatMap(({ name, signs }) => {
    const dice = signs.map((sign) => colouredDie(set, set.kinds.findIndex((kind) => kind.name === name), sign));
    return isMixed(set) ? [html("span", {}, ...dice, dieTitle(name))] : dice;
  });
}

/**
 * Draw one move, or one reply to an offer, as a button.
 * @param {TurnState} state
 * @param {Move | RankedMove} move
 * @param {Answer | null} known
 * @param {() => void} make
 */
function moveButton(state, move, known, make) {
  const { hold, then, turn, use } = move;
  const set = setOf(state);
  let action = then === "bank" ? `Bank ${inPoints(turn)}` : `Roll ${inDice(sizeOf(set, hold.hand))}`;
  if (then === "bank" && !turn) action = "End the turn"; // after a secure straight
  let detail = then === "roll" ? `with ${inPoints(turn)}` : "";
  if (then === "roll" && "risk" in move) detail = `${inRisk(move)} to lose ${inPoints(turn)}`;
  if (!hold.keep && !turn) detail = "from 0";
  if (hold.secure) detail = `${inPoints(hold.points)} secured`;
  if (use) [action, detail] = [`Use ${set.badge.title}: `, useInWords(set, move, false)];
  if (then === "farkle") [action, detail] = ["Take the farkle", "and save the use"];
  if (move.winsAtOnce) [action, detail] = ["Win the game", ""];
  const worth = html("span", { class: "worth" });
  if (known && "win" in move) {
    const cost = 100 * (known.moves[0].win - move.win);
    const digits = known.exact ? 2 : 1;
    let verdict = cost < 0.5 * 10 ** -digits ? "very close" : `costs ${cost.toFixed(digits)}%`;
    const pointsLost = Math.round(Number(known.meanScore) - Number(move.meanScore));
    if (known.forPoints) verdict = pointsLost ? `costs ${inPoints(pointsLost)}` : "very close";
    if (move.share) verdict = move.share < 1 ? `${Math.round(100 * move.share)}% of the time` : "best";
    const figure = known.forPoints ? inPoints(Math.round(Number(move.meanScore))) : inPercent(move.win, known.exact);
    worth.append(html("b", {}, figure), html("small", {}, verdict));
  }
  const label = `${use && !use.points ? "With" : "Keep"} ${holdInWords(set, hold)}`;
  let kept = html("span", { class: isMixed(set) ? "keep named" : "keep", role: "img", "aria-label": label }, ...diceOfHold(set, hold));
  kept.classList.toggle("given-up", use?.points === 0);
  let name = `${hold.keep} ${then}`.trim();
  if (state.offer) [kept, name] = [html("span", { class: "reply" }, turn ? `Take ${inPoints(turn)}` : "Start afresh"), turn ? "take" : "afresh"];
  else if (then === "farkle") kept = html("span", { class: isMixed(set) ? "" : "reply" });
  return html(
    "button",
    { type: "button", class: "share" in move && move.share ? "move best" : "move", "data-move": name, click: make },
    kept,
    html("span", { class: "then" }, html("b", {}, action), html("small", {}, detail), putsBack(hold) ? html("small", {}, "a 5 scores and goes back") : ""),
    worth,
  );
}

/**
 * Leave out each bank that differs from an earlier one only in which dice show its faces, or in putting a 5 back.
 * It ends the turn the same.
 * @template {Move} Listed
 * @param {Rules} rules
 * @param {Listed[]} given
 */
function distinctMoves(rules, given) {
  const moves = given.map((move) => plainMove(rules, given, move));
  const outcomes = moves.map(({ hold, then, use }, place) =>
    (then === "bank" || use?.points) && !rules.piggyback ? then + [...hold.keep.replaceAll("x", "")].sort().join("") : place,
  );
  return moves.filter((_, place) => outcomes.indexOf(outcomes[place]) === place);
}

/**
 * Draw a button for each move that a whole roll allows, or for each reply to an offer: ranked if the answer is known.
 * @param {Game} game
 * @param {string} roll
 * @param {Answer | null} known
 * @param {(step: Step) => void} play
 */
export function moveButtons(game, roll, known, play) {
  const state = stateOf(game);
  const byHold = (/** @type {Move} */ a, /** @type {Move} */ b) => (roll ? b.hold.points - a.hold.points || a.hold.keep.localeCompare(b.hold.keep) : 0);
  const moves = distinctMoves(game.rules, known?.moves ?? movesOf(state, roll).sort(byHold));
  return moves.map((move) => moveButton(state, move, known, () => play(stepOf(move, roll))));
}

/**
 * Say why some moves are in no order.
 * @param {Game} game
 */
function whyUnranked(game) {
  if (whyNoAdvice(game)) return `No advice, since ${whyNoAdvice(game)}`;
  return isAdviceComing(game) ? "Not ranked yet" : "No advice, so in no order";
}

/** List the moves that are on screen, in their order. */
function movesOnScreen() {
  return [...document.querySelectorAll("#advice .move")].map((button) => button.getAttribute("data-move")).join();
}

/**
 * Draw the buttons of `moveButtons` in the place of the advice, under a heading.
 * @param {Game} game
 * @param {string} roll
 * @param {Answer | null} known
 * @param {(step: Step) => void} play
 * @param {string} unranked  the heading if the answer is not known
 */
export function drawMoves(game, roll, known, play, unranked = whyUnranked(game)) {
  const [state, buttons] = [stateOf(game), moveButtons(game, roll, known, play)];
  const moves = known?.moves ?? movesOf(state, roll);
  const plain = moves.filter(({ use }) => !use);
  const why = roll && plain.every(({ then }) => then === "roll") ? obstacle(state, plain[0].hold, "bank") : null;
  let task = buttons.length > 1 ? `Tap one of ${buttons.length} moves` : "Tap the move";
  if (!roll) task = "Take it or leave it";
  let first = roll ? "Keep" : "Offer";
  if (moves.some(({ use }) => use)) first = moves.some(({ then }) => then === "farkle") ? "Farkle!" : "Dice";
  const measure = known?.forPoints ? "Mean score" : "To win";
  const columns = [first, known ? task : unranked, known ? measure : ""];
  const heading = html("p", { class: "columns" }, ...columns.map((words) => html("span", {}, words)));
  const before = movesOnScreen();
  byId("advice").replaceChildren(heading, ...buttons, why ? html("p", { class: "why" }, why) : "");
  if (movesOnScreen() === before) return;
  byId("advice").scrollTop = 0;
  if (!before) return;
  byId("advice").classList.add("reordered");
  setTimeout(() => byId("advice").classList.remove("reordered"), REORDER_PAUSE);
}

/**
 * Draw how a game of two or more players ended.
 * @param {Game} game
 * @param {() => void} again
 */
export function drawResult({ names, seats, winners }, again) {
  const won = inList(winners.map((place) => names[place]));
  // An instant win comes first whatever its score. Equal scores share a rank.
  const standing = (/** @type {number} */ place) => (winners.includes(place) ? Number.MAX_VALUE : seats[place].score);
  const ranking = [...names.keys()].sort((a, b) => standing(b) - standing(a)).map((place, _, places) => {
    const rank = 1 + places.filter((other) => standing(other) > standing(place)).length;
    return html("li", {}, html("b", {}, String(rank)), html("bdi", {}, names[place]), inPoints(seats[place].score));
  });
  drawEnd(winners.length > 1 ? `${won} share the win!` : `${won} won!`, html("ol", { id: "ranking" }, ...ranking), again);
}

/**
 * Draw the end of a game, with a place for its review.
 * @param {string} headline
 * @param {HTMLElement} details
 * @param {() => void} again
 */
export function drawEnd(headline, details, again) {
  const button = html("button", { type: "button", class: "primary", click: again }, "Play again");
  const result = html("div", { class: "result" }, html("p", { class: "headline" }, headline), details, button);
  byId("advice").replaceChildren(result, html("section", { id: "review", class: "card" }));
}
