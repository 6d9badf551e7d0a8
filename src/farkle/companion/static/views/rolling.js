// Run a turn whose dice the page rolls: a person selects dice and presses Roll Dice or Done, and a computer shows its choice.
import { randomRoll, strategyToMove } from "../game/computers.js";
import { diceOf, stateOf } from "../game/game.js";
import { moveInWords } from "../game/review.js";
import { bankWarning, isHoldAt, judgeSelection, placesOfHold, stepOf } from "../game/selection.js";
import { gameOn } from "../game/sheet.js";
import { isFixed, placesToRoll, useInWords, usesOf } from "../game/using.js";
import { byId, die, html, inputById } from "../shared/elements.js";
import { inDice, inPoints } from "../shared/words.js";
import { isWhole, putsBack, sizeOf } from "../solver/dice.js";
import { movesOf, obstacle } from "../solver/turn.js";
import { adviceStatus, isAdviceComing } from "./asking.js";
import { namedDie } from "./dice-view.js";
import { showRules } from "./menu.js";
import { drawHint, drawMoves } from "./play-view.js";
import { commit, gameOf, playing, playStep, sheetOf } from "./play.js";
/** @import { Step } from "../game/game.js" */
/** @import { Move } from "../solver/turn.js" */
/** @import { Question } from "./asking.js" */
/** @import { Playing } from "./play.js" */

/**
 * @typedef {object} Prompt  What the felt offers at one moment.
 * @property {Move[]} moves  that its buttons make
 * @property {string} headline
 * @property {string} [why]
 * @property {number[]} [spare]  the places of selected dice that cannot be kept
 * @property {boolean} [mayPutBack]
 */

/** Milliseconds for which Auto-play waits before a computer's first roll, and leaves its choice or a farkle on screen. */
const AUTO_PLAY_PAUSE = { roll: 900, choice: 1600, farkle: 2000 };

/** @type {{asked: Question, places: number[], hasHint: boolean} | null} The dice that are selected, by their places in the roll. */
let selection = null;

let autoPlayTimer = 0;

/** Roll the mover's dice, unless a roll is showing already. A roll that allows no move is played at once. */
export function rollDice() {
  if (!playing) return;
  const [game, { kept }] = [gameOf(playing), playing];
  if (!isWhole(diceOf(game), game.hand, kept.roll)) kept.roll = randomRoll(game);
  if (movesOf(stateOf(game), kept.roll).length) commit();
  else playStep({ kind: "farkle", roll: kept.roll });
}

/**
 * Play a move or a reply, and then any roll that it calls for.
 * @param {Step} step
 */
function playAndRoll(step) {
  const before = playing && gameOf(playing).turns;
  playStep(step);
  if (playing && gameOf(playing).turns === before) rollDice();
}

/**
 * Select a die, or put it back.
 * @param {number} place
 */
function toggleDie(place) {
  if (!playing || !selection) return;
  const { asked, places } = selection;
  selection.places = places.includes(place) ? places.filter((other) => other !== place) : [...places, place];
  drawRolling(playing, asked);
}

/**
 * Draw the turn's holds so far, and the dice on the felt: those just rolled, a farkle that has just been, or blank ones.
 * @param {Playing} now
 * @param {Question} asked
 */
function drawDice(now, { game, roll }) {
  const last = now.kept.entries.at(-1);
  const farkled = !roll && last?.kind === "farkle" ? last.roll : "";
  const shown = farkled ? gameOn(now.sheets[now.sheets.length - 2]) : game;
  const set = diceOf(shown);
  const dice = set.hands[(game.offer?.hand ?? shown.hand) - 1].kinds.map((kind, place) => {
    const disabled = !roll || Boolean(strategyToMove(now.kept.start, game));
    const isNew = !isFixed(shown, place);
    const sign = (roll || farkled)[place] ?? (isNew ? "" : shown.fixedDice[place]);
    return html("button", { type: "button", class: !isNew && "stays", disabled, click: () => toggleDie(place) }, ...namedDie(shown, kind, sign));
  });
  byId("thrown").dataset.shows = roll ? "roll" : farkled ? "farkle" : "blanks";
  byId("thrown").replaceChildren(...dice);
  const keeps = sheetOf(now).current.steps.flatMap((step) => (step.kind === "move" && step.then === "roll" ? [step.keep.replace(/[xp]/g, "")] : []));
  byId("aside").replaceChildren(...keeps.map((keep) => html("span", { role: "img", "aria-label": `Set aside ${[...keep].join(" ")}` }, ...[...keep].map(die))));
}

