// Do the actions of random_actions.js with the page's own fields and buttons, and read the results off the screen.
/* exported hands */
/* global document, getComputedStyle, playing, sheetOf, gameOf, gameOn, placesToRoll */
"use strict";

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const isShown = (selector) => getComputedStyle(find(selector)).display !== "none";

/** Wait until there is such a thing, and give it. */
async function appearing(selector) {
  for (let tries = 0; tries < 6000; tries++) {
    if (find(selector)) return find(selector);
    await new Promise((resume) => setTimeout(resume, 10));
  }
  throw new Error(`${selector} never came`);
}

/** Press a button, and let the dialogs and the browser's history follow. */
async function press(button) {
  (typeof button === "string" ? await appearing(button) : button).click();
  await new Promise((resume) => setTimeout(resume, 20));
}

function fill(field, value) {
  field.value = value;
  for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
}

const hands = {
  presets: ["standard", "secure-straight", "kcd"],

  async newGame() {
    if (!playing) return;
    await press("#open-menu");
    await press("#new-game");
  },
  goBack: () => press("#back"),
  async reopen() {
    await this.newGame();
    await this.goBack();
  },
  chooseRules(name) {
    fill(find("#rules"), name);
    return find("#setup-rules p").textContent;
  },
  async pickTarget(target) {
    if (!find("#change").checked) await press("#change");
    if (find("#target")) fill(find("#target"), target); // a game of rounds has none
    return find("#setup-rules p").textContent;
  },
  async pickBadges(badges) {
    while (findAll("#players > li").length > 2) await press("#players .remove");
    this.chooseRules("kcd");
    await this.pickTarget("1000");
    badges.forEach((badge, seat) => fill(find(`#badge-${seat}`), badge));
    return find("#setup-rules p").textContent;
  },
  async changeRules({ target, ending, rounds }) {
    await press("#change-rules");
    fill(find("#rule-target"), target);
    // The form refuses an exact target with a secure straight.
    if (ending !== "exact-target" || !find("#rule-secure_straight").checked) await press(`#rule-ending-${ending}`);
    if (rounds) fill(find("#rule-rounds"), rounds);
    await press("#rules-check");
    await appearing("#read-back");
    const readBack = findAll("#read-back li").map((sentence) => sentence.textContent).join(" ");
    await press("#rules-use");
    return readBack;
  },
  async start(players) {
    while (findAll("#players > li").length < players) await press("#add");
    while (findAll("#players > li").length > players) await press("#players .remove");
    for (let place = 0; place < players; place++) fill(find(`#name-${place}`), `P${place}`);
    await press("#start");
    await appearing("[data-screen=play]");
  },
  async play({ kind, points, roll, keep, then }) {
    if (roll !== "" && isShown("#total-form") === Boolean(roll)) await press("#switch");
    if (kind === "total") fill(find("#total"), points);
    if (roll) {
      while (find("#tray button:enabled")) await press("#tray button:enabled");
      for (const place of placesToRoll(gameOf(playing))) find(`[aria-label='Add a ${roll[place]}']`).click();
    }
    const farkle = roll ? "#advice :is([data-move=farkle], .primary)" : "#farkle";
    await press({ total: "#bank", straight: "#straight", use: "#note-use", farkle, move: `[data-move='${keep} ${then}']` }[kind]);
    if (find("#ask").open) await press("#ask-yes");
  },
  async seat({ kind, place, name, score }) {
    await press("#open-menu");
    await press("#open-seating");
    if (kind === "join") await press("#join");
    const row = findAll("#seating-rows li").at(kind === "join" ? -1 : place);
    const joins = !row.querySelector(".name").value;
    if (kind === "rename" || joins) fill(row.querySelector(".name"), name);
    if (joins) fill(row.querySelector(".score"), score);
    if (kind === "move" || kind === "leave") await press(row.querySelectorAll("button")[Number(kind === "leave")]);
    if (kind === "pass") fill(find("#seating-mover"), find("#seating-mover").options[place].value);
    await press("#seat");
    if (find("#seating").open) await press("#cancel-seating");
  },
  async correct(choice) {
    await press("#open-sheet");
    const turns = findAll("#rounds button:enabled");
    await press(turns[choice % turns.length] ?? "#sheet .primary");
  },
  undo: () => press("#undo"),
  redo: () => press("#redo"),
  rulesInPlay() {
    find("#open-menu").click();
    find("#menu").close();
    return find("#menu-rules p").textContent;
  },
  winners() {
    const { ids, winners } = gameOn(sheetOf(playing));
    const marked = findAll("#scores li").flatMap((cell, place) => (cell.matches(".winner") ? [place] : []));
    // During a correction the screen has an earlier turn.
    return (isShown("#correcting") ? winners : marked).map((place) => ids[place]);
  },
};
