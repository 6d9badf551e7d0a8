// Keep the advice in step with the game on screen. An answer is dropped the moment that its game or its dice change.
import { gradeOf } from "../coach/habits.js";
import { reasonFor } from "../coach/reasons.js";
import { computersMove, isRolledByPage, strategyToMove } from "../game/computers.js";
import { whyNoAdvice } from "../game/ending.js";
import { diceOf, stateOf } from "../game/game.js";
import { adviceOn, verdictOn } from "../game/review.js";
import { gameOn } from "../game/sheet.js";
import { shareRules } from "../rules/share/share-view.js";
import { byId, html } from "../shared/elements.js";
import { isWhole } from "../solver/dice.js";
import { prepareAdvice } from "../solver/sources.js";
import { movesOf } from "../solver/turn.js";
import { drawResultAlone } from "./alone-result.js";
import { drawCaveat, drawHint, drawMiss, drawMoves, drawResult, drawRollHint, drawScores } from "./play-view.js";
import { draftOf, gameOf, lastByAPerson, playing, playStep } from "./play.js";
import { catchUpReviews, drawReview, showReview, verdictInWords } from "./review-view.js";
import { drawRolling } from "./rolling.js";
/** @import { Game } from "../game/game.js" */
/** @import { AdviceStatus } from "../solver/sources.js" */
/** @import { Answer, Move } from "../solver/turn.js" */
/** @import { Playing } from "./play.js" */

/**
 * @typedef {object} Question
 * @property {Game} game
 * @property {string} roll  a whole one, or none
 * @property {Answer | null} answer
 * @property {boolean} settled  false while the player is to wait for the answer
 * @property {Move | null} move  that a computer has chosen
 */

/** @type {Question | null} What is on screen. */
let question = null;

/** @type {{entry?: object, version?: number}} The move whose verdict is on screen, and the advice that gave it. */
let judged = {};

/** @type {AdviceStatus | null} */
export let adviceStatus = null;

/**
 * Say how the advice is coming on, or why there is none.
 * @param {Playing} now
 * @param {AdviceStatus} status
 */
function drawAdviceStatus(now, { kind, message, progress }) {
  const { rules, rulesName } = now.kept.start;
  const parts = [html("span", {}, message)];
  if (kind === "solving") parts.push(html("progress", { value: progress ?? false }));
  if (kind === "failed") parts.push(html("button", { type: "button", click: () => watchAdvice(now) }, "Try again"));
  if (kind === "too-large") parts.push(html("button", { type: "button", click: () => shareRules(rules, rulesName) }, "Get the config"));
  byId("table-status").hidden = !message || kind === "loading";
  byId("table-status").replaceChildren(...parts);
}

/**
 * Have the advice for a game's rules got ready, and ask again whenever there is better.
 * @param {Playing} now
 */
export function watchAdvice(now) {
  question = null;
  adviceStatus = null;
  drawCaveat(null);
  prepareAdvice(gameOf(now).rules, (status) => {
    if (playing !== now) return;
    const hasChanged = status.version !== adviceStatus?.version || status.kind !== adviceStatus.kind;
    const hasBecomeReady = status.kind === "ready" && adviceStatus?.kind !== "ready";
    adviceStatus = status;
    drawAdviceStatus(now, status);
    if (!hasChanged) return;
    if (hasBecomeReady) catchUpReviews();
    if (question) answerQuestion(now, question);
    else askForAdvice(now);
    showVerdict(now);
  }, gameOf(now).seats.length);
}

/**
 * Whether a question's answer is kept back. The chances after a roll are those of its best move, so they are hidden too.
 * @param {Playing} now
 * @param {Question} asked
 */
function isAdviceHidden(now, { game, roll }) {
  if (now.kept.start.rollsDice) return !now.kept.tutor;
  return now.kept.hidesAdvice && (Boolean(roll) || game.offer !== null);
}

/**
 * Whether there is advice on a game, or will be once its rules are solved.
 * @param {Game} game
 */
export function isAdviceComing(game) {
  return !whyNoAdvice(game) && adviceStatus?.kind !== "too-large" && adviceStatus?.kind !== "failed";
}

/**
 * Have a computer choose its move, if it has one to make, and draw that if the question is still on screen.
 * @param {Playing} now
 * @param {Question} asked
 */
