// What lies over the page: a list of choices, a small form, a report, or a picture to share.
// One is open at a time. They stand in for <dialog>, which Safari has only from 15.4 on.

import { addDialogEntry } from "./address.js";
import { byId, element, redraw, setMessage, setText, showNotes } from "./dom.js";
import { current } from "./state.js";
import { shield } from "./taps.js";
import { words } from "./words.js";

let opener = null; // The element that gets the focus back when the dialog closes.

/**
 * Tell whether a dialog is open.
 * @param {string} id The dialog that is meant. By default, any.
 */
export const isOpen = (id = "backdrop") => !byId(id).hidden;

function showOnly(id) {
  for (const dialog of document.querySelectorAll(".dialog")) dialog.toggleAttribute("hidden", dialog.id !== id);
  byId("backdrop").hidden = !id;
  byId("page").inert = byId("tray").inert = Boolean(id);
  (id ? byId(id) : opener)?.focus({ preventScroll: true });
  shield();
}

/**
 * Open a dialog, in the place of any other.
 * @param {string} id
 */
export function openDialog(id) {
  if (!isOpen()) opener = document.activeElement;
  addDialogEntry();
  showOnly(id);
}

/** Close the open dialog, and tell whether there was one. */
export function closeDialog() {
  const wasOpen = isOpen();
  if (wasOpen) showOnly("");
  return wasOpen;
}

/** @param {Choice} choice */
function choiceButton({ label, run, file, erases }) {
  if (file) return element("a", { className: "button", href: file, download: "", onclick: () => void closeDialog() }, label);
  function onclick() {
    closeDialog();
    run();
  }
  return element("button", { className: erases ? "erases" : "", onclick }, label);
}

/**
 * Open a menu.
 * @param {string} title
 * @param {Choice[]} choices
 */
export function showChoices(title, choices) {
  setText("choices-title", title);
  redraw("choices-list", choices.map(choiceButton));
  openDialog("choices");
}

/**
 * Open a report, which stays until it is closed.
 * @param {string[]} lines
 * @param {Choice[]} choices
 */
export function showReport(lines, choices) {
  showNotes("report-lines", lines);
  redraw("report-choices", choices.map(choiceButton));
  openDialog("report");
}

/**
 * Make a labelled input for `showForm`. It takes text and is required, unless `properties` differ.
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
export function formField(label, properties) {
  return element("label", {}, label, element("input", { type: "text", required: true, ...properties }));
}

/**
 * Open a form.
 * @param {string} title
 * @param {Element[]} fields
 * @param {(values: FormData, isConfirmed: boolean) => Promise<unknown>} submit If it rejects, the
 *   form stays open and says why. If that is a question, with the code "confirm", then the next
 *   call has `isConfirmed` set, unless the person changes a field first.
 * @param {string} submitLabel
 */
export function showForm(title, fields, submit, submitLabel = words("page.save")) {
  const form = /** @type {HTMLFormElement} */ (byId("form"));
  let isBusy = false;
  let isAsking = false;
  /** @param {Failure} failure */
  function showFailure({ message, code }) {
    isAsking = code === "confirm";
    setMessage("form-message", message);
    setText("form-submit", isAsking ? words("page.confirm-save") : submitLabel);
  }
  setText("form-title", title);
  showFailure({ message: "" });
  byId("form-fields").replaceChildren(...fields);
  form.oninput = () => isAsking && showFailure({ message: "" });
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    // `submit` may have opened a report in the form's place, which is to stay.
    const closeForm = () => isOpen("form") && closeDialog();
    await submit(new FormData(form), isAsking).then(closeForm, (failure) => {
      showFailure(failure);
      shield();
    });
    isBusy = false;
  };
  openDialog("form");
  const inputs = [...form.querySelectorAll("input")];
  (inputs.find((input) => !input.value) ?? inputs[0])?.focus();
}

/**
 * Show a picture that the laptop draws. An iPhone saves a download to Files, whereas a picture on
 * the screen can be pressed, and goes to Photos or into a chat.
 * @param {string} path
 */
export function showPicture(path) {
  const hint = element("p", { className: "muted" }, words("page.loading"));
  // With the revision in its address, the browser can't show an earlier picture.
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
  openDialog("share");
}

for (const button of document.querySelectorAll(".close")) button.addEventListener("click", closeDialog);
addEventListener("keydown", (event) => event.key === "Escape" && closeDialog());
