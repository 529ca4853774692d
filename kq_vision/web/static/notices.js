// What just happened, and the offer to undo the scorebook's last change.

import { byId, setMessage, setText, shield } from "./dom.js";
import { change, current, onChange } from "./server.js";
import { words } from "./words.js";

const SHOWN_MS = 6000, MS_PER_LETTER = 80; // a slow reader's pace
let timer = 0;

export function tell(message) {
  setMessage("notice", message);
  clearTimeout(timer);
  timer = setTimeout(() => setMessage("notice", ""), SHOWN_MS + MS_PER_LETTER * message.length);
}

// Says `done` or the server's remarks once the change is stored, and else why it isn't.
export async function attempt(changing, done = "") {
  await changing.then((answer) => tell(answer.remarks?.join("\n") || done), (error) => tell(error.message));
  shield();
}

export const undo = (step) => change("POST", `/api/undo/${step}`);

onChange(() => {
  const step = current.last_step;
  byId("last-step").hidden = !step;
  if (!step) return;
  setText("step-text", words("page.last-step", { action: step.text }));
  byId("undo").onclick = () => attempt(undo(step.id), words("undo.done", { action: step.text }));
});
// So that the page can be scrolled clear of what lies over its foot.
new ResizeObserver(() => {
  byId("page").style.paddingBottom = `${byId("tray").offsetHeight + 24}px`;
}).observe(byId("tray"));
