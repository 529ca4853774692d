// The server's own texts, in the language that it chose for this browser.

import settings from "./texts.js";

export const { language, max_upload_mb: maxUploadMb, for_phones: forPhones } = settings;

export function words(key, values = {}) {
  const text = (values.count === 1 && settings.texts[`${key}.one`]) || settings.texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// A total, with a question mark while it is unsure.
export const points = ({ total, unsure }) => `${total ?? "–"}${unsure ? "?" : ""}`;

document.documentElement.lang = language;
for (const each of document.querySelectorAll("[data-text]")) {
  each.textContent = words(each.getAttribute("data-text"), { count: 1 });
}
