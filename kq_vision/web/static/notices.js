// Says what this device has just done, and offers to undo exactly that.

import { showReport } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { change } from "./state.js";
import { shield } from "./taps.js";
import { words } from "./words.js";

const SHOWN_MS = 6000;
const MS_PER_LETTER = 80; // A slow reader's pace.
const UNDO_SHOWN_MS = 30000; // Long enough to see a slip, but gone when the phone is handed on.

let timer = 0;

/** Leave room below the page, so that it can be scrolled clear of the messages at its foot. */
function makeRoom() {
  byId("page").style.paddingBottom = `${byId("tray").offsetHeight + 24}px`;
}

/**
 * Show a short message at the foot of the screen for a while.
 * @param {string} message "" takes the last one away.
 * @param {() => unknown} [undo] What the message's Undo button does. Without it, there is none.
 */
export function tell(message, undo = null) {
  setText("notice", message);
  byId("notice-bar").hidden = !message;
  byId("undo").hidden = !undo;
  byId("undo").onclick = undo;
  makeRoom();
  clearTimeout(timer);
  timer = setTimeout(() => tell(""), undo ? UNDO_SHOWN_MS : SHOWN_MS + MS_PER_LETTER * message.length);
}

/**
 * Take back one step.
 * @param {string} step The step's id, which is the `undo` in the response to a change.
 */
export const undoStep = (step) => change("POST", `/api/undo/${step}`);

/**
 * Say that a change is stored, and offer to undo it. The laptop's remarks open as a report.
 * @param {Changed} answer
 * @param {string} message By default it names the change.
 */
export function tellDone(answer, message = "") {
  const { action } = answer;
  const undo = action ? () => attempt(undoStep(answer.undo), words("undo.done", { action })) : null;
  const saved = action ? words("page.saved", { action }) : "";
  tell(message || saved, undo);
  if (answer.remarks?.length) showReport(answer.remarks, undo ? [{ label: words("page.undo"), run: undo }] : []);
}

/**
 * Wait for a change, and then say that it is stored, or why it isn't.
 * @param {Promise<Changed>} changing
 * @param {string} message As for `tellDone`.
 */
export async function attempt(changing, message = "") {
  await changing.then((answer) => tellDone(answer, message), (error) => tell(error.message));
  shield();
}

byId("notice-close").setAttribute("aria-label", words("page.hide-notice"));
byId("notice-close").onclick = () => tell("");
new ResizeObserver(makeRoom).observe(byId("tray"));