/** Whether the dice on the felt are the last roll's, which scored nothing. */
function hasFarkled() {
  return byId("thrown").dataset.shows === "farkle";
}

/**
 * Work out what the buttons do, and what to tell the players.
 * @param {Question} asked
 * @param {string | null} strategy  the mover's
 * @param {number[]} places  of the selected dice
 * @returns {Prompt}
 */
function promptFor({ game, roll, move, answer }, strategy, places) {
  const [state, name] = [stateOf(game), game.names[game.mover]];
  const toRoll = `${name === "You" ? "You roll" : `${name} rolls`} ${inDice(placesToRoll(game).length)}`;
  if (hasFarkled()) return { moves: [], headline: "No score", why: `${toRoll} next.` };
  if (!movesOf(state, roll).length) return { moves: [], headline: toRoll };
  const standIn = strategy === "optimal" && !answer && !isAdviceComing(game) ? " With no advice, it plays as One-roll." : "";
  if (move) return { moves: [move], headline: name, why: `will ${moveInWords(diceOf(game), move)}.${standIn}` };
  if (strategy) return { moves: [], headline: name, why: adviceStatus?.kind === "solving" ? "is waiting for these rules to be solved." : "is thinking…" };
  if (game.offer) return { moves: movesOf(state, ""), headline: "Take it or leave it" };
  const legal = movesOf(state, roll);
  if (legal[0].then === "farkle") return { moves: legal, headline: "No score", why: "Use the badge, or take the farkle and save it." };
  const uses = legal.filter(({ use, hold }) => use && isHoldAt(game, roll, hold, places));
  const { holds, spare, why } = judgeSelection(game, roll, places);
  const hold = holds.find((each) => putsBack(each) === inputById("put-back").checked) ?? holds[0];
  if (!hold && uses.length) return { moves: uses, headline: "Use the badge?", why: "These dice cannot be kept." };
  if (!hold) return { moves: [], spare, headline: spare.length ? "No score" : "Tap the dice to keep", why };
  const moves = [...legal.filter((each) => !each.use && each.hold.keep === hold.keep), ...uses];
  const headline = moves[0].winsAtOnce ? "A win!" : `${inPoints(hold.points)}${hold.secure ? ", secure" : ""}`;
  const choice = `Roll ${inDice(sizeOf(diceOf(game), hold.hand))}, or tap Done to ${moves[0].turn ? `bank ${inPoints(moves[0].turn)}` : "end the turn"}.`;
  const said = obstacle(state, hold, "roll") ?? obstacle(state, hold, "bank") ?? (bankWarning(game, hold) || choice);
  return { moves, spare, headline, why: said, mayPutBack: holds.length > 1 };
}

/**
 * Press the button that the computer has chosen, after a pause. It waits while nobody can see the felt.
 * @param {number} pause
 */
function autoPlay(pause) {
  autoPlayTimer = setTimeout(() => {
    if (document.hidden || document.querySelector("dialog[open]")) autoPlay(pause);
    else /** @type {HTMLElement | null} */ (document.querySelector("#rolling .primary:enabled"))?.click();
  }, pause);
}

export function stopAutoPlay() {
  clearTimeout(autoPlayTimer);
}

/**
 * Draw the button that spends a use. Until the selected dice allow one, it says what the badge does.
 * @param {Question} asked
 * @param {Move | undefined} move
 */
function drawUseButton({ game, roll }, move) {
  const set = diceOf(game);
  const words = move ? `Use ${set.badge.title}: ${useInWords(set, move, false)}` : `${set.badge.title} ${set.badge.words}`;
  Object.assign(byId("use-badge"), { textContent: words, hidden: usesOf(game) < 1, disabled: !move });
  byId("use-badge").onclick = () => move && playAndRoll(stepOf(move, roll));
}

/**
 * Draw the turn. The dice are drawn anew only when they change, so that none loses a tap.
 * @param {Playing} now
 * @param {Question} asked
 */
