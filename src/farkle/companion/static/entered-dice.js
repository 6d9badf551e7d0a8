// Remember the dice that were entered in the setup form, and whose they are.
// A setup's `sets` are only those in use, in playing order, so they are made anew whenever the players or the rules change.
/* exported ownersOf, rememberSets, rememberChosenSets, fitSets */
"use strict";

/**
 * Find the place of the player who has each set, where each has their own.
 * @param {Setup} setup
 */
function ownersOf({ players, underWay, starter }) {
  const first = underWay ? Number(starter) : 0;
  return [first, first + 1].map((place) => place % players.length);
}

/**
 * Remember the sets as their owners' dice. A sixth die that was entered under other rules stays.
 * @param {Setup} setup
 */
function rememberSets(setup) {
  const owners = setup.sets.length === 1 ? [setup] : ownersOf(setup).map((place) => setup.players[place]);
  owners.forEach((owner, set) => {
    owner.enteredDice = Object.assign(owner.enteredDice ?? [], setup.sets[set]);
  });
}

/**
 * Remember sets that came from a link or an earlier game, unless they are just the rules' own.
 * @param {Setup} setup
 */
function rememberChosenSets(setup) {
  const rules = rulesNamed(setup.rules);
  const own = rules ? ownSets(rules) : [];
  if (setup.isChanged && setup.sets.some((names, set) => String(names) !== String(own[set]))) rememberSets(setup);
}

/**
 * Give a setup a set for each of two players, or else one for everybody, with as many dice as its rules have.
 * Where nothing has been entered, the dice are the rules' own.
 * @param {Setup} setup
 */
function fitSets(setup) {
  const rules = rulesNamed(setup.rules);
  if (!rules) return;
  const entered =
    setup.players.length > 2
      ? [setup.enteredDice ?? setup.players[0].enteredDice]
      : ownersOf(setup).map((place) => setup.players[place].enteredDice ?? setup.enteredDice);
  setup.sets = entered.map((names, set) => ownSets(rules)[set].map((own, place) => names?.[place] ?? own));
}
