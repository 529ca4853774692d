// Whose sheet it is. A name is kept on the phone until the laptop has stored it.
// Nothing here changes its height, or the tap that ends the typing would miss its button.

import { byId, element, inputById, isolated, redraw, setText } from "./dom.js";
import { tell } from "./notices.js";
import { changeSheet, current, refresh, sheetOf } from "./server.js";
import { words } from "./words.js";

const RETRY_MS = 2000;
const input = inputById("player");
const unsent = new Map(stored() ?? []); // by sheet
let offered = []; // as they were on arrival, so that none moves under a finger
let shownId = null, typed = false, sending = false;

function stored(entries = null) {
  try {
    if (entries) localStorage.setItem("unsent", JSON.stringify(entries));
    return JSON.parse(localStorage.getItem("unsent"));
  } catch {
    return null; // Storage is switched off; a name then lasts as long as the page.
  }
}

async function sendAll() {
  if (sending || !current || unsent.size === 0) return;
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
  queueMicrotask(refresh); // not from within the drawing of another screen
  return sendAll();
}

export const unsentName = (sheet) => [...unsent].find(([id]) => sheetOf(id) === sheet)?.[1];
export const finishTyping = () => typed && giveName(input.value);

function label(sheet) {
  if (unsentName(sheet)) return words("page.unsent");
  if (sheet.named_by === "handwriting") return words("page.recognised-as", { player: sheet.player });
  return words(sheet.unnamed ? "page.whose" : "page.name");
}

export function showName(sheet, isNew, onChosen) {
  const isGuess = sheet.unnamed || sheet.named_by === "handwriting";
  const given = unsentName(sheet) ?? (isGuess ? "" : sheet.player);
  if (isNew) offered = sheet.offered;
  shownId = sheet.id;
  if (!typed) input.value = given;
  input.placeholder = sheet.unnamed ? words("page.name") : sheet.player;
  setText("player-label", label(sheet));
  const buttons = offered.map((name) => element("button", {
    className: name === (given || sheet.player) ? "primary" : "",
    onclick() {
      giveName(name).then(() => shownId === sheet.id && onChosen());
      input.blur();
    },
  }, isolated(name)));
  redraw("offered", buttons.length ? buttons : [element("p", { className: "muted" }, words("page.name-hint"))]);
}

input.oninput = () => { typed = true; };
input.onblur = input.onchange = finishTyping;
input.addEventListener("keydown", (event) => event.key === "Enter" && input.blur());
// The field keeps the focus until the tap is complete, so the half-typed name is never sent.
byId("offered").onmousedown = (event) => event.preventDefault();
addEventListener("pagehide", finishTyping);
document.addEventListener("visibilitychange", finishTyping);
setInterval(sendAll, RETRY_MS);
