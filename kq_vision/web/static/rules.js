// The form of the house rules, and the offer to score kept games by them.

import { byId, element, inputById, questionItem, redraw, setMessage } from "./dom.js";
import { attempt, tell } from "./notices.js";
import { change, load, shown } from "./state.js";
import { words } from "./words.js";

const FLAGS = ["pair_with_four", "pair_with_straight"];

/** @type {Rules} The rules that the form was filled in from. */
let seenRules = null;

/** @param {Rules} rules */
function fillIn(rules) {
  seenRules = rules;
  inputById("diagonals").value = rules.diagonals;
  for (const flag of FLAGS) inputById(flag).checked = rules[flag];
  byId("points").replaceChildren(...Object.entries(rules.points).map(([name, value]) => element(
    "label", {},
    words(`combination.${name}`, { count: 1 }),
    element("input", { id: `points-${name}`, type: "number", min: "0", max: "1000", required: true, value: String(value) }),
  )));
}

/** @returns {Rules} */
function rulesInForm() {
  const names = Object.keys(seenRules.points);
  return {
    diagonals: inputById("diagonals").value,
    pair_with_four: inputById("pair_with_four").checked,
    pair_with_straight: inputById("pair_with_straight").checked,
    points: Object.fromEntries(names.map((name) => [name, Number(inputById(`points-${name}`).value)])),
  };
}

/** Make the offer to score games again, which also says which games that would leave out. */
function aboutRescoring({ all, today, left_out: leftOut }) {
  const rescore = (key, onlyToday) => ({
    label: words(key),
    run: () => attempt(change("POST", "/api/rescore", { today: onlyToday }, { timeout: 0 })),
  });
  const sentences = [];
  const choices = [];
  if (today && today < all) choices.push(rescore("page.rescore-today", true));
  if (all) choices.push(rescore("page.rescore-all", false));
  if (all) sentences.push(words("page.other-rules", { count: all }));
  if (leftOut) sentences.push(words("page.not-rescored", { count: leftOut }));
  return sentences.length ? [questionItem({ message: sentences.join(" "), choices })] : [];
}

/**
 * Draw the screen of the house rules.
 * @param {any} answer That of GET /api/rules.
 * @param {boolean} isNew Only then is the form filled in, or it would wipe what is being typed.
 */
export function showRules({ rules, usual, problem, others }, isNew) {
  if (isNew) fillIn(rules);
  setMessage("rules-problem", problem);
  byId("usual-rules").hidden = JSON.stringify(rules) === JSON.stringify(usual);
  redraw("rescoring", aboutRescoring(others));
}

/**
 * Store rules, unless somebody else has changed them since this device saw them.
 * The rules are in a file and not in the scorebook's history, so Undo stores the old ones again.
 * @param {Rules} rules
 * @param {Rules} seen
 * @param {boolean} isUndo
 */
async function save(rules, seen, isUndo = false) {
  /** @type {Failure | null} */
  const failure = await change("PUT", "/api/rules", { ...rules, seen }).then(() => null, (error) => error);
  if (failure && failure.status !== 409) return tell(failure.message); // What was typed stays, for another try.
  await load(); // The scorebook's revision doesn't tell of a change to the file.
  if (shown.screen === "rules") fillIn(shown.data.rules);
  if (failure) tell(failure.message);
  else if (isUndo) tell(words("page.rules-undone"));
  else tell(words("page.rules-saved"), () => save(seen, rules, true));
  byId("rescoring").scrollIntoView({ block: "center" });
}

byId("rules-form").onsubmit = (event) => {
  event.preventDefault();
  save(rulesInForm(), seenRules);
};
byId("usual-rules").onclick = () => save(shown.data.usual, seenRules);
