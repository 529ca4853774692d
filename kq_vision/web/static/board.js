// One sheet: its cells, its bars and its total.

import { byId, element, redraw, showNotes } from "./dom.js";
import { words } from "./words.js";

const LETTERS = [..."ABCDEF"];
let litBar = null, shownId = null;

function cellButton(sheet, cell, onCell) {
  const digit = sheet.digits[cell], doubtful = sheet.uncertain.includes(cell);
  const button = element("button", { id: `cell-${cell}`, onclick: () => onCell(cell) }, digit ?? "");
  const state = doubtful ? `, ${words("page.uncertain")}` : "";
  button.setAttribute("aria-label", `${words("page.cell", { cell })}: ${digit ?? words("empty")}${state}`);
  button.classList.toggle("doubt", doubtful);
  button.classList.toggle("lit", Boolean(sheet.bars[litBar]?.cells.includes(cell)));
  return button;
}

function describe(bar) {
  if (bar.points === null) return bar.label;
  return `${bar.label}: ${bar.combination || words("page.nothing")} = ${bar.points}`;
}

function barButton(sheet, key, onCell) {
  const bar = sheet.bars[key];
  if (!bar) return element("span");
  const button = element("button", { id: `bar-${key}`, className: `bar ${key}` }, bar.points ?? "");
  button.setAttribute("aria-label", describe(bar));
  button.setAttribute("aria-pressed", key === litBar);
  button.onclick = () => {
    litBar = litBar === key ? null : key;
    showSheet(sheet, onCell);
  };
  return button;
}

function totalNote(sheet) {
  if (sheet.total === null) return words("status.incomplete");
  const [low, high] = sheet.range;
  return low < high ? words("page.range", { low, high }) : words("points");
}

export function showSheet(sheet, onCell) {
  const isNew = sheet.id !== shownId;
  if (isNew) litBar = null;
  shownId = sheet.id;
  const bar = (key) => barButton(sheet, key, onCell);
  const edge = (text, className = "") => element("span", { className, ariaHidden: "true" }, text);
  redraw("board", [
    edge(""), ...LETTERS.map((letter) => edge(letter, "letter")), bar("anti"),
    ...LETTERS.flatMap((_, row) => [
      edge(row + 1), ...LETTERS.map((letter) => cellButton(sheet, letter + (row + 1), onCell)), bar(`row-${row}`),
    ]),
    edge(""), ...LETTERS.map((_, column) => bar(`column-${column}`)), bar("main"),
  ]);
  byId("explanation").textContent = litBar ? describe(sheet.bars[litBar]) : words("page.tap-hint");
  byId("explanation").classList.toggle("lit", Boolean(litBar));
  if (isNew || document.activeElement !== byId("player")) byId("player").value = sheet.name;
  byId("player").placeholder = sheet.player;
  byId("total").textContent = sheet.total ?? "–";
  byId("total-note").textContent = totalNote(sheet);
  byId("check").hidden = sheet.uncertain.length === 0;
  byId("check").textContent = words("page.to-check", { count: sheet.uncertain.length });
  showNotes("sheet-notes", sheet.notes);
  // The corners are in the address, so that a field that was marked anew is fetched anew.
  const field = `/api/sheets/${sheet.id}/field.jpg?at=${sheet.corners.flat()}`;
  if (byId("field").getAttribute("src") !== field) byId("field").src = field;
  Object.assign(byId("save-picture"), { href: `/api/sheets/${sheet.id}/result.jpg`, download: `${sheet.player}.jpg` });
}
