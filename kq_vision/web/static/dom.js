// Builds and updates the page's elements. What a user typed always goes in as text, never as markup.

/**
 * Find an element of the page.
 * @param {string} id
 */
export const byId = (id) => document.getElementById(id);

/**
 * Find an input or a button, typed so that its value and its state can be used.
 * @param {string} id
 */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Make an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...any} children Elements, or values to show as text.
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Wrap a name, so that one that is written from right to left doesn't turn its neighbours round.
 * @param {string} name
 */
export const isolated = (name) => element("bdi", {}, name);

/**
 * Set an element's text. The same text is left alone, or a screen reader would read it out again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Set an element's text, and hide the element while it has none.
 * @param {string} id
 * @param {string} message
 */
export function setMessage(id, message) {
  setText(id, message);
  byId(id).hidden = !message;
}

function updateElement(old, wanted) {
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = value; // The content security policy bars the attribute.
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

/**
 * Make an element's children look like the given ones. The old elements are changed and not
 * replaced, so a button keeps the focus, and a tap that has begun on it still counts.
 * @param {string} id
 * @param {Node[]} children
 */
export const redraw = (id, children) => updateChildren(byId(id), children);

/**
 * Fill a list with sentences.
 * @param {string} id
 * @param {string[]} notes
 */
export const showNotes = (id, notes) => redraw(id, notes.map((note) => element("li", {}, note)));

/**
 * Make the list item for a question: its message, above a button for each choice.
 * @param {Question} question
 */
export function questionItem({ message, choices }) {
  const buttons = choices.map(({ label, run }) => element("button", { onclick: run }, label));
  return element("li", {}, element("p", {}, message), element("div", { className: "row" }, ...buttons));
}
