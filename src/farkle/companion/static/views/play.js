// Run the game that is in play: take its taps, and keep the advice in step with them.
/* exported openGame, closeGame, wirePlay */
"use strict";

/**
 * @typedef {object} Playing
 * @property {KeptGame} kept
 * @property {Game[]} games  at the start and after each step
 * @property {() => void} save
 * @property {() => void} again  sets up the next game
 */

const QUICK_POINTS = [50, 100, 500, 1000];

/** @type {Playing | null} */
let playing = null;

/**
 * @typedef {object} Question
 * @property {Game} game
 * @property {string} roll  a whole one, or none
 * @property {Answer | null} answer
 * @property {boolean} settled  false while the answer is being worked out; without a table there is none
 */

/** @type {Question | null} What is on screen. */
let question = null;

/** @type {Set<string>} The ids of the tables that are on their way. */
const tablesComing = new Set();

/** @param {Playing} now */
function gameOf({ games }) {
  return games[games.length - 1];
}

/**
 * Say how the table is coming on, or why it is not.
 * @param {(Node | string)[]} content
 */
function showTableStatus(...content) {
  byId("table-status").hidden = !content.length;
  byId("table-status").replaceChildren(...content);
}

/**
 * Get the table for a game's advice. The score can be kept meanwhile.
 * @param {Rules} rules
 */
async function getTable(rules) {
  const isWanted = () => playing !== null && gameOf(playing).rules.id === rules.id;
  if (TABLES.has(rules.id) || tablesComing.has(rules.id)) return;
  tablesComing.add(rules.id);
  try {
    await fetchTable(rules, ({ message, progress }) => {
      if (isWanted()) showTableStatus(`${message}. Advice follows.`, html("progress", { value: progress ?? false }));
      return isWanted();
    });
    if (isWanted()) showTableStatus();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const retry = html("button", { type: "button", click: () => getTable(rules) }, "Try again");
    if (isWanted()) showTableStatus(error.message, retry);
  } finally {
    tablesComing.delete(rules.id);
  }
  if (!isWanted() || !TABLES.has(rules.id)) return;
  question = null;
  drawGame();
}

/**
 * Answer the question on screen, then think ahead. All of it stops once the question changes.
 * @param {Question} asked
 */
async function think(asked) {
  const isWanted = () => question === asked;
  const state = stateOf(asked.game);
  const table = TABLES.get(state.rules.id);
  if (state.rules.serverTables.includes(state.seats.length)) asked.answer = await answerFromServer(state, asked.roll);
  const fromServer = asked.answer !== null;
  if (table && !fromServer) asked.answer = await inSlices(answer(table, state, asked.roll), isWanted);
  if (!isWanted() || !playing) return;
  asked.settled = true;
  drawAnswer(playing);
  if (fromServer) return;
  if (!table) {
    await getTable(state.rules);
  } else if (!asked.roll) {
    await new Promise((resume) => setTimeout(resume)); // so that the answer is seen first
    await inSlices(thinkAhead(table, state), isWanted);
  }
}

/**
 * Draw all that depends on the answer.
 * @param {Playing} now
 */
function drawAnswer(now) {
  const game = gameOf(now);
  const { roll, byTotal } = now.kept;
  const known = question?.answer ?? null;
  const [set, dice] = [diceOf(game), diceToTap(game)];
  drawScores(game, known);
  if (game.winners.length) {
    drawResult(game, now.again);
  } else if (byTotal[game.mover]) {
    byId("advice").replaceChildren();
  } else if (game.offer) {
    if (question?.settled) drawReplies(game, known, playStep);
    else drawHint("Working it out…");
  } else if (!roll) {
    const more = dice === 1 ? "Then tap it below." : `Then tap each one below${isMixed(set) ? ", in the order of the names" : ""}.`;
    drawHint(`Roll ${inDice(dice)}`, html("p", {}, more));
  } else if (!isWhole(set, game.hand, roll)) {
    drawHint(`Tap ${dice - roll.replaceAll(UNTAPPED, "").length} more`, html("p", {}, "Wrong die? Tap it to take it back."));
  } else if (!holdsOf(stateOf(game), roll).length) {
    const pass = html("button", { type: "button", class: "primary", click: () => playStep({ kind: "farkle", roll }) }, "Pass the dice");
    drawHint(scoringHolds(game.rules, set, game.hand, roll).length ? "Farkle! That passes the target." : "Farkle! Nothing scores.", pass);
  } else if (question?.settled) {
    drawMoves(game, roll, known, playStep);
  } else {
    drawHint("Working it out…");
  }
}

