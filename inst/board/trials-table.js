// The table of trials. Its boxes are those of their runs.

import { badge, button, element, iconButton, keyed, NO_KEY, swatch } from "board/dom.js";
import { formatCount, formatDuration, formatExactly, formatNumber } from "board/format.js";
import { trialKey } from "board/grouping.js";
import { compareNames, log } from "board/log.js";
import {
  bestOf,
  costOf,
  ENDS,
  goalOf,
  hasBest,
  isFinal,
  isGuessed,
  lastOf,
  nextGoal,
  switchGoal,
} from "board/metrics.js";
import { groupBy } from "board/numbers.js";
import { isOn, pathOf, selectOnly, switchRuns } from "board/selection.js";
import { change, changeEntry, view } from "board/state.js";
import { isTrialOpen, openTrial } from "board/trial-panel.js";

const FREE_TEXT = { isText: true, compare: new Intl.Collator("en", { numeric: true }).compare };

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} name
 * @property {(trial: Trial) => Hyperparameter | undefined} value
 * @property {(value: number) => string} [format]
 * @property {(value: number) => number} [cost] What it is sorted by, if that is not its value.
 * @property {boolean} [isFalling] Whether its highest comes first.
 * @property {boolean} [isText]
 * @property {(a: string, b: string) => number} [compare] For texts that R has not sorted.
 */

/** @param {Metric} metric @returns {Column[]} */
function metricColumns(metric) {
  const { name } = metric;
  const isFalling = goalOf(metric) === "max";
  /** @param {(series: Series[]) => number} pick */
  const from = (pick) => (/** @type {Trial} */ trial) => {
    const series = trial.metrics.get(name);
    return series && pick(series);
  };
  const last = {
    id: `last:${name}`,
    name: "last",
    value: from(lastOf),
    format: formatNumber,
    cost: costOf(metric),
    isFalling,
  };
  if (!hasBest(metric)) return [last];
  const best = {
    ...last,
    id: `best:${name}`,
    name: "best",
    value: from((series) => bestOf(series).value),
  };
  // As in a tuning, where the other two columns would say nothing.
  const areFinal = log.trials.every(({ metrics }) => isFinal(metrics.get(name) ?? []));
  if (areFinal) return [{ ...best, name: "value" }];
  /** @param {number} step */
  const format = (step) => (Number.isNaN(step) ? "" : formatCount(step));
  return [
    best,
    { id: `step:${name}`, name: "at step", value: from((series) => bestOf(series).step), format },
    last,
  ];
}

/** @param {Metric} metric @param {boolean} canHide */
function metricHeading(metric, canHide) {
  const { name } = metric;
  const goal = {
    name: `goal:${name}`,
    className: "goal",
    title: `Take the ${ENDS[nextGoal(metric)]} as best`,
  };
  return [
    name,
    hasBest(metric) && [
      button(goalOf(metric) === "zero" ? "near 0" : goalOf(metric), () => switchGoal(metric), goal),
      isGuessed(metric) && element("span", { className: "quiet" }, "(a guess)"),
      !canHide &&
        metric.isTraining &&
        element("span", { className: "quiet" }, "(a training metric)"),
    ],
    canHide &&
      iconButton("close", `Hide ${name}`, () => changeEntry("columns", name, false), {
        name: `hide:${name}`,
      }),
  ];
}

/** @param {string[]} names @returns {Column[]} */
const hyperparameterColumns = (names) =>
  names.map((name) => ({
    id: `hparam:${name}`,
    name,
    value: (trial) => trial.hparams.get(name),
    format: (value) => formatNumber(value, log.digits.get(name)),
    isText: log.trials.some(({ hparams }) => typeof hparams.get(name) === "string"),
  }));

/** @param {Metric[]} metrics @returns {{ heading: Child, columns: Column[] }[]} */
function columnGroups(metrics) {
  const { varied } = log;
  const [ranking, ...others] = metrics.map((metric, i) => ({
    heading: metricHeading(metric, i > 0),
    columns: metricColumns(metric),
  }));
  /** @type {Column[]} */
  const [name, state, duration] = [
    { id: "name", name: "trial", value: (trial) => trial.name },
    { id: "state", name: "state", value: (trial) => trial.state, ...FREE_TEXT },
    { id: "duration", name: "duration", value: (trial) => trial.duration, format: formatDuration },
  ];
  /** @type {Column[]} */
  const notes = [
    { id: "labels", name: "labels", value: (trial) => trial.labels, ...FREE_TEXT },
    { id: "note", name: "note", value: (trial) => trial.note, ...FREE_TEXT },
    { id: "code", name: "code", value: (trial) => trial.code, ...FREE_TEXT },
  ];
  return [
    { heading: "", columns: [name] },
    ...(ranking ? [ranking] : []),
    { heading: "", columns: [state] },
    { heading: "Hyperparameters", columns: hyperparameterColumns(varied) },
    { heading: "", columns: notes.filter(({ value }) => log.trials.some(value)) },
    ...others,
    { heading: "", columns: log.trials.some((trial) => trial.duration >= 0) ? [duration] : [] },
    {
      heading: "The same in all",
      columns: hyperparameterColumns(log.hparams.filter((x) => !varied.includes(x))),
    },
  ].filter(({ columns }) => columns.length > 0);
}

