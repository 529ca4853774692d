// Small helpers. Everything that a user typed goes in as text, never as markup.

const SHIELD_MS = 400; // longer than a double tap, and shorter than it takes to read what is new
let shieldTimer = 0, lastTap = -Infinity;

export const byId = (id) => document.getElementById(id);
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A name, which keeps its own direction of writing to itself.
export const isolated = (name) => element("bdi", {}, name);

export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function setMessage(id, message) {
  setText(id, message);
  byId(id).hidden = !message;
}

function updateElement(old, wanted) {
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = value; // the content security policy bars the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = wanted.onclick;
  updateChildren(old, [...wanted.childNodes]);
}

function updateChildren(parent, children) {
  children.forEach((wanted, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(wanted);
    else if (old.nodeName !== wanted.nodeName || old.id !== wanted.id) old.replaceWith(wanted);
    else if (old instanceof Element) updateElement(old, wanted);
    else if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

// Redraws a part of the page in place, so a button keeps the focus, and a tap that has begun on it.
export const redraw = (id, children) => updateChildren(byId(id), children);

export const showNotes = (id, notes) => redraw(id, notes.map((note) => element("li", {}, note)));

// For a moment no button takes a tap: it was meant for what stood there before.
export function shield() {
  document.body.classList.add("shielded");
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => document.body.classList.remove("shielded"), SHIELD_MS);
}

addEventListener("click", (event) => {
  const isButton = event.target instanceof Element && event.target.closest("button:not(.repeats), a");
  if (!event.detail || !isButton) return; // no detail: by the keyboard
  // By when the finger fell, too: a busy phone may get to the second tap after the shield is gone.
  if (event.timeStamp - lastTap < SHIELD_MS) {
    event.preventDefault();
    return event.stopPropagation();
  }
  lastTap = event.timeStamp;
  shield();
}, true);
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});
