// The server's own texts, in the language that it chose for this phone.

import settings from "./texts.js";

export const maxUploadMb = settings.max_upload_mb;
export const language = settings.language;

export function words(key, values = {}) {
  const text = (values.count === 1 && settings.texts[`${key}.one`]) || settings.texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

document.documentElement.lang = language;
for (const each of document.querySelectorAll("[data-text]")) each.textContent = words(each.dataset.text);
