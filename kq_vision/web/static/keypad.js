// The keypad: a cell's picture above the ten digits. After a doubtful or an empty cell, it moves
// on to the next such cell.
//
// It moves on at once, without waiting for the laptop. Each tap is tied to the cell that was on
// show, and the taps are sent one after the other, so none is lost or lands in another cell.

import { closeDialog, isOpen, openDialog } from "./dialogs.js";
import { byId, element, inputById, setMessage } from "./dom.js";
import { tell, tellDone, undoStep } from "./notices.js";
import { pictureOf, showCell } from "./pictures.js";
import { changeSheet, onRefresh, setCell, shownSheet } from "./state.js";
import { shield } from "./taps.js";
import { words } from "./words.js";

/** The names of the 36 cells, row by row. */
export const CELLS = [..."123456"].flatMap((row) => [..."ABCDEF"].map((letter) => letter + row));
const PICTURE_MARGIN = 1 / 8; // In cells. Digits stray over the gridlines.

/**
 * One use of the keypad, from opening to closing.
 * @typedef {object} Round
 * @property {string} cell The cell on show.
 * @property {string[]} passed The cells that were answered or skipped, which don't come up again.
 * @property {{cell: string, step: string}[]} stored The answers that the laptop has, oldest first.
 * @property {{cell: string, reason: string}[]} lost The answers that it didn't take.
 * @property {number} unsent How many answers are on their way.
 * @property {boolean} isWaiting The keys do nothing until the laptop has responded.
 */

/** @type {Round} */
let round = null;
let queue = Promise.resolve();

/**
 * Find the next empty cell, in the order of reading and round to the start.
 * @param {Sheet} sheet
 * @param {string} cell Where to look from.
 * @param {string[]} passed Cells to leave out.
 * @returns {string | undefined}
 */
export function emptyCellAfter(sheet, cell, passed = []) {
  const at = CELLS.indexOf(cell);
  const following = [...CELLS.slice(at + 1), ...CELLS.slice(0, at)];
  return following.find((other) => sheet.digits[other] === null && !passed.includes(other));
}

const isRunning = (someRound) => someRound === round && isOpen("keypad") && Boolean(shownSheet());
const openCells = () => shownSheet().open_cells.filter((cell) => !round.passed.includes(cell));
const isOpenOrEmpty = (cell) => openCells().includes(cell) || shownSheet().digits[cell] === null;

/** Return the `source` of the field's picture, or a text to show `instead`. */
function handwriting(sheet) {
  // Somebody who copied from a picture of the wrong cells would confirm them.
  if (sheet.place_in_doubt) return { source: "", instead: words("page.see-real-sheet") };
  const { source, isRetrying, isMissing } = pictureOf(sheet, "field");
  if (source) return { source, instead: "" };
  if (isMissing) return { source: "", instead: words("page.no-handwriting") };
  return { source: "", instead: words(isRetrying ? "page.no-picture" : "page.loading") };
}

function draw() {
  if (!isRunning(round)) return;
  const sheet = shownSheet();
  const { cell } = round;
  const { source, instead } = handwriting(sheet);
  const isJoker = sheet.twelves.includes(cell);
  const isUnseen = sheet.unreadable.includes(cell);
  // Another photo contradicts the answer.
  const isDisputed = sheet.answered.includes(cell) && sheet.uncertain.includes(cell);
  let hint = isUnseen && !isJoker ? words("page.unseen-hint") : "";
  if (isDisputed) hint = words("page.disputed-hint", { answer: sheet.digits[cell] ?? words("empty") });
  setMessage("question", words(isJoker ? "page.joker" : "page.question", { cell }));
  setMessage("cell-hint", hint);
  setMessage("left", openCells().includes(cell) ? words("page.left", { count: openCells().length }) : "");
  showCell(byId("cell-picture"), source, cell, PICTURE_MARGIN);
  byId("cell-picture").textContent = instead;
  byId("cell-picture").setAttribute("aria-label", instead || words("page.cell-picture", { cell }));
  byId("keypad").setAttribute("aria-busy", String(round.isWaiting));
  byId("reset").hidden = !sheet.answered.includes(cell);
  byId("keypad-undo").hidden = round.stored.length === 0;
  inputById("skip").disabled = !isOpenOrEmpty(cell);
  // A cell that can't be read, or whose answer is in dispute, gets no guess. It would be tapped out of habit.
  const guess = isJoker || isUnseen || isDisputed || sheet.place_in_doubt ? null : String(sheet.digits[cell] ?? "");
  for (const key of keys) key.classList.toggle("primary", key.value === guess);
}

