// The game page: what is selected, and what to ask of the server.

import { ask, byId, prepare, ranked, rulesInWords, showProblem } from "./common.js";
import { computersSelection, drawDice, drawScores, drawSelection } from "./felt.js";
import { graph } from "./graph.js";
import { review } from "./review.js";
import { fillSetup, startGame } from "./setup.js";

const AUTO_PLAY_PAUSE = 1100; // milliseconds

let game = null;
let selection = new Set(); // places in the roll
let busy = false;
let autoPlay;

const tutoring = () => byId("tutor").checked;

/** One request at a time, so that a double click is one move. */
async function attempt(work) {
  if (busy) return;
  busy = true;
  showProblem(null);
  try {
    await work();
  } catch (error) {
    showProblem(error);
  } finally {
    busy = false;
  }
}

function show(next) {
  const moved = next.id !== game?.id || next.step !== game.step;
  const hadFocus = document.activeElement.closest("#felt, #setup");
  game = next;
  localStorage.game = game.id;
  history.replaceState(null, "", `?game=${game.id}`);
  byId("setup").hidden = true;
  byId("game").hidden = false;
  if (moved) {
    selection = computersSelection(game);
    drawDice(game, toggle);
    drawSelection(game, selection);
    byId("hints").replaceChildren();
    byId("game-rules").replaceChildren(...rulesInWords(game.rules));
    byId("review").hidden = true;
    if (hadFocus) (byId("felt").querySelector("button:enabled") ?? byId("new")).focus({ preventScroll: true });
  }
  drawTutor();
  scheduleAutoPlay();
  if (game.winners.length && byId("review").hidden) showReview().catch(showProblem);
}

function drawTutor() {
  const over = game.winners.length > 0;
  const shown = Boolean(game.chances) && tutoring();
  drawScores(game, shown);
  byId("lesson").hidden = !shown;
  byId("chances").hidden = !(shown || (over && game.chances));
  byId("hint").disabled = !shown || !game.roll.length || Boolean(game.computer);
  byId("take-back").disabled = !game.can_take_back;
  byId("verdict").textContent = game.verdict?.text ?? "Each of your moves is checked against perfect play.";
  byId("verdict").className = game.verdict ? (game.verdict.mistake ? "mistake" : "right") : "";
  if (game.chances) byId("graph").replaceChildren(...graph(game.chances, game.players.map((player) => player.name)));
}

/** The game goes on while its table is solved. */
async function fetchChances() {
  const { id } = game;
  await prepare({ game: id });
  const current = await ask(`games/${id}`);
  if (id === game.id && current.step >= game.step && byId("setup").hidden) show(current);
}

async function showReview() {
  if (!game.chances) return fetchChances();
  const { id, step } = game;
  const found = await ask(`games/${id}/review`);
  if (id !== game.id || step !== game.step) return;
  byId("review").replaceChildren(...review(found));
  byId("review").hidden = false;
}

function setTutor(on) {
  localStorage.tutor = byId("tutor").checked = byId("setup-tutor").checked = on;
  if (!game) return;
  drawTutor();
  if (!on || game.chances) return;
  fetchChances().catch((error) => {
    byId("tutor").checked = false;
    showProblem(new Error(`The tutor is off: ${error.message}`));
  });
}

function toggle(place) {
  if (!selection.delete(place)) selection.add(place);
  drawSelection(game, selection);
}

function send(action, content) {
  return attempt(async () => {
    try {
      show(await ask(`games/${game.id}/${action}`, { step: game.step, ...content }));
    } catch (error) {
      if (error.status !== 409 && error.status !== 503) throw error;
      await open(game.id); // 503: the server was restarted, and had to get the computer players ready again
      throw new Error(error.status === 409 ? "that move was not played: the game had moved on elsewhere" : "ready; try again");
    }
  });
}

const move = (then) => send("move", { then, keep: [...selection].map((place) => game.roll[place]) });

function scheduleAutoPlay() {
  clearTimeout(autoPlay);
  if (byId("auto").checked && game.computer) autoPlay = setTimeout(() => move(game.computer.then), AUTO_PLAY_PAUSE);
}

async function open(id) {
  const path = `games/${encodeURIComponent(id)}`;
  const found = await ask(path).catch(async (error) => {
    if (error.status !== 503) throw error;
    await prepare({ game: id });
    return ask(path);
  });
  show(found);
}

function showSetup() {
  clearTimeout(autoPlay);
  byId("game").hidden = true;
  byId("setup").hidden = false;
  byId("cancel").hidden = !game;
  byId("rules").focus();
}

function onKey(event) {
  if (byId("game").hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  byId({ r: "roll", d: "done", h: "hint" }[event.key.toLowerCase()])?.click();
  const face = Number(event.code.match(/^(?:Digit|Numpad)([1-6])$/)?.[1]);
  const place = game.roll.findIndex((shown, place) => shown === face && selection.has(place) === event.shiftKey);
  if (place >= 0 && !game.computer) toggle(place);
}

const on = (id, event, handler) => byId(id).addEventListener(event, handler);
on("roll", "click", () => move("roll"));
on("done", "click", () => move("bank"));
on("take-back", "click", () => send("take-back"));
on("hint", "click", () =>
  attempt(async () => {
    byId("hints").replaceChildren(...ranked(await ask(`games/${game.id}/hint`)));
    byId("hints").firstChild.scrollIntoView({ block: "nearest" });
  }),
);
on("new", "click", showSetup);
on("cancel", "click", () => show(game));
on("tutor", "change", (event) => setTutor(event.target.checked));
on("auto", "change", (event) => {
  localStorage.auto = event.target.checked;
  scheduleAutoPlay();
});
on("setup", "submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    show(await startGame());
    setTutor(byId("setup-tutor").checked);
  });
});
document.addEventListener("keydown", onKey);

byId("auto").checked = localStorage.auto === "true";
setTutor(localStorage.tutor !== "false");
attempt(async () => {
  await fillSetup();
  const linked = new URLSearchParams(location.search).get("game");
  const id = linked ?? localStorage.game;
  try {
    if (id) await open(id);
  } catch (error) {
    if (linked || error.status !== 404) throw error;
  } finally {
    if (game) setTutor(tutoring());
    else showSetup();
  }
});
