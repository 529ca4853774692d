// Asks whose sheet it is. A name stays on this device until the laptop has stored it.
// A typed name that is new to the scorebook is stored only once the person has confirmed it.
// This part of the screen always keeps its height. Otherwise the tap that ends the typing would
// move the button that it was aimed at.

import { recall, remember } from "./device.js";
import { byId, element, inputById, isolated, questionItem, redraw, setText } from "./dom.js";
import { attempt, tell, tellDone } from "./notices.js";
import { change, changeSheet, current, go, load, refresh, sheetOf } from "./state.js";
import { words } from "./words.js";

const RETRY_MS = 2000;
const UNSENT_KEY = "unsent";

const input = inputById("player");
/** @type {Map<string, string>} The names that the laptop doesn't have yet, by the id of their sheet. */
const unsent = new Map(recall(UNSENT_KEY) ?? []);
/** @type {Map<string, "tapped" | "confirmed">} How an unsent name was given, unless it was only typed. */
const givenBy = new Map();
/** @type {Map<string, string>} The laptop's questions about unsent names, by the id of their sheet. */
const questions = new Map();
let wasRecognised = false; // Whether the sheet had a recognised name when its screen was opened.
// The names to tap. They are fixed when the screen is opened, so that none moves under a finger.
let offered = null;
let shownId = null;
let isTyping = false;
let isSending = false;

function sendName(id, name) {
  // A tapped name must be a known player's. Otherwise an old button would bring a renamed one back.
  if (givenBy.get(id) === "tapped") return changeSheet(id, { player: name });
  if (givenBy.get(id) === "confirmed") return changeSheet(id, { name });
  return change("PATCH", `/api/sheets/${id}?ask=true`, { name });
}

async function sendUnsent() {
  const due = [...unsent].filter(([id]) => !questions.has(id));
  if (isSending || !current || due.length === 0) return;
  isSending = true;
  for (const [id, name] of due) {
    const isLatest = () => unsent.get(id) === name; // Another may be given while this one is under way.
    try {
      tellDone(await sendName(id, name));
    } catch (error) {
      if (error.mayPass) break;
      if (error.code === "confirm") {
        if (isLatest()) questions.set(id, error.message);
        continue;
      }
      tell(words("page.name-lost", { name, reason: error.message }));
      await load(); // The names to tap may be out of date.
      offered = null;
    }
    if (isLatest()) unsent.delete(id);
  }
  isSending = false;
  afterChange();
}

function afterChange() {
  remember(UNSENT_KEY, [...unsent]);
  showQuestion();
  queueMicrotask(refresh); // Not at once, as this may be called while another screen is being drawn.
}

/**
 * @param {string} id
 * @param {string} name
 * @param {"tapped" | "confirmed"} [how]
 */
function giveName(id, name, how) {
  isTyping = false;
  questions.delete(id);
  givenBy.set(id, how);
  if (name.trim()) unsent.set(id, name.trim());
  else unsent.delete(id);
  afterChange();
  return sendUnsent();
}

/** Ask whether a typed name is to be added to the scorebook. The question stays on every screen. */
function showQuestion() {
  byId("new-player").hidden = questions.size === 0;
  if (questions.size === 0) return;
  const [[id, message]] = questions;
  async function typeAnother() {
    giveName(id, "");
    await go(id);
    input.focus();
  }
  const choices = [
    { label: words("page.add-players", { count: 1 }), run: () => giveName(id, unsent.get(id), "confirmed") },
    { label: words("page.other-name"), run: typeAnother },
  ];
  redraw("new-player-question", [questionItem({ message, choices })]);
}

/**
 * Return the name that was given to a sheet on this device, if the laptop doesn't have it yet.
 * @param {Sheet} sheet
 * @returns {string | undefined}
 */
export const unsentName = (sheet) => [...unsent].find(([id]) => sheetOf(id) === sheet)?.[1];

/** Take what has been typed into the name field as the sheet's name. */
export function finishTyping() {
  if (isTyping) giveName(shownId, input.value);
}

/** @param {Sheet} sheet */
function labelFor(sheet) {
  if (unsentName(sheet)) return words(questions.has(sheet.id) ? "page.unconfirmed" : "page.unsent");
  if (sheet.named_by === "handwriting") return words("page.recognised-as", { player: sheet.player });
  return words(sheet.unnamed ? "page.whose" : "page.name");
}

/**
 * Make the button "That isn't Max". After its use it is invisible but keeps its room, so that nothing moves.
 * @param {Sheet} sheet
 */
function rejectButton(sheet) {
  const className = sheet.named_by === "handwriting" ? "" : "invisible";
  const onclick = () => attempt(changeSheet(sheet.id, { unrecognise: true }));
  return element("button", { id: "not-player", className, onclick }, words("page.not-player", { player: offered[0] }));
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
  if (isNew || !offered) offered = sheet.offered;
  if (isNew) wasRecognised = sheet.named_by === "handwriting";
  shownId = sheet.id;
  if (!isTyping) input.value = given;
  input.placeholder = sheet.unnamed ? words("page.name") : sheet.player;
  setText("player-label", labelFor(sheet));
  const buttons = offered.map((name) => element("button", {
    className: name === (given || sheet.player) ? "primary" : "",
    onclick() {
      giveName(sheet.id, name, "tapped").then(() => shownId === sheet.id && onTapped());
      input.blur();
    },
  }, isolated(name)));
  if (wasRecognised) buttons.splice(1, 0, rejectButton(sheet));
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
