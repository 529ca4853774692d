// The one check of a new player's digits: a picture of each digit, above the digit that was read.
// Only samples that a person has confirmed may later settle a doubtful cell of that player.

import { isOpen, showForm } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { tellDone } from "./notices.js";
import { pictureOf, showCell } from "./pictures.js";
import { changeSheet, onRefresh, sheetOf } from "./state.js";
import { words } from "./words.js";

const DIGITS = [..."0123456789"];

let checkedId = ""; // The sheet whose digits were last put up for checking.

/**
 * Make a cell's picture, with a list below it from which another digit can be picked.
 * @param {Sheet} sheet
 * @param {string} cell
 */
function example(sheet, cell) {
  const options = DIGITS.map((digit) => element("option", { selected: digit === String(sheet.digits[cell]) }, digit));
  const select = element("select", { name: cell }, ...options);
  select.classList.toggle("doubt", sheet.uncertain.includes(cell)); // It deserves a closer look.
  select.setAttribute("aria-label", words("page.cell", { cell }));
  return element("label", {}, element("span", { id: `example-${cell}`, title: cell }), select);
}

/** Fill in the examples' pictures, which may arrive after the form has opened. */
function showPictures() {
  const sheet = sheetOf(checkedId);
  if (!sheet || !isOpen("form") || !byId("examples")) return;
  const { source } = pictureOf(sheet, "field");
  for (const box of byId("examples").querySelectorAll("span")) showCell(box, source, box.title);
}

/**
 * Store the digit of every example as an answer, whether it was changed or not.
 * @param {Sheet} sheet The sheet as it was when the form opened.
 * @param {FormData} values
 */
async function confirm(sheet, values) {
  // Refuse while the pictures are missing, because the person can't have checked the digits then.
  if (!pictureOf(sheet, "field").source) throw { message: words("page.no-picture") };
  const answeredSince = sheetOf(sheet.id)?.answered ?? [];
  const cells = {};
  for (const cell of sheet.digit_check) {
    const digit = Number(values.get(cell));
    // A digit that was only left standing must not overwrite a correction from another device.
    if (digit !== sheet.digits[cell] || !answeredSince.includes(cell)) cells[cell] = digit;
  }
  tellDone(await changeSheet(sheet.id, { cells }), words("page.digits-checked", { player: sheet.player }));
}

/**
 * Open the check of a sheet's digits.
 * @param {Sheet} sheet
 */
export function checkDigits(sheet) {
  checkedId = sheet.id;
  const hint = element("p", {}, words("page.digit-check-hint"));
  const examples = element("div", { id: "examples" }, ...sheet.digit_check.map((cell) => example(sheet, cell)));
  const title = words("page.digit-check", { player: sheet.player });
  showForm(title, [hint, examples], (values) => confirm(sheet, values), words("page.digits-right"));
  showPictures();
}

onRefresh(showPictures);
