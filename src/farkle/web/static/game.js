// The game page: which screen is shown, what is selected, and what to ask of the server.

import { byId } from "./companion/static/shared/elements.js";
import { Activity } from "./activity.js";
import { isSignOf } from "./dice.js";
import { chosenKeep, computersSelection, drawDice, drawScores, drawSelection } from "./felt.js";
import { graph } from "./graph.js";
import { showProblem } from "./notices.js";
import { guardPresses, pausePresses } from "./presses.js";
import { review } from "./review.js";
import { knownGames, listGames, rememberGame } from "./saved.js";
import { Silence, ask, askWhenReady, hasStatus } from "./server.js";
import { fillSetup, startGame } from "./setup.js";
import { ranked, rulesExplained } from "./tables.js";

const AUTO_PLAY_PAUSE = 1100; // milliseconds

let game = null; // the one that was shown last
let selection = new Set(); // places in the roll
let autoPlay;

const actions = new Activity(byId("preparing"), () => byId("game").hidden && byId("lobby").hidden && go("?new"));
// The tutor's table and the review, which the game does not wait for.
const studies = new Activity(byId("studying"), () => (byId("tutor").checked &&= lacksReview()));

const tutoring = () => byId("tutor").checked;
const pathOf = (id) => `games/${encodeURIComponent(id)}`;
const reveal = (node) => node.scrollIntoView({ block: "nearest" });

/** Do what the player asked for, in place of whatever they asked for before. */
function act(work) {
  clearTimeout(autoPlay);
  showProblem(null);
  return actions.run(work);
}

function show(next) {
  const moved = next.id !== game?.id || next.step !== game.step;
  const hadFocus = document.activeElement.closest("#felt, #setup");
  game = next;
  rememberGame(game.id);
  history.replaceState(null, "", `?game=${game.id}`);
  byId("lobby").hidden = true;
  byId("game").hidden = false;
  byId("game").classList.toggle("over", game.winners.length > 0);
  if (moved) {
    selection = computersSelection(game);
    drawDice(game, toggle);
    drawSelection(game, selection);
    byId("hints").replaceChildren();
    byId("game-rules").replaceChildren(...rulesExplained(game.rules));
    byId("review").hidden = true;
    if (hadFocus) (byId("felt").querySelector("button:enabled") ?? byId("new")).focus({ preventScroll: true });
  }
  drawTutor();
  scheduleAutoPlay();
  study();
}

/** Show a game in answer to the player, with the dice and the verdict in view. */
function answerWith(next) {
  pausePresses();
  show(next);
  for (const id of ["scores", "felt", "verdict-about", "verdict"]) reveal(byId(id)); // if not all fit, the last do
}

function drawTutor() {
  const over = game.winners.length > 0;
  const shown = Boolean(game.chances) && tutoring();
  drawScores(game, shown);
  byId("lesson").hidden = !shown;
  byId("chances").hidden = !(shown || (over && game.chances));
  byId("hint").disabled = !shown || !(game.roll.length || game.offer) || Boolean(game.computer);
  byId("take-back").disabled = !game.can_take_back;
  byId("verdict-about").textContent = game.verdict?.about ?? "";
  byId("verdict").textContent = game.verdict?.text ?? `The tutor checks each of your moves against ${game.exact ? "" : "an estimate of "}perfect play.`;
  byId("verdict").className = game.verdict ? (game.verdict.mistake ? "mistake" : "right") : "";
  if (game.chances) byId("graph").replaceChildren(...graph(game.chances, game.players.map((player) => player.name), game.exact));
}

const revealReview = () => reveal(byId("review").querySelector("h3"));
const lacksReview = () => game.winners.length > 0 && byId("review").hidden;
const lacksStudy = () => lacksReview() || (tutoring() && !game.chances);

/** Fetch what the game lacks for want of a table: its chances, and at its end the review. */
function study() {
  if (!lacksStudy()) return studies.stop();
  if (studies.busy) return;
  studies.run(async (task) => {
    try {
      while (lacksStudy()) await studyOnce(task);
    } catch (error) {
      if (error instanceof Silence || task.signal.aborted) throw error;
      if (lacksReview()) throw new Error(`there is no review: ${error.message}`, { cause: error });
      byId("tutor").checked = false;
      throw new Error(`the tutor is off: ${error.message}`, { cause: error });
    }
  });
}

async function studyOnce(task) {
  const { id, step } = game;
  const found = await askWhenReady(`${pathOf(id)}/review`, null, [{ game: id }], task);
  const current = await ask(pathOf(id), null, task);
  if (current.step === step && game.step === step && lacksReview()) {
    byId("review").replaceChildren(...review(found));
    byId("review").hidden = false;
    revealReview();
  }
  if (current.step >= game.step) show(current);
}

function setTutor(on) {
  localStorage.tutor = byId("tutor").checked = byId("setup-tutor").checked = on;
  if (byId("game").hidden) return;
  drawTutor();
  study();
}

function toggle(place) {
  if (!selection.delete(place)) selection.add(place);
  drawSelection(game, selection);
}

