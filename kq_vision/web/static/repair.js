// Says so when the scorebook is damaged, and offers to repair it.

import { byId, inputById, setText } from "./dom.js";
import { attempt } from "./notices.js";
import { fetchJson } from "./requests.js";
import { change } from "./state.js";
import { words } from "./words.js";

const POLL_MS = 4000; // Damage is rare, and nothing is lost while it waits.

/** Ask the laptop, and show or hide the banner. If the laptop is away, another banner says so. */
async function showDamage() {
  const { damage } = await fetchJson("GET", "/api/repair").catch(() => ({ damage: "" }));
  setText("damage-text", damage);
  byId("damage").hidden = !damage;
}

async function repair() {
  inputById("repair").disabled = true;
  setText("repair", words("page.repairing"));
  await attempt(change("POST", "/api/repair", null, { timeout: 0 }));
  await showDamage();
  setText("repair", words("page.repair"));
  inputById("repair").disabled = false;
}

/** Keep the banner up to date for as long as the page is open. */
export async function watchForDamage() {
  byId("repair").onclick = repair;
  for (;;) {
    if (!document.hidden) await showDamage();
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}
