// Talks to the laptop. Every answer is the whole game, so a phone that slept misses nothing.

import { words } from "./words.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 15000;
let listener, shown = "", changes = 0;

function take(game) {
  const { added, ...state } = game;
  const text = JSON.stringify(state);
  if (text !== shown) listener(state);
  shown = text;
  return game;
}

function send(method, path, body, onProgress) {
  // XMLHttpRequest, because fetch can't tell how far an upload is.
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    else request.timeout = TIMEOUT_MS;
    request.onerror = request.ontimeout = () => reject({ message: words("page.offline") });
    request.onload = () => {
      const isJson = request.getResponseHeader("Content-Type")?.includes("json");
      const answer = isJson ? JSON.parse(request.responseText) : { message: request.responseText };
      (request.status === 200 ? resolve : reject)(answer);
    };
    request.send(body);
  });
}

export async function change(method, path, body, onProgress) {
  const game = await send(method, path, body, onProgress);
  changes += 1;
  return take(game);
}

export const changeSheet = (id, what) => change("PATCH", `/api/sheets/${id}`, JSON.stringify(what));

export async function watch(onGame, onTrouble) {
  listener = onGame;
  for (let failed = false; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
    if (document.hidden && shown) continue;
    const before = changes;
    try {
      const game = await send("GET", "/api/game");
      if (changes === before) take(game); // else it may be older than what is shown
      if (failed) onTrouble("");
      failed = false;
    } catch (error) {
      failed = true;
      onTrouble(error.message);
    }
  }
}
