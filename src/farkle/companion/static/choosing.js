// Find the rules that a setup asks for. Other dice or another target than those on offer take a server.
/* exported rulesNamed, rulesOf, fetchRules, ownSets, namingOf */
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
 * Give the dice that two players have under some rules, as the form's entries.
 * @param {Rules} rules
 */
function ownSets({ sets: [first, second = first] }) {
  return [first, second].map(({ labels }) => labels.map((label) => (label === "ordinary" ? "" : label)));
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
  return new Map([[fieldAtFault(sent.field) ?? "rules", asSentence(sent.reason ?? sent.detail)]]);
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
