// The tab of what went wrong or is left out. R finds the problems, and words them.

import { button, changeDetector, element, keyed, quiet, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { total } from "board/numbers.js";
import { pathOf, selectOnly } from "board/runs.js";
import { change } from "board/state.js";

/** The tables of findings_content(), with their titles. */
const SECTIONS = Object.entries({
  failures: "Failed trials",
  trainings: "Sick trainings",
  values: "NaN and infinite values",
  steps: "Steps that start over",
  files: "Damaged files",
});

export const countProblems = () => total(SECTIONS, ([name]) => log.findings[name].count);

/** @param {string} name The training's. @param {string} tab @param {string} search */
const chartButton = (name, tab, search) =>
  button("Show the chart", () => {
    selectOnly([pathOf({ name })]);
    change({ tab, search });
  });

/** @param {string} title @param {{ count: number, run: string[], what: string[], hint?: string[], tab?: string[], search?: string[] }} table */
function section(title, { count, run, what, hint, tab, search }) {
  const items = run.map((name, i) => {
    const words = [element("b", {}, runLabel(name)), `: ${what[i]}`, hint?.[i] && quiet(hint[i])];
    const link = tab && search && chartButton(name, tab[i], search[i]);
    return keyed(`${name}:${search?.[i]}`, element("li", {}, words, link));
  });
  const rest = count > items.length && quiet(`and ${formatCount(count - items.length)} more`);
  const content = [element("h2", {}, title), element("ul", {}, items), rest];
  return count > 0 && keyed(title, element("section", {}, content));
}

/** @returns {Panel} */
export function problemsPanel() {
  const node = element("div", { id: "problems" });
  const hasChanged = changeDetector();
  function update() {
    if (!hasChanged(log.version)) return;
    refill(
      node,
      SECTIONS.map(([name, title]) => section(title, log.findings[name])),
    );
  }
  return { node, update };
}