/** Draw the game. An answer is dropped the moment that its game or its dice change. */
function drawGame() {
  if (!playing) return;
  const { kept } = playing;
  const game = gameOf(playing);
  const over = game.winners.length > 0;
  const byTotal = Boolean(kept.byTotal[game.mover]) && !over;
  byId("play").dataset.entry = over ? "none" : byTotal ? "total" : "dice";
  byId("switch").textContent = byTotal ? "Tap the dice" : "Enter a total";
  byId("total-note").hidden = !game.rules.straight && !game.rules.groups.some((group) => group.wins);
  inputById("undo").disabled = !kept.steps.length && !kept.roll && !kept.total;
  inputById("total").value = kept.total;
  showTotalFault("");
  drawTurn(game);
  drawTray(game, kept.roll, takeDieBack);
  const roll = isWhole(diceOf(game), game.hand, kept.roll) ? kept.roll : "";
  const isNew = question?.game !== game || question.roll !== roll;
  if (isNew) question = { game, roll, answer: null, settled: false };
  drawAnswer(playing);
  if (isNew && question && !over) think(question);
}

/** Keep a change, and show it. */
function commit() {
  playing?.save();
  drawGame();
}

/**
 * Put a sign at a place in the roll.
 * @param {Playing} now
 * @param {number} place
 * @param {string} sign
 */
function setSign({ kept }, place, sign) {
  kept.roll = (kept.roll.slice(0, place) + sign + kept.roll.slice(place + 1)).replace(new RegExp(`${UNTAPPED}+$`), "");
  commit();
}

/**
 * Have the next die of the roll show a face, if it has that face.
 * @param {string} face
 */
function tapDie(face) {
  if (!playing) return;
  const game = gameOf(playing);
  const [set, place] = [diceOf(game), nextPlace(playing.kept.roll)];
  if (place >= diceToTap(game)) return;
  const kind = set.hands[game.hand - 1].kinds[place];
  if (canShow(set, kind, face)) setSign(playing, place, signOf(set, kind, face));
}

/**
 * Take a die out of the roll. Where the dice differ, the others stay in their places.
 * @param {number} place
 */
function takeDieBack(place) {
  if (playing && place >= 0) setSign(playing, place, isMixed(diceOf(gameOf(playing))) ? UNTAPPED : "");
}

/**
 * Play a step. Throws a `Refusal`, and changes nothing, if the rules forbid it.
 * @param {Step} step
 */
function playStep(step) {
  if (!playing) return;
  playing.games.push(afterStep(gameOf(playing), step));
  playing.kept.steps.push(step);
  Object.assign(playing.kept, { roll: "", total: "" });
  for (const box of byId("dice-left").querySelectorAll("input")) box.checked = false;
  commit();
}

/** Clear what has been entered for this roll. If there is nothing, go back to just before the last step. */
function undo() {
  if (!playing) return;
  const { kept, games } = playing;
  const step = kept.roll || kept.total ? undefined : kept.steps.pop();
  Object.assign(kept, { roll: "", total: "" });
  if (step) {
    games.pop();
    if (step.kind === "total") kept.total = inPoints(step.points);
    else if (step.kind !== "reply") kept.roll = step.roll;
    if (kept.total || kept.roll || step.kind === "reply") kept.byTotal[gameOf(playing).mover] = step.kind === "total";
  }
  commit();
}

