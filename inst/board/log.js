// What the logdir has, from the index of R/board-content.R.

import { digitsApart } from "board/format.js";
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
  /** @type {string[]} The trials that are left out. A report may only count them. */
  archived: [],
  /** @type {Metric[]} From the one that best suits a leaderboard on. */
  metrics: [],
  /** @type {string[]} */
  hparams: [],
  /** @type {string[]} The hyperparameters in which the trials differ. */
  varied: [],
  /** @type {string[]} Those of them that are not a seed or a fold. */
  settingNames: [],
  /** @type {(Recipe & { category: string, title: string })[]} The charts of log_layout(). */
  layout: [],
  /** @type {Map<string, number>} How many digits of each hyperparameter to show. */
  digits: new Map(),
  /** @type {Map<string, string>} For a tag that is on a chart of another name, that name. */
  chartOfTag: new Map(),
  /** @type {Finding[]} */
  findings: [],
  /** @type {Progress[]} */
  progress: [],
  /** With those that are not listed. */
  findingCount: 0,
  /** @type {Record<string, string[]>} The names of what only TensorBoard shows, by kind. */
  unshown: {},
  /** @type {string[]} */
  notes: [],
};

/** @param {string} name */
export const runLabel = (name) => (name === "." ? "(top level)" : name);

/** @type {Map<string, number>} */
let places = new Map();

/** For tags and the texts of trials, which R has sorted. @param {string} a @param {string} b */
export const compareNames = (a, b) => (places.get(a) ?? -1) - (places.get(b) ?? -1);

/** @type {Content} The latest of each part of the index. One that has not changed is not sent again. */
const latest = {};

/** Each run stays the same object, and keeps its series. @param {Content} content @returns {Run[]} */
function readRuns(content) {
  const known = new Map(log.runs.map((run) => [run.name, run]));
  return rowsOf(content).map(({ short, ...about }) =>
    Object.assign(known.get(about.name) ?? { series: [] }, about, { label: runLabel(short) }),
  );
}

/** @param {Content} news */
export function applyIndex(news) {
  const index = Object.assign(latest, news);
  const { version, title, unread, unshown, notes, layout, progress = [] } = index;
  Object.assign(log, { version, title, unread, unshown, notes, layout, progress });
  if (news.runs) log.runs = readRuns(news.runs);
  addSeries(index.series, log.runs);
  const { count, ...findings } = index.findings;
  log.findings = rowsOf(findings);
  log.findingCount = count;
  log.series = log.runs.flatMap((run) => run.series);
  if (news.order) places = new Map(Array.from(news.order, (name, i) => [name, i]));
  log.metrics = readMetrics(index.metrics);
  const charts = new Set(log.metrics.map(({ tag }) => tag));
  const joined = log.series.filter(({ tag, metric }) => metric && !charts.has(tag));
  log.chartOfTag = new Map(joined.map(({ tag, metric }) => [tag, metric.tag]));
  log.varied = index.trials.varied;
  log.settingNames = index.trials.settingNames;
  log.hparams = index.trials.hparams.map((/** @type {Content} */ column) => column.name);
  log.trials = readTrials(index.trials);
  log.archived = index.archived;
}

/** @param {Content} content @param {Run[]} runs */
function addSeries({ runs: changed, numbers, tags, kinds, resumes }, runs) {
  for (const at of changed) runs[at].series = [];
  /** @type {Series[]} */
  const all = unpackRows(numbers).map((row, i) =>
    Object.assign(row, {
      run: runs[row.run],
      tag: tags[row.tag],
      kind: kinds[i],
      givesWay: row.givesWay === 1,
      resumes: [],
    }),
  );
  for (const series of all) series.run.series.push(series);
  for (const { series, step } of unpackRows(resumes)) all[series].resumes.push(step);
}

/** A table from R, which comes as columns. @param {Record<string, Content[]>} columns @returns {Content[]} */
const rowsOf = (columns) =>
  Object.values(columns)[0].map((_, i) =>
    Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[i]])),
  );

/** Also gives each series of scalars its metric. @param {Content} content */
function readMetrics(content) {
  /** @type {Metric[]} */
  const metrics = rowsOf(content).map((metric, place) => ({ ...metric, place }));
  const byName = new Map(metrics.map((metric) => [metric.name, metric]));
  for (const series of log.series) {
    if (series.kind === "scalar")
      series.metric = /** @type {Metric} */ (byName.get(series.run.prefix + series.tag));
  }
  return metrics;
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
  const weights = unpack(content.weight);
  const columns = content.hparams.map(readHyperparameter);
  log.digits = new Map(log.hparams.map((name, j) => [name, digitsApart(columns[j])]));
  const hues = new Map([...log.runs].reverse().map(({ trial, hue }) => [trial, hue]));
  /** @type {Trial[]} */
  const trials = Array.from(durations, (duration, i) => ({
    name: content.run[i],
    label: runLabel(content.short[i]),
    hue: hues.get(content.run[i]) ?? -1,
    state: content.state[i],
    error: content.error[i],
    setting: content.setting[i],
    weight: weights[i],
    code: content.code[i],
    settingCode: content.settingCode[i],
    isFold: content.isFold[i],
    hasFailed: content.hasFailed[i],
    isUnderWay: content.isUnderWay[i],
    hasRecord: content.hasRecord[i],
    holdsTrials: content.holdsTrials[i],
    note: content.note[i],
    labels: content.labels[i],
    started: starts[i],
    duration,
    hparams: new Map(log.hparams.map((name, j) => [name, columns[j][i]])),
    metrics: new Map(),
  }));
  const byName = new Map(trials.map((trial) => [trial.name, trial]));
  const scores = log.series.filter(({ kind, givesWay }) => kind === "scalar" && !givesWay);
  // A score beside a record in a subdirectory comes after the trial's own curve.
  scores.sort((a, b) => Number(a.run.isBesideRecord) - Number(b.run.isBesideRecord));
  for (const series of scores) {
    const metrics = byName.get(series.run.trial ?? "")?.metrics;
    metrics?.set(series.metric.name, [...(metrics.get(series.metric.name) ?? []), series]);
  }
  return trials;
}

/** The title of the card that shows it. @param {Series} series */
export const titleOf = ({ kind, run, tag, metric }) =>
  kind === "histogram" && run.measure ? `${run.measure}/${tag}` : (metric?.tag ?? tag);

/** Changes whenever any of the series does. @param {Series[]} series */
export const versionsOf = (series) => series.map(({ id, version }) => `${id}:${version}`).join();
