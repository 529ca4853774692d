// Shows why a sheet scored: each line's six digits, with those that earn its points marked.
// The digits of one combination share a colour and a shape, so the colour is never needed.

import { byId, element, redraw } from "./dom.js";
import { words } from "./words.js";

/**
 * Return the CSS classes that mark a cell as part of one of a line's combinations, if it is one.
 * @param {Bar | null} bar
 * @param {string} cell
 */
export const markClasses = (bar, cell) => (bar?.why && cell in bar.why.marks ? ["mark", `mark-${bar.why.marks[cell]}`] : []);

/**
 * @param {Sheet} sheet
 * @param {Bar} bar
 * @param {string} cell
 */
function digitTile(sheet, bar, cell) {
  const isUnseen = sheet.unreadable.includes(cell) || sheet.twelves.includes(cell);
  const digit = isUnseen ? "" : sheet.digits[cell];
  const className = markClasses(bar, cell).join(" ");
  return element(className ? "mark" : "span", { className }, `${digit}${sheet.uncertain.includes(cell) ? "?" : ""}`);
}

/**
 * @param {Sheet} sheet
 * @param {Bar} bar
 */
function strip(sheet, bar) {
  const reason = bar.why ? bar.combination || words("why.nothing") : words("why.open");
  return element(
    "li", {},
    element("p", {}, `${bar.label}: ${reason}`),
    element("div", { className: "tiles" }, ...bar.cells.map((cell) => digitTile(sheet, bar, cell))),
    element("strong", {}, bar.why?.sum ?? "?"),
  );
}

/**
 * Fill the list of a sheet's lines, which is folded away until someone asks for it.
 * @param {Sheet} sheet
 */
export function showWhy(sheet) {
  const bars = Object.values(sheet.bars).filter((bar) => bar.points !== null);
  byId("why").hidden = bars.length === 0;
  redraw("why-lines", bars.map((bar) => strip(sheet, bar)));
}
