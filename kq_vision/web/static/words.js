// The server's own texts, in the language that it chose for this phone.

const settings = await (await fetch("/static/words.json")).json();
export const maxUploadMb = settings.max_upload_mb;

export function words(key, values = {}) {
  const text = (values.count === 1 && settings.texts[`${key}.one`]) || settings.texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

document.documentElement.lang = settings.language;
for (const each of document.querySelectorAll("[data-text]")) each.textContent = words(each.dataset.text);
for (const each of document.querySelectorAll("[data-alt]")) each.alt = words(each.dataset.alt);
