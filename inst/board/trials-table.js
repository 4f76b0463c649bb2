// The table of trials. It lists them all; its boxes are those of their runs.

import { button, element, keyed, swatch } from "board/dom.js";
import { formatCount, formatDuration, formatExactly, formatNumber } from "board/format.js";
import { compareNames, log } from "board/log.js";
import { bestOf, goalOf, hasBest, isGuessed, lastOf, switchGoal } from "board/metrics.js";
import { groupBy } from "board/numbers.js";
import { isOn, keyOf, pathOf, selectOnly, switchRuns } from "board/runs.js";
import { change, changeEntry, view } from "board/state.js";
import { trialDetails } from "board/trial-details.js";

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} name
 * @property {(trial: Trial) => Hyperparameter | undefined} value
 * @property {(value: number) => string} [format]
 * @property {boolean} [isFalling] Whether its highest comes first.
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
    isFalling,
  };
  if (!hasBest(metric)) return [last];
  /** @param {number} step */
  const format = (step) => (Number.isNaN(step) ? "" : formatCount(step));
  return [
    { ...last, id: `best:${name}`, name: "best", value: from((series) => bestOf(series).value) },
    { id: `step:${name}`, name: "at step", value: from((series) => bestOf(series).step), format },
    last,
  ];
}

/** @param {Metric} metric @param {boolean} canHide */
function metricHeading(metric, canHide) {
  const { name } = metric;
  const goal = { name: `goal:${name}`, title: "Switch between lowest and highest as the best" };
  const hide = { name: `hide:${name}`, ariaLabel: `Hide ${name}`, title: "Hide" };
  return [
    name,
    hasBest(metric) && [
      button(goalOf(metric), () => switchGoal(metric), goal),
      isGuessed(metric) && element("span", { className: "quiet" }, "(a guess)"),
      !canHide &&
        metric.isTraining &&
        element("span", { className: "quiet" }, "(a training metric)"),
    ],
    canHide && button("\u00d7", () => changeEntry("columns", name, false), hide),
  ];
}

/** @param {string[]} names @returns {Column[]} */
const hyperparameterColumns = (names) =>
  names.map((name) => ({
    id: `hparam:${name}`,
    name,
    value: (trial) => trial.hparams.get(name),
    format: (value) => formatNumber(value, log.digits.get(name)),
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
    { id: "state", name: "state", value: (trial) => trial.state },
    { id: "duration", name: "duration", value: (trial) => trial.duration, format: formatDuration },
  ];
  /** @type {Column[]} */
  const notes = [
    { id: "labels", name: "labels", value: (trial) => trial.labels },
    { id: "note", name: "note", value: (trial) => trial.note },
  ];
  return [
    { heading: "", columns: [name] },
    ...(ranking ? [ranking] : []),
    { heading: "", columns: [state, ...notes.filter(({ value }) => log.trials.some(value))] },
    { heading: "Hyperparameters", columns: hyperparameterColumns(varied) },
    ...others,
    { heading: "", columns: [duration] },
    {
      heading: "The same in all",
      columns: hyperparameterColumns(log.hparams.filter((x) => !varied.includes(x))),
    },
  ].filter(({ columns }) => columns.length > 0);
}

/** Blanks come last, either way, and so do scores that are not finite. @param {Column} column */
function sortedTrials({ id, value, isFalling = false }) {
  const sign = isFalling === view.reverse ? 1 : -1;
  const rows = log.trials.map((trial) => {
    const key = value(trial) ?? NaN;
    return { trial, key: id.startsWith("last:") && !Number.isFinite(key) ? NaN : key };
  });
  rows.sort(({ key: a }, { key: b }) => {
    if (Number.isNaN(a) || Number.isNaN(b))
      return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
    if (typeof a === "number" && typeof b === "number") return sign * (a - b) || 0;
    return sign * compareNames(String(a), String(b));
  });
  return rows.map(({ trial }) => trial);
}

/** @param {Column} column @param {boolean} isSorted */
function columnHeading({ id, name, isFalling = false }, isSorted) {
  const sort = () => change({ sort: id, reverse: isSorted && !view.reverse });
  const ariaSort = isSorted ? (isFalling === view.reverse ? "ascending" : "descending") : null;
  return element(
    "th",
    { scope: "col", className: ["state", "labels", "note"].includes(id) ? "words" : "", ariaSort },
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
    onchange: () => switchRuns([pathOf(trial)], on < runs.length),
  });
  const about = { name: `only:${trial.name}`, title: `Select only ${trial.name}` };
  const name = button(trial.label, () => selectOnly([pathOf(trial)]), about);
  return element(
    "th",
    { scope: "row" },
    element("div", {}, box, on > 0 && swatch(keyOf(trial)), name),
  );
}

/** @param {Trial} trial @param {Column} column */
function valueCell(trial, { value, format = formatNumber }) {
  const x = value(trial);
  if (typeof x === "number") return element("td", { title: formatExactly(x) }, format(x));
  return element("td", { className: "words", title: x ?? "" }, x);
}

/** @param {Trial} trial @param {Run[]} runs @param {Column[]} columns */
function trialRows(trial, runs, columns) {
  const id = `trial:${trial.name}`;
  const isOpen = view.open.get(id) ?? false;
  const { failed, error } = log.findings;
  const errors = runs.flatMap(({ name }) => error[failed.indexOf(name)] ?? []).join("\n");
  const folder = button(trial.state, () => changeEntry("open", id, isOpen ? undefined : true), {
    className: `fold ${trial.state}`,
    name: id,
    title: "Show its output, code, cost and notes",
    ariaExpanded: String(isOpen),
  });
  const state = element(
    "td",
    { className: "words", title: errors },
    folder,
    errors && ` ${errors}`,
  );
  const cells = columns
    .slice(1)
    .map((column) => keyed(column.id, column.id === "state" ? state : valueCell(trial, column)));
  return [
    keyed(id, element("tr", {}, nameCell(trial, runs), cells)),
    isOpen &&
      keyed(
        `details:${id}`,
        element(
          "tr",
          { className: "details" },
          element("td", { colSpan: columns.length }, trialDetails(trial, errors)),
        ),
      ),
  ];
}

/** @param {Metric[]} metrics @param {number} most */
export function trialsTable(metrics, most) {
  const groups = columnGroups(metrics);
  const columns = groups.flatMap((group) => group.columns);
  const sorted = columns.find(({ id }) => id === view.sort) ?? columns[metrics.length > 0 ? 1 : 0];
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
  const trials = sortedTrials(sorted).slice(0, most);
  const rows = trials.map((trial) => trialRows(trial, runsOf.get(trial.name) ?? [], columns));
  return element("table", {}, head, element("tbody", {}, rows));
}
