// Start the page, and go between the start screen and a game.
import { gameToOpen } from "./game/backup.js";
import { keepHighScore } from "./game/high-scores.js";
import { dropOldPositions, GAME_PREFIX, keptGames, loadGame, newKeptGame, replayed, saveGame } from "./game/keeping.js";
import { splitReleasedGames } from "./game/migrate.js";
import { gameOfRecord } from "./game/record-reading.js";
import { storedDraft } from "./rules/start/entries.js";
import { setupAfter } from "./rules/start/next-game.js";
import { checkedSetup, dropDraft, followLink, showStartScreen } from "./rules/start/start.js";
import { byId } from "./shared/elements.js";
import { storageKey, storedNames } from "./shared/storage.js";
import { Refusal } from "./shared/words.js";
import { SITE } from "./solver-data.js";
import { askToKeepStorage, drawStorageNote, keepOffline } from "./views/device.js";
import { showNotice, wireDialogs } from "./views/dialogs.js";
import { drawEarlierGames, wireFiles } from "./views/earlier-games.js";
import { closeGame, openGame, playing, wirePlay } from "./views/play.js";
import { catchUpReviews } from "./views/review-view.js";
import { rollDice } from "./views/rolling.js";
import { drawServerGames, openServerGame } from "./views/server-games.js";
import { wireTaps } from "./views/taps.js";
/** @import { ClosedGame, KeptGame } from "./game/keeping.js" */
/** @import { NewGame } from "./rules/start/setup.js" */

const NOT_KEPT = "This browser is not keeping the game, so a reload would lose it. If its storage is full, delete some earlier games.";

/** What this tab shows is noted under this key of its own session, so that each tab keeps its game. */
const TAB_KEY = storageKey("tab");

/** @type {KeptGame | null} The game that this tab has on screen, or had last. */
let tabGame = null;

/** @param {string} id  of the game on screen; empty for the start screen */
function noteOnScreen(id) {
  try {
    sessionStorage.setItem(TAB_KEY, id);
  } catch {
    // Storage is switched off, which `save` reports.
  }
}

/** Read what `noteOnScreen` noted: null in a new tab. */
function lastOnScreen() {
  try {
    return sessionStorage.getItem(TAB_KEY);
  } catch {
    return null;
  }
}

/**
 * Store a game, and say whether that worked.
 * @param {KeptGame} kept
 */
function save(kept) {
  const isKept = saveGame(kept) && keepHighScore(kept);
  if (!isKept || byId("notice").textContent === NOT_KEPT) showNotice(isKept ? "" : NOT_KEPT);
  return isKept;
}

/** Find the game that a new one takes after: this tab's, or else the latest. */
function lastGame() {
  return tabGame ?? keptGames().find((game) => "start" in game);
}

/** Show the start screen's frame, with the kept games. */
function enterStartScreen() {
  closeGame();
  noteOnScreen("");
  document.body.dataset.screen = "setup";
  drawEarlierGames(resumeGame);
  if (SITE.served) drawServerGames(openRecord);
  drawStorageNote();
  scrollTo(0, 0);
}

function newGame() {
  const last = lastGame();
  enterStartScreen();
  showStartScreen({ last: last ?? null, start: startGame });
  catchUpReviews();
}

/**
 * Put a kept game on screen, or else the start screen with the reason.
 * @param {KeptGame | ClosedGame} kept
 */
