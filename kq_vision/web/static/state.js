// What the page knows: the game that is being played, and the data of the screen on show.
//
// Both are the laptop's latest responses, and nothing else about the games is remembered. The page
// asks for the current game every second, and fetches the screen's data again if that differs.

import { currentAddress, pushAddress } from "./address.js";
import { setMessage } from "./dom.js";
import { fetchJson } from "./requests.js";

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 3000; // With this, a frozen laptop shows within five seconds.

/**
 * @typedef {object} Shown
 * @property {string} address
 * @property {string} screen "home", "game", "sheet", "book", "rules" or "history".
 * @property {any} [data] What the laptop answered for that screen.
 * @property {Failure} [refusal] Why there is no data.
 *
 * @typedef {{current: CurrentGame, shown: Shown}} Snapshot
 */

/** @type {CurrentGame} The game that is being played. */
export let current = null;
/** @type {Shown} The screen on show. */
export let shown = null;

const drawers = [];
const newsListeners = [];
let latestLoad = null;
let isStale = true; // The screen's data has not arrived, and must be asked for again.
let ownChangesUnderWay = 0;
let ownChangesBegun = 0;

/**
 * Have a function called whenever the screen must be drawn again.
 * @param {() => void} draw
 */
export function onRefresh(draw) {
  drawers.push(draw);
}

/** Draw the screen again from the data at hand. */
export function refresh() {
  if (shown) drawers.forEach((draw) => draw());
}

/**
 * Have a function called when another device may have changed something.
 * @param {(before: Snapshot, ownCell: string) => void} listener Gets what the page knew until
 *   then, and the cell that this device has set in the meantime, or "".
 */
export function onNews(listener) {
  newsListeners.push(listener);
}

function screenAt(address) {
  if (!address) return { screen: "home", path: "" };
  if (address === "rules" || address === "history") return { screen: address, path: `/api/${address}` };
  if (address === "book") return { screen: "book", path: "/api/book?year=last" };
  if (address.startsWith("book?")) return { screen: "book", path: `/api/${address}` };
  if (address.startsWith("book/")) return { screen: "game", path: `/api/book/${encodeURIComponent(address.slice(5))}` };
  return { screen: "sheet", path: `/api/sheets/${encodeURIComponent(address)}` };
}

/**
 * Fetch the data for the address, and draw its screen. Of overlapping calls, only the last draws.
 * @returns {Promise<void>} Resolves when the last call has drawn.
 */
export function load() {
  if (!current) return Promise.resolve();
  const address = currentAddress();
  const { screen, path } = screenAt(address);
  const fetching = path ? fetchJson("GET", path) : Promise.resolve(current);
  const thisLoad = fetching.then((data) => ({ data }), (refusal) => ({ refusal })).then((answer) => {
    if (thisLoad !== latestLoad) return latestLoad;
    isStale = "refusal" in answer && Boolean(answer.refusal.mayPass);
    if (isStale) return setMessage("trouble", answer["refusal"].message);
    shown = { address, screen, ...answer };
    refresh();
  });
  latestLoad = thisLoad;
  return thisLoad;
}

/**
 * Go to another screen.
 * @param {string} address See address.js.
 */
export function go(address) {
  pushAddress(address);
  return load();
}

/** Take in a response that holds the current game, and bring the screen up to date. */
async function takeIn({ added, problems, remarks, undo, action, ...game }) {
  if (!isStale && JSON.stringify(game) === JSON.stringify(current)) return;
  current = /** @type {CurrentGame} */ (game);
  await load();
}

/**
 * Ask the laptop for a change. It rejects with a `Failure`.
 * @param {string} method
 * @param {string} path
 * @param {Blob | object} [body]
 * @param {import("./requests.js").RequestOptions} [options]
 * @returns {Promise<Changed>} Resolves when the screen shows the change.
 */
export async function change(method, path, body = null, options = {}) {
  ownChangesBegun += 1;
  ownChangesUnderWay += 1;
  try {
    const answer = await fetchJson(method, path, body, options);
    await takeIn(answer);
    return answer;
  } finally {
    ownChangesUnderWay -= 1;
  }
}

/** Tell whether a change that this device asked for is under way. */
export const isChanging = () => ownChangesUnderWay > 0;

/**
 * Change a sheet.
 * @param {string} id
 * @param {object} body Its keys are listed in docs/routes.md.
 */
export const changeSheet = (id, body) => change("PATCH", `/api/sheets/${id}`, body);

/**
 * Set one cell of a sheet.
 * @param {string} id
 * @param {string} cell
 * @param {number | null} digit null for an empty cell.
 */
export async function setCell(id, cell, digit) {
  const before = { current, shown };
  const changesBefore = ownChangesBegun;
  const wasIdle = ownChangesUnderWay === 0;
  const answer = await changeSheet(id, { cells: { [cell]: digit } });
  // Quick typing leaves no pause for `watch`, so news from other devices is looked for here too.
  if (wasIdle && ownChangesBegun === changesBefore + 1) newsListeners.forEach((listener) => listener(before, cell));
  return answer;
}

/** @returns {Game | null} The game on the screen, if there is one. */
export const shownGame = () => (shown?.data?.sheets ? shown.data : null);

/**
 * Find a sheet by the id of any of its photos.
 * @param {string} id
 * @param {Game | null} game By default the game on the screen.
 * @returns {Sheet | undefined}
 */
export function sheetOf(id, game = shownGame()) {
  const sheet = game?.sheets.find((candidate) => candidate.id === id);
  return sheet?.duplicate_of ? sheetOf(sheet.duplicate_of, game) : sheet;
}

/** @returns {Sheet | null} The sheet whose screen is on show. */
export const shownSheet = () => (shown?.screen === "sheet" ? sheetOf(shown.address) : null);

async function poll() {
  const changesBefore = ownChangesBegun;
  const wasIdle = ownChangesUnderWay === 0;
  const isUndisturbed = () => wasIdle && ownChangesBegun === changesBefore;
  const answer = await fetchJson("GET", "/api/game", null, { timeout: POLL_TIMEOUT_MS });
  if (!isStale) setMessage("trouble", "");
  // Ignore the response if this device made a change in the meantime. The response may be older
  // than what is shown, or it may show that change, which would then be taken for another device's.
  if (!isUndisturbed()) return;
  const before = { current, shown };
  await takeIn(answer);
  if (isUndisturbed() && before.shown && current !== before.current) {
    newsListeners.forEach((listener) => listener(before, ""));
  }
}

/** Keep the screen up to date for as long as the page is open. */
export async function watch() {
  for (;;) {
    if (!document.hidden || !current) await poll().catch((error) => setMessage("trouble", error.message));
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}
