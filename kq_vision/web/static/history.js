// The screen that lists the scorebook's latest changes, whoever made them, with Undo and Redo.

import { byId, element, redraw } from "./dom.js";
import { attempt, undoStep } from "./notices.js";
import { change } from "./state.js";
import { shieldPage } from "./taps.js";
import { words } from "./words.js";

/** @param {HistoryStep} step */
function stepItem({ id, text, time, undone }) {
  const undo = () => attempt(undoStep(id), words("undo.done", { action: text }));
  const redo = () => attempt(change("POST", `/api/redo/${id}`), words("redo.done", { action: text }));
  const when = [time, undone && words("page.undone")].filter(Boolean).join(" · ");
  return element(
    "li", { id: `step-${id}`, className: undone ? "undone" : "" },
    element("div", {}, element("p", {}, text), element("small", { className: "muted" }, when)),
    element("button", { onclick: undone ? redo : undo }, words(undone ? "page.redo" : "page.undo")),
  );
}

/**
 * Draw the list of changes.
 * @param {{steps: HistoryStep[]}} answer That of GET /api/history. The latest step comes first.
 */
export function showHistory({ steps }) {
  const idsBefore = [...byId("steps").children].map((item) => item.id).join();
  redraw("steps", steps.map(stepItem));
  byId("no-steps").hidden = steps.length > 0;
  // Another phone's change pushes every button down by one step.
  if (steps.map(({ id }) => `step-${id}`).join() !== idsBefore) shieldPage();
}
