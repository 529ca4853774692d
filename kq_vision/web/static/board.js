// A sheet's cells and bars. With a keyboard, the arrows move among the cells and a digit sets one.

import { byId, element, redraw } from "./dom.js";
import { askAbout, CELLS, cellAfter } from "./keypad.js";
import { tell } from "./notices.js";
import { showCell } from "./pictures.js";
import { changeSheet, refresh, shownSheet } from "./server.js";
import { words } from "./words.js";

const LETTERS = [..."ABCDEF"];
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -6, ArrowDown: 6 };
let lit = null; // a sheet's id and the key of its bar
let typing = Promise.resolve(); // digits are sent in the order typed, however quickly

function cellButton(sheet, cell, litBar, photo) {
  const doubtful = sheet.uncertain.includes(cell), answered = sheet.answered.includes(cell);
  const unseen = sheet.unreadable.includes(cell) || sheet.twelves.includes(cell); // these get no guess
  const digit = unseen ? "" : sheet.digits[cell] ?? "";
  const button = element("button", { id: `cell-${cell}`, value: cell, onclick: () => askAbout(cell) }, element("b", {}, digit));
  const states = [unseen ? words("page.unseen") : digit === "" ? words("empty") : digit];
  if (doubtful || answered) states.push(words(doubtful ? "page.uncertain" : "page.answered"));
  button.setAttribute("aria-label", `${words("page.cell", { cell })}: ${states.join(", ")}`);
  button.classList.toggle("doubt", doubtful);
  button.classList.toggle("least-sure", sheet.least_sure.includes(cell));
  button.classList.toggle("answered", answered);
  button.classList.toggle("photo", Boolean(photo));
  button.classList.toggle("lit", Boolean(litBar?.cells.includes(cell)));
  showCell(button, photo, cell);
  return button;
}

function describe(bar) {
  if (bar.points === null) return bar.label;
  return `${bar.label}: ${bar.combination || words("page.nothing")} = ${bar.points}`;
}

// With a `photo`, each cell shows its part of that picture.
export function showBoard(sheet, photo) {
  const litBar = lit?.id === sheet.id ? sheet.bars[lit.key] : null;
  const edge = (text, className = "") => element("span", { className, ariaHidden: "true" }, text);
  function bar(key) {
    const own = sheet.bars[key];
    if (!own) return edge("");
    const button = element("button", { id: `board-${key}`, className: `bar ${key}` }, own.points ?? "");
    button.setAttribute("aria-label", describe(own));
    button.setAttribute("aria-pressed", String(own === litBar));
    button.onclick = () => {
      lit = own === litBar ? null : { id: sheet.id, key };
      refresh();
    };
    return button;
  }
  const hint = words(matchMedia("(pointer: coarse)").matches ? "page.tap-hint" : "page.keys-hint");
  redraw("board", [
    edge(""), ...LETTERS.map((letter) => edge(letter, "letter")), bar("anti"),
    ...LETTERS.flatMap((_, row) => [
      edge(row + 1),
      ...LETTERS.map((letter) => cellButton(sheet, letter + (row + 1), litBar, photo)),
      bar(`row-${row}`),
    ]),
    edge(""), ...LETTERS.map((_, column) => bar(`column-${column}`)), bar("main"),
    element("p", { className: litBar ? "explanation" : "muted" }, litBar ? describe(litBar) : hint),
  ]);
}

byId("board").onkeydown = (event) => {
  const cell = /** @type {HTMLButtonElement} */ (event.target).value, sheet = shownSheet();
  const isDigit = /^[0-9]$/.test(event.key), clears = ["Delete", "Backspace"].includes(event.key);
  if (!cell || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in STEPS) {
    event.preventDefault();
    byId(`cell-${CELLS[CELLS.indexOf(cell) + STEPS[event.key]]}`)?.focus();
  } else if ((isDigit || clears) && !event.repeat) {
    const cells = { [cell]: isDigit ? Number(event.key) : null };
    typing = typing.then(() => changeSheet(sheet.id, { cells }))
      .catch((error) => tell(words("page.not-stored", { reason: error.message })));
    if (isDigit && sheet.digits[cell] === null) byId(`cell-${cellAfter(sheet, cell)}`)?.focus();
  }
};
