// A cell's picture over a keypad. After a doubtful or an empty cell it moves on to the next such.

import { isOpen, showDialog } from "./dialogs.js";
import { byId, element, inputById, setMessage, shield } from "./dom.js";
import { tell, undo } from "./notices.js";
import { pictureOf, showCell } from "./pictures.js";
import { changeSheet, onChange, shownSheet } from "./server.js";
import { words } from "./words.js";

export const CELLS = [..."123456"].flatMap((row) => [..."ABCDEF"].map((letter) => letter + row));
const AROUND = 1 / 8; // cells; digits stray over the gridlines
// The `cell` that is up, those that were `skipped`, and the answers `given`.
let asked = null, busy = false;

// The next empty cell, in the order of reading and round to the start.
export function cellAfter(sheet, cell, skipped = []) {
  const at = CELLS.indexOf(cell);
  return [...CELLS.slice(at + 1), ...CELLS.slice(0, at)].find((each) => sheet.digits[each] === null && !skipped.includes(each));
}

const waiting = () => shownSheet().open_cells.filter((cell) => !asked.skipped.includes(cell));

// The field's picture, or a text in its place.
function handwriting(sheet) {
  // Whoever copied from a field that lies wrongly would confirm it.
  if (sheet.place_in_doubt) return { source: "", instead: words("page.see-real-sheet") };
  const { source, failed, missing } = pictureOf(sheet, "field");
  return { source, instead: source ? "" : words(missing ? "page.no-handwriting" : failed ? "page.no-picture" : "page.loading") };
}

function draw() {
  const sheet = isOpen("keypad") && shownSheet(), cell = asked?.cell;
  if (!sheet) return;
  const { source, instead } = handwriting(sheet), open = waiting();
  const isJoker = sheet.twelves.includes(cell), isUnseen = sheet.unreadable.includes(cell);
  setMessage("question", words(isJoker ? "page.joker" : "page.question", { cell }));
  setMessage("joker-hint", isUnseen && !isJoker ? words("page.joker-hint") : "");
  setMessage("left", open.includes(cell) ? words("page.left", { count: open.length }) : "");
  showCell(byId("cell-picture"), source, cell, AROUND);
  byId("cell-picture").textContent = instead;
  byId("cell-picture").setAttribute("aria-label", instead || words("page.cell-picture", { cell }));
  byId("reset").hidden = !sheet.answered.includes(cell);
  byId("keypad-undo").hidden = asked.given.length === 0;
  inputById("skip").disabled = !open.includes(cell) && sheet.digits[cell] !== null;
  // A cell that can't be read gets no guess to tap by habit.
  const guess = isJoker || isUnseen || sheet.place_in_doubt ? null : String(sheet.digits[cell] ?? "");
  for (const key of keys) key.classList.toggle("primary", key.value === guess);
}

function ask(cell) {
  if (!cell) return showDialog();
  asked.cell = cell;
  setMessage("keypad-message", "");
  showDialog("keypad");
  draw();
  keys.find((key) => key.classList.contains("primary"))?.focus();
}

export function askAbout(cell) {
  asked = { cell, skipped: [], given: [] };
  ask(cell);
}

// About the sheet's doubtful cells, if it has any.
export function askNext() {
  if (isOpen() || !shownSheet()) return;
  asked = { skipped: [], given: [] };
  ask(waiting()[0]);
}

// Gives the function that finds the cell to ask about after the one that is up now.
function sequel() {
  const { cell } = asked, wasOpen = waiting().includes(cell), wasEmpty = shownSheet().digits[cell] === null;
  return () => {
    const open = waiting().find((each) => each !== cell);
    if (wasOpen && open) return open;
    return wasEmpty && cellAfter(shownSheet(), cell, asked.skipped);
  };
}

// One at a time. `then` follows only where the same question is still up.
async function submit(request, then) {
  if (busy) return;
  busy = true;
  const before = asked, stillUp = () => isOpen("keypad") && asked === before && shownSheet();
  byId("keypad").setAttribute("aria-busy", "true");
  try {
    const answer = await request();
    if (stillUp()) then(answer);
  } catch (error) {
    const message = words("page.not-stored", { reason: error.message });
    if (stillUp()) setMessage("keypad-message", message);
    else tell(message);
  } finally {
    busy = false;
    byId("keypad").removeAttribute("aria-busy");
    shield();
  }
}

function answer(value) {
  const { cell } = asked, next = sequel();
  submit(() => changeSheet(shownSheet().id, { cells: { [cell]: value === "" ? null : Number(value) } }), (done) => {
    asked.given.push({ cell, step: done.undo });
    if (value === "") asked.skipped.push(cell); // or it would come round again
    ask(next());
  });
}

function skip() {
  if (busy) return;
  const next = sequel();
  asked.skipped.push(asked.cell);
  ask(next());
}

const keys = [..."123456789", "", "0"].map((value) =>
  element("button", { value, onclick: () => answer(value) }, value || words("empty")));
byId("keys").prepend(...keys);
byId("skip").onclick = skip;
byId("reset").onclick = () => submit(() => changeSheet(shownSheet().id, { reset: [asked.cell] }), () => showDialog());
byId("keypad-undo").onclick = () => submit(() => undo(asked.given.slice(-1)[0].step), () => ask(asked.given.pop().cell));
byId("keypad").onkeydown = (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (isPlain && /^[0-9]$/.test(event.key)) answer(event.key);
};
onChange(draw);