const forPlayers = (id) => [{ game: id, strategy: null }];
const fetchGame = (id, task) => askWhenReady(pathOf(id), null, forPlayers(id), task);

/** Act on the game as it is on screen. If the server's has moved on, in another tab or by a lost reply, show that. */
function actOnGame(work) {
  const { id, step } = game;
  return act(async (task) => {
    try {
      await work(id, step, task);
    } catch (error) {
      if (!(error instanceof Silence) && !hasStatus(error, 409)) throw error;
      const current = await fetchGame(id, task);
      if (current.step === step) throw error instanceof Silence ? new Silence("no answer came, and the game has not moved on") : error;
      answerWith(current);
      if (hasStatus(error, 409)) throw new Error("the game had already moved on. This is where it stands.", { cause: error });
    }
  });
}

/** Send an action. `content` gives what goes with it, and is asked anew if the player tries again. */
function send(action, content = () => ({}), answer = answerWith) {
  actOnGame(async (id, step, task) => {
    answer(await askWhenReady(`${pathOf(id)}/${action}`, { step, ...content() }, forPlayers(id), task));
  });
}

function hint() {
  actOnGame(async (id, step, task) => {
    const advice = await askWhenReady(`${pathOf(id)}/hint?step=${step}`, null, [{ game: id }], task);
    byId("hints").replaceChildren(...ranked(advice));
    reveal(byId("hints").firstChild);
  });
}

const move = (then) => send("move", () => ({ then, keep: chosenKeep(game, selection) }));

function scheduleAutoPlay() {
  clearTimeout(autoPlay);
  if (!byId("auto").checked || !game.computer || game.read_only || document.hidden) return;
  // Nobody pressed anything, so the page neither scrolls nor turns deaf.
  autoPlay = setTimeout(() => send("move", () => game.computer, show), AUTO_PLAY_PAUSE);
}

async function showSetup(task) {
  await fillSetup(task);
  byId("game").hidden = true;
  byId("lobby").hidden = false;
  byId("cancel").hidden = !game;
  scrollTo(0, 0);
  byId("rules").focus();
  const older = (skip) => act((next) => listGames(next, skip, older));
  await listGames(task, 0, older);
}

/** Show what the address names: a game, the set-up, or else the game that was played last. */
function followAddress() {
  const query = new URLSearchParams(location.search);
  const linked = query.get("game");
  const id = linked ?? (query.has("new") ? null : knownGames()[0]);
  studies.stop();
  act(async (task) => {
    if (!id) return showSetup(task);
    try {
      show(await fetchGame(id, task));
    } catch (error) {
      if (error instanceof Silence || task.signal.aborted) throw error;
      await showSetup(task);
      if (linked || !hasStatus(error, 404)) throw error;
    }
  });
}

function go(address) {
  history.pushState(null, "", address);
  followAddress();
}

/** Catch up with what happened while the page was in the background, or in the back/forward cache. */
function onVisibilityChange() {
  if (document.hidden) clearTimeout(autoPlay);
  else if (!actions.busy && !byId("game").hidden) followAddress();
}

function onKey(event) {
  if (byId("game").hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  byId({ r: "roll", d: "done", h: "hint" }[event.key.toLowerCase()])?.click();
  const sign = event.code.match(/^(?:Digit|Numpad)([1-6])$/)?.[1] ?? event.key.toLowerCase();
  const place = game.roll.findIndex((mark, place) => isSignOf(sign, mark) && selection.has(place) === event.shiftKey);
  if (place >= 0 && !game.computer && !game.read_only) toggle(place);
}

const on = (id, event, handler) => byId(id).addEventListener(event, handler);
const onPress = (id, handler) =>
  on(id, "click", () => {
    pausePresses();
    handler();
  });
onPress("roll", () => move("roll"));
onPress("done", () => (game.offer ? send("move", () => ({ then: "roll", take_offer: true })) : move("bank")));
onPress("take-back", () => send("take-back"));
onPress("new", () => go("?new"));
onPress("cancel", () => go(`?game=${game.id}`));
on("put-back", "change", () => drawSelection(game, selection));
on("hint", "click", hint);
on("show-review", "click", () => (lacksReview() ? study() : revealReview()));
for (const id of ["tutor", "setup-tutor"]) on(id, "change", (event) => setTutor(event.target.checked));
on("auto", "change", (event) => {
  localStorage.auto = event.target.checked;
  if (!event.target.checked || !actions.busy) scheduleAutoPlay();
});
on("setup", "submit", (event) => {
  event.preventDefault();
  pausePresses();
  act(async (task) => {
    const started = await startGame(task);
    if (!started) return;
    setTutor(byId("setup-tutor").checked);
    scrollTo(0, 0);
    answerWith(started);
  });
});
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", onVisibilityChange);
addEventListener("popstate", followAddress);
addEventListener("pageshow", (event) => event.persisted && followAddress());

guardPresses();
byId("auto").checked = localStorage.auto === "true";
setTutor(localStorage.tutor !== "false");
followAddress();
