// A cell's picture over a keypad. After a doubtful cell it moves on to the next.

import { byId, element, setMessage } from "./dom.js";
import { changeSheet } from "./server.js";
import { words } from "./words.js";

const MARGIN = 1 / 8; // cells, around the field's picture
const dialog = byId("keypad");
let asked = null, busy = false;

function drawCell() {
  const field = byId("field"), canvas = byId("cell-picture"), pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  if (!asked || !field.complete || !field.naturalWidth) return;
  const unit = field.naturalWidth / (6 + 2 * MARGIN), side = unit * (1 + 2 * MARGIN);
  const column = "ABCDEF".indexOf(asked.cell[0]), row = asked.cell[1] - 1;
  pen.drawImage(field, column * unit, row * unit, side, side, 0, 0, canvas.width, canvas.height);
}

export function askAbout(sheet, cell) {
  asked = { sheet, cell };
  byId("question").textContent = words("page.question", { cell });
  byId("cell-picture").setAttribute("aria-label", words("page.cell-picture", { cell }));
  setMessage("keypad-message", "");
  drawCell();
  if (!dialog.open) dialog.showModal();
  // A cell that can't be read gets no guess to tap by habit.
  const guess = sheet.unreadable.includes(cell) ? null : String(sheet.digits[cell] ?? "");
  for (const key of keys) key.classList.toggle("primary", key.value === guess);
  (keys.find((key) => key.value === guess) ?? byId("keypad-close")).focus();
}

async function answer(value) {
  if (busy) return;
  busy = true;
  const { sheet, cell } = asked;
  try {
    const game = await changeSheet(sheet.id, { cells: { [cell]: value === "" ? null : Number(value) } });
    const now = game.sheets.find((each) => each.id === sheet.id);
    if (dialog.open && sheet.uncertain.includes(cell) && now?.uncertain.length) askAbout(now, now.uncertain[0]);
    else dialog.close();
  } catch (error) {
    setMessage("keypad-message", error.message);
  } finally {
    busy = false;
  }
}

const keys = [..."123456789", "", "0"].map((value) =>
  element("button", { value, onclick: () => answer(value) }, value || words("empty")));
byId("keys").append(...keys);
byId("field").addEventListener("load", drawCell);
byId("keypad-close").onclick = () => dialog.close();
dialog.onkeydown = (event) => { if (/^[0-9]$/.test(event.key)) answer(event.key); };
dialog.onclose = () => byId(`cell-${asked.cell}`)?.focus();
