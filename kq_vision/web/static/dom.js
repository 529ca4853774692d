// Small helpers. Everything that a user typed goes in as text, never as markup.

const SHIELD_MS = 400; // longer than a double tap, and shorter than it takes to read what is new
let shieldTimer, lastTap = -Infinity;

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setMessage(id, message) {
  if (byId(id).textContent !== message) byId(id).textContent = message;
  byId(id).hidden = !message;
}

// Redraws a part of the page, and gives the focus back to the element with the same id.
export function redraw(id, children) {
  const focused = byId(id).contains(document.activeElement) && document.activeElement.id;
  byId(id).replaceChildren(...children);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export const showNotes = (id, notes) => redraw(id, notes.map((note) => element("li", {}, note)));

// For a moment no button takes a tap: it was meant for what stood there before.
export function shield() {
  document.body.classList.add("shielded");
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => document.body.classList.remove("shielded"), SHIELD_MS);
}

// In place of <dialog>, which Safari has only from 15.4 on. Without an id, it closes the open one.
export function showDialog(id) {
  for (const dialog of document.querySelectorAll(".dialog")) dialog.hidden = dialog.id !== id;
  byId("backdrop").hidden = !id;
  byId("page").inert = byId("tray").inert = Boolean(id);
  shield();
}

addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button, a")) return; // no detail: by the keyboard
  // By when the finger fell, too: a busy phone may get to the second tap after the shield is gone.
  if (event.timeStamp - lastTap < SHIELD_MS) {
    event.preventDefault();
    return event.stopPropagation();
  }
  lastTap = event.timeStamp;
  shield();
}, true);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".dialog:not([hidden]) .close")?.click();
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});
