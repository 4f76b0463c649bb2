// The tree of runs. Its filter narrows the list, and leaves the selection alone.

import { keyOf } from "board/colours.js";
import {
  arrange,
  breakable,
  button,
  byId,
  element,
  keyed,
  NO_KEY,
  quiet,
  refill,
  swatch,
} from "board/dom.js";
import { countOf, formatCount, matches } from "board/format.js";
import { runKey } from "board/grouping.js";
import { log, runLabel } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { ALL, isSelected, selectedRuns, switchRuns } from "board/selection.js";
import { changeEntry, isUnfolded, view } from "board/state.js";

/** With more runs than this, new branches start folded. */
const FEW_RUNS = 24;
/** Those whose charts may show means. Until one is chosen, the tab is that of scalars. */
const MEAN_TABS = ["", "scalar", "trials"];

/**
 * @typedef {object} Branch All that its element shows.
 * @property {string} path
 * @property {string} name
 * @property {number} share Of its runs, those that are selected.
 * @property {Key | undefined} key
 * @property {boolean | undefined} isOpen Undefined if nothing is below it.
 * @property {Branch[]} below
 */

/** @param {string} path */
const foldId = (path) => `run${view.filter}:${path}`;

/** @param {Run[]} runs @param {number} depth @param {Map<string, string>} labels @returns {Branch[]} */
function branchesOf(runs, depth, labels) {
  const byPath = groupBy(runs, (run) => run.name.split("/", depth + 1).join("/"));
  return Array.from(byPath, ([path, within]) => {
    const below = within.filter((run) => run.name !== path);
    const own = within.find((run) => run.name === path);
    const isUsuallyOpen = view.filter !== "" || log.runs.length <= FEW_RUNS;
    const isOpen = below.length > 0 ? isUnfolded(foldId(path), isUsuallyOpen) : undefined;
    const on = within.filter(isSelected);
    // A branch has the colour that its runs share.
    const isOneColour = on.every(({ hue }) => hue === on[0].hue);
    const coloured = own ? on.find((run) => run === own) : isOneColour ? on[0] : undefined;
    return {
      path,
      name: (depth === 0 && labels.get(path)) || runLabel(path.split("/")[depth]),
      share: on.length / within.length,
      key: coloured && (MEAN_TABS.includes(view.tab) ? runKey : keyOf)(coloured),
      isOpen,
      below: isOpen ? branchesOf(below, depth + 1, labels) : [],
    };
  });
}

/** @param {Branch} branch @returns {Child} */
function contentOf({ path, name, share, key, isOpen, below }) {
  const box = element("input", {
    type: "checkbox",
    name: `run:${path}`,
    // Or the browser would save thousands of boxes with each change of the address.
    autocomplete: "off",
    checked: share === 1,
    indeterminate: share > 0 && share < 1,
    // While a filter hides some runs, a box switches only those that match.
    onchange: () => switchRuns(path, share < 1, view.filter.trim()),
  });
  const mark = swatch(key ?? NO_KEY);
  const label = element("label", { title: path }, box, mark, element("span", {}, breakable(name)));
  const toggle = () => changeEntry("open", foldId(path), !isOpen);
  const about = { className: "fold", ariaExpanded: String(isOpen), ariaLabel: `Runs in ${name}` };
  const items = below.map((branch) => keyed(branch.path, element("li", {}, contentOf(branch))));
  return [
    element("div", {}, isOpen !== undefined && button("", toggle, about), label),
    isOpen && element("ul", {}, items),
  ];
}

const list = element("ul");
/** @type {Map<string, { node: HTMLElement, shows: string }>} The top branches, of which few change at a time. */
let items = new Map();

export function updateRunTree() {
  const listed = log.runs.filter((run) => matches(runLabel(run.name), view.filter));
  const labels = new Map(log.trials.map(({ name, label }) => [name, label]));
  const known = items;
  items = new Map();
  for (const branch of branchesOf(listed, 0, labels)) {
    const { node, shows } = known.get(branch.path) ?? { node: keyed(branch.path, element("li")) };
    const now = JSON.stringify(branch);
    if (now !== shows) refill(node, contentOf(branch));
    items.set(branch.path, { node, shows: now });
  }
  arrange(
    list,
    Array.from(items.values(), ({ node }) => node),
  );
  byId("runs").classList.toggle(
    "nested",
    listed.some(({ name }) => name.includes("/")),
  );
  const isFruitless = listed.length === 0 && view.filter !== "";
  arrange(byId("runs"), [
    isFruitless
      ? quiet(`No run matches "${view.filter}". To list several, put | between them.`)
      : list,
  ]);
  refill(
    byId("run-count"),
    `${formatCount(selectedRuns().length)} of ${countOf(log.runs.length, "run")}`,
  );
}

byId("all-runs").onclick = () => switchRuns(ALL, true, view.filter.trim());
byId("no-runs").onclick = () => switchRuns(ALL, false, view.filter.trim());
