// What lies over the page: a list of choices, a small form, or a picture to share.
// They stand in for <dialog>, which Safari has only from 15.4 on.

import { byId, element, redraw, setMessage, setText, shield } from "./dom.js";
import { current } from "./server.js";
import { words } from "./words.js";

let opener = null; // gets the focus back

export const isOpen = (id = "backdrop") => !byId(id).hidden;

// Without an id, it closes the open one.
export function showDialog(id = "") {
  if (!id && !isOpen()) return;
  if (!isOpen()) opener = document.activeElement;
  for (const dialog of document.querySelectorAll(".dialog")) dialog.toggleAttribute("hidden", dialog.id !== id);
  byId("backdrop").hidden = !id;
  byId("page").inert = byId("tray").inert = Boolean(id);
  (id ? byId(id) : opener)?.focus({ preventScroll: true });
  shield();
}

// Each choice has a `label`, and either something to `run` or the `file` to save.
export function showChoices(title, choices) {
  setText("choices-title", title);
  redraw("choices-list", choices.map(({ label, run, file, erases }) => file
    ? element("a", { className: "button", href: file, download: "", onclick: () => showDialog() }, label)
    : element("button", { className: erases ? "erases" : "", onclick: () => { showDialog(); run(); } }, label)));
  showDialog("choices");
}

// Each field has a `label`, and its input's properties. `submit` gets the values by name, and may reject.
export function showForm(title, fields, submit) {
  const inputs = fields.map(({ label, ...more }) => element("input", { type: "text", required: true, ...more }));
  setText("form-title", title);
  setMessage("form-message", "");
  byId("form-fields").replaceChildren(...fields.map(({ label }, index) => element("label", {}, label, inputs[index])));
  let busy = false;
  byId("form").onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await submit(Object.fromEntries(inputs.map((input) => [input.name, input.value])))
      .then(() => showDialog(), (error) => setMessage("form-message", error.message));
    busy = false;
  };
  showDialog("form");
  (inputs.find((input) => !input.value) ?? inputs[0]).focus();
}

// An iPhone saves a download to Files. A picture that is shown can be pressed, and goes to Photos or a chat.
export function showPicture(path) {
  const hint = element("p", { className: "muted" }, words("page.loading"));
  const image = element("img", { src: `${path}${path.includes("?") ? "&" : "?"}at=${current.revision}`, alt: "" });
  image.onload = () => {
    image.alt = words("page.picture");
    hint.replaceWith(
      element("p", { className: "muted touch-only" }, words("page.share-hint")),
      element("a", { className: "button", href: path, download: "" }, words("page.save-picture")),
    );
  };
  image.onerror = () => hint.replaceChildren(words("page.picture-failed"));
  byId("share-content").replaceChildren(image, hint);
  showDialog("share");
}

for (const button of document.querySelectorAll(".close")) button.addEventListener("click", () => showDialog());
addEventListener("keydown", (event) => event.key === "Escape" && showDialog());
