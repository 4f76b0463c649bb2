// The tree of runs. Its filter narrows the list, and leaves the selection alone.

import { button, byId, changeDetector, element, quiet, refill, swatch } from "board/dom.js";
import { countOf, formatCount, matches } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { isOn, keyOf, switchRuns } from "board/runs.js";
import { changeEntry, view } from "board/state.js";

/** @type {{ path: string, runs: Run[], box: HTMLInputElement, mark: HTMLElement }[]} */
let rows = [];
/** @type {Map<string, string>} */
let trialLabels = new Map();
const hasChanged = changeDetector();

const listedRuns = () => log.runs.filter((run) => matches(runLabel(run.name), view.filter));

/** While a filter hides some, a box switches only those in sight. @param {string} path @param {Run[]} runs */
const pathsFor = (path, runs) => (view.filter ? runs.map((run) => run.name) : [path]);

/** @param {Run[]} runs @param {number} depth @returns {HTMLElement} */
function branches(runs, depth) {
  const byPath = groupBy(runs, (run) => run.name.split("/", depth + 1).join("/"));
  const items = Array.from(byPath, ([path, within]) => branch(path, within, depth));
  return element("ul", {}, items);
}

/** @param {string} path @param {Run[]} runs @param {number} depth */
function branch(path, runs, depth) {
  const below = runs.filter((run) => run.name !== path);
  const id = `run:${path}`;
  const isOpen = view.open.get(id) ?? (view.filter !== "" || log.runs.length <= 24);
  const box = element("input", { type: "checkbox", name: id });
  box.onchange = () => switchRuns(pathsFor(path, runs), box.checked);
  const mark = element("span");
  rows.push({ path, runs, box, mark });

  const name = (depth === 0 && trialLabels.get(path)) || runLabel(path.split("/")[depth]);
  const folder = button("", () => changeEntry("open", id, !isOpen), {
    className: "fold",
    name: `fold:${path}`,
    ariaExpanded: String(isOpen),
    ariaLabel: `Runs in ${name}`,
  });
  const label = element("label", { title: path }, box, mark, element("span", {}, name));
  const row = element("div", {}, below.length > 0 && folder, label);
  return element("li", {}, row, below.length > 0 && isOpen && branches(below, depth + 1));
}

export function updateRunTree() {
  const listed = listedRuns();
  const names = log.runs.map((run) => run.name);
  if (
    hasChanged(
      names,
      log.trials.length,
      view.filter,
      [...view.open].filter(([id]) => /^run:/.test(id)),
    )
  ) {
    rows = [];
    trialLabels = new Map(log.trials.map(({ name, label }) => [name, label]));
    const isFruitless = listed.length === 0 && view.filter !== "";
    refill(
      byId("runs"),
      isFruitless ? quiet(`No run matches "${view.filter}".`) : branches(listed, 0),
    );
  }
  for (const { path, runs, box, mark } of rows) {
    const on = runs.filter((run) => isOn(run.name)).length;
    box.checked = on === runs.length;
    box.indeterminate = on > 0 && on < runs.length;
    const own = runs.find((run) => run.name === path);
    mark.replaceChildren(own && isOn(path) ? swatch(keyOf(own)) : "");
  }
  const selected = log.runs.filter((run) => isOn(run.name)).length;
  byId("run-count").textContent = `${formatCount(selected)} of ${countOf(names.length, "run")}`;
}

byId("all-runs").onclick = () => switchRuns(pathsFor("", listedRuns()), true);
byId("no-runs").onclick = () => switchRuns(pathsFor("", listedRuns()), false);
