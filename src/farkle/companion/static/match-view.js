// Draw the part of the setup form that names the players' dice and the target.
/* exported drawMatch, drawOwners, suggestDice */
"use strict";

/** Have every die's field suggest the server's catalogue. Without it, names can still be typed. */
async function suggestDice() {
  /** @type {{name: string, title: string, weights: number[], joker: boolean}[]} */
  const catalogue = await fetch("api/dice").then((response) => response.json()).catch(() => []);
  const options = catalogue.map(({ name, title, weights, joker }) =>
    html("option", { value: name }, `${title}: ${weights.join("-")}${joker ? ", joker" : ""}`),
  );
  byId("catalogue").replaceChildren(...options);
}

/**
 * Say whose each set is.
 * @param {Setup} setup
 */
function drawOwners({ players, sets, starter, underWay }) {
  byId("sets").querySelectorAll("legend").forEach((legend, set) => {
    const place = ((underWay ? Number(starter) : 0) + set) % players.length;
    legend.textContent = sets.length === 1 ? "Everybody’s dice" : `Dice of ${players[place].name.trim() || `Player ${place + 1}`}`;
    if (underWay && !starter && sets.length > 1) legend.textContent = set ? "Second set" : "First set";
  });
}

/**
 * Draw a field for each die of one set.
 * @param {string[]} names
 * @param {number} set
 * @param {() => void} edited
 */
function setFields(names, set, edited) {
  const plain = { list: "catalogue", placeholder: "ordinary", autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  const fields = names.map((value, place) => {
    const input = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      names[place] = target.value;
      edited();
    };
    return html("input", { id: `die-${set}-${place}`, "aria-label": `Die ${place + 1}`, value, input, ...plain });
  });
  return html("fieldset", {}, html("legend"), html("div", { class: "row set" }, ...fields));
}

/**
 * Draw the fields, which only a server's page has. They write into the setup.
 * @param {Setup} setup
 * @param {(redraw: boolean) => void} changed
 */
function drawMatch(setup, changed) {
  const rules = rulesNamed(setup.rules);
  byId("change-field").hidden = !OFFER.served || !rules;
  byId("match").hidden = byId("change-field").hidden || !setup.isChanged;
  inputById("change").checked = setup.isChanged;
  byId("change").onchange = () => {
    Object.assign(setup, rules && ownMatch(rules), { isChanged: !setup.isChanged });
    fitSets(setup);
    changed(true);
  };
  byId("sets").replaceChildren(...setup.sets.map((names, set) => setFields(names, set, () => changed(false))));
  inputById("target").value = setup.target;
  byId("target").oninput = () => {
    setup.target = inputById("target").value;
    changed(false);
  };
}
