// What keeps the game from being decided. The server words each question and its choices.

import { byId, element, redraw, shield } from "./dom.js";
import { attempt } from "./notices.js";
import { change } from "./server.js";
import { words } from "./words.js";

// `onOpen` gets the sheet's id, the part of its screen, and the cells in question.
export function showQuestions(id, doubts, onOpen) {
  const before = byId(id).textContent;
  redraw(id, doubts.map((doubt, number) => {
    const buttons = doubt.choices.map(({ label, request, opens }, index) => element("button", {
      id: `${id}-${number}-${index}`,
      onclick: () => opens
        ? onOpen(doubt.sheet, opens, doubt.cells)
        : attempt(change(...request), words("page.chosen", { choice: label })),
    }, label));
    return element("li", {}, element("p", {}, doubt.message), element("div", { className: "row" }, ...buttons));
  }));
  if (byId(id).textContent !== before) shield();
}
