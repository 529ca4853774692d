// A cell's picture over a keypad. After a doubtful cell it moves on to the next.

import { byId, element, setMessage, shield, showDialog } from "./dom.js";
import { tell, undo } from "./notices.js";
import { pictureOf, showCell } from "./pictures.js";
import { changeSheet, onChange, sheetOf } from "./server.js";
import { words } from "./words.js";

const AROUND = 1 / 8; // cells; digits stray over the gridlines
// The sheet's `id`, the `cell` that is up, the cells to ask `first`, those `skipped`, the answers `given`.
let asked = null, busy = false;

const isOpen = () => !byId("keypad").hidden;

function waiting() {
  const { uncertain } = sheetOf(asked.id);
  const cells = new Set([...asked.first, ...uncertain]);
  return [...cells].filter((cell) => uncertain.includes(cell) && !asked.skipped.includes(cell));
}

function draw() {
  const sheet = isOpen() && sheetOf(asked.id), cell = asked?.cell;
  if (!sheet) return;
  const { source, failed } = pictureOf(sheet, "field"), count = waiting().length;
  const twelve = sheet.twelves.includes(cell), doubtful = sheet.uncertain.includes(cell);
  setMessage("question", words(twelve ? "page.joker" : "page.question", { cell }));
  setMessage("left", doubtful ? words("page.left", { count }) : "");
  showCell(byId("cell-picture"), source, cell, AROUND);
  byId("cell-picture").textContent = source ? "" : words(failed ? "page.no-picture" : "page.loading");
  byId("cell-picture").setAttribute("aria-label", byId("cell-picture").textContent || words("page.cell-picture", { cell }));
  byId("reset").hidden = !sheet.answered.includes(cell);
  byId("keypad-undo").hidden = asked.given.length === 0;
  byId("skip").disabled = !doubtful;
  // A cell that can't be read gets no guess to tap by habit.
  const guess = twelve || sheet.unreadable.includes(cell) ? null : String(sheet.digits[cell] ?? "");
  for (const key of keys) key.classList.toggle("primary", key.value === guess);
}

function ask(cell) {
  if (!cell) return close();
  asked.cell = cell;
  setMessage("keypad-message", "");
  showDialog("keypad");
  draw();
  (byId("keys").querySelector(".primary") ?? byId("keypad-close")).focus();
}

function close() {
  const last = asked.given.pop();
  showDialog(null);
  byId(`cell-${asked.cell}`)?.focus({ preventScroll: true });
  if (last) tell(last.told, last.step);
}

// About `cell`, or else about the doubtful cells, with those in `first` before the others.
export function askAbout(id, cell = null, first = []) {
  asked = { id, first, skipped: [], given: [] };
  if (cell ?? waiting()[0]) ask(cell ?? waiting()[0]);
}

// One at a time. `then` follows only where the same question is still up.
async function submit(request, then) {
  if (busy) return;
  busy = true;
  const before = asked, stillUp = () => isOpen() && asked === before && sheetOf(asked.id);
  byId("keypad").setAttribute("aria-busy", true);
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

function set(what, told) {
  const { id, cell } = asked, doubtful = sheetOf(id).uncertain.includes(cell);
  submit(() => changeSheet(sheetOf(id).id, what), (answer) => {
    asked.given.push({ cell, told, step: answer.undo });
    ask(doubtful && waiting()[0]);
  });
}

function answer(value) {
  const { cell } = asked, told = words("page.set", { cell, value: value || words("empty") });
  set({ cells: { [cell]: value === "" ? null : Number(value) } }, told);
}

const keys = [..."123456789", "", "0"].map((value) =>
  element("button", { value, onclick: () => answer(value) }, value || words("empty")));
byId("keys").prepend(...keys);
byId("skip").onclick = () => busy || (asked.skipped.push(asked.cell), ask(waiting()[0]));
byId("reset").onclick = () => set({ reset: [asked.cell] }, words("page.was-reset", { cell: asked.cell }));
byId("keypad-undo").onclick = () => submit(() => undo(asked.given.slice(-1)[0].step), () => ask(asked.given.pop().cell));
byId("keypad-close").onclick = close;
addEventListener("keydown", (event) => isOpen() && !event.repeat && /^[0-9]$/.test(event.key) && answer(event.key));
onChange(draw);
