// The form of the house rules, and the offer to score kept games by them.

import { byId, element, inputById, questionItem, redraw, setMessage } from "./dom.js";
import { attempt, tell, tellDone } from "./notices.js";
import { change, load, shown } from "./state.js";
import { words } from "./words.js";

const FLAGS = ["pair_with_four", "pair_with_straight"];

/** @type {Rules} The rules that the form was filled in from. */
let seenRules = null;

const areEqual = (rules, others) => JSON.stringify(rules) === JSON.stringify(others);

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
 * @param {boolean} isNew Whether the screen has just been opened.
 */
export function showRules({ rules, usual, problem, others }, isNew) {
  // The form follows a change from elsewhere, or an Undo, unless that would wipe what was typed.
  if (isNew || (!areEqual(rules, seenRules) && areEqual(rulesInForm(), seenRules))) fillIn(rules);
  setMessage("rules-problem", problem);
  byId("usual-rules").hidden = areEqual(rules, usual);
  redraw("rescoring", aboutRescoring(others));
}

/**
 * Store rules, unless somebody else has changed them since the form was filled in.
 * @param {Rules} rules
 */
async function save(rules) {
  let report;
  try {
    const answer = await change("PUT", "/api/rules", { ...rules, seen: seenRules });
    report = () => tellDone(answer, words("page.rules-saved"));
  } catch (error) {
    report = () => tell(error.message);
    if (error.status !== 409) return report(); // What was typed stays, for another try.
  }
  await load(); // The file may have been edited by hand, of which the scorebook knows nothing.
  if (shown.screen === "rules") fillIn(shown.data.rules);
  report();
  byId("rescoring").scrollIntoView({ block: "center" });
}

byId("rules-form").onsubmit = (event) => {
  event.preventDefault();
  save(rulesInForm());
};
byId("usual-rules").onclick = () => save(shown.data.usual);
