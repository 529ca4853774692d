// Whose sheet it is. A name is kept on the phone until the laptop has stored it.

import { byId, element, redraw, setMessage } from "./dom.js";
import { tell } from "./notices.js";
import { changeSheet, game, refresh, sheetOf } from "./server.js";
import { words } from "./words.js";

const RETRY_MS = 2000;
const input = byId("player");
const unsent = new Map(stored() ?? []); // by sheet
let shownId = null, typed = false, choosing = false, sending = false;

function stored(entries) {
  try {
    if (entries) localStorage.setItem("unsent", JSON.stringify(entries));
    return JSON.parse(localStorage.getItem("unsent"));
  } catch {
    return null; // Storage is switched off; a name then lasts as long as the page.
  }
}

async function sendAll() {
  if (sending || !game || unsent.size === 0) return;
  sending = true;
  for (const [id, name] of unsent) {
    try {
      await changeSheet(id, { name });
    } catch (error) {
      if (error.passing) break;
      tell(words("page.name-lost", { name, reason: error.message }));
    }
    if (unsent.get(id) === name) unsent.delete(id);
  }
  sending = false;
  stored([...unsent]);
  refresh();
}

function giveName(name) {
  typed = false;
  if (name.trim()) unsent.set(shownId, name.trim());
  stored([...unsent]);
  refresh();
  sendAll();
}

export const unsentName = (sheet) => [...unsent].find(([id]) => sheetOf(id) === sheet)?.[1];
export const finishTyping = () => typed && giveName(input.value);

export function chooseName() {
  choosing = true;
  refresh();
}

export function showName(sheet, isNew, onChosen) {
  const pending = unsentName(sheet), recognised = sheet.named_by === "handwriting" && !pending;
  if (isNew) choosing = false;
  shownId = sheet.id;
  if (!typed) input.value = pending ?? sheet.name;
  input.placeholder = sheet.player;
  const open = choosing || !input.value || typed;
  const asking = recognised ? words("page.recognised-as", { player: sheet.player }) : words("page.whose");
  setMessage("player-label", pending || sheet.name ? words("page.name") : asking);
  setMessage("unsent", pending ? words("page.unsent") : "");
  redraw("offered", (open ? sheet.offered : []).map((name, index) => element("button", {
    id: `offered-${index}`,
    className: recognised && index === 0 ? "primary" : "",
    onclick() {
      choosing = false;
      giveName(name);
      onChosen();
    },
  }, element("bdi", {}, name))));
}

input.oninput = () => { typed = true; };
input.onfocus = chooseName;
input.onblur = input.onchange = finishTyping;
input.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  choosing = false;
  input.blur();
  refresh();
};
addEventListener("pagehide", finishTyping);
document.addEventListener("visibilitychange", finishTyping);
setInterval(sendAll, RETRY_MS);
