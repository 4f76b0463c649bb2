// The metrics: which end of each is best, which ranks the trials, and which their table shows.

import { log } from "board/log.js";
import { remembered } from "board/numbers.js";
import { changeEntry, view } from "board/state.js";

const MOST_USUAL = 6;
const RANKS = { loss: 0, score: 1, bias: 1, other: 2, bookkeeping: 2, layer: 3 };

/** Losses first, and per-layer measures last. @param {Metric} metric */
export const rankOf = ({ role }) => RANKS[role];

/** @param {Metric} metric */
export const hasBest = ({ role }) => role !== "bookkeeping";

/** For each goal, the word for its best value. */
export const ENDS = { min: "lowest", max: "highest", zero: "nearest to zero" };

/** @type {Record<Goal, (value: number) => number>} What is lowest for the best value. */
const COSTS = { min: (value) => value, max: (value) => -value, zero: Math.abs };

/** The reader's choice, or else R's. @param {Metric} metric @returns {Goal} */
export function goalOf({ tag, goal }) {
  if (!view.highest.has(tag)) return goal;
  return view.highest.get(tag) ? "max" : "min";
}

/** Goes round the two ends, and zero if R has that as the goal. @param {Metric} metric @returns {Goal} */
export function nextGoal(metric) {
  if (goalOf(metric) === "min") return "max";
  return goalOf(metric) === "max" && metric.goal === "zero" ? "zero" : "min";
}

/** @param {Metric} metric */
export function switchGoal(metric) {
  const goal = nextGoal(metric);
  changeEntry("highest", metric.tag, goal === "zero" ? undefined : goal === "max");
}

/** @param {Metric} metric */
export const costOf = (metric) => COSTS[goalOf(metric)];

/** @param {Metric} metric */
export const isGuessed = ({ tag, isGuess }) => isGuess && !view.highest.has(tag);

/**
 * The first of the items with the best finite value.
 * @template {{ value: number }} T @param {T[]} items @param {Metric} metric @returns {T | undefined}
 */
export function bestAmong(items, metric) {
  const cost = costOf(metric);
  const finite = items.filter(({ value }) => Number.isFinite(value));
  return finite.reduce((a, b) => (cost(b.value) < cost(a.value) ? b : a), finite[0]);
}

/** What has no finite value comes last.
 * @template T @param {T[]} items @param {(item: T) => number} scoreOf @param {Metric} metric */
export function bestFirst(items, scoreOf, metric) {
  const cost = costOf(metric);
  const scores = items.map(scoreOf);
  const costs = scores.map((score) => (Number.isFinite(score) ? cost(score) : Infinity));
  return [...items.keys()].sort((i, j) => costs[i] - costs[j] || 0).map((i) => items[i]);
}

/** A metric with only one step is a final score, and only its latest value counts. @param {Series[]} series */
export const isFinal = (series) =>
  series.every(
    ({ firstStep, lastStep }) => firstStep === lastStep && lastStep === series[0].lastStep,
  );

/** The earliest best point of some series of one metric. @param {Series[]} series */
export function bestOf(series) {
  const goal = goalOf(series[0].metric);
  const fact = goal === "zero" ? "nearest" : goal;
  const points = isFinal(series)
    ? [{ value: lastOf(series), step: series[0].lastStep }]
    : series.map((one) => ({ value: one[fact], step: one[`${fact}Step`] }));
  points.sort((a, b) => a.step - b.step || 0);
  return bestAmong(points, series[0].metric) ?? { value: NaN, step: NaN };
}

/** @param {Series[]} series */
export function lastOf(series) {
  const end = isFinal(series) ? "lastTime" : "lastStep";
  return series.reduce((a, b) => (b[end] >= a[end] ? b : a)).last;
}

/** What the table ranks a trial by, if it has the metric. @param {Trial} trial @param {Metric} metric */
export function scoreOf(trial, metric) {
  const series = trial.metrics.get(metric.name);
  return series && (hasBest(metric) ? bestOf(series).value : lastOf(series));
}

/** @param {Metric} metric */
export const scoreName = (metric) => `${hasBest(metric) ? "best" : "last"} ${metric.name}`;

/** The metric whose best point a chart marks: the one that would rank the trials. @param {Series[]} series */
export function leadingMetric(series) {
  const metrics = [...new Set(series.map(({ metric }) => metric))].sort(
    (a, b) => a.place - b.place,
  );
  return metrics.find(({ name }) => name === view.metric) ?? metrics[0];
}

export const trialMetrics = remembered(
  () => [log.trials],
  () => {
    const names = new Set(log.trials.flatMap((trial) => [...trial.metrics.keys()]));
    return log.metrics.filter(({ name, isCost }) => names.has(name) && !isCost);
  },
);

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
