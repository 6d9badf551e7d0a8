// Build the page's elements. Text only ever reaches the page as text nodes, never as markup.

/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes  A function listens. */

// The places of the pips on a grid of three by three, read like a page: [face - 1].
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

const JESTERS_CAP = "M24 72 14 36q18 0 26 18l10-34 10 34q8-18 26-18L76 72zm0 5h52v9H24z";
const BELLS = "M14 33h.01M50 17h.01M86 33h.01";

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Give an element its attributes and children.
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children);
  return element;
}

/**
 * Make an HTML element.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * Make an SVG element.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Draw the options of a list.
 * @param {string[][]} choices  the value and the words of each
 * @param {string} chosen  a value
 * @param {string} otherwise  what the list shows if no choice has that value
 */
export function listOptions(choices, chosen, otherwise = "Choose…") {
  const options = choices.map(([value, words]) => html("option", { value, selected: value === chosen }, words));
  return choices.some(([value]) => value === chosen) ? options : [html("option", { selected: true, disabled: true }, otherwise), ...options];
}

/**
 * Draw a tick box with its words.
 * @param {Attributes} attributes  of the box
 * @param {string} words
 */
export function tickBox(attributes, words) {
  return html("label", { class: "check" }, html("input", { type: "checkbox", ...attributes }), words);
}

/**
 * Draw one die. Whatever holds it must name it for a screen reader.
 * @param {string} face  a digit, or j for a joker
 */
export function die(face) {
  const frame = { class: "face", viewBox: "0 0 100 100", "aria-hidden": "true" };
  if (face === "j") return svg("svg", frame, svg("path", { class: "cap", d: JESTERS_CAP }), svg("path", { class: "bells", d: BELLS }));
  // One path of dots with round ends, since a list of moves has dozens of dice.
  const dots = PIPS[Number(face) - 1].map((pip) => `M${25 + 25 * (pip % 3)} ${25 + 25 * Math.floor(pip / 3)}h.01`);
  return svg("svg", frame, svg("path", { d: dots.join("") }));
}

/**
 * Show some rules as sentences and a table of points.
 * @param {{sentences: string[], scoring: [string, string][]}} rules
 */
export function rulesInWords(rules) {
  const rows = rules.scoring.map(([dice, worth]) => {
    const unbroken = worth.replace(/(\ds) /g, "$1\u00a0"); // "4s 400" stays on one line
    return html("tr", {}, html("th", { scope: "row" }, dice), html("td", {}, unbroken));
  });
  return [html("p", {}, rules.sentences.join(" ")), html("table", {}, html("tbody", {}, ...rows))];
}

/**
 * Have the browser save some text as a file.
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function saveAsFile(name, text, type) {
  html("a", { download: name, href: URL.createObjectURL(new Blob([text], { type })) }).click();
}
