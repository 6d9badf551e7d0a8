// Run a practice: ask its positions one by one, judge each answer, and say whether the player is improving.
import { gradeOf, HABITS } from "../coach/habits.js";
import { exercisesFrom, keepPractice, practicesOf } from "../coach/practice.js";
import { reasonFor } from "../coach/reasons.js";
import { roundOf } from "../game/ending.js";
import { diceOf } from "../game/game.js";
import { scoreToBeat } from "../game/high-scores.js";
import { verdictOn } from "../game/review.js";
import { describeMatch } from "../rules/wording.js";
import { byId, html } from "../shared/elements.js";
import { inPoints, Refusal } from "../shared/words.js";
import { rulesFrom, tableRules } from "../solver/rules.js";
import { prepareAdvice } from "../solver/sources.js";
import { dialogById } from "./dialogs.js";
import { namedDie } from "./dice-view.js";
import { badgeLine, moveButtons, whatToMind } from "./play-view.js";
import { catchUpReviews, drawProgress, verdictInWords } from "./review-view.js";
/** @import { Exercise, Practice } from "../coach/practice.js" */
/** @import { Step } from "../game/game.js" */
/** @import { ReviewedGame } from "../game/review.js" */
/** @import { NewGame } from "../rules/start/setup.js" */

const PRACTICES_SHOWN = 10;

/** Counts the calls of `practise`, so that each stops the one before. */
let practicesBegun = 0;

/**
 * Fill the dialog.
 * @param {string} heading
 * @param {(Node | string)[]} parts
 */
function drawPractice(heading, ...parts) {
  byId("practice-heading").textContent = heading;
  byId("practice-body").replaceChildren(...parts);
}

/**
 * Draw an exercise's scores, its turn so far and its dice.
 * @param {Exercise} exercise
 */
function positionOf({ game, roll }) {
  const { rules, names, seats, mover, hand, turn, offer } = game;
  const scores = seats.map(({ score, farkles }, place) =>
    html(place === mover ? "b" : "span", {}, html("bdi", {}, names[place]), ` ${inPoints(score)} ${"✕".repeat(farkles)}`, badgeLine(game, place)),
  );
  const dice = [...roll].map((sign, place) => html("span", {}, ...namedDie(game, diceOf(game).hands[hand - 1].kinds[place], sign)));
  const soFar = offer ? "" : `${inPoints(turn)} set aside this turn. `;
  const round = rules.rounds ? `Round ${roundOf(seats[mover])} of ${rules.rounds}. ` : "";
  if (seats.length === 1) scores.push(html("span", {}, `To beat ${inPoints(scoreToBeat(rules))}`));
  return [html("p", { class: "scores" }, ...scores), html("p", {}, round + soFar + whatToMind(game)), html("div", { class: "dice" }, ...dice)];
}

/**
 * Ask one exercise and show the verdict. Once the player goes on, say whether they were right.
 * @param {Exercise} exercise
 * @param {string} heading
 * @param {string} rulesInBrief
 */
async function askExercise(exercise, heading, rulesInBrief) {
  const { game, roll, known } = exercise;
  const [moves, said] = [html("div", { class: "moves" }), html("p", { role: "status" }, "What is your move?")];
  const next = html("button", { type: "button", id: "next-exercise", class: "primary", disabled: true }, "Next");
  drawPractice(heading, html("small", {}, rulesInBrief), ...positionOf(exercise), said, moves, next);
  /** @type {Step} */
  const step = await new Promise((choose) => moves.append(...moveButtons(game, roll, null, choose)));
  moves.replaceChildren(...moveButtons(game, roll, known, () => {}));
  moves.scrollTop = 0;
  const verdict = await verdictOn(game, step, known);
  const isRight = !verdict || !gradeOf(verdict.loss);
  said.className = isRight ? "right" : "wrong";
  if (verdict) said.textContent = `You ${verdictInWords(verdict, isRight ? "" : await reasonFor(game, step))}`;
  next.removeAttribute("disabled");
  next.focus();
  await new Promise((goOn) => (next.onclick = goOn));
  return isRight;
}

/**
 * Say how the latest of some practices compares with the others, and draw a bar for each.
 * @param {Practice[]} practices  the earliest first
 */
export function practiceTrend(practices) {
  const shown = practices.slice(-PRACTICES_SHOWN);
  const percentRight = (/** @type {Practice[]} */ some) => Math.round(some.reduce((sum, { right, asked }) => sum + (100 * right) / asked, 0) / some.length);
  if (!shown.length) return [];
  const [latest, before] = [percentRight(shown.slice(-1)), percentRight(shown.slice(0, -1))];
  let trend = `${latest > before ? "up" : "down"} from ${before}% before it`;
  if (latest === before) trend = "the same as before it";
  if (shown.length === 1) trend = "and the next will show whether that is improving";
  const bars = shown.map(({ right, asked }) => html("li", { style: `--share: ${right / asked}`, "aria-label": `${right} of ${asked}` }, String(right)));
  return [html("p", { class: "rules" }, `The latest practice was ${latest}% right, ${trend}.`), html("ol", { class: "bars" }, ...bars)];
}

/**
 * Run a practice from a player's games, under the rules of the latest one that shows a habit.
 * No game may be on screen, since there is advice for only one set of rules at a time.
 * @param {ReviewedGame[]} games  the earliest first; at least one has a habit
 */
export async function practise(games) {
  const call = ++practicesBegun;
  const isWanted = () => call === practicesBegun && dialogById("practice").open;
  const [{ name, kept: { start } }] = games.filter(({ habits }) => habits.length).slice(-1);
  const rules = rulesFrom(start.rules);
  const hasSameAdvice = (/** @type {NewGame} */ other) =>
    tableRules(rulesFrom(other.rules)) === tableRules(rules) && (other.names.length === 1) === (start.names.length === 1);
  const status = html("p", { role: "status" }, "Going through your games…");
  drawPractice("Practise", status);
  if (!dialogById("practice").open) dialogById("practice").showModal();
  await catchUpReviews();
  if (isWanted()) await prepareAdvice(rules, ({ message }) => (status.textContent = message || "Choosing the positions…"), start.names.length);
  /** @type {Exercise[]} */
  let exercises = [];
  try {
    if (isWanted()) exercises = await exercisesFrom(games.filter(({ kept }) => hasSameAdvice(kept.start)));
    status.textContent = "No positions could be made from these games. Play another, and try again.";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    status.textContent = error.message;
  }
  if (!isWanted() || !exercises.length) return;
  /** @type {Exercise[]} */
  const right = [];
  for (const [number, exercise] of exercises.entries()) {
    const rulesInBrief = describeMatch({ ...start, names: exercise.game.names, starter: exercise.game.starter });
    if (await askExercise(exercise, `Position ${number + 1} of ${exercises.length}`, rulesInBrief)) right.push(exercise);
  }
  const isKept = keepPractice({ name, ended: Date.now(), asked: exercises.length, right: right.length });
  const rows = [...new Set(exercises.map(({ habit }) => habit))].map((habit) => {
    const [good, all] = [right, exercises].map((some) => some.filter((exercise) => exercise.habit === habit).length);
    return html("tr", {}, html("th", { scope: "row" }, HABITS[habit]), html("td", {}, `${good} of ${all} right`));
  });
  const trend = isKept ? practiceTrend(practicesOf(name)) : [html("p", {}, "This browser could not keep the result.")];
  const again = html("button", { type: "button", class: "primary", click: () => practise(games) }, "Practise again");
  drawPractice(`${right.length} of ${exercises.length} right`, html("table", {}, ...rows), ...trend, again);
  drawProgress();
}
