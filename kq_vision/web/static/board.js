// A sheet's cells and bars. With a keyboard, the arrows move among the cells and a digit sets one.

import { isTouchDevice } from "./device.js";
import { byId, element, redraw } from "./dom.js";
import { askAbout, CELLS, emptyCellAfter } from "./keypad.js";
import { tell, tellDone } from "./notices.js";
import { showCell } from "./pictures.js";
import { refresh, setCell, shownSheet } from "./state.js";
import { markClasses } from "./why.js";
import { words } from "./words.js";

const LETTERS = [..."ABCDEF"];
const ARROW_STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -6, ArrowDown: 6 }; // Within `CELLS`.

let tappedBar = null; // The `sheetId` and the `key` of the bar that is being explained.
let typing = Promise.resolve(); // Digits are sent in the order in which they were typed.

/**
 * @param {Sheet} sheet
 * @param {string} cell
 * @param {Bar} litBar
 * @param {string} photo
 */
function cellButton(sheet, cell, litBar, photo) {
  const isDoubtful = sheet.uncertain.includes(cell);
  const isAnswered = sheet.answered.includes(cell);
  // Such a cell shows no guess.
  const isUnseen = sheet.unreadable.includes(cell) || sheet.twelves.includes(cell);
  const digit = isUnseen ? "" : sheet.digits[cell] ?? "";
  const button = element("button", { id: `cell-${cell}`, value: cell, onclick: () => askAbout(cell) }, element("b", {}, digit));
  const states = [isUnseen ? words("page.unseen") : digit === "" ? words("empty") : digit];
  if (isDoubtful || isAnswered) states.push(words(isDoubtful ? "page.uncertain" : "page.answered"));
  button.setAttribute("aria-label", `${words("page.cell", { cell })}: ${states.join(", ")}`);
  button.classList.toggle("doubt", isDoubtful);
  button.classList.toggle("least-sure", sheet.least_sure.includes(cell));
  button.classList.toggle("answered", isAnswered);
  button.classList.toggle("photo", Boolean(photo));
  button.classList.toggle("lit", Boolean(litBar?.cells.includes(cell)));
  button.classList.add(...markClasses(litBar, cell));
  showCell(button, photo, cell);
  return button;
}

/** @param {Bar} bar */
function explain(bar) {
  if (bar.points === null) return bar.label;
  const worth = `${bar.label}: ${bar.combination || words("page.nothing")} = ${bar.points}`;
  return "written" in bar ? words("page.miscounted-bar", { worth, written: bar.written }) : worth;
}

/** Make a label at the board's edge, or with no text an empty square. */
const edge = (text = "", className = "") => element("span", { className, ariaHidden: "true" }, text);

/**
 * @param {Sheet} sheet
 * @param {string} key
 * @param {Bar} litBar
 */
function barButton(sheet, key, litBar) {
  const bar = sheet.bars[key];
  if (!bar) return edge(); // A house rule leaves this diagonal out.
  const button = element("button", { id: `board-${key}`, className: `bar ${key}` }, bar.points ?? "");
  if ("written" in bar) {
    button.classList.add("miscounted");
    button.prepend(element("s", {}, bar.written));
  }
  button.setAttribute("aria-label", explain(bar));
  button.setAttribute("aria-pressed", String(bar === litBar));
  button.onclick = () => {
    tappedBar = bar === litBar ? null : { sheetId: sheet.id, key };
    refresh();
  };
  return button;
}

/**
 * Draw a sheet's cells and bars.
 * @param {Sheet} sheet
 * @param {string} photo The address of the field's picture, to show in the cells, or "".
 */
export function showBoard(sheet, photo) {
  const litBar = tappedBar?.sheetId === sheet.id ? sheet.bars[tappedBar.key] : null;
  const bar = (key) => barButton(sheet, key, litBar);
  const hint = words(isTouchDevice ? "page.tap-hint" : "page.keys-hint");
  redraw("board", [
    edge(), ...LETTERS.map((letter) => edge(letter, "letter")), bar("anti"),
    ...LETTERS.flatMap((_, row) => [
      edge(String(row + 1)),
      ...LETTERS.map((letter) => cellButton(sheet, letter + (row + 1), litBar, photo)),
      bar(`row-${row}`),
    ]),
    edge(), ...LETTERS.map((_, column) => bar(`column-${column}`)), bar("main"),
    element("p", { className: litBar ? "explanation" : "muted" }, litBar ? explain(litBar) : hint),
  ]);
}

byId("board").onkeydown = (event) => {
  const cell = /** @type {HTMLButtonElement} */ (event.target).value;
  if (!cell || event.ctrlKey || event.metaKey || event.altKey) return;
  const sheet = shownSheet();
  const isDigit = /^[0-9]$/.test(event.key);
  const clears = ["Delete", "Backspace"].includes(event.key);
  if (event.key in ARROW_STEPS) {
    event.preventDefault();
    byId(`cell-${CELLS[CELLS.indexOf(cell) + ARROW_STEPS[event.key]]}`)?.focus();
  } else if ((isDigit || clears) && !event.repeat) {
    const tellLost = (error) => tell(words("page.cells-not-stored", { cells: cell, reason: error.message }));
    typing = typing.then(() => setCell(sheet.id, cell, isDigit ? Number(event.key) : null)).then(tellDone, tellLost);
    if (isDigit && sheet.digits[cell] === null) byId(`cell-${emptyCellAfter(sheet, cell)}`)?.focus();
  }
};
