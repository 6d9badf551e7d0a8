// Draw the form that sets a game up.
/* exported drawSetup, drawEarlierGames */
"use strict";

const LONGEST_NAME = 24;

/**
 * Draw one player's fields.
 * @param {Setup} setup
 * @param {number} place
 * @param {(redraw: boolean) => void} changed
 */
function entrantRow(setup, place, changed) {
  const entrant = setup.players[place];
  const rules = rulesNamed(setup.rules);
  const player = `Player ${place + 1}`;
  /**
   * @param {"name" | "score" | "farkles"} key
   * @param {Attributes} attributes
   */
  const field = (key, attributes) =>
    html("input", {
      id: `${key}-${place}`,
      class: key,
      value: entrant[key],
      autocomplete: "off",
      input(event) {
        entrant[key] = event.target.value;
        changed(false);
      },
      ...attributes,
    });
  const name = field("name", { "aria-label": `${player}’s name`, placeholder: player, maxlength: LONGEST_NAME, autocapitalize: "words" });
  // A phone's keypad may have no minus.
  const score = field("score", { "aria-label": `${player}’s score`, placeholder: "Score", inputmode: rules?.penalty ? "text" : "numeric" });
  const removed = () => {
    setup.players.splice(place, 1);
    if (setup.mover >= place && setup.mover) setup.mover--;
    if (Number(setup.starter) > place) setup.starter = String(Number(setup.starter) - 1);
    else if (Number(setup.starter) === setup.players.length) setup.starter = "0";
    changed(true);
  };
  const remove = { type: "button", class: "remove", "aria-label": `Remove ${player}`, disabled: setup.players.length <= 2, click: removed };
  const row = html("li", {}, html("div", { class: "row" }, name, setup.underWay ? score : "", html("button", remove, "✕")));
  if (!setup.underWay || !rules?.penalty) return row;
  const more = html("div", { class: "row more" });
  if (rules.penalty.farkles > 1) more.append(html("label", {}, "Farkles in a row", field("farkles", { placeholder: 0, inputmode: "numeric" })));
  if (rules.opening) {
    const toggled = () => {
      entrant.onBoard = !entrant.onBoard;
      changed(false);
    };
    more.append(html("label", {}, html("input", { type: "checkbox", checked: entrant.onBoard, change: toggled }), "On the board at 0"));
  }
  row.append(more);
  return row;
}

/**
 * List the players by name, to choose whose turn it is and who began the game.
 * @param {Setup} setup
 */
function drawMovers(setup) {
  /** @param {string} chosen */
  const options = (chosen) =>
    setup.players.map(({ name }, place) =>
      html("option", { value: place, selected: String(place) === chosen }, name.trim() || `Player ${place + 1}`),
    );
  byId("mover").replaceChildren(...options(String(setup.mover)));
  const unknown = setup.starter ? "" : html("option", { selected: true, disabled: true }, "Choose…");
  byId("starter").replaceChildren(unknown, ...options(setup.starter));
  drawOwners(setup);
}

/**
 * Draw the form. Its fields write into the setup.
 * @param {Setup} setup
 * @param {() => void} edited
 */
function drawSetup(setup, edited) {
  /** @param {boolean} redraw  whether the fields themselves change */
  function changed(redraw) {
    if (redraw) {
      fitSets(setup);
      drawSetup(setup, edited);
    } else {
      drawMovers(setup);
    }
    edited();
  }

  const rules = rulesNamed(setup.rules);
  const isLacking = !rules || (setup.isChanged && !OFFER.served);
  const options = OFFER.rules.map((offered) => html("option", { value: offered.name, selected: offered === rules && !isLacking }, offered.name));
  byId("rules").replaceChildren(isLacking ? html("option", { selected: true, disabled: true }, "Choose…") : "", ...options);
  byId("rules").onchange = () => {
    setup.rules = inputById("rules").value;
    setup.isChanged &&= OFFER.served;
    changed(true);
  };
  const [sentences, scoring] = rules ? rulesInWords(rules) : [];
  byId("setup-rules").replaceChildren(...(rules ? [setup.isChanged ? "" : sentences, html("details", {}, html("summary", {}, "What scores"), scoring)] : []));

  byId("players").replaceChildren(...setup.players.map((_, place) => entrantRow(setup, place, changed)));
  inputById("add").disabled = setup.players.length >= OFFER.maxSeats;
  byId("add").onclick = () => {
    setup.players.push(blankEntrant());
    changed(true);
    byId(`name-${setup.players.length - 1}`).focus();
  };
  inputById("under-way").checked = setup.underWay;
  byId("under-way").onchange = () => {
    setup.underWay = !setup.underWay;
    changed(true);
  };

  drawMatch(setup, changed);
  byId("position").hidden = !setup.underWay && !mayChooseFirst(setup);
  byId("mover-words").textContent = setup.underWay ? "Whose turn is it?" : "Who goes first?";
  byId("mid-turn").hidden = !setup.underWay;
  drawMovers(setup);
  byId("mover").onchange = () => {
    setup.mover = Number(inputById("mover").value);
    edited();
  };
  const asksWhoseDice = setup.isChanged ? !setup.starter : rules && seatMatters(rules);
  byId("starter-field").hidden = !setup.underWay || !(rules?.equalTurns || asksWhoseDice);
  byId("starter-words").textContent = rules?.equalTurns ? "Who began the game?" : "Who has the first set?";
  byId("starter").onchange = () => {
    // Sets that a link gave to nobody go to the starter first. Otherwise each player keeps their own.
    const hadNoOwners = !setup.starter;
    setup.starter = inputById("starter").value;
    if (hadNoOwners) rememberChosenSets(setup);
    changed(!hadNoOwners);
  };
  byId("offer-field").hidden = !setup.underWay || (!rules?.piggyback && !setup.offer);
  const isLoaded = setup.isChanged || rules?.diceSets !== "ordinary";
  for (const key of ["dice", "roll"]) byId(key).inputMode = isLoaded ? "text" : "numeric";
  for (const key of /** @type {const} */ (["offer", "turn", "dice", "roll"])) {
    inputById(key).value = setup[key];
    byId(key).oninput = () => {
      setup[key] = inputById(key).value;
      edited();
    };
    if (setup[key]) byId(key).closest("details")?.setAttribute("open", "");
  }
}

/**
 * List the kept games, to go back to one.
 * @param {KeptGame[]} games
 * @param {(place: number) => void} resume
 */
function drawEarlierGames(games, resume) {
  const items = games.map((kept, place) => {
    let words;
    try {
      const game = replayed(kept)[kept.steps.length];
      const scores = game.names.map((name, seat) => `${name}\u00a0${inPoints(game.seats[seat].score)}`);
      words = [html("b", {}, game.winners.length ? "Finished" : "Carry on"), ` · ${game.rules.name}`, html("small", {}, scores.join(" · "))];
    } catch {
      const isToFetch = OFFER.served && kept.setup.isChanged && !rulesOf(kept.setup);
      const dice = kept.setup.sets.map((names) => names.filter(Boolean).join() || "ordinary").join(" / ");
      words = [html("b", {}, isToFetch ? "Open" : "Cannot go on"), ` · ${kept.setup.rules}`, isToFetch ? html("small", {}, dice) : ""];
    }
    return html("li", {}, html("button", { type: "button", click: () => resume(place) }, ...words));
  });
  byId("earlier").hidden = !games.length;
  byId("earlier-games").replaceChildren(...items);
}
