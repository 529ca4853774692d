// Guards against taps that weren't meant: the second half of a double tap, and a tap that was
// aimed at something which has just left the screen.

import { byId } from "./dom.js";

const SHIELD_MS = 400; // Longer than a double tap, and shorter than it takes to read what is new.
const BOUNCE_MS = 250; // Two taps on one key within this time are a double tap, and not two digits.

let shieldTimer = 0;
let lastTapAt = -Infinity;
let lastKey = { button: null, at: -Infinity };

/** Let no button take a tap for a moment. Call it when something new appears under the finger. */
export function shield() {
  document.body.classList.add("shielded");
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => document.body.classList.remove("shielded"), SHIELD_MS);
}

/** Shield the buttons because the page has moved. An open dialog stays where it is, and loses no tap. */
export function shieldPage() {
  if (byId("backdrop").hidden) shield();
}

// Tell whether a tap was meant. `at` is when it happened, and not when it is handled, because a
// busy phone may handle a second tap only after the shield is gone.
function isMeant(button, at) {
  if (at - lastTapAt < SHIELD_MS) return false;
  if (button.classList.contains("key")) { // Digits may follow each other as quickly as a thumb moves.
    const isBounce = button === lastKey.button && at - lastKey.at < BOUNCE_MS;
    lastKey = { button, at };
    return !isBounce;
  }
  lastTapAt = at;
  shield();
  return true;
}

addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button:not(.repeats), a");
  const isByKeyboard = event.detail === 0;
  if (!button || isByKeyboard || isMeant(button, event.timeStamp)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// Enter that is held down would press one button after the other.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});
