// Do the actions of random_actions.js by calling what the page's buttons call. It draws nothing.
/* exported hands, drawGame, untickDiceLeft */
/* global playing:writable, drawGame:writable, untickDiceLeft:writable, sheetOf, gameOn, gameOf, playStep, enter, undo, redo, beginCorrection,
   checkTotal, checkSeating, isInGame, Refusal, newKeptGame, saveGame, loadGame, replayed, readRules, readSetup, blankEntrant,
   nextSetup, chosenRules, matchRules, setupWithFormRules, replaceOwnRules, NEXT_RULES, writeStored, removeStored */
"use strict";

drawGame = untickDiceLeft = () => {};

/** Do something, unless the page refuses it. */
function unlessRefused(act) {
  try {
    return act();
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

const hands = {
  presets: ["standard", "secure-straight", "five-dice", "kcd", "facebook", "high-stakes"],
  setup: null,

  open(kept) {
    playing = { kept, sheets: replayed(kept), save: () => saveGame(kept) };
    playing.save();
  },
  newGame() {
    this.setup = nextSetup(playing?.kept ?? null);
  },
  goBack() {
    this.reopen();
  },
  reopen() {
    const seen = () => JSON.stringify({ ...gameOf(playing), rules: null });
    const before = seen();
    this.open(loadGame(playing.kept.id));
    if (seen() !== before) throw new Error("the game was not kept as it stood");
  },
  readBack() {
    return JSON.stringify(matchRules(this.setup).json);
  },
  chooseRules(name) {
    this.setup.rules = name;
    return this.readBack();
  },
  pickTarget(target) {
    Object.assign(this.setup, { isChanged: true, target });
    return this.readBack();
  },
  pickBadges(badges) {
    const players = badges.map((badge) => ({ ...blankEntrant(), badge }));
    Object.assign(this.setup, { rules: "kcd", isChanged: true, target: "2000", players });
    return this.readBack();
  },
  changeRules(answers) {
    return unlessRefused(() => {
      const named = { name: "Ours", rules: readRules({ ...chosenRules(this.setup).rules, ...answers }) };
      replaceOwnRules(named.name, [named]);
      writeStored(NEXT_RULES, named.name);
      this.setup = setupWithFormRules(this.setup, named);
      return JSON.stringify(named.rules);
    });
  },
  start(players) {
    this.setup.players = Array.from({ length: players }, (_, place) => ({ ...blankEntrant(`P${place}`), badge: this.setup.players[place]?.badge }));
    this.setup.mover %= players;
    removeStored(NEXT_RULES);
    this.open(newKeptGame(readSetup(this.setup).game));
  },
  play(step) {
    unlessRefused(() => {
      if (step.kind === "total") checkTotal(gameOf(playing), step);
      playStep(step);
    });
  },
  seat({ kind, place, name, id, score }) {
    const game = gameOn(sheetOf(playing));
    const players = game.ids.map((each, seat) => ({ id: each, name: game.names[seat] }));
    if (kind === "leave") players.splice(place, 1);
    if (kind === "join") players.splice(place, 0, { id, name, score });
    if (kind === "move") players.splice(Math.max(place - 1, 0), 0, ...players.splice(place, 1));
    if (kind === "rename") players[place].name = name;
    const seating = { kind: "seating", players, mover: kind === "pass" && place !== game.mover ? game.ids[place] : undefined };
    unlessRefused(() => {
      checkSeating(game, seating);
      enter(seating);
    });
  },
  correct(choice) {
    const { lines } = sheetOf(playing);
    const places = [...lines.keys()].filter((place) => lines[place].outcome && isInGame(lines[place]));
    if (places.length) beginCorrection(places[choice % places.length]);
  },
  undo,
  redo: () => playing.kept.correcting ?? redo(),
  rulesInPlay: () => JSON.stringify(gameOf(playing).rules.json),
  winners() {
    const { ids, winners } = gameOn(sheetOf(playing));
    return winners.map((place) => ids[place]);
  },
};
