// What kind of device this is, and the little that it remembers across a reload.

/** Whether this is a phone or a tablet. A laptop with a touch screen still has a fine pointer. */
export const isTouchDevice = matchMedia("(pointer: coarse)").matches;

/**
 * Store a value on this device. Where storage is switched off, nothing happens.
 * @param {string} key
 * @param {unknown} value Anything that JSON can hold.
 */
export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The page works without storage; it only forgets more when it is reloaded.
  }
}

/**
 * Return what `remember` stored under a key, or null.
 * @param {string} key
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}
