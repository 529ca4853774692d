// The page's texts. They are the laptop's own, in the language that it chose for this browser.

import settings from "./texts.js";

/** The size of the largest file that the laptop takes, in megabytes. */
export const maxUploadMb = settings.max_upload_mb;
/** Whether phones can reach the laptop. */
export const isOpenToPhones = settings.for_phones;

/**
 * Return the text for a key, with its blanks filled in. A `count` of 1 chooses the singular.
 * @param {string} key
 * @param {Record<string, any>} values
 */
export function words(key, values = {}) {
  const text = (values.count === 1 && settings.texts[`${key}.one`]) || settings.texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/**
 * Write a sheet's total, with a question mark while it is unsure.
 * @param {Result} sheet
 */
export const totalText = ({ total, unsure }) => `${total ?? "–"}${unsure ? "?" : ""}`;

document.documentElement.lang = settings.language;
for (const labelled of document.querySelectorAll("[data-text]")) {
  labelled.textContent = words(labelled.getAttribute("data-text"), { count: 1 });
}
