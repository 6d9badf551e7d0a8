// The fields of the new-game form that name one player's dice.

import { byId, html } from "./common.js";

/** @typedef {{ name: string, title: string, weights: number[], joker: boolean }} Listed */

/**
 * Have every die's field suggest the catalogue.
 * @param {Listed[]} catalogue
 */
export function suggestDice(catalogue) {
  const options = catalogue.map(({ name, title, weights, joker }) =>
    html("option", { value: name }, `${title}: ${weights.join("-")}${joker ? ", joker" : ""}`),
  );
  byId("catalogue").replaceChildren(...options);
}

/**
 * Make a field for each die of a set.
 * @param {string[]} names what they hold at first
 */
export function diceFields(names) {
  const plain = { list: "catalogue", placeholder: "ordinary", autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  const fields = names.map((name, place) =>
    html("input", { name: "die", "aria-label": `Die ${place + 1}`, value: name === "ordinary" ? "" : name, ...plain }),
  );
  return html("fieldset", { class: "set" }, html("legend"), ...fields);
}

/**
 * Read a set's fields. An empty one is an ordinary die.
 * @param {Element} set
 */
export const namesIn = (set) => [...set.querySelectorAll("input")].map(({ value }) => value);
