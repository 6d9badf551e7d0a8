// The parts of a form for a new game that name dice and mark faults. The game page imports this too.
import { byId, filled, html } from "./shared/elements.js";
/** @import { Attributes } from "./shared/elements.js" */

/** @typedef {Map<string, string>} Faults  A sentence for each field at fault, by ids such as "target" and "die-0-5". */

/** Have every die's field suggest the server's catalogue. Without it, names can still be typed. */
export async function suggestDice() {
  /** @type {{name: string, title: string, weights: number[], joker: boolean}[]} */
  const catalogue = await fetch("api/dice").then((response) => response.json()).catch(() => []);
  const options = catalogue.map(({ name, title, weights, joker }) =>
    html("option", { value: name }, `${title}: ${weights.join("-")}${joker ? ", joker" : ""}`),
  );
  byId("catalogue").replaceChildren(...options);
}

/**
 * Draw a field for each die of one set.
 * @param {number} set
 * @param {Attributes[]} dice  what else each field has, such as its value
 */
export function diceFields(set, dice) {
  const plain = { list: "catalogue", placeholder: "ordinary", autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  const fields = dice.map((own, place) => html("input", { id: `die-${set}-${place}`, "aria-label": `Die ${place + 1}`, ...plain, ...own }));
  return html("fieldset", {}, html("legend"), html("div", { class: "row set" }, ...fields));
}

/**
 * Find the id of the input that the server's name for a field stands for: "dice_sets.1.0" is "die-1-0".
 * @param {string | null | undefined} field
 * @param {number[]} sets  the form's number for each set that was sent
 * @returns {string | null}  null unless it is a die or the target
 */
export function fieldAtFault(field, sets = [0, 1]) {
  const [key, set = 0, place = 0] = field?.split(".") ?? [];
  if (key === "dice_sets") return `die-${sets[Number(set)]}-${place}`;
  return key === "target" ? key : null;
}

/**
 * Mark each field at fault, with its sentence below it, and unmark the rest.
 * @param {Faults} faults
 * @param {HTMLElement} form
 */
export function drawFaults(faults, form = byId("setup")) {
  for (const note of form.querySelectorAll(".fault")) note.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
  for (const [id, sentence] of faults) {
    const field = filled(byId(id) ?? byId("rules"), { "aria-invalid": "true", "aria-describedby": `${id}-fault` }, []);
    (field.closest(".row, label:not(.row *)") ?? field).after(html("p", { id: `${id}-fault`, class: "fault" }, sentence));
    field.closest("details")?.setAttribute("open", "");
  }
}

/** Bring the first fault into view, with the cursor in its field. */
export function showFirstFault(form = byId("setup")) {
  form.querySelector(".fault")?.scrollIntoView({ block: "center" });
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus({ preventScroll: true });
}
