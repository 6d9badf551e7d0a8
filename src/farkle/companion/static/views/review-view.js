// Show how a game went, and how each name's play is coming on from game to game.
import { byHabit, gradeOf, HABITS } from "../coach/habits.js";
import { practicesOf } from "../coach/practice.js";
import { keptGames, loadGame, replayed, saveGame } from "../game/keeping.js";
import { isSameName, progressOf, reviewOf } from "../game/review.js";
import { gameOn, isInGame, layoutOf } from "../game/sheet.js";
import { byId, html, svg } from "../shared/elements.js";
import { counted, Refusal } from "../shared/words.js";
import { rulesFrom } from "../solver/rules.js";
import { prepareAdvice } from "../solver/sources.js";
import { adviceStatus } from "./asking.js";
import { inDate } from "./earlier-games.js";
import { gameOf, playing, sheetOf } from "./play.js";
import { practiceTrend, practise } from "./practice-view.js";
/** @import { HabitCost } from "../coach/habits.js" */
/** @import { KeptGame } from "../game/keeping.js" */
/** @import { PlayerReview, Review, ReviewedGame, Verdict } from "../game/review.js" */
/** @import { Sheet } from "../game/sheet.js" */
/** @import { Playing } from "./play.js" */

const GRAPH = { left: 40, right: 326, top: 8, bottom: 128 };
const GRAPH_STYLES = 8; // style.css has so many kinds of line
const GAMES_IN_PROGRESS = 10;

/** @type {WeakMap<Sheet, number>} How much is done of each review that is being worked out, from 0 to 1. */
const reviewsUnderWay = new WeakMap();

/** Counts the calls of `catchUpReviews`, so that each stops the one before. */
let catchUps = 0;

/**
 * Write a chance that was given up as 1.25%, or as "about 1.3%" if it is an estimate.
 * @param {number} loss
 * @param {boolean} exact
 */
function inLoss(loss, exact, digits = exact ? 2 : 1) {
  return `${exact ? "" : "about "}${(100 * loss).toFixed(digits)}%`;
}

/**
 * Say how good a move was, in words that follow its player's name. A trifle is not corrected.
 * @param {Verdict} verdict
 * @param {string} reason
 */
export function verdictInWords({ made, best, loss, pointsLost = 0, exact }, reason) {
  if (pointsLost >= 1) return `chose to ${made}, which gave up ${counted(Math.round(pointsLost), "point")} on average. Best: ${best}.`;
  const grade = gradeOf(loss);
  if (grade) return `chose to ${made}, a ${grade} that cost ${inLoss(loss, exact)}. Best: ${best}. ${reason}`;
  return `chose to ${made}, which was ${loss || pointsLost > 0 ? "very close to the best" : "the best move"}${exact ? "" : ", by the estimate"}.`;
}

function readableGames() {
  return keptGames().filter((game) => "start" in game);
}

/**
 * Write what a habit has cost in each of some games, on average.
 * @param {HabitCost["habit"]} habit
 * @param {PlayerReview[]} games
 */
function inLossPerGame(habit, games) {
  const costs = games.flatMap(({ habits }) => habits.filter((cost) => cost.habit === habit));
  return inLoss(costs.reduce((sum, { loss }) => sum + loss, 0) / games.length, games.every(({ exact }) => exact));
}

/**
 * Write the loss per decision of some players' reviews together.
 * @param {PlayerReview[]} reviews
 */
function inLossPerDecision(reviews) {
  const sum = (/** @type {"loss" | "decisions"} */ key) => reviews.reduce((total, review) => total + review[key], 0);
  return inLoss(sum("loss") / sum("decisions"), reviews.every(({ exact }) => exact), 2);
}

/**
 * Draw each player's chance of winning through a game. Dashes tell the lines apart as well as colours.
 * @param {Review} review
 */
