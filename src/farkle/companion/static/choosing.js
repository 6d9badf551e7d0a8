// Find the rules that a setup asks for. Other dice or another target than those on offer take a server.
/* exported rulesNamed, rulesOf, fetchRules, ownMatch, fitSets, namingOf */
"use strict";

/** @type {Map<string, Rules>} Those that the server has made, by `requestOf`. */
const changedRules = new Map();

/**
 * Find rules on offer by their name, in any case.
 * @param {string} name
 */
function rulesNamed(name) {
  return OFFER.rules.find((rules) => rules.name.toLowerCase() === name.toLowerCase());
}

/**
 * Give the dice and the target that some rules have, as the form's entries.
 * @param {Rules} rules
 * @returns {Pick<Setup, "sets" | "target">}
 */
function ownMatch({ sets: [first, second = first], target }) {
  return { sets: [first, second].map(({ labels }) => labels.map((label) => (label === "ordinary" ? "" : label))), target: String(target) };
}

/**
 * Give a setup a set for each of two players, or else one for everybody, with as many dice as its rules have.
 * @param {Setup} setup
 */
function fitSets(setup) {
  const [first = [], second = first] = setup.sets;
  const length = rulesNamed(setup.rules)?.dice ?? first.length;
  const sets = setup.players.length > 2 ? [first] : [first, second];
  setup.sets = sets.map((names) => Array.from({ length }, (_, place) => names[place] ?? ""));
}

/**
 * Write the request for a setup's rules.
 * @param {Setup} setup
 */
function requestOf({ rules, sets, target }) {
  return JSON.stringify({ rules, dice_sets: sets, target });
}

/**
 * Find a setup's rules, if the page has them.
 * @param {Setup} setup
 */
function rulesOf(setup) {
  return setup.isChanged ? changedRules.get(requestOf(setup)) : rulesNamed(setup.rules);
}

/**
 * Have the server make a setup's rules if the page lacks them, and give what is wrong with them.
 * @param {Setup} setup
 * @returns {Promise<Faults>}
 */
async function fetchRules(setup) {
  if (!setup.isChanged || rulesOf(setup) || !rulesNamed(setup.rules)) return new Map();
  if (!OFFER.served) return new Map([["rules", "This page does not have those dice or that target. Choose from these rules."]]);
  const request = requestOf(setup);
  const sent = await posted("companion/rules", request);
  if (sent.id) {
    changedRules.set(request, sent);
    return new Map();
  }
  const [key, seat = 0, place = 0] = sent.field?.split(".") ?? [];
  const field = key === "dice_sets" ? `die-${seat}-${place}` : key === "target" ? key : "rules";
  return new Map([[field, sent.detail[0].toUpperCase() + sent.detail.slice(1) + (sent.detail.endsWith("?") ? "" : ".")]]);
}

/**
 * Name some rules as links and the server take them.
 * @param {Rules} rules
 * @returns {Record<string, string>}
 */
function namingOf({ name, isChanged, diceSets, target }) {
  if (!isChanged && diceSets === "ordinary") return { rules: name };
  return { rules: name, dice_sets: diceSets, target: String(target) };
}
