// What keeps a game from being decided, and after that the cells that settle its totals.

import { placeField } from "./corners.js";
import { byId, element, redraw, shield } from "./dom.js";
import { askNext } from "./keypad.js";
import { attempt } from "./notices.js";
import { change, go, refresh, sheetOf, shownSheet } from "./server.js";
import { words } from "./words.js";

const ABOUT_A_SHEET = ["retake", "same-player"]; // the doubts that its own screen asks about too
const putOff = new Set(); // the games whose further questions somebody here has skipped

// With a `part` of the sheet's screen: "name", "corners" or "cells".
export async function openSheet(id, part = "") {
  await go(id);
  const sheet = shownSheet();
  if (!sheet || sheet !== sheetOf(id)) return;
  if (part === "name") byId("player").focus();
  if (part === "corners") placeField(sheet);
  if (part === "cells") askNext();
}

function fromDoubt({ message, sheet, choices }) {
  return {
    message,
    choices: choices.map(({ label, request, opens }) => ({
      label,
      run: () => (opens ? openSheet(sheet, opens) : attempt(change(request[0], request[1], request[2]))),
    })),
  };
}

function aboutTotal(game) {
  const { sheet, cells } = game.questions[0], { player, unsure } = sheetOf(sheet);
  return {
    message: words(unsure ? "page.settle-total" : "page.teach-hand", { player, count: cells.length }),
    choices: [
      { label: words("page.check"), run: () => openSheet(sheet, "cells") },
      { label: words("page.skip"), run: () => { putOff.add(game.id); refresh(); } },
    ],
  };
}

export function questionItem({ message, choices }) {
  const buttons = choices.map(({ label, run }) => element("button", { onclick: run }, label));
  return element("li", {}, element("p", {}, message), element("div", { className: "row" }, ...buttons));
}

function draw(id, questions) {
  const labels = () => [...byId(id).querySelectorAll("button")].map((button) => button.textContent).join();
  const before = labels();
  redraw(id, questions.map(questionItem));
  if (labels() !== before && byId(id).offsetParent) shield();
}

export function showQuestions(id, game) {
  // Each sheet's row tells of its cells, so they are a question only when nothing else is.
  const doubts = game.doubts.filter((doubt, index) => !index || doubt.code !== "uncertain-cells");
  const asksMore = doubts.length === 0 && game.questions.length > 0 && !putOff.has(game.id);
  draw(id, asksMore ? [aboutTotal(game)] : doubts.map(fromDoubt));
}

export function showSheetQuestions(id, game, sheet) {
  const own = game.doubts.filter((doubt) => [doubt.sheet, doubt.other].includes(sheet.id));
  draw(id, own.filter((doubt) => ABOUT_A_SHEET.includes(doubt.code)).map(fromDoubt));
}