/** Blanks come last, either way, and so do scores that are not finite. @param {Trial[]} trials @param {Column} column */
function sortedTrials(trials, { value, cost, compare = compareNames }) {
  const sign = view.reverse ? -1 : 1;
  const rows = trials.map((trial) => {
    const key = value(trial) ?? NaN;
    if (!cost) return { trial, key };
    return { trial, key: Number.isFinite(key) ? cost(Number(key)) : NaN };
  });
  rows.sort(({ key: a }, { key: b }) => {
    if (Number.isNaN(a) || Number.isNaN(b))
      return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
    if (typeof a === "number" && typeof b === "number") return sign * (a - b) || 0;
    return sign * compare(String(a), String(b));
  });
  return rows.map(({ trial }) => trial);
}

/** @param {Column} column @param {boolean} isSorted */
function columnHeading({ id, name, isText, isFalling = false }, isSorted) {
  const sort = () => change({ sort: id, reverse: isSorted && !view.reverse });
  const ariaSort = isSorted ? (isFalling === view.reverse ? "ascending" : "descending") : null;
  return element(
    "th",
    { scope: "col", className: isText ? "words" : "", ariaSort },
    button(name, sort, { name: id }),
  );
}

/** @param {Trial} trial @param {Run[]} runs */
function nameCell(trial, runs) {
  const on = runs.filter((run) => isOn(run.name)).length;
  const box = element("input", {
    type: "checkbox",
    name: `select:${trial.name}`,
    ariaLabel: `Select ${trial.label}`,
    checked: on === runs.length,
    indeterminate: on > 0 && on < runs.length,
    onchange: () => switchRuns(pathOf(trial), on < runs.length),
  });
  const isOpen = isTrialOpen(trial);
  const name = button(trial.label, () => openTrial(isOpen ? null : trial), {
    name: `trial:${trial.name}`,
    className: "name",
    title: trial.name,
    ariaExpanded: String(isOpen),
  });
  const alone = button("only", () => selectOnly(pathOf(trial)), {
    name: `only:${trial.name}`,
    className: "only",
    ariaLabel: `Select only ${trial.label}`,
  });
  const mark = swatch(on > 0 ? trialKey(trial) : NO_KEY);
  return element("th", { scope: "row" }, element("div", {}, box, mark, name, alone));
}

/** @param {Trial} trial @param {Column} column */
function valueCell(trial, { value, format = formatNumber }) {
  const x = value(trial);
  if (typeof x === "number") return element("td", { title: formatExactly(x) }, format(x));
  return element("td", { className: "words", title: x ?? "" }, x);
}

/** @param {Trial} trial */
const stateCell = ({ state, error }) =>
  element("td", { className: "words", title: error ?? "" }, badge(state));

/** @param {Trial} trial @param {Run[]} runs @param {Column[]} columns */
function trialRow(trial, runs, columns) {
  const cells = columns
    .slice(1)
    .map((column) =>
      keyed(column.id, column.id === "state" ? stateCell(trial) : valueCell(trial, column)),
    );
  const className = isTrialOpen(trial) ? "open" : "";
  return keyed(`trial:${trial.name}`, element("tr", { className }, nameCell(trial, runs), cells));
}

/** @param {Trial[]} listed @param {Metric[]} metrics @param {number} most */
export function trialsTable(listed, metrics, most) {
  const groups = columnGroups(metrics);
  const columns = groups.flatMap((group) => group.columns);
  // A final score has one column, which stands for its last value too.
  const wanted = [view.sort, view.sort.replace(/^last:/, "best:")];
  const chosen = wanted.map((sort) => columns.find(({ id }) => id === sort)).find(Boolean);
  const sorted = chosen ?? columns[metrics.length > 0 ? 1 : 0];
  const runsOf = groupBy(log.runs, (run) => run.trial);
  const headings = groups.map(({ heading, columns }) =>
    keyed(columns[0].id, element("th", { colSpan: columns.length }, heading)),
  );
  const head = element(
    "thead",
    {},
    element("tr", {}, headings),
    element(
      "tr",
      {},
      columns.map((column) => keyed(column.id, columnHeading(column, column === sorted))),
    ),
  );
  const trials = sortedTrials(listed, sorted).slice(0, most);
  const rows = trials.map((trial) => trialRow(trial, runsOf.get(trial.name) ?? [], columns));
  return element("table", {}, head, element("tbody", {}, rows));
}