function showGame(kept) {
  try {
    if ("fault" in kept) throw new Refusal(kept.fault);
    const sheets = replayed(kept);
    tabGame = kept;
    noteOnScreen(kept.id);
    document.body.dataset.screen = "play";
    scrollTo(0, 0);
    openGame({ kept, sheets, save: () => save(kept), again: newGame, againAlone: () => playAgainAlone(kept) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    newGame();
    showNotice(error.message);
  }
}

/**
 * Put a game on screen because the player chose it, which makes it the one that a new tab opens.
 * @param {KeptGame | ClosedGame} kept
 */
function chooseGame(kept) {
  showNotice("");
  showGame(kept);
  if (playing?.kept !== kept) return;
  playing.kept.opened = Date.now();
  playing.save();
}

/** @param {string} id */
function resumeGame(id) {
  const kept = loadGame(id);
  if ("start" in kept) dropDraft();
  chooseGame(kept);
}

/**
 * Put a saved game on screen, or throw a `Refusal`. What the player is told about it stays until their next tap.
 * @param {string} text  of its file
 * @param {string[]} told  sentences, besides those about the file
 */
function openRecord(text, ...told) {
  const { kept, notes } = gameOfRecord(text);
  dropDraft();
  chooseGame(gameToOpen(kept));
  if (!byId("notice").hidden) return; // a fault matters more
  showNotice([...told, ...notes].join(" "));
  byId("notice").className = "news";
  const dismiss = () => {
    showNotice("");
    byId("notice").className = "";
  };
  addEventListener("click", dismiss, { capture: true, once: true });
}

/**
 * Start a game. Whoever entered totals in the last one does so again, and its switches stay as they were.
 * @param {NewGame} start
 */
function startGame(start) {
  const [kept, last] = [newKeptGame(start), lastGame()];
  if (last && !start.isLink) {
    const { ids, names } = last.standing;
    kept.byTotal = kept.standing.ids.filter((id) => last.byTotal.includes(ids[names.indexOf(start.names[id])]));
    Object.assign(kept, { hidesAdvice: last.hidesAdvice, tutor: last.tutor, autoPlay: last.autoPlay });
  }
  if (start.roll) kept.byTotal = kept.byTotal.filter((id) => id !== start.mover);
  chooseGame(kept);
  if (start.rollsDice && !start.offer) requestAnimationFrame(() => setTimeout(rollDice)); // once the felt is on screen
  if (start.isLink) dropOldPositions();
  else askToKeepStorage();
}

/**
 * Start a game like one that was played alone, against the player's record. If that takes an answer, show the start screen.
 * @param {KeptGame} last
 */
async function playAgainAlone(last) {
  const { game } = await checkedSetup(setupAfter(last));
  if (playing?.kept !== last) return;
  if (game) startGame(game);
  else newGame();
}

/** Go back from the start screen to this tab's game, or else to the latest. */
function goBack() {
  const ids = keptGames().map(({ id }) => id);
  if (ids.length) resumeGame(ids.find((id) => id === tabGame?.id) ?? ids[0]);
}

/** Show what this tab was showing. A new tab shows the latest game, unless the start screen was left half filled in. */
function restoreScreen() {
  const noted = lastOnScreen();
  const id = noted ?? (storedDraft() ? "" : keptGames()[0]?.id);
  if (id && storedNames().includes(GAME_PREFIX + id)) showGame(loadGame(id));
  else newGame();
}

/** Open the position, the rules or the server's game in the address, and say whether it had any. A game is then kept like any other. */
function openLink() {
  const address = new URL(location.href);
  const query = new URLSearchParams(address.search);
  if (!address.search) return false;
  address.search = "";
  history.replaceState(null, "", address); // the whole address, since a path that begins with // would name a host
  const serverGame = query.get("game");
  if (SITE.served && serverGame) {
    newGame();
    openServerGame(serverGame, openRecord);
    return true;
  }
  const noted = lastOnScreen();
  enterStartScreen();
  if (followLink(query, startGame)) return true;
  noteOnScreen(noted ?? keptGames()[0]?.id ?? "");
  return false;
}

/**
 * Follow what another tab has stored: a move in this tab's game, or a change to the list of games.
 * @param {StorageEvent} event
 */
function followOtherTab({ key, newValue }) {
  if (!key?.startsWith(storageKey(GAME_PREFIX))) return;
  if (!playing) {
    drawEarlierGames(resumeGame);
  } else if (key === storageKey(GAME_PREFIX + playing.kept.id) && newValue !== null) {
    closeGame();
    showGame(loadGame(key.slice(storageKey(GAME_PREFIX).length)));
  }
}

byId("new-game").onclick = newGame;
byId("back").onclick = goBack;
wireTaps();
wireDialogs();
wirePlay();
wireFiles(newGame, openRecord);
const isReleasedRead = splitReleasedGames();
if (!openLink()) restoreScreen();
if (!isReleasedRead && !playing) showNotice("The games that an earlier version of this page kept cannot be read. They are left as they are.");
addEventListener("storage", followOtherTab);
addEventListener("pageshow", (event) => event.persisted && restoreScreen());
if (!SITE.served) keepOffline(() => !playing || save(playing.kept));
