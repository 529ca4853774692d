// Celebrates a win, and says what is new: a family record, a first win, or a new leader of the year.

import { byId, element, setMessage } from "./dom.js";
import { fetchJson } from "./requests.js";
import { current } from "./state.js";
import { shieldPage } from "./taps.js";

const CONFETTI_COUNT = 24;
const CONFETTI_MS = 2500; // By then the last piece has fallen; see after-game.css.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];

const celebrated = new Set(); // The wins that this device has seen, so that each gets confetti once.
let newsGameId = ""; // The game whose news is on show.
let newsKey = ""; // The game and the scorebook's revision for which news was last asked for.

function throwConfetti() {
  const pieces = Array.from({ length: CONFETTI_COUNT }, (_, index) => {
    const piece = element("i");
    piece.style.left = `${100 * (index + Math.random()) / CONFETTI_COUNT}%`;
    piece.style.background = COLOURS[index % COLOURS.length];
    piece.style.animationDelay = `${Math.random() * 0.6}s`;
    return piece;
  });
  byId("confetti").replaceChildren(...pieces);
  setTimeout(() => pieces.forEach((piece) => piece.remove()), CONFETTI_MS);
}

/** @param {string} text */
function showWhatIsNew(text) {
  if (byId("what-is-new").hidden === Boolean(text)) shieldPage(); // The buttons below it move.
  setMessage("what-is-new", text);
}

/** @param {Game} game */
async function loadWhatIsNew(game) {
  const key = `${game.id} ${current.revision}`;
  if (key === newsKey) return;
  newsKey = key;
  // News is only an extra. If it can't be had, none is shown, and the next drawing asks again.
  const answer = await fetchJson("GET", `/api/book/${game.id}/news`).catch(() => null);
  if (key !== newsKey) return;
  if (!answer) newsKey = "";
  showWhatIsNew(answer?.news.join(" ") ?? "");
}

/**
 * Bring the celebration and the news up to date. Call it when the screen has been drawn.
 * @param {Game} game The game on the screen.
 */
export function celebrate(game) {
  const winners = game.sheets.filter((sheet) => sheet.won).map((sheet) => sheet.id);
  const isRankingVisible = byId("ranking").offsetParent !== null; // On a phone, a sheet hides it.
  if (game.id !== newsGameId || !game.decided) {
    newsGameId = game.id;
    newsKey = "";
    showWhatIsNew("");
  }
  if (!game.decided || !isRankingVisible) return;
  loadWhatIsNew(game);

  const win = `${game.id} ${winners}`;
  if (!winners.length || game.id !== current.id || celebrated.has(win)) return;
  celebrated.add(win);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) throwConfetti();
}
