// Sends requests to the laptop.

/// <reference path="answers.d.ts" />

import { words } from "./words.js";

const TIMEOUT_MS = 30000; // An ordinary request that takes longer has got lost.
// A request that fails with one of these statuses, or with any from 500 on, may succeed if it is
// sent again. Its `Failure` then has `mayPass` set.
const PASSING_STATUSES = [403, 408, 429];

/**
 * @typedef {object} RequestOptions
 * @property {number} [timeout] In milliseconds. 0 waits for ever.
 * @property {(share: number) => void} [onProgress] Gets the share of the body that has been sent.
 * @property {AbortSignal} [signal] Cancels the request.
 */

/** @returns {Promise<Failure>} */
async function failureOf({ status, response }) {
  const text = await response.text();
  const refusal = response.type.includes("json") ? JSON.parse(text) : { message: text };
  return { ...refusal, status, mayPass: status >= 500 || PASSING_STATUSES.includes(status) };
}

/**
 * Send a request. It rejects with a `Failure`, whose message is in the reader's language.
 * @param {string} method
 * @param {string} path
 * @param {Blob | object} [body] A file goes as it is, and anything else as JSON.
 * @param {RequestOptions} [options]
 * @returns {Promise<XMLHttpRequest>} The finished request. Its `response` is a Blob.
 */
export function send(method, path, body = null, options = {}) {
  const { timeout = TIMEOUT_MS, onProgress, signal } = options;
  // XMLHttpRequest, because fetch can't tell how far an upload is.
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob", timeout });
    const fail = (message) => reject({ message, mayPass: true });
    if (signal?.aborted) return fail(words("page.cancelled"));
    request.open(method, path);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    request.onabort = () => fail(words("page.cancelled"));
    request.onerror = request.ontimeout = () => fail(words("page.offline"));
    request.onload = async () => (request.status === 200 ? resolve(request) : reject(await failureOf(request)));
    request.send(body === null || body instanceof Blob ? body : JSON.stringify(body));
  });
}

/**
 * Send a request as `send` does, and read its response as JSON.
 * @param {string} method
 * @param {string} path
 * @param {Blob | object} [body]
 * @param {RequestOptions} [options]
 */
export async function fetchJson(method, path, body = null, options = {}) {
  const request = await send(method, path, body, options);
  return JSON.parse(await request.response.text());
}
