// A sheet's cells and bars, of the game on the page or of a kept one.

import { byId, element, redraw } from "./dom.js";
import { showCell } from "./pictures.js";
import { words } from "./words.js";

const LETTERS = [..."ABCDEF"];
let lit = null; // a sheet's id and the key of its bar

function cellButton(sheet, cell, litBar, { onCell, photo }) {
  const doubtful = sheet.uncertain.includes(cell), answered = Boolean(sheet.answered?.includes(cell));
  const unseen = sheet.unreadable?.includes(cell); // what nobody saw gets no guess
  const digit = unseen ? "" : sheet.digits[cell] ?? "";
  const button = element("button", { disabled: !onCell, onclick: () => onCell(cell) }, element("b", {}, digit));
  const states = [unseen ? words("page.unseen") : digit === "" ? words("empty") : digit];
  if (doubtful || answered) states.push(words(doubtful ? "page.uncertain" : "page.answered"));
  button.setAttribute("aria-label", `${words("page.cell", { cell })}: ${states.join(", ")}`);
  if (onCell) button.id = `cell-${cell}`;
  button.classList.toggle("doubt", doubtful);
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

// Into the element `id`. With `options.photo`, each cell shows its part of that picture.
export function showBoard(id, sheet, options = {}) {
  const litBar = lit?.id === sheet.id ? sheet.bars[lit.key] : null;
  const edge = (text, className = "") => element("span", { className, ariaHidden: "true" }, text);
  function bar(key) {
    const own = sheet.bars[key];
    if (!own) return edge("");
    const button = element("button", { id: `${id}-${key}`, className: `bar ${key}` }, own.points ?? "");
    button.setAttribute("aria-label", describe(own));
    button.setAttribute("aria-pressed", own === litBar);
    button.onclick = () => {
      lit = own === litBar ? null : { id: sheet.id, key };
      showBoard(id, sheet, options);
    };
    return button;
  }
  byId(id).classList.add("board");
  redraw(id, [
    edge(""), ...LETTERS.map((letter) => edge(letter, "letter")), bar("anti"),
    ...LETTERS.flatMap((_, row) => [
      edge(row + 1),
      ...LETTERS.map((letter) => cellButton(sheet, letter + (row + 1), litBar, options)),
      bar(`row-${row}`),
    ]),
    edge(""), ...LETTERS.map((_, column) => bar(`column-${column}`)), bar("main"),
    element("p", { className: litBar ? "explanation" : "muted" }, litBar ? describe(litBar) : options.hint ?? ""),
  ]);
}