export function drawRolling(now, asked) {
  const { game, roll, move } = asked;
  const strategy = strategyToMove(now.kept.start, game);
  const isComputer = strategy !== null;
  if (selection?.asked !== asked) {
    selection = { asked, places: [], hasHint: false };
    inputById("put-back").checked = false;
    drawDice(now, asked);
  }
  const isToRoll = !movesOf(stateOf(game), roll).length;
  if (move && roll) selection.places = placesOfHold(game, roll, move.hold);
  const { moves, headline, why = "", spare = [], mayPutBack } = promptFor(asked, strategy, selection.places);
  if (selection.hasHint) drawMoves(game, roll, asked.answer, playAndRoll);
  else drawHint(headline, why || isComputer || !roll ? html("p", { id: "why" }, why) : html("button", { type: "button", class: "link", click: showRules }, "What scores?"));
  for (const [place, button] of [...byId("thrown").children].entries()) {
    button.setAttribute("aria-pressed", String(selection.places.includes(place)));
    button.setAttribute("aria-invalid", String(spare.includes(place)));
  }
  // With an offer, the first button starts afresh and the second takes it.
  const onRoll = moves.find(({ then, turn }) => (game.offer ? !turn : then === "roll"));
  const onDone = moves.find((other) => other !== onRoll && !other.use);
  const loses = onDone?.then === "bank" && !isComputer && bankWarning(game, onDone.hold);
  Object.assign(byId("roll-dice"), { textContent: game.offer ? "Start afresh" : "Roll Dice", disabled: !isToRoll && !onRoll });
  let done = loses ? "Done, and lose" : "Done";
  if (game.offer) done = `Take ${inPoints(game.offer.total)}`;
  if (onDone?.then === "farkle") done = "Take the farkle";
  Object.assign(byId("done"), { textContent: done, disabled: !onDone });
  drawUseButton(asked, moves.find(({ use }) => use));
  byId("roll-dice").onclick = () => (onRoll ? playAndRoll(stepOf(onRoll, roll)) : rollDice());
  byId("done").onclick = () => onDone && playAndRoll(stepOf(onDone, roll));
  byId("put-back-field").hidden = !game.rules.json.two_fives;
  inputById("put-back").disabled = !mayPutBack;
  inputById("hint").disabled = isComputer || isToRoll;
  byId("hint").setAttribute("aria-pressed", String(selection.hasHint));
  byId("rolling").classList.toggle("plays-itself", isComputer && now.kept.autoPlay);
  byId("rolling").classList.toggle("warns", Boolean(loses));
  const isCrowded = selection.hasHint || game.seats.length > 4 || game.rules.json.dice_sets || game.rules.json.badges || !isAdviceComing(game); // the reason takes room
  byId("rolling").classList.toggle("roomy", !isCrowded);
  stopAutoPlay();
  if (isComputer && now.kept.autoPlay && (isToRoll || move)) autoPlay(hasFarkled() ? AUTO_PLAY_PAUSE.farkle : move ? AUTO_PLAY_PAUSE.choice : AUTO_PLAY_PAUSE.roll);
}

/** Show the ranked moves, or hide them again. If no dice are selected, the best move's are. */
function toggleHint() {
  if (!playing || !selection) return;
  const { game, roll, answer } = selection.asked;
  selection.hasHint = !selection.hasHint;
  if (selection.hasHint && answer && roll && !selection.places.length) {
    selection.places = placesOfHold(game, roll, answer.moves[0].hold);
    inputById("put-back").checked = putsBack(answer.moves[0].hold);
  }
  drawRolling(playing, selection.asked);
}

/**
 * Take a digit or J as selecting a die, and with Shift as putting it back. R, D, B and H press the buttons.
 * @param {KeyboardEvent} event
 */
export function pressRollingKey({ key, code, shiftKey }) {
  const button = { r: "roll-dice", d: "done", b: "use-badge", h: "hint" }[key.toLowerCase()];
  if (button) byId(button).click();
  const typed = /^Digit([1-6])$/.exec(code)?.[1] ?? key.toLowerCase(); // with Shift, the key is not the digit
  const fits = (/** @type {string} */ sign) => sign === typed || (sign === "j" && typed === "1");
  const place = [...(selection?.asked.roll ?? "")].findIndex((sign, each) => fits(sign) && selection?.places.includes(each) === shiftKey);
  /** @type {HTMLElement | undefined} */ (byId("thrown").children[place])?.click();
}

export function wireRolling() {
  byId("hint").onclick = toggleHint;
  byId("put-back").onchange = () => playing && selection && drawRolling(playing, selection.asked);
}
