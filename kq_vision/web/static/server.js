// Talks to the laptop. Every answer is the whole game, so a phone that slept misses nothing.

import { setMessage } from "./dom.js";
import { words } from "./words.js";

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 3000; // so that a frozen laptop shows within five seconds
const TIMEOUT_MS = 30000;
const listeners = [];
let shown = "", changes = 0;

export let game = null;
export const onChange = (listener) => listeners.push(listener);
export const refresh = () => game && listeners.forEach((listener) => listener());

// Any photo of a sheet stands for the sheet.
export function sheetOf(id) {
  const sheet = game?.sheets.find((each) => each.id === id);
  return sheet?.duplicate_of ? sheetOf(sheet.duplicate_of) : sheet;
}

function take(answer) {
  const { added, problems, undo, ...state } = answer;
  const text = JSON.stringify(state);
  if (text === shown) return;
  [game, shown] = [state, text];
  refresh();
}

// Gives the finished request. A failure has a message, and is `passing` where a retry may help.
export function send(method, path, body, { timeout = TIMEOUT_MS, onProgress, signal } = {}) {
  // XMLHttpRequest, because fetch can't tell how far an upload is.
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob", timeout });
    const fail = (message) => reject({ message, passing: true });
    request.open(method, path);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    request.onabort = () => fail(words("page.cancelled"));
    request.onerror = request.ontimeout = () => fail(words("page.offline"));
    request.onload = async () => {
      if (request.status === 200) return resolve(request);
      const text = await request.response.text(), isJson = request.response.type.includes("json");
      const passing = request.status >= 500 || [403, 408, 409, 429].includes(request.status);
      reject({ ...(isJson ? JSON.parse(text) : { message: text }), passing });
    };
    request.send(body);
  });
}

export const ask = async (...request) => JSON.parse(await (await send(...request)).response.text());

// It is refused where the game on the laptop is no longer the one that `meant` names.
export async function change(method, path, body, options, meant = game?.game ?? "") {
  const address = `${path}${path.includes("?") ? "&" : "?"}game=${meant}`;
  const answer = await ask(method, address, body instanceof Blob ? body : JSON.stringify(body), options);
  changes += 1;
  take(answer);
  return answer;
}

export const changeSheet = (id, what) => change("PATCH", `/api/sheets/${id}`, what);

export async function watch() {
  for (; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
    if (document.hidden && game) continue;
    const before = changes;
    await ask("GET", "/api/game", null, { timeout: POLL_TIMEOUT_MS }).then((answer) => {
      setMessage("trouble", "");
      if (changes === before) take(answer); // else it may be older than what is shown
    }, (error) => setMessage("trouble", error.message));
  }
}
