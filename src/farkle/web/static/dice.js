// Draw and name the dice, which the server gives as marks: a die's face, plus ten times its kind.
import { die, html } from "./companion/static/shared/elements.js";
/** @import { Attributes } from "./companion/static/shared/elements.js" */

const JOKER = 7; // the face that a joker die has in place of its 1
const PUT_BACK = 8; // in a hold, the face of a 5 that scores and is rolled again

/** @param {number} mark */
const faceOf = (mark) => mark % 10;
/** @param {number} mark */
export const kindOf = (mark) => Math.floor(mark / 10);
/** @param {number} mark */
export const faceInWords = (mark) => (faceOf(mark) === JOKER ? "Joker" : String(faceOf(mark) || "A die"));
/** @param {number} mark */
const signOf = (mark) => (faceOf(mark) === JOKER ? "j" : String(faceOf(mark)));

/** @param {number} mark */
export const asRolled = (mark) => (faceOf(mark) === PUT_BACK ? mark - PUT_BACK + 5 : mark);

/**
 * Mark the last 5 among some dice as the one that is put back.
 * @param {number[]} marks
 */
export function withFivePutBack(marks) {
  const last = marks.map(faceOf).lastIndexOf(5);
  return marks.map((mark, place) => (place === last ? mark - 5 + PUT_BACK : mark));
}

/**
 * Whether a key stands for a die's face. A joker is J, or the 1 that it replaces.
 * @param {string} sign
 * @param {number} mark
 */
export const isSignOf = (sign, mark) => sign === signOf(mark) || (sign === "1" && faceOf(mark) === JOKER);

/**
 * Draw a die as a button.
 * @param {number} mark 0 for a die that has not been rolled
 * @param {string} name of its kind; empty for none
 * @param {string} look
 * @param {Attributes} attributes
 */
export function dieButton(mark, name, look, attributes) {
  const known = { type: "button", class: `die ${look}`, "data-face": faceOf(mark), "data-mark": mark };
  return html("button", { ...known, ...attributes }, mark ? die(signOf(mark)) : "", name ? html("span", { class: "kind" }, name) : "");
}