async function chooseComputersMove(now, asked) {
  const { game, roll } = asked;
  const strategy = strategyToMove(now.kept.start, game);
  if (!strategy || asked.move || !movesOf(stateOf(game), roll).length) return;
  const move = await computersMove(strategy, game, roll, isAdviceComing(game)).catch(() => null); // it is asked again once its worker is replaced
  asked.move ??= move;
  if (question === asked && playing === now) drawAnswer(now, asked);
}

/**
 * Get the answer to a question, and draw it if the question is still on screen.
 * @param {Playing} now
 * @param {Question} asked
 */
async function answerQuestion(now, asked) {
  if (asked.game.winners.length) {
    showReview(now);
    return;
  }
  chooseComputersMove(now, asked);
  const version = adviceStatus?.version;
  const known = await adviceOn(asked.game, asked.roll);
  const isOutdated = question !== asked || playing !== now || version !== adviceStatus?.version; // it has been asked again
  if (isOutdated || (!known && adviceStatus?.kind === "loading")) return;
  Object.assign(asked, { answer: known, settled: true });
  drawCaveat(known);
  if (isRolledByPage(now.kept.start, asked.game)) return drawAnswer(now, asked);
  if (isAdviceHidden(now, asked)) return;
  // A button that is drawn anew under a finger loses its tap, so only what the answer changes is drawn.
  if (movesOf(stateOf(asked.game), asked.roll).length) drawAnswer(now, asked);
  else drawScores(asked.game, known);
}

/**
 * Draw what is known of the game on screen, and ask for the rest.
 * @param {Playing} now
 */
export function askForAdvice(now) {
  const game = gameOf(now);
  const tapped = draftOf(now).roll;
  const roll = isWhole(diceOf(game), game.hand, tapped) ? tapped : "";
  showVerdict(now);
  if (question?.game === game && question.roll === roll) {
    drawAnswer(now, question);
    return;
  }
  question = { game, roll, answer: null, settled: false, move: null };
  drawAnswer(now, question);
  answerQuestion(now, question);
}

/**
 * Draw all that depends on the answer.
 * @param {Playing} now
 * @param {Question} asked
 */
function drawAnswer(now, asked) {
  const { game, roll } = asked;
  const state = stateOf(game);
  const isHidden = isAdviceHidden(now, asked);
  const known = isHidden ? null : asked.answer;
  drawScores(game, known);
  if (game.winners.length) {
    if (game.seats.length === 1) drawResultAlone(now.kept, game, now.againAlone);
    else drawResult(game, now.again);
    drawCaveat(null);
    drawReview(now);
  } else if (isRolledByPage(now.kept.start, game)) {
    drawRolling(now, asked);
  } else if (!game.offer && !roll) {
    drawRollHint(game, draftOf(now).roll);
  } else if (roll && !movesOf(state, roll).length) {
    drawMiss(game, roll, () => playStep({ kind: "farkle", roll }));
  } else if (asked.settled || isHidden) {
    drawMoves(game, roll, known, playStep, isHidden ? "Your choice; the advice follows" : undefined);
  } else {
    const skip = () => {
      asked.settled = true;
      drawAnswer(now, asked);
    };
    drawHint("Working it out…", html("button", { type: "button", class: "late", click: skip }, "Move without advice"));
  }
}

/**
 * Say how good the last move of a person's was, if it was made without advice. That stays on screen through a computer's turn.
 * @param {Playing} now
 */
async function showVerdict(now) {
  const { start, tutor, hidesAdvice, correcting, entries } = now.kept;
  const isWanted = start.rollsDice ? tutor && !gameOf(now).winners.length : hidesAdvice;
  const place = isWanted && !correcting ? lastByAPerson(now) : -1;
  const made = entries[place];
  if (judged.entry === made && judged.version === adviceStatus?.version) return;
  if (judged.entry !== made) byId("verdict").replaceChildren();
  const asked = (judged = { entry: made, version: adviceStatus?.version });
  if (!made || made.kind === "correction") return;
  const before = gameOn(now.sheets[place]);
  const verdict = await verdictOn(before, made);
  const isGraded = verdict !== null && gradeOf(verdict.loss) !== null;
  const reason = isGraded ? await reasonFor(before, made) : "";
  if (!verdict || judged !== asked) return;
  byId("verdict").classList.toggle("costly", isGraded);
  byId("verdict").replaceChildren(html("bdi", {}, before.names[before.mover]), ` ${verdictInWords(verdict, reason)}`);
}
