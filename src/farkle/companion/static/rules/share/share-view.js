// Show the ways to pass some rules on: a QR code, a link, and a config for the command line. Take in a pasted link.
import { byId, filled, html, inputById, saveAsFile, svg } from "../../shared/elements.js";
import { configText } from "../changes.js";
import { drawFaults } from "../faults.js";
import { rulesTitle } from "../known-rules.js";
import { queryText, rulesQuery } from "../start/links.js";
import { qrCode } from "./qr.js";
/** @import { RulesJson } from "../types.js" */

const QR_MARGIN = 4; // light modules on every side, which a scanner needs

/**
 * Open a dialog that fills a phone's screen, and is gone once it closes.
 * @param {string} id
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function openSheet(id, title, ...children) {
  document.getElementById(id)?.remove();
  const dialog = /** @type {HTMLDialogElement} */ (html("dialog", { id, class: "sheet", "aria-label": title }));
  const close = html("button", { id: `${id}-close`, type: "button", click: () => dialog.close() }, "Close");
  filled(dialog, { close: () => dialog.remove() }, [html("div", { class: "row top" }, html("h2", {}, title), close), ...children]);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Draw a QR code, black on white in a dark page too.
 * @param {string[]} rows
 */
function qrPicture(rows) {
  const runs = rows.flatMap((row, down) => [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${down + 0.5}h${run[0].length}`));
  const side = rows.length + 2 * QR_MARGIN;
  const frame = { id: "qr", role: "img", "aria-label": "A QR code of the link", viewBox: `${-QR_MARGIN} ${-QR_MARGIN} ${side} ${side}` };
  return svg("svg", frame, svg("path", { d: runs.join("") }));
}

/**
 * Save some rules as a config.
 * @param {RulesJson} rules
 * @param {string} name
 */
function saveConfig(rules, name) {
  const words = name.toLowerCase().replace(/['’]/g, "").match(/[\p{L}\p{N}]+/gu) ?? ["rules"];
  saveAsFile(`${words.join("-")}.yaml`, configText(rules, name), "application/yaml");
}

/**
 * Open the dialog.
 * @param {RulesJson} rules
 * @param {string} name
 */
export function shareRules(rules, name) {
  const query = rulesQuery(rules, name);
  query.set("name", name); // without it or a change, the link would start a game
  const link = `${location.href.split(/[?#]/)[0]}?${queryText(query)}`;
  const code = qrCode(link);
  const isLocal = location.protocol === "file:" || ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const field = /** @type {HTMLInputElement} */ (html("input", { id: "rules-link", readonly: true, "aria-label": "The link", value: link }));
  async function copy() {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      byId("copy-rules-link").textContent = "Copied";
    } catch {
      // A page that came over plain http has no clipboard. The link is selected, to be copied by hand.
    }
  }
  // eslint-disable-next-line baseline-js/use-baseline -- the button is hidden where there is no share sheet
  const send = () => navigator.share({ title: `Farkle rules: ${rulesTitle(name)}`, url: link }).catch(() => {}); // the player may cancel
  const scan = isLocal ? "This page is on this device alone, so the link opens only here." : "Scan this with another phone, or send the link.";
  const content = html(
    "div",
    { class: "content" },
    html("p", { class: "lead" }, code ? scan : "These rules are too long for a QR code. Send the link."),
    code ? qrPicture(code) : "",
    html("button", { id: "send-rules-link", type: "button", class: "primary", hidden: !("share" in navigator), click: send }, "Send the link…"),
    html("div", { class: "row" }, field, html("button", { id: "copy-rules-link", type: "button", click: copy }, "Copy")),
    html("button", { id: "save-config", type: "button", click: () => saveConfig(rules, name) }, "Save as a config file"),
    html("p", { class: "rules" }, "On a computer, “farkle export site --rules FILE” makes a page that has them solved, however large."),
  );
  openSheet("sharing", `Share “${rulesTitle(name)}”`, content);
}

/** Open a link that the player pastes, whatever address it begins with. A tap on one never opens an iPhone's home-screen app. */
export function askForLink() {
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const [query] = /\?[^\s?#]*\b(begin|rules|set|scores)=[^\s#]*/i.exec(inputById("pasted-link").value) ?? [];
    if (query) location.replace(query);
    else drawFaults(new Map([["pasted-link", "This is not a link to Farkle rules. Copy the whole link, and paste it here."]]), byId("pasting"));
  };
  const field = html("input", { id: "pasted-link", "aria-label": "The link", placeholder: "The link that you were sent", autofocus: true });
  const row = html("div", { class: "row" }, field, html("button", { id: "open-pasted", class: "primary" }, "Open"));
  openSheet("pasting", "Paste a link", html("form", { class: "content", submit }, row));
}
