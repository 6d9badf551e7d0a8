// What both pages share. Text only ever reaches the page as text nodes, never as markup.

/**
 * @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes
 * @typedef {Node | string} Child
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {number} number */
export const points = (number) => number.toLocaleString("en-US");
/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} text */
export const sentence = (text) => capitalised(text) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {number} chance */
export function percent(chance, exact = true) {
  if (!exact && chance > 0 && chance < 1) {
    if (chance < 0.01) return "under 1%";
    return chance > 0.99 ? "over 99%" : `about ${(100 * chance).toFixed(0)}%`;
  }
  if (chance > 0 && chance < 1e-4) return "<0.01%";
  return chance > 0.9999 && chance < 1 ? ">99.99%" : `${(100 * chance).toFixed(2)}%`;
}

/** @type {<Made extends Element>(node: Made, attributes: Attributes, children: Child[]) => Made} */
const filled = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...children);
  return node;
};

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The places of the pips on a grid of three by three, read like a page.
const PIPS = [[], [4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

const JOKER = 7; // the face that a joker die has in place of its 1
const JESTERS_CAP = "M24 72 14 36q18 0 26 18l10-34 10 34q8-18 26-18L76 72zm0 5h52v9H24z";

/** @param {number} mark a die's face, plus ten times its kind */
export const faceOf = (mark) => mark % 10;
/** @param {number} mark */
export const kindOf = (mark) => Math.floor(mark / 10);
/** @param {number} mark */
export const faceInWords = (mark) => (faceOf(mark) === JOKER ? "Joker" : String(faceOf(mark) || "A die"));

/**
 * Whether a key stands for a die's face. A joker is J, or the 1 that it replaces.
 * @param {string} sign
 * @param {number} mark
 */
export const isSignOf = (sign, mark) => (faceOf(mark) === JOKER ? ["1", "j"].includes(sign) : sign === String(faceOf(mark)));

/** @param {number} face 0 for a die that has not been rolled */
function drawing(face) {
  if (face !== JOKER) return PIPS[face].map((pip) => svg("circle", { cx: 26 + 24 * (pip % 3), cy: 26 + 24 * Math.floor(pip / 3), r: 9 }));
  const bells = [[14, 33], [50, 17], [86, 33]].map(([cx, cy]) => svg("circle", { cx, cy, r: 6 }));
  return [svg("path", { d: JESTERS_CAP }), ...bells];
}

/**
 * @param {number} mark
 * @param {string} name of its kind; empty for none
 * @param {string} look
 * @param {Attributes} attributes
 */
export function die(mark, name, look, attributes) {
  const picture = svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, ...drawing(faceOf(mark)));
  const known = { type: "button", class: `die ${look}`, "data-face": faceOf(mark), "data-mark": mark };
  return html("button", { ...known, ...attributes }, picture, name ? html("span", { class: "kind" }, name) : "");
}

/**
 * @param {string[]} headings
 * @param {string[][]} rows each [class, heading, ...cells]
 */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map(([look, heading, ...cells]) =>
    html("tr", { class: look }, html("th", { scope: "row" }, heading), ...cells.map((cell) => html("td", {}, cell))),
  );
  return html("div", { class: "scrolls" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/**
 * @typedef {{ keep: string, keep_dice?: string[], then: string, action: string, win: number, cost: number, share: number, farkle_risk: number }} Move
 */

/**
 * Put a move's dice into words: "1 1 5", or where the dice differ "1 1 (odd), 5 (pie)".
 * @param {Move} move
 */
function keptInWords({ keep, keep_dice: names }) {
  if (!names) return [...keep].join("\u00a0");
  const facesOf = (/** @type {string} */ name) => [...keep].filter((_, place) => names[place] === name);
  return [...new Set(names)].map((name) => [...facesOf(name), `(${name})`].join("\u00a0")).join(", ");
}

/**
 * @param {{ advice: string, exact: boolean, moves: Move[] }} answer
 */
export function ranked({ advice, exact, moves }) {
  const rows = moves.map((move) => [
    `${move.share ? "best" : ""}${move.keep_dice ? " named" : ""}`,
    move.keep ? `${keptInWords(move)}${move.keep_dice ? ";" : ","} ${move.action}` : move.action,
    percent(move.win, exact),
    move.share ? "best" : `${exact ? "" : "about "}${percent(move.cost)}`,
    move.then === "roll" ? `${(100 * move.farkle_risk).toFixed(1)}%` : "–",
  ]);
  return [html("p", { class: "advice" }, advice), moves.length ? table(["Keep, then", "Win", "Cost", "Farkle"], rows) : ""];
}

/** @param {{ sentences: string[], scoring: Record<string, string> }} rules */
export function rulesInWords(rules) {
  const rows = Object.entries(rules.scoring).map((row) => ["", ...row]);
  return [html("p", {}, rules.sentences.join(" ")), table(["Dice", "Points"], rows)];
}