/** Put a cell on show, or close the keypad if there is none. */
function turnTo(cell) {
  if (!cell) return void closeDialog();
  round.cell = cell;
  round.isWaiting = false;
  setMessage("keypad-message", "");
  if (!isOpen("keypad")) openDialog("keypad");
  draw();
  keys.find((key) => key.classList.contains("primary"))?.focus();
}

/**
 * Open the keypad for a cell of the sheet on the screen.
 * @param {string} cell
 */
export function askAbout(cell) {
  round = { cell, passed: [], stored: [], lost: [], unsent: 0, isWaiting: false };
  turnTo(cell);
}

/** Open the keypad for the doubtful cells of the sheet on the screen, if it has any. */
export function askAboutDoubts() {
  if (!isOpen() && shownSheet()) askAbout(shownSheet().open_cells[0]);
}

/** Mark the cell on show as passed, and return a function that finds the one to follow it. */
function passCell() {
  const { cell } = round;
  const wasOpen = openCells().includes(cell);
  const wasEmpty = shownSheet().digits[cell] === null;
  round.passed.push(cell);
  return () => (wasOpen && openCells()[0]) || (wasEmpty && emptyCellAfter(shownSheet(), cell, round.passed));
}

/** Say which answers weren't stored, and go back to the first of them. */
function reportLost(someRound) {
  const lost = someRound.lost.splice(0);
  const cells = lost.map(({ cell }) => cell);
  const message = words("page.cells-not-stored", { cells: cells.join(", "), reason: lost[0].reason });
  if (!isRunning(someRound)) return tell(message);
  round.passed = round.passed.filter((cell) => !cells.includes(cell));
  turnTo(cells[0]);
  setMessage("keypad-message", message);
  shield();
}

/** Carry on once the laptop has dealt with every answer of a round. */
function afterSending(someRound, findNext) {
  if (someRound.lost.length) return reportLost(someRound);
  if (!isRunning(someRound)) return;
  if (round.isWaiting) turnTo(findNext());
  // An answer can settle other cells. If none is left to ask about, close the keypad. But never
  // switch to another cell here, because the person may be about to tap a digit for this one.
  else if (!isOpenOrEmpty(round.cell) && openCells().length === 0) closeDialog();
  else draw();
}

/** @param {string} value A digit, or "" for an empty cell. */
function answer(value) {
  if (round.isWaiting || !isRunning(round)) return;
  const thisRound = round;
  const { cell } = round;
  const { id } = shownSheet();
  const findNext = passCell();
  round.unsent += 1;
  round.isWaiting = !findNext();
  if (round.isWaiting) draw();
  else turnTo(findNext());
  queue = queue.then(async () => {
    try {
      const stored = await setCell(id, cell, value === "" ? null : Number(value));
      thisRound.stored.push({ cell, step: stored.undo });
      tellDone(stored);
    } catch (error) {
      thisRound.lost.push({ cell, reason: error.message });
    }
    thisRound.unsent -= 1;
    if (thisRound.unsent === 0) afterSending(thisRound, findNext);
  });
}

/** Make a change after all answers so far, with the keys idle until it is done. */
function changeAndWait(makeChange) {
  if (round.isWaiting) return;
  const thisRound = round;
  round.isWaiting = true;
  thisRound.unsent += 1; // Keeps the answers before it from moving the keypad on.
  draw();
  queue = queue.then(() => makeChange(thisRound)).catch((error) => {
    if (isRunning(thisRound)) setMessage("keypad-message", error.message);
    else tell(error.message);
  }).then(() => {
    thisRound.unsent -= 1;
    thisRound.isWaiting = false;
    if (thisRound.lost.length) reportLost(thisRound);
    draw();
    shield();
  });
}

async function undoLastAnswer(thisRound) {
  const { cell, step } = thisRound.stored[thisRound.stored.length - 1];
  await undoStep(step);
  tell("");
  thisRound.stored.pop();
  thisRound.passed = thisRound.passed.filter((other) => other !== cell);
  if (isRunning(thisRound)) turnTo(cell);
}

function resetCell() {
  const { id } = shownSheet();
  changeAndWait(async (thisRound) => {
    tellDone(await changeSheet(id, { reset: [thisRound.cell] }));
    if (isRunning(thisRound)) closeDialog();
  });
}

const keys = [..."123456789", "", "0"].map((value) =>
  element("button", { value, className: "key", onclick: () => answer(value) }, value || words("empty")));
byId("keys").prepend(...keys);
byId("skip").onclick = () => {
  if (!round.isWaiting) turnTo(passCell()());
};
byId("reset").onclick = resetCell;
byId("keypad-undo").onclick = () => changeAndWait(undoLastAnswer);
byId("keypad").onkeydown = (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (isPlain && /^[0-9]$/.test(event.key)) answer(event.key);
};
onRefresh(draw);
