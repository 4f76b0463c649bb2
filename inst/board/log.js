// What the logdir has, from the index of R/board-index.R.

import { unpack, unpackRows } from "board/packing.js";

export const log = {
  version: -1,
  title: "",
  unread: 0,
  /** @type {Run[]} In order of name. */
  runs: [],
  /** @type {Series[]} By run, and then in the order of first writing. */
  series: [],
  /** @type {Trial[]} */
  trials: [],
  /** @type {string[]} */
  hparams: [],
  /** @type {Content} */
  findings: null,
  /** @type {string[]} */
  notes: [],
};

/** @param {string} name */
export const runLabel = (name) => (name === "." ? "(top level)" : name);

/** @param {Run} run */
const holdsLayers = (run) => /(^|\/)layers$/.test(run.name);

/** @param {Content} index */
export function applyIndex(index) {
  const known = new Map(log.runs.map((run) => [run.name, run]));
  /** @type {Run[]} */
  const runs = index.runs.name.map((/** @type {string} */ name, /** @type {number} */ i) => {
    const run = known.get(name) ?? { name, series: [] };
    return Object.assign(run, {
      id: index.runs.id[i],
      label: runLabel(index.runs.short[i]),
      trial: index.runs.trial[i],
      prefix: index.runs.prefix[i],
      holdsRecord: index.runs.holdsRecord[i],
      series: index.runs.isChanged[i] ? [] : run.series,
    });
  });
  addSeries(index, runs);
  const { version, title, unread, findings, notes } = index;
  Object.assign(log, { version, title, unread, findings, notes, runs });
  log.series = runs.flatMap((run) => run.series);
  log.hparams = index.trials.hparams.map((/** @type {Content} */ column) => column.name);
  log.trials = readTrials(index.trials);
}

/** @param {Content} index @param {Run[]} runs */
function addSeries(index, runs) {
  unpackRows(index.series).forEach((row, i) => {
    const run = runs[row.run];
    const tag = index.tags.name[row.tag];
    const role = holdsLayers(run) && tag.includes("/") ? "layer" : index.tags.role[row.tag];
    run.series.push({ ...row, run, tag, role, kind: index.kinds[i] });
  });
}

/** @param {Content} column @returns {Hyperparameter[]} */
function readHyperparameter({ strings, numbers, missing }) {
  if (strings) return strings;
  /** @type {Hyperparameter[]} */
  const values = Array.from(unpack(numbers));
  for (const i of missing) values[i] = null;
  return values;
}

/** @param {Content} content */
function readTrials(content) {
  const durations = unpack(content.duration);
  const starts = unpack(content.started);
  const columns = content.hparams.map(readHyperparameter);
  /** @type {Trial[]} */
  const trials = Array.from(durations, (duration, i) => ({
    name: content.run[i],
    label: runLabel(content.short[i]),
    state: content.state[i],
    started: starts[i],
    duration,
    hparams: new Map(log.hparams.map((name, j) => [name, columns[j][i]])),
    metrics: new Map(),
  }));
  const byName = new Map(trials.map((trial) => [trial.name, trial]));
  for (const series of log.series) {
    const metrics = byName.get(series.run.trial ?? "")?.metrics;
    const name = (series.run.holdsRecord ? "" : series.run.prefix) + series.tag;
    if (series.kind === "scalar" && !metrics?.has(name)) metrics?.set(name, series);
  }
  return trials;
}

/** Changes whenever any of the series does. @param {Series[]} series */
export const versionsOf = (series) => series.map(({ id, version }) => `${id}:${version}`).join();

/** Losses first, and per-layer measures last. @param {Series} series */
export const rankOf = ({ role }) => ["loss", "score", "other", "layer"].indexOf(role);
