// The screen of one sheet.

import { offerAnalysis } from "./analysis.js";
import { showBoard } from "./board.js";
import { correctCorners } from "./corners.js";
import { showChoices, showPicture } from "./dialogs.js";
import { checkDigits } from "./digit-check.js";
import { byId, element, redraw, setMessage, setText, showNotes } from "./dom.js";
import { askAboutDoubts } from "./keypad.js";
import { showName } from "./names.js";
import { attempt } from "./notices.js";
import { pictureOf } from "./pictures.js";
import { showSheetQuestions } from "./questions.js";
import { change, changeSheet, current, refresh } from "./state.js";
import { enterTotal } from "./totals.js";
import { showWhy } from "./why.js";
import { totalText, words } from "./words.js";

let showsHandwriting = false; // Whether each cell shows its part of the photo.

/** @param {Sheet} sheet */
function noteOnTotal(sheet) {
  if (sheet.total === null) return words("status.incomplete");
  const [low, high] = sheet.range;
  return low < high ? words("page.range", { low, high }) : words("points");
}

/**
 * @param {Sheet} sheet
 * @param {Game} game
 * @returns {Choice[]}
 */
function menuOf(sheet, game) {
  const edit = (label, body) => ({ label, run: () => attempt(changeSheet(sheet.id, body)) });
  const submenu = (title, choices) => ({ label: `${title} …`, run: () => showChoices(title, choices) });
  const others = game.sheets.filter((other) => other !== sheet && !other.duplicate_of && !other.dropped);
  const swaps = others.filter((other) => !(other.unnamed && sheet.unnamed)).map((other) => edit(other.player, { swap: other.id }));
  const moves = sheet.moves.map(({ label, request: [, , body] }) => edit(label, body));
  const hasRetake = game.sheets.some((other) => other.duplicate_of === sheet.id);
  const remove = () => attempt(change("DELETE", `/api/sheets/${sheet.id}`), words("page.removed"));
  const menu = [];
  if (swaps.length) menu.push(submenu(words("page.swap"), swaps));
  if (moves.length) menu.push(submenu(words("page.move"), moves));
  if (sheet.name) menu.push(edit(words("page.unname"), { unname: true }));
  if (hasRetake) menu.push(edit(words("page.part"), { part: true }));
  if (sheet.corners.length && !sheet.dropped) menu.push(edit(words("page.drop"), { dropped: true }));
  return [...menu, { label: words("page.remove"), run: remove, erases: true }];
}

/** @param {Sheet} sheet */
function showDigits(sheet) {
  const { source, isRetrying, isMissing } = pictureOf(sheet, "field");
  const count = sheet.open_cells.length;
  showBoard(sheet, showsHandwriting ? source : "");
  showWhy(sheet);
  offerAnalysis(sheet);
  setMessage("check", count ? words("page.to-check", { count }) : "");
  // This takes the place of the button above, because a third one would push the board down.
  byId("check-digits").hidden = count > 0 || sheet.digit_check.length === 0;
  byId("check-digits").onclick = () => checkDigits(sheet);
  // The bars of the columns may be below the first screen, so name the wrong ones above the board.
  const miscounted = Object.values(sheet.bars).filter((bar) => "written" in bar).map((bar) => bar.label);
  setMessage("miscounts", miscounted.length ? words("page.miscounts", { lines: miscounted.join(", ") }) : "");
  setMessage("picture-message", isRetrying ? words("page.no-picture") : "");
  byId("compare").hidden = isMissing;
  byId("compare").setAttribute("aria-pressed", String(showsHandwriting));
  byId("photo").hidden = !source;
  redraw("handwriting", source ? [element("img", { src: source, alt: words("page.handwriting") })] : []);
}

/**
 * Draw a sheet's screen.
 * @param {Sheet} sheet
 * @param {Game} game The game that it belongs to.
 * @param {boolean} isNew Whether the screen has just been opened.
 */
export function showSheet(sheet, game, isNew) {
  const { id } = sheet;
  const hasDigits = "A1" in sheet.digits;
  const isOver = game.decided || game.id !== current.id;
  showName(sheet, isNew, askAboutDoubts);
  showSheetQuestions(game, sheet);
  setText("total", totalText(sheet));
  setText("total-note", noteOnTotal(sheet));
  showNotes("sheet-notes", sheet.notes);
  if (hasDigits) showDigits(sheet);
  else byId("photo").hidden = true;
  for (const part of ["digits", "after-game", "again", "share-sheet"]) byId(part).hidden = !hasDigits;
  byId("next-game").hidden = !(isOver && game.evening.is_tonight);
  byId("change-total").hidden = hasDigits || sheet.unnamed;
  byId("count-it").hidden = !sheet.dropped;
  byId("mark-corners").hidden = !sheet.has_photo;
  byId("retake").dataset.replaces = id;
  byId("mark-corners").onclick = () => correctCorners(sheet);
  byId("change-total").onclick = () => enterTotal(game, sheet.player);
  byId("count-it").onclick = () => attempt(changeSheet(id, { dropped: false }));
  byId("share-sheet").onclick = () => showPicture(`/api/sheets/${id}/result.jpg`);
  byId("sheet-more").onclick = () => showChoices(sheet.player, menuOf(sheet, game));
}

byId("check").onclick = askAboutDoubts;
byId("compare").onclick = () => {
  showsHandwriting = !showsHandwriting;
  refresh();
};
