// One sheet's screen.

import { showBoard } from "./board.js";
import { placeField } from "./corners.js";
import { showChoices, showPicture } from "./dialogs.js";
import { byId, element, redraw, setMessage, setText, showNotes } from "./dom.js";
import { askNext } from "./keypad.js";
import { showName } from "./names.js";
import { attempt } from "./notices.js";
import { pictureOf } from "./pictures.js";
import { showSheetQuestions } from "./questions.js";
import { change, changeSheet, refresh } from "./server.js";
import { enterTotal } from "./totals.js";
import { points, words } from "./words.js";

let comparing = false;

function totalNote(sheet) {
  if (sheet.total === null) return words("status.incomplete");
  const [low, high] = sheet.range;
  return low < high ? words("page.range", { low, high }) : words("points");
}

function sheetChoices(sheet, game) {
  const edit = (label, what, id = sheet.id) => ({ label, run: () => attempt(changeSheet(id, what)) });
  const counted = game.sheets.filter((other) => !other.duplicate_of && !other.dropped);
  const others = counted.filter((other) => other !== sheet && !(other.unnamed && sheet.unnamed));
  const swaps = others.map((other) => edit(other.player, { swap: other.id }));
  const moves = sheet.moves.map(({ label, request }) => edit(label, request[2]));
  const retakes = game.sheets.filter((each) => each.duplicate_of === sheet.id), choices = [];
  for (const [title, list] of [[words("page.swap"), swaps], [words("page.move"), moves]]) {
    if (list.length) choices.push({ label: `${title} …`, run: () => showChoices(title, list) });
  }
  if (sheet.name) choices.push(edit(words("page.unname"), { unname: true }));
  if (retakes.length) choices.push(edit(words("page.part"), { part: true }));
  if (sheet.corners.length && !sheet.dropped) choices.push(edit(words("page.drop"), { dropped: true }));
  const remove = () => attempt(change("DELETE", `/api/sheets/${sheet.id}`), words("page.removed"));
  return [...choices, { label: words("page.remove"), run: remove, erases: true }];
}

function showDigits(sheet) {
  const { source, failed, missing } = pictureOf(sheet, "field"), count = sheet.open_cells.length;
  showBoard(sheet, comparing && source);
  setMessage("check", count ? words("page.to-check", { count }) : "");
  setMessage("picture-message", failed ? words("page.no-picture") : "");
  byId("compare").hidden = missing;
  byId("compare").setAttribute("aria-pressed", String(comparing));
  redraw("handwriting", source ? [element("img", { src: source, alt: words("page.handwriting") })] : []);
  return source;
}

export function showSheet(sheet, game, isNew) {
  const { id } = sheet, hasDigits = "A1" in sheet.digits;
  showName(sheet, isNew, askNext);
  showSheetQuestions("sheet-questions", game, sheet);
  setText("total", points(sheet));
  setText("total-note", totalNote(sheet));
  showNotes("sheet-notes", sheet.notes);
  byId("photo").hidden = !(hasDigits && showDigits(sheet));
  for (const part of ["digits", "again", "share-sheet"]) byId(part).hidden = !hasDigits;
  byId("change-total").hidden = hasDigits || sheet.unnamed;
  byId("count-it").hidden = !sheet.dropped;
  byId("place").hidden = !sheet.has_photo;
  byId("retake").dataset.replaces = id;
  byId("place").onclick = () => placeField(sheet);
  byId("change-total").onclick = () => enterTotal(game, sheet.player);
  byId("count-it").onclick = () => attempt(changeSheet(id, { dropped: false }));
  byId("share-sheet").onclick = () => showPicture(`/api/sheets/${id}/result.jpg`);
  byId("sheet-more").onclick = () => showChoices(sheet.player, sheetChoices(sheet, game));
}

byId("check").onclick = () => askNext();
byId("compare").onclick = () => {
  comparing = !comparing;
  refresh();
};