/** @param {string} sentence  empty for no fault */
function showTotalFault(sentence) {
  byId("total-fault").textContent = sentence;
  byId("total").setAttribute("aria-invalid", String(Boolean(sentence)));
}

/**
 * Read the typed total and act on it, or mark what is wrong with it.
 * @param {(points: number, now: Playing) => void} act
 */
function withTotal(act) {
  if (!playing) return;
  try {
    act(readPoints(gameOf(playing).rules, playing.kept.total), playing);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showTotalFault(error.message);
  }
}

/**
 * Add to the typed total, or to the points set aside if none is typed.
 * @param {number} more
 */
function addToTotal(more) {
  withTotal((points, now) => {
    now.kept.total = inPoints((points || gameOf(now).turn) + more);
    commit();
  });
}

/** Switch the mover between tapping dice and entering totals. The choice holds for their later turns. */
function switchEntry() {
  if (!playing) return;
  const { mover } = gameOf(playing);
  playing.kept.byTotal[mover] = !playing.kept.byTotal[mover];
  Object.assign(playing.kept, { roll: "", total: "" });
  commit();
}

/**
 * Take the digits and J as dice, Backspace as taking the last one back, and Enter as the best move.
 * @param {KeyboardEvent} event
 */
function pressKey(event) {
  if (!playing || byId("play").dataset.entry !== "dice" || byId("menu").hasAttribute("open")) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (/^[1-6j]$/i.test(event.key)) tapDie(event.key.toLowerCase());
  if (event.key === "Backspace") takeDieBack(playing.kept.roll.length - 1);
  if (event.key === "Enter" && event.target === document.body) byId("advice").querySelector("button")?.click();
}

/** Show the rules, the turns so far and a link to the position. */
function openMenu() {
  if (!playing) return;
  const game = gameOf(playing);
  byId("menu-rules-name").textContent = game.rules.name + (game.rules.isChanged ? " (changed)" : "");
  byId("menu-rules").replaceChildren(...rulesInWords(game.rules));
  byId("link-field").hidden = game.winners.length > 0;
  inputById("link").value = new URL(`?${linkTo(stateOf(game), playing.kept.roll)}`, location.href).href;
  drawHistory(playing.games);
  /** @type {HTMLDialogElement} */ (byId("menu")).showModal();
}

/** Make the game's fixed buttons work. */
function wirePlay() {
  const faces = [..."123456"].map((face) =>
    html("button", { type: "button", "aria-label": `Add a ${face}`, click: () => tapDie(face) }, die(face)),
  );
  byId("faces").replaceChildren(...faces);
  const quick = QUICK_POINTS.map((more) => html("button", { type: "button", click: () => addToTotal(more) }, `+${inPoints(more)}`));
  byId("quick").replaceChildren(...quick);
  byId("total").oninput = () => {
    if (playing) playing.kept.total = inputById("total").value;
    commit();
  };
  byId("total-form").onsubmit = (event) => {
    event.preventDefault();
    withTotal((points, now) => playStep({ kind: "total", points, hand: handTicked(diceOf(gameOf(now))) }));
  };
  byId("farkle").onclick = (event) => {
    // The second half of a double tap would end the next player's turn too.
    if (event.detail < 2) playStep({ kind: "farkle", roll: "" });
  };
  byId("switch").onclick = switchEntry;
  byId("undo").onclick = undo;
  byId("open-menu").onclick = openMenu;
  byId("link").onfocus = () => inputById("link").select();
  addEventListener("keydown", pressKey);
}

/**
 * Put a game on screen.
 * @param {Playing} opened
 */
function openGame(opened) {
  playing = opened;
  showTableStatus();
  drawBankButtons(gameOf(opened).rules, (hand) => withTotal((points) => playStep({ kind: "total", points, hand })));
  drawGame();
}

function closeGame() {
  playing = null;
  question = null;
  /** @type {HTMLDialogElement} */ (byId("menu")).close();
}