function chanceGraph({ players, exact }) {
  const { left, right, top, bottom } = GRAPH;
  const turns = players[0].chances.length - 1;
  const y = (/** @type {number} */ chance) => bottom - (bottom - top) * chance;
  const grid = [0, 0.5, 1].flatMap((chance) => [
    svg("line", { x1: left, x2: right, y1: y(chance), y2: y(chance) }),
    svg("text", { x: left - 4, y: y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`),
  ]);
  /** @type {(place: number, points: string) => SVGElement} */
  const trace = (place, points) => svg("polyline", { class: `trace trace-${place % GRAPH_STYLES}`, points });
  const traces = players.map(({ chances }, place) => {
    const points = chances.flatMap((chance, turn) => (chance === null ? [] : [`${left + ((right - left) * turn) / turns},${y(chance)}`]));
    return trace(place, points.join(" "));
  });
  const caption = `${exact ? "Chance" : "Estimated chance"} of winning, over ${turns} ${turns === 1 ? "turn" : "turns"}`;
  const legend = players.map(({ name }, place) => html("span", {}, svg("svg", { "aria-hidden": "true" }, trace(place, "0,5 28,5")), html("bdi", {}, name)));
  const frame = { class: "graph", viewBox: "0 0 330 136", role: "img", "aria-label": caption };
  return [html("h2", {}, caption), svg("svg", frame, ...grid, ...traces), html("div", { class: "legend" }, ...legend)];
}

/**
 * Draw one player's loss per decision, and their habits with the costliest moves of each.
 * @param {ReviewedGame} player
 * @param {ReviewedGame[]} others  the same name's other games
 * @param {number[]} rounds  of the game's turns
 * @param {() => void} leave  puts the game away
 */
function playerReview(player, others, rounds, leave) {
  const { name, decisions, habits, exact } = player;
  const inOthers = `In ${counted(others.length, "other game")}`;
  const listed = habits.map(({ habit, count, loss, costliest }, place) => {
    const moves = costliest.map((mistake) => {
      const cost = `Round ${rounds[mistake.turn - 1]} cost ${inLoss(mistake.loss, mistake.exact)}`;
      const told = `, a ${gradeOf(mistake.loss) ?? "trifle"}. ${mistake.position}, and chose to ${mistake.made}. Best: ${mistake.best}. `;
      return html("li", {}, html("b", {}, cost), told, html("i", {}, mistake.reason));
    });
    const heading = html("summary", {}, html("b", {}, HABITS[habit]), `: ${counted(count, "time")}, cost ${inLoss(loss, exact)}`);
    const before = others.length ? html("p", {}, `${inOthers}: ${inLossPerGame(habit, others)} on average.`) : "";
    return html("details", { class: "habit", open: !place }, heading, before, html("ol", {}, ...moves));
  });
  const compared = others.length ? ` ${inOthers}: ${inLossPerDecision(others)}.` : "";
  const summary = `Made ${counted(decisions, "decision")}, and gave up ${inLossPerDecision([player])} on average.${compared}`;
  const click = () => {
    leave();
    practise([...others, player].slice(-GAMES_IN_PROGRESS));
  };
  const last = habits.length ? html("button", { type: "button", class: "practise", click }, "Practise") : html("p", {}, "No move cost anything to speak of.");
  return html("div", { class: "player" }, html("h2", {}, html("bdi", {}, name)), html("p", {}, summary), ...listed, last);
}

/**
 * Draw the review of the game on screen, or say why it is not there.
 * @param {Playing} now
 */
export function drawReview(now) {
  const { review, id } = now.kept;
  const done = reviewsUnderWay.get(sheetOf(now));
  if (!review) {
    const isComing = done !== undefined || adviceStatus?.kind === "loading";
    const why = html("p", {}, "The graph and the costliest moves need the finished advice for these rules.");
    byId("review")?.replaceChildren(...(isComing ? [html("p", {}, "Going through the game…"), html("progress", { value: done ?? false })] : [why]));
    return;
  }
  const others = progressOf(readableGames().filter((game) => game.id !== id));
  const gamesOf = (/** @type {string} */ name) => others.find(([first]) => isSameName(first.name, name)) ?? [];
  const rounds = layoutOf(sheetOf(now)).rounds.filter((_, place) => sheetOf(now).lines[place] && isInGame(sheetOf(now).lines[place]));
  const judgedPlayers = review.players.filter(({ decisions }) => decisions);
  const advised = judgedPlayers.map((player) => playerReview({ ...player, kept: now.kept }, gamesOf(player.name), rounds, now.again));
  const nobody = html("p", {}, "Moves are judged only in turns whose dice were tapped in.");
  byId("review")?.replaceChildren(...chanceGraph(review), ...(advised.length ? advised : [nobody]));
}

/**
 * Store a review with its game, unless that has been changed or deleted while it was being worked out.
 * @param {KeptGame} kept
 * @param {Review} review
 */
function keepReview({ id, entries }, review) {
  const stored = loadGame(id);
  if ("start" in stored && JSON.stringify(stored.entries) === JSON.stringify(entries)) saveGame({ ...stored, review });
}

/**
 * Whether a game belongs in the trend, and has no review to put there: it ended before its rules were solved, say.
 * @param {KeptGame} kept
 */
function lacksReview({ standing, review, entries }) {
  const steps = entries.flatMap((entry) => (entry.kind === "correction" ? entry.steps : [entry]));
  return standing.winners.length > 0 && !review && steps.some(({ kind }) => kind === "move" || kind === "reply");
}

/**
 * Review the kept games that lack it. The start screen has their rules solved for that. A game in play needs the
 * advice itself, so then only the games with its rules get their review.
 */
export async function catchUpReviews() {
  const call = ++catchUps;
  for (const kept of readableGames().filter(lacksReview)) {
    if (!playing) await prepareAdvice(rulesFrom(kept.start.rules), () => {}, kept.start.names.length);
    if (call !== catchUps) return;
    if (kept.id === playing?.kept.id) continue; // `showReview` does that one
    try {
      const review = await reviewOf(kept.start, replayed(kept)[kept.entries.length], () => {});
      if (review) keepReview(kept, review);
      if (review && !playing) drawProgress();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error; // a damaged game says so when it is opened
    }
    if (call !== catchUps) return;
  }
}

/**
 * Work out the review of a game that is over, if it has none, and keep it with the game.
 * @param {Playing} now
 */
export async function showReview(now) {
  const sheet = sheetOf(now);
  if (now.kept.review || reviewsUnderWay.has(sheet)) return;
  const isOnScreen = () => playing === now && gameOf(now) === gameOn(sheet);
  const version = adviceStatus?.version;
  const review = await reviewOf(now.kept.start, sheet, (share) => {
    reviewsUnderWay.set(sheet, share);
    if (isOnScreen()) drawReview(now);
  });
  reviewsUnderWay.delete(sheet);
  if (review && sheetOf(now) === sheet) {
    now.kept.review = review;
    keepReview(now.kept, review);
  }
  if (!isOnScreen()) return;
  drawReview(now);
  if (version !== adviceStatus?.version) showReview(now); // better advice has come meanwhile
}

/**
 * Draw what each of a player's habits has cost in their latest games, and in the last one alone.
 * @param {ReviewedGame[]} games  the earliest first
 */
function habitsLately(games) {
  const rows = byHabit(games.flatMap(({ habits }) => habits)).map(({ habit }) => {
    const costs = [games, games.slice(-1)].map((some) => html("td", {}, inLossPerGame(habit, some)));
    return html("tr", {}, html("th", { scope: "row" }, HABITS[habit]), ...costs);
  });
  if (!rows.length) return [];
  const head = html("tr", {}, html("th", {}, "Cost of each habit"), html("td", {}, "Average"), html("td", {}, "Last game"));
  return [html("table", { class: "rules habits" }, head, ...rows), html("button", { type: "button", class: "practise", click: () => practise(games) }, "Practise")];
}

/**
 * List each name's habits, practices and loss per decision in their latest games.
 * @param {KeptGame[]} games
 */
export function drawProgress(games = readableGames()) {
  const names = progressOf(games).map((played, _, all) => {
    const [latest, { name }] = [played.slice(-GAMES_IN_PROGRESS), played[played.length - 1]];
    const rows = [...latest].reverse().map((game) =>
      html("tr", {}, html("th", { scope: "row" }, inDate(game.kept.began)), html("td", {}, String(game.decisions)), html("td", {}, inLossPerDecision([game]))),
    );
    const head = html("tr", {}, html("th", {}, "Game"), html("td", {}, "Decisions"), html("td", {}, "Loss in each"));
    const summary = html("summary", {}, html("bdi", {}, name), `: ${inLossPerDecision(played)} in ${counted(played.length, "game")}`);
    const table = html("table", { class: "rules" }, head, ...rows);
    return html("details", { open: all.length === 1 }, summary, ...habitsLately(latest), ...practiceTrend(practicesOf(name)), table);
  });
  byId("progress").hidden = !names.length;
  byId("progress-names").replaceChildren(...names);
}
