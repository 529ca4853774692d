// Small helpers. Everything that a user typed goes in as text, never as markup.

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
  if (focused) byId(focused)?.focus();
}

export const showNotes = (id, notes) => redraw(id, notes.map((note) => element("li", {}, note)));
