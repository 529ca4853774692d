// Talks to the laptop, and holds its last two answers. Nothing else about the games is remembered here.
//
// What stands after the # in the address is the place: nothing for the game that is being played,
// "book?year=2026", "book/GAME", "rules", or a sheet's id.

import { setMessage } from "./dom.js";
import { words } from "./words.js";

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 3000; // so that a frozen laptop shows within five seconds
const TIMEOUT_MS = 30000;
const listeners = [];
let changes = 0, loading = null, isStale = true;

export let current = null; // the game that is being played, and the scorebook's revision
export let shown = null; // the `place`, its `screen`, and its `data` or the `refusal`
export const onChange = (listener) => listeners.push(listener);
export const refresh = () => shown && listeners.forEach((listener) => listener());

// Gives the finished request. A failure has a message, and is `passing` where a retry may help.
export function send(method, path, body = null, { timeout = TIMEOUT_MS, onProgress = null, signal = null } = {}) {
  // XMLHttpRequest, because fetch can't tell how far an upload is.
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob", timeout });
    const fail = (message) => reject({ message, passing: true });
    if (signal?.aborted) return fail(words("page.cancelled"));
    request.open(method, path);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    request.onabort = () => fail(words("page.cancelled"));
    request.onerror = request.ontimeout = () => fail(words("page.offline"));
    request.onload = async () => {
      const { status, response } = request;
      if (status === 200) return resolve(request);
      const text = await response.text(), passing = status >= 500 || [403, 408, 429].includes(status);
      reject({ ...(response.type.includes("json") ? JSON.parse(text) : { message: text }), status, passing });
    };
    request.send(body);
  });
}

export async function ask(method, path, body = null, options = {}) {
  return JSON.parse(await (await send(method, path, body, options)).response.text());
}

function screenOf(place) {
  if (!place) return { screen: "home", path: "" };
  if (place === "rules") return { screen: "rules", path: "/api/rules" };
  if (place === "book") return { screen: "book", path: "/api/book?year=last" };
  if (place.startsWith("book?")) return { screen: "book", path: `/api/${place}` };
  if (place.startsWith("book/")) return { screen: "game", path: `/api/book/${encodeURIComponent(place.slice(5))}` };
  return { screen: "sheet", path: `/api/sheets/${encodeURIComponent(place)}` };
}

// Fetches what the place shows. It is done when the latest of such calls is.
export function load() {
  if (!current) return Promise.resolve();
  const place = location.hash.slice(1), { screen, path } = screenOf(place);
  const fetching = path ? ask("GET", path) : Promise.resolve(current);
  const own = fetching.then((data) => ({ data }), (refusal) => ({ refusal })).then((answer) => {
    if (own !== loading) return loading;
    isStale = "refusal" in answer && answer.refusal.passing;
    if (isStale) return setMessage("trouble", answer["refusal"].message);
    shown = { place, screen, ...answer };
    refresh();
  });
  loading = own;
  return own;
}

export function go(place) {
  if (place !== location.hash.slice(1)) history.pushState(null, "", place ? `#${place}` : location.pathname + location.search);
  return load();
}

async function take({ added, problems, remarks, undo, ...game }) {
  if (!isStale && JSON.stringify(game) === JSON.stringify(current)) return;
  current = game;
  await load();
}

// It is done when the screen shows the change.
export async function change(method, path, body = null, options = {}) {
  const answer = await ask(method, path, body instanceof Blob ? body : body && JSON.stringify(body), options);
  changes += 1;
  await take(answer);
  return answer;
}

export const changeSheet = (id, what) => change("PATCH", `/api/sheets/${id}`, what);

// The game on the screen, if there is one.
export const shownGame = () => (shown?.data?.sheets ? shown.data : null);

// A sheet of the game on the screen. Any of its photos stands for it.
export function sheetOf(id) {
  const sheet = shownGame() && shownGame().sheets.find((each) => each.id === id);
  return sheet?.duplicate_of ? sheetOf(sheet.duplicate_of) : sheet;
}

export const shownSheet = () => (shown?.screen === "sheet" ? sheetOf(shown.place) : null);

export async function watch() {
  for (; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
    if (document.hidden && current) continue;
    const before = changes;
    await ask("GET", "/api/game", null, { timeout: POLL_TIMEOUT_MS }).then(async (answer) => {
      if (!isStale) setMessage("trouble", "");
      if (changes === before) await take(answer); // else it may be older than what is shown
    }, (error) => setMessage("trouble", error.message));
  }
}

addEventListener("popstate", load);
