// The button that shows what a sheet's digits could have scored.

import { byId, element, inputById, redraw, setText, showNotes } from "./dom.js";
import { tell } from "./notices.js";
import { fetchJson } from "./requests.js";
import { words } from "./words.js";

let drawnKey = ""; // The id, digits and total of the sheet on the screen, to notice a change.

/**
 * @param {Analysis} analysis
 * @param {Sheet} sheet
 */
function sentences({ best_found: best, swap }, { total, uncertain }) {
  const [first, second] = swap?.cells ?? [];
  return [
    ...(uncertain.length ? [words("analysis.uncertain", { cells: uncertain.join(", ") })] : []),
    swap ? words("analysis.swap", { first, second, gain: swap.gain, total: total + swap.gain }) : words("analysis.no-swap"),
    best > total ? words("analysis.best", { best, total }) : words("analysis.nothing-better"),
  ];
}

/** @param {Sheet} sheet */
async function analyse(sheet) {
  const key = drawnKey;
  inputById("analyse").disabled = true;
  setText("analyse", words("analysis.searching"));
  try {
    /** @type {Analysis} */
    const analysis = await fetchJson("GET", `/api/sheets/${sheet.id}/analysis`);
    if (key !== drawnKey) return; // The sheet was changed or left in the meantime.
    showNotes("analysis-notes", sentences(analysis, sheet));
    const digits = analysis.best_found > sheet.total ? analysis.digits.flat() : [];
    redraw("best-digits", digits.map((digit) => element("span", {}, digit)));
    byId("analyse").hidden = true;
    byId("analysis").hidden = false;
    byId("analysis").focus();
  } finally {
    inputById("analyse").disabled = false;
    setText("analyse", words("analysis.button"));
  }
}

/**
 * Offer the analysis of a sheet. One that is on show goes away when the sheet's digits or points change.
 * @param {Sheet} sheet
 */
export function offerAnalysis(sheet) {
  const key = JSON.stringify([sheet.id, sheet.digits, sheet.total, sheet.uncertain]);
  if (key !== drawnKey) {
    byId("analyse").hidden = false;
    byId("analysis").hidden = true;
  }
  drawnKey = key;
  byId("analyse").onclick = () => analyse(sheet).catch((failure) => tell(failure.message));
}
