// The form of the house rules, and the offer to score kept games by them.

import { byId, element, inputById, questionItem, redraw, setMessage } from "./dom.js";
import { attempt } from "./notices.js";
import { change, load, shown } from "./state.js";
import { words } from "./words.js";

const FLAGS = ["pair_with_four", "pair_with_straight"];

function fillIn(rules) {
  inputById("diagonals").value = rules.diagonals;
  for (const flag of FLAGS) inputById(flag).checked = rules[flag];
  byId("points").replaceChildren(...Object.entries(rules.points).map(([name, value]) => element(
    "label", {},
    words(`combination.${name}`, { count: 1 }),
    element("input", { id: `points-${name}`, type: "number", min: "0", max: "1000", required: true, value }),
  )));
}

/**
 * Draw the screen of the house rules.
 * @param {any} answer That of GET /api/rules.
 * @param {boolean} isNew Only then is the form filled in, or it would wipe what is being typed.
 */
export function showRules({ rules, problem, others }, isNew) {
  if (isNew) fillIn(rules);
  setMessage("rules-problem", problem);
  const rescore = (key, today) => ({
    label: words(key),
    run: () => attempt(change("POST", "/api/rescore", { today }, { timeout: 0 })),
  });
  const choices = [rescore("page.rescore-all", false)];
  if (others.today && others.today < others.all) choices.unshift(rescore("page.rescore-today", true));
  redraw("rescoring", others.all ? [questionItem({ message: words("page.other-rules", { count: others.all }), choices })] : []);
}

byId("rules-form").onsubmit = async (event) => {
  event.preventDefault();
  const names = Object.keys(shown.data.rules.points);
  await attempt(change("PUT", "/api/rules", {
    diagonals: inputById("diagonals").value,
    ...Object.fromEntries(FLAGS.map((flag) => [flag, inputById(flag).checked])),
    points: Object.fromEntries(names.map((name) => [name, Number(inputById(`points-${name}`).value)])),
  }), words("page.rules-saved"));
  await load(); // The rules are in a file, so the scorebook's revision doesn't tell of the change.
  byId("rescoring").scrollIntoView({ block: "center" });
};
