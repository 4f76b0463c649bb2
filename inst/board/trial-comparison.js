// Two trials side by side: what differs between them, and the diff of their code.

import { button, element, quiet, table } from "board/dom.js";
import { digitsApart, formatHyperparameter } from "board/format.js";
import { log } from "board/log.js";
import { scoreName, scoreOf } from "board/metrics.js";
import { selectedRuns } from "board/selection.js";
import { source } from "board/source.js";
import { changeEntry, view } from "board/state.js";
import { answerFor } from "board/trial-answers.js";

/** The two that are ticked, the earlier first; or null if there are more or fewer. */
function pair() {
  const ticked = new Set(selectedRuns().map(({ trial }) => trial));
  const trials = log.trials.filter(({ name }) => ticked.has(name));
  return trials.length === 2 ? trials.sort((a, b) => a.started - b.started) : null;
}

const isOpen = () => view.open.get("comparison") ?? false;

export function compareButton() {
  if (log.trials.length < 2) return null;
  const toggle = () => changeEntry("open", "comparison", isOpen() ? undefined : true);
  const about = pair() ? { ariaPressed: String(isOpen()) } : { disabled: true };
  return button(pair() ? "Compare" : "Tick two trials to compare", toggle, about);
}

/** @param {Trial[]} trials @param {Metric[]} metrics */
function differingRows(trials, metrics) {
  /** @param {string} name @param {(trial: Trial) => Hyperparameter | undefined} value */
  function row(name, value) {
    const values = trials.map((trial) => value(trial) ?? "");
    return [name, ...values.map((x) => formatHyperparameter(x, digitsApart(values)))];
  }
  const scores = metrics.map((metric) => row(scoreName(metric), (trial) => scoreOf(trial, metric)));
  const hparams = log.hparams.map((name) => row(name, (trial) => trial.hparams.get(name)));
  return [...hparams, row("state", (trial) => trial.state), ...scores].filter(
    ([, a, b]) => a !== b,
  );
}

/** The lines of a diff in two columns, with what came beside what went. @param {string[]} lines */
function sideBySide(lines) {
  const cell = (/** @type {string | undefined} */ line, className = "") =>
    element("td", { className: line === undefined ? "" : className }, line?.slice(1));
  /** @type {HTMLElement[]} */
  const rows = [];
  /** @type {string[][]} */
  let [gone, added] = [[], []];
  const flush = () => {
    for (let i = 0; i < Math.max(gone.length, added.length); i++)
      rows.push(element("tr", {}, cell(gone[i], "gone"), cell(added[i], "added")));
    [gone, added] = [[], []];
  };
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i];
    const isTitle = line.startsWith("--- ") && lines[i + 1]?.startsWith("+++ ");
    if (!isTitle && (line[0] === "-" || line[0] === "+")) {
      (line[0] === "-" ? gone : added).push(line);
      continue;
    }
    flush();
    const titles = isTitle && [line, lines[++i]].map((x) => element("th", {}, x.slice(4)));
    const context = line[0] === " " && [cell(line), cell(line)];
    const cells = titles || context || element("td", { colSpan: 2, className: "quiet" }, line);
    rows.push(element("tr", {}, cells));
  }
  flush();
  return element("table", { className: "diff" }, rows);
}

/** @param {Metric[]} metrics @returns {Child} */
export function comparisonOf(metrics) {
  const trials = pair();
  if (!trials || !isOpen()) return null;
  const {
    rows = [],
    diff = [],
    leftOut,
  } = answerFor(trials, () => source.comparison(trials)) ?? {};
  const all = [...differingRows(trials, metrics), ...rows];
  return [
    all.length > 0
      ? table(["What differs", ...trials.map(({ label }) => label)], all)
      : quiet("Nothing that is shown here differs."),
    diff.length > 0 && sideBySide(diff),
    leftOut && quiet(leftOut),
  ];
}
