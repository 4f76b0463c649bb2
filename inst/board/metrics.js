// The metrics: which end of each is best, which ranks the trials, and which their table shows.

import { log } from "board/log.js";
import { changeEntry, view } from "board/state.js";

const MOST_USUAL = 6;
const RANKS = { loss: 0, score: 1, other: 2, bookkeeping: 2, layer: 3 };

/** Losses first, and per-layer measures last. @param {Metric} metric */
export const rankOf = ({ role }) => RANKS[role];

/** @param {Metric} metric */
export const hasBest = ({ role }) => role !== "bookkeeping";

/** The reader's choice, or else R's. @param {Metric} metric @returns {Goal} */
export const goalOf = ({ tag, goal }) =>
  (view.highest.get(tag) ?? goal === "max") ? "max" : "min";

/** @param {Metric} metric */
export const switchGoal = (metric) => changeEntry("highest", metric.tag, goalOf(metric) === "min");

/** @param {Metric} metric */
export const isGuessed = ({ tag, isGuess }) => isGuess && !view.highest.has(tag);

/**
 * The first of the items with the best finite value.
 * @template {{ value: number }} T @param {T[]} items @param {Metric} metric @returns {T | undefined}
 */
export function bestAmong(items, metric) {
  const sign = goalOf(metric) === "min" ? 1 : -1;
  const finite = items.filter(({ value }) => Number.isFinite(value));
  return finite.reduce((a, b) => (sign * b.value < sign * a.value ? b : a), finite[0]);
}

/** What has no finite value comes last.
 * @template T @param {T[]} items @param {(item: T) => number} scoreOf @param {Metric} metric */
export function bestFirst(items, scoreOf, metric) {
  const sign = goalOf(metric) === "min" ? 1 : -1;
  /** @param {T} item */
  const cost = (item) => (Number.isFinite(scoreOf(item)) ? sign * scoreOf(item) : Infinity);
  return [...items].sort((a, b) => cost(a) - cost(b) || 0);
}

/** The earliest best point of some series of one metric. @param {Series[]} series */
export function bestOf(series) {
  const isLowest = goalOf(series[0].metric) === "min";
  const points = series.map((one) =>
    isLowest ? { value: one.min, step: one.minStep } : { value: one.max, step: one.maxStep },
  );
  points.sort((a, b) => a.step - b.step || 0);
  return bestAmong(points, series[0].metric) ?? { value: NaN, step: NaN };
}

/** @param {Series[]} series */
export const lastOf = (series) => series.reduce((a, b) => (b.lastStep >= a.lastStep ? b : a)).last;

/** What the table ranks a trial by, if it has the metric. @param {Trial} trial @param {Metric} metric */
export function scoreOf(trial, metric) {
  const series = trial.metrics.get(metric.name);
  return series && (hasBest(metric) ? bestOf(series).value : lastOf(series));
}

/** @param {Metric} metric */
export const scoreName = (metric) => `${hasBest(metric) ? goalOf(metric) : "last"} ${metric.name}`;

/** The metric whose best point a chart marks: the one that would rank the trials. @param {Series[]} series */
export function leadingMetric(series) {
  const metrics = [...new Set(series.map(({ metric }) => metric))].sort(
    (a, b) => a.place - b.place,
  );
  return metrics.find(({ name }) => name === view.metric) ?? metrics[0];
}

export function trialMetrics() {
  const names = new Set(log.trials.flatMap((trial) => [...trial.metrics.keys()]));
  return log.metrics.filter(({ name, isCost }) => names.has(name) && !isCost);
}

/** @param {Metric[]} all */
export const rankingMetric = (all = trialMetrics()) =>
  all.find(({ name }) => name === view.metric) ?? all[0];

/** The first ranks the trials. @param {Metric[]} all */
export function shownMetrics(all) {
  const ranking = rankingMetric(all);
  const main = all.filter((metric) => rankOf(metric) <= 1);
  const usual = (main.length > 0 ? main : all.filter(({ role }) => role !== "layer")).slice(
    0,
    MOST_USUAL,
  );
  const others = all.filter(
    (metric) => metric !== ranking && (view.columns.get(metric.name) ?? usual.includes(metric)),
  );
  return ranking ? [ranking, ...others] : [];
}
