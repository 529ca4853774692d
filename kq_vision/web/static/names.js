// Asks whose sheet it is. A name stays on this device until the laptop has stored it.
// Nothing here changes its height, or the tap that ends the typing would miss its button.

import { recall, remember } from "./device.js";
import { byId, element, inputById, isolated, redraw, setText } from "./dom.js";
import { tell, tellDone } from "./notices.js";
import { changeSheet, current, refresh, sheetOf } from "./state.js";
import { words } from "./words.js";

const RETRY_MS = 2000;
const UNSENT_KEY = "unsent";

const input = inputById("player");
/** @type {Map<string, string>} The names that the laptop doesn't have yet, by the id of their sheet. */
const unsent = new Map(recall(UNSENT_KEY) ?? []);
let offered = []; // The names to tap, as they were on arrival, so that none moves under a finger.
let shownId = null;
let isTyping = false;
let isSending = false;

async function sendUnsent() {
  if (isSending || !current || unsent.size === 0) return;
  isSending = true;
  for (const [id, name] of unsent) {
    try {
      tellDone(await changeSheet(id, { name }));
    } catch (error) {
      if (error.mayPass) break;
      tell(words("page.name-lost", { name, reason: error.message }));
    }
    if (unsent.get(id) === name) unsent.delete(id); // Another may have been given in the meantime.
  }
  isSending = false;
  remember(UNSENT_KEY, [...unsent]);
  refresh();
}

function giveName(name) {
  isTyping = false;
  if (name.trim()) unsent.set(shownId, name.trim());
  remember(UNSENT_KEY, [...unsent]);
  queueMicrotask(refresh); // Not at once, as this may be called while another screen is being drawn.
  return sendUnsent();
}

/**
 * Return the name that was given to a sheet on this device, if the laptop doesn't have it yet.
 * @param {Sheet} sheet
 * @returns {string | undefined}
 */
export const unsentName = (sheet) => [...unsent].find(([id]) => sheetOf(id) === sheet)?.[1];

/** Take what has been typed into the name field as the sheet's name. */
export function finishTyping() {
  if (isTyping) giveName(input.value);
}

/** @param {Sheet} sheet */
function labelFor(sheet) {
  if (unsentName(sheet)) return words("page.unsent");
  if (sheet.named_by === "handwriting") return words("page.recognised-as", { player: sheet.player });
  return words(sheet.unnamed ? "page.whose" : "page.name");
}

/**
 * Draw a sheet's name field, and the names to tap.
 * @param {Sheet} sheet
 * @param {boolean} isNew Whether the sheet's screen has just been opened.
 * @param {() => void} onTapped Called once a name that was tapped is stored.
 */
export function showName(sheet, isNew, onTapped) {
  const isGuess = sheet.unnamed || sheet.named_by === "handwriting";
  const given = unsentName(sheet) ?? (isGuess ? "" : sheet.player);
  if (isNew) offered = sheet.offered;
  shownId = sheet.id;
  if (!isTyping) input.value = given;
  input.placeholder = sheet.unnamed ? words("page.name") : sheet.player;
  setText("player-label", labelFor(sheet));
  const buttons = offered.map((name) => element("button", {
    className: name === (given || sheet.player) ? "primary" : "",
    onclick() {
      giveName(name).then(() => shownId === sheet.id && onTapped());
      input.blur();
    },
  }, isolated(name)));
  redraw("offered", buttons.length ? buttons : [element("p", { className: "muted" }, words("page.name-hint"))]);
}

input.oninput = () => { isTyping = true; };
input.onblur = input.onchange = finishTyping;
input.addEventListener("keydown", (event) => event.key === "Enter" && input.blur());
// The field keeps the focus until the tap on a name is complete, so the half-typed one is never sent.
byId("offered").onmousedown = (event) => event.preventDefault();
addEventListener("pagehide", finishTyping);
document.addEventListener("visibilitychange", finishTyping);
setInterval(sendUnsent, RETRY_MS);
