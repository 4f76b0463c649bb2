// The tree of runs. Its filter narrows the list, and leaves the selection alone.

import { button, byId, changeDetector, element, keyed, quiet, refill, swatch } from "board/dom.js";
import { countOf, formatCount, matches } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { darkScheme, isOn, keyOf, switchRuns } from "board/runs.js";
import { changeEntry, isUnfolded, view } from "board/state.js";

/** With more runs than this, new branches start folded. */
const FEW_RUNS = 24;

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
  const own = runs.find((run) => run.name === path);
  const on = runs.filter((run) => isOn(run.name)).length;
  const box = element("input", {
    type: "checkbox",
    name: `run:${path}`,
    checked: on === runs.length,
    indeterminate: on > 0 && on < runs.length,
    onchange: () => switchRuns(pathsFor(path, runs), on < runs.length),
  });
  const name = (depth === 0 && trialLabels.get(path)) || runLabel(path.split("/")[depth]);
  const mark = element("span", {}, own && isOn(path) && swatch(keyOf(own)));
  const label = element("label", { title: path }, box, mark, element("span", {}, name));
  if (below.length === 0) return keyed(path, element("li", {}, element("div", {}, label)));

  const id = `run${view.filter}:${path}`;
  const isOpen = isUnfolded(id, view.filter !== "" || log.runs.length <= FEW_RUNS);
  const folder = button("", () => changeEntry("open", id, !isOpen), {
    className: "fold",
    ariaExpanded: String(isOpen),
    ariaLabel: `Runs in ${name}`,
  });
  const row = element("div", {}, folder, label);
  return keyed(path, element("li", {}, row, isOpen && branches(below, depth + 1)));
}

export function updateRunTree() {
  const keys = log.runs.map((run) => [run.name, run.hue, run.shade]);
  trialLabels = new Map(log.trials.map(({ name, label }) => [name, label]));
  const choices = [view.filter, [...view.runs], [...view.open], darkScheme.matches];
  if (!hasChanged(keys, [...trialLabels], choices, log.unread === 0)) return;
  const listed = listedRuns();
  const isFruitless = listed.length === 0 && view.filter !== "";
  refill(
    byId("runs"),
    isFruitless ? quiet(`No run matches "${view.filter}".`) : branches(listed, 0),
  );
  const selected = log.runs.filter((run) => isOn(run.name)).length;
  refill(byId("run-count"), `${formatCount(selected)} of ${countOf(log.runs.length, "run")}`);
}

byId("all-runs").onclick = () => switchRuns(pathsFor("", listedRuns()), true);
byId("no-runs").onclick = () => switchRuns(pathsFor("", listedRuns()), false);
