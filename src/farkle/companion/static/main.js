// Start the page, and go between the setup form and a game.
"use strict";

const GAMES_KEPT = 20;

/** @type {Kept} */
let everything = { format: FORMAT, games: [], setup: null };

/** Whether the storage holds something that cannot be read. It is left alone until a game is started. */
let isStorageUnreadable = false;

/** Counts them, so that a game whose rules come late does not replace a later screen. */
let screensShown = 0;

/** @param {string} sentence  empty for none */
function showNotice(sentence) {
  byId("notice").hidden = !sentence;
  byId("notice").textContent = sentence;
}

function save() {
  if (isStorageUnreadable || saveKept(everything)) return;
  showNotice("This browser is not keeping the game, so a reload would lose it.");
}

/**
 * Make a setup with the players, the rules and the dice of the last game, if there was one.
 * @returns {Setup}
 */
function nextSetup() {
  const last = everything.games[0]?.setup;
  const rules = (last && rulesNamed(last.rules)) ?? OFFER.rules[0];
  const setup = blankSetup(rules.name, last?.players.map(({ name }) => name) ?? ["", ""]);
  if (!last?.isChanged || !rulesNamed(last.rules)) return setup;
  const sets = structuredClone(last.sets);
  if (last.underWay && last.starter === "1" && last.players.length === 2) sets.reverse(); // each keeps their own
  return { ...setup, isChanged: true, sets, target: last.target };
}

/**
 * Open the setup form.
 * @param {Setup} setup
 * @param {boolean} marksFaults  from the start, as for a link; otherwise only once the form has been sent
 */
function showSetup(setup, marksFaults) {
  const check = () => drawFaults(marksFaults ? readSetup(setup, rulesOf(setup)).faults : new Map());
  /** Start the game once its rules are here, or mark what is wrong. A setup that has changed meanwhile is left alone. */
  async function send() {
    const entered = JSON.stringify(setup);
    const refused = await fetchRules(setup);
    if (everything.setup !== setup || JSON.stringify(setup) !== entered || startGame(setup)) return;
    drawFaults(new Map([...readSetup(setup, rulesOf(setup)).faults, ...refused]));
    showFirstFault();
  }
  screensShown++;
  closeGame();
  rememberChosenSets(setup);
  everything.setup = setup;
  document.body.dataset.screen = "setup";
  drawSetup(setup, () => {
    check();
    save();
  });
  byId("back").hidden = !everything.games.length;
  drawEarlierGames(everything.games, resumeGame);
  check();
  byId("setup").onsubmit = (event) => {
    event.preventDefault();
    marksFaults = true;
    send();
  };
  if (marksFaults) showFirstFault();
  if (marksFaults && !rulesOf(setup) && !isStorageUnreadable) send();
}

function newGame() {
  showSetup(nextSetup(), false);
  save();
}

/**
 * Put a kept game on screen, or else the setup form with the reason.
 * @param {KeptGame} kept
 */
async function showGame(kept) {
  const turn = ++screensShown;
  try {
    if (kept.setup.isChanged && !rulesOf(kept.setup)) {
      closeGame();
      delete document.body.dataset.screen;
      const [refused] = (await fetchRules(kept.setup)).values();
      if (turn !== screensShown) return;
      if (refused) throw new Refusal(refused);
    }
    const games = replayed(kept);
    everything.setup = null;
    document.body.dataset.screen = "play";
    scrollTo(0, 0);
    openGame({ kept, games, save, again: newGame });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showSetup(everything.setup ?? nextSetup(), false);
    showNotice(error.message);
    scrollTo(0, 0);
  }
}

/** @param {number} place  among the kept games */
function resumeGame(place) {
  everything.games.unshift(...everything.games.splice(place, 1));
  everything.setup = null;
  showNotice("");
  showGame(everything.games[0]);
  save();
}

/**
 * Start a game if its setup has no fault, and say whether it did. The game before it is kept.
 * @param {Setup} setup
 */
function startGame(setup) {
  const { game, roll } = readSetup(setup, rulesOf(setup));
  if (!game) return false;
  const kept = { rulesId: game.rules.id, setup, steps: [], roll, total: "", byTotal: game.names.map(() => false) };
  everything.games.unshift(kept);
  if (everything.games.length > GAMES_KEPT) {
    // Positions that were only looked at go first, so that links cannot push a real game out.
    const unplayed = everything.games.findLastIndex(({ steps }, place) => place > 0 && !steps.length);
    everything.games.splice(unplayed, 1); // with -1, the oldest
  }
  isStorageUnreadable = false;
  resumeGame(0);
  return true;
}

/** Read the storage, and show what it was showing. */
function restore() {
  try {
    everything = loadKept() ?? { format: FORMAT, games: [], setup: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    isStorageUnreadable = true;
    showNotice(error.message);
  }
  if (everything.setup || !everything.games.length) showSetup(everything.setup ?? nextSetup(), false);
  else showGame(everything.games[0]);
}

/** Open the position in the address, if there is one. From then on it is a kept game like any other. */
function followLink() {
  const setup = setupOfLink(new URLSearchParams(location.search));
  if (!setup) return;
  history.replaceState(null, "", location.pathname);
  if (!isStorageUnreadable && startGame(setup)) return;
  showSetup(setup, true);
  save();
}

/** Have an export kept for use offline, and move to a newer one when it has arrived. */
async function keepOffline() {
  if (OFFER.served || !("serviceWorker" in navigator) || location.protocol === "file:") return;
  let isKept = navigator.serviceWorker.controller !== null;
  navigator.serviceWorker.addEventListener("controllerchange", () => {
    if (isKept && !isStorageUnreadable && !saveKept(everything)) return; // a reload would lose the game
    if (isKept) location.reload();
    isKept = true;
  });
  navigator.serviceWorker.ready.then(() => (byId("offline").hidden = false));
  try {
    const registration = await navigator.serviceWorker.register("service-worker.js", { updateViaCache: "none" });
    await registration.update();
  } catch {
    // Offline, or the browser keeps nothing. Either way this visit goes on as it is.
  }
}

byId("game-page").hidden = !OFFER.served;
byId("new-game").onclick = newGame;
byId("back").onclick = () => resumeGame(0);
if (OFFER.served) suggestDice();
wirePlay();
restore();
followLink();
addEventListener("storage", (event) => event.key === STORAGE_KEY && restore()); // from another tab
addEventListener("pageshow", (event) => event.persisted && restore());
keepOffline();
