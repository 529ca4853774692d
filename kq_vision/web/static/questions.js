// Asks about what keeps a game from being decided, then about a new player's digits, and
// then about cells that could move a total.

import { correctCorners } from "./corners.js";
import { checkDigits } from "./digit-check.js";
import { byId, questionItem, redraw } from "./dom.js";
import { askAboutDoubts } from "./keypad.js";
import { attempt } from "./notices.js";
import { change, go, refresh, sheetOf, shownSheet } from "./state.js";
import { shieldPage } from "./taps.js";
import { words } from "./words.js";

const DOUBTS_ON_A_SHEET = ["retake", "same-player"]; // A sheet's own screen asks about these too.
// The ids of the games in which somebody on this device has put off each kind of question.
const skipped = { digits: new Set(), cells: new Set() };

/**
 * Go to a sheet's screen.
 * @param {string} id
 * @param {string} part What to open there: "name", "corners" or "cells".
 */
export async function openSheet(id, part = "") {
  await go(id);
  const sheet = shownSheet();
  if (!sheet || sheet !== sheetOf(id)) return; // The person has gone elsewhere in the meantime.
  if (part === "name") byId("player").focus();
  if (part === "corners") correctCorners(sheet);
  if (part === "cells") askAboutDoubts();
}

/**
 * @param {Doubt} doubt
 * @returns {Question}
 */
function aboutDoubt({ message, sheet, choices }) {
  return {
    message,
    choices: choices.map(({ label, request, opens }) => ({
      label,
      run: () => (opens ? openSheet(sheet, opens) : attempt(change(...request))),
    })),
  };
}

/**
 * @param {Game} game
 * @param {keyof typeof skipped} kind
 * @returns {Choice}
 */
function skipChoice(game, kind) {
  function run() {
    skipped[kind].add(game.id);
    refresh();
  }
  return { label: words("page.skip"), run };
}

/**
 * @param {Game} game
 * @param {Sheet} sheet
 * @returns {Question}
 */
function aboutDigits(game, sheet) {
  return {
    message: words("page.new-handwriting", { player: sheet.player }),
    choices: [{ label: words("page.check"), run: () => checkDigits(sheet) }, skipChoice(game, "digits")],
  };
}

/**
 * @param {Game} game
 * @returns {Question}
 */
function aboutCells(game) {
  const { sheet, cells } = game.questions[0];
  const { player, unsure } = sheetOf(sheet);
  return {
    message: words(unsure ? "page.settle-total" : "page.teach-handwriting", { player, count: cells.length }),
    choices: [{ label: words("page.check"), run: () => openSheet(sheet, "cells") }, skipChoice(game, "cells")],
  };
}

function draw(id, questions) {
  const labels = () => [...byId(id).querySelectorAll("button")].map((button) => button.textContent).join();
  const labelsBefore = labels();
  redraw(id, questions.map(questionItem));
  const isOnScreen = Boolean(byId(id).offsetParent);
  if (labels() !== labelsBefore && isOnScreen) shieldPage();
}

/**
 * Choose what to ask about a game now.
 * @param {Game} game
 * @returns {Question[]}
 */
function questionsOf(game) {
  // The ranking's rows already count each sheet's uncertain cells. So ask about those only if they
  // are the game's first doubt.
  const doubts = game.doubts.filter((doubt, index) => index === 0 || doubt.code !== "uncertain-cells");
  // Two sheets under one name raise other doubts too, which the answer may well settle.
  const sameName = doubts.find((doubt) => doubt.code === "same-player");
  if (sameName) return [aboutDoubt(sameName)];
  if (doubts.length) return doubts.map(aboutDoubt);
  // A checked handwriting often settles the cells, so it comes before them.
  const unchecked = game.sheets.find((sheet) => sheet.digit_check.length);
  if (unchecked && !skipped.digits.has(game.id)) return [aboutDigits(game, unchecked)];
  return game.questions.length && !skipped.cells.has(game.id) ? [aboutCells(game)] : [];
}

/**
 * Draw the questions above a game's ranking.
 * @param {Game} game
 */
export const showGameQuestions = (game) => draw("questions", questionsOf(game));

/**
 * Draw the questions at the top of a sheet's screen.
 * @param {Game} game
 * @param {Sheet} sheet
 */
export function showSheetQuestions(game, sheet) {
  const doubts = game.doubts.filter((doubt) => [doubt.sheet, doubt.other].includes(sheet.id));
  draw("sheet-questions", doubts.filter((doubt) => DOUBTS_ON_A_SHEET.includes(doubt.code)).slice(0, 1).map(aboutDoubt));
}
