// Draw the part of the setup form that names the players' dice and the target.
/* exported drawMatch, drawOwners */
"use strict";

/**
 * Say whose each set is.
 * @param {Setup} setup
 */
function drawOwners(setup) {
  const { players, sets, starter, underWay } = setup;
  byId("sets").querySelectorAll("legend").forEach((legend, set) => {
    const place = ownersOf(setup)[set];
    legend.textContent = sets.length === 1 ? "Everybody’s dice" : `Dice of ${players[place].name.trim() || `Player ${place + 1}`}`;
    if (underWay && !starter && sets.length > 1) legend.textContent = set ? "Second set" : "First set";
  });
}

/**
 * Draw the fields of one set.
 * @param {Setup} setup
 * @param {number} set
 * @param {() => void} edited
 */
function setFields(setup, set, edited) {
  const dice = setup.sets[set].map((value, place) => {
    const input = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      setup.sets[set][place] = target.value;
      rememberSets(setup);
      edited();
    };
    return { value, input };
  });
  return diceFields(set, dice);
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
    setup.isChanged = !setup.isChanged;
    changed(true);
  };
  byId("sets").replaceChildren(...setup.sets.map((_, set) => setFields(setup, set, () => changed(false))));
  inputById("target").value = setup.target;
  inputById("target").placeholder = rules ? inPoints(rules.target) : "";
  byId("target").oninput = () => {
    setup.target = inputById("target").value;
    changed(false);
  };
}
