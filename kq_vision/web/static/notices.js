// What just happened, and the offer to undo it. It goes away by itself.

import { byId, setMessage, shield } from "./dom.js";
import { change } from "./server.js";
import { words } from "./words.js";

const SHOWN_MS = 15000;
let timer;

export function tell(message, step = null) {
  setMessage("notice-text", message);
  byId("notice").hidden = !message;
  Object.assign(byId("undo"), { hidden: !step, onclick: () => attempt(undo(step), words("page.undone")) });
  clearTimeout(timer);
  timer = setTimeout(() => { byId("notice").hidden = true; }, SHOWN_MS);
}

export const undo = (step) => change("POST", `/api/undo/${step}`);

// Says `done` once the change is stored, and else why it isn't. It may depend on the answer.
export async function attempt(changing, done) {
  await changing.then((answer) => tell(typeof done === "function" ? done(answer) : done, answer.undo), (error) => tell(error.message));
  shield();
}

byId("notice-text").onclick = () => tell("");
// So that the page can be scrolled clear of what lies over its foot.
new ResizeObserver(() => {
  byId("page").style.paddingBottom = `${byId("tray").offsetHeight + 24}px`;
}).observe(byId("tray"));
