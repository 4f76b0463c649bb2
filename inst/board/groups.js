// Means and bands over the trials that share some hyperparameters. Tests hold them to
// summarise_runs() and summarise_trials().

import { countOf, formatCount, formatHyperparameter, formatNumber, shorten } from "board/format.js";
import {
  areSingleScores,
  inOrderOfRank,
  linesFigure,
  markBest,
  rankAxis,
  STEP_AXIS,
} from "board/lines.js";
import { compareNames, log } from "board/log.js";
import { bestAmong, lastOf, leadingMetric } from "board/metrics.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { extent, groupBy, smooth, total } from "board/numbers.js";
import { isOn } from "board/runs.js";
import { source } from "board/source.js";
import { view } from "board/state.js";

/** @typedef {{ trial: Trial, curves: Curve[] }} Member A trial in a mean, with its curves of one metric. */

const chosenNames = () => view.group.filter((name) => log.hparams.includes(name));

export const isGrouped = () => chosenNames().length > 0;

/** @param {Trial} trial */
export const settingOf = ({ hparams }) =>
  chosenNames()
    .map((name) => `${name}=${formatHyperparameter(hparams.get(name), log.digits.get(name))}`)
    .join(", ");

/** Settings get their hues in the order of their first trials, so that a new one takes none away. */
export function settingHues() {
  const trials = log.trials.filter((trial) => trial.hasRecord).sort((a, b) => a.hue - b.hue);
  return new Map(Array.from(new Set(trials.map(settingOf)), (setting, hue) => [setting, hue]));
}

/** Changes when the means do, other than by their curves. */
export const groupedTrials = () =>
  log.trials.map((trial) => [settingOf(trial), trial.state, isOn(trial.name)]);

/** @param {Trial} a @param {Trial} b */
function compareSettings(a, b) {
  for (const name of chosenNames()) {
    const [x, y] = [a, b].map(({ hparams }) => hparams.get(name) ?? NaN);
    const order =
      Number(Number.isNaN(x)) - Number(Number.isNaN(y)) ||
      (typeof x === "string" ? compareNames(x, String(y)) : x - Number(y));
    if (order) return order;
  }
  return 0;
}

/** @param {Curve} curve */
const isWhole = ({ step, series }) => step.length === series.count;

/** Whether a curve's value at a step can be told, though it was thinned or cut. @param {Curve} curve */
function knowledgeOf(curve) {
  const { firstStep, lastStep } = curve.series;
  const [from, to] = [curve.step[0], curve.step[curve.step.length - 1]];
  const exact = isThinned(curve) && new Set([...curve.step, ...curve.shared]);
  return (/** @type {number} */ step) => {
    if (step < from) return from === firstStep;
    if (step > to) return to === lastStep;
    return !exact || exact.has(step);
  };
}

/** The steps at which all the curves are known. @param {Curve[]} curves */
function commonSteps(curves) {
  const [first] = extent([curves.map(({ series }) => series.firstStep)]);
  const [, last] = extent([curves.map(({ series }) => series.lastStep)]);
  const shared = (curves.find(isThinned)?.shared ?? []).filter((x) => x >= first && x <= last);
  const steps = new Set([...shared, ...curves.flatMap(({ step }) => [...step])]);
  const tests = curves.filter((curve) => !isWhole(curve)).map(knowledgeOf);
  return [...steps].filter((step) => tests.every((knows) => knows(step))).sort((a, b) => a - b);
}

/**
 * A step's mean, or else interpolated, and carried on once the trial has ended. Null where it has none.
 * @param {Member} member @param {number[]} steps @param {"level" | "smoothed"} column
 */
function valuesAt({ trial, curves }, steps, column) {
  const logged = curves.flatMap((one) => Array.from(one.step, (step, i) => [step, one[column][i]]));
  const points = Array.from(
    groupBy(logged, ([step]) => step),
    ([step, all]) => [step, total(all, ([, value]) => value) / all.length],
  );
  points.sort(([a], [b]) => a - b);
  let next = 0;
  return steps.map((step) => {
    while (next < points.length && points[next][0] <= step) next++;
    if (next === 0) return null;
    const [from, value] = points[next - 1];
    if (from === step) return value;
    if (next === points.length) return trial.isUnderWay ? null : value;
    const [to, nextValue] = points[next];
    return value + ((step - from) / (to - from)) * (nextValue - value);
  });
}

/** @param {Member[]} members @param {number[]} steps @param {"level" | "smoothed"} column */
function summarise(members, steps, column) {
  const columns = members.map((member) => valuesAt(member, steps, column));
  return steps.map((step, i) => {
    const values = columns.map((all) => all[i]).filter((value) => value !== null);
    const n = values.length;
    const mean = total(values, (value) => value) / n;
    const sd = Math.sqrt(total(values, (value) => (value - mean) ** 2) / (n - 1));
    return { step, mean, sd, n };
  });
}

/** @param {Member[]} members @param {Key} key */
function meanLine(members, key) {
  const curves = members.flatMap((member) => member.curves);
  const x = commonSteps(curves);
  // As in plot(), the statistics are smoothed. With points missing, the runs must be, beforehand.
  const isComplete = curves.every(isWhole);
  const rows = summarise(members, x, "level");
  const drawn = isComplete || view.smoothing === 0 ? rows : summarise(members, x, "smoothed");
  /** @param {number} sds */
  function heights(sds) {
    const values = drawn.map(({ mean, sd }) => (sds === 0 ? mean : mean + sds * sd));
    return isComplete ? smooth(values, view.smoothing) : values;
  }
  const spans = members.map(({ trial, curves }) => ({
    start: Math.min(...curves.map(({ series }) => series.firstStep)),
    end: Math.max(...curves.map(({ series }) => series.lastStep)),
    isUnderWay: trial.isUnderWay,
  }));
  /** @param {boolean} isUnderWay */
  const firstEnd = (isUnderWay) =>
    extent([spans.filter((span) => span.isUnderWay === isUnderWay).map(({ end }) => end)])[0];
  const [[, lastStart], reached, ended] = [
    extent([spans.map(({ start }) => start)]),
    firstEnd(true),
    firstEnd(false),
  ];
  const isPartial = x[x.length - 1] > reached;
  return {
    key,
    x,
    y: heights(0),
    lower: heights(-1),
    upper: heights(1),
    solidUntil: isPartial ? (x.filter((step) => step <= reached).pop() ?? x[0]) : undefined,
    /** @param {number} i */
    cells(i) {
      const { step, mean, sd, n } = rows[i];
      return [formatCount(step), formatNumber(mean, 6), n > 1 ? formatNumber(sd) : "", String(n)];
    },
    rows,
    lastStart,
    isPartial,
    isEmpty: members.length === 0,
    isCarried: x[x.length - 1] > ended,
  };
}

/** As in summarise_trials(). @param {Trial} trial @param {Metric} metric */
function hasFailed(trial, metric) {
  const series = trial.metrics.get(metric.name);
  return trial.hasFailed || (series !== undefined && !Number.isFinite(lastOf(series)));
}

/** The selected trials of a setting, as they count towards its mean of a metric.
 * @param {Trial[]} trials @param {Metric} metric @param {Map<number, Curve>} curveOf */
function tally(trials, metric, curveOf) {
  const selected = trials
    .map((trial) => ({
      trial,
      curves: (trial.metrics.get(metric.name) ?? []).flatMap(({ id }) => curveOf.get(id) ?? []),
    }))
    .filter(
      ({ trial, curves }) =>
        curves.length > 0 ||
        (isOn(trial.name) && !trial.metrics.has(metric.name) && !trial.holdsTrials),
    );
  const sound = selected.filter(({ trial }) => !hasFailed(trial, metric));
  return {
    count: selected.length,
    members: sound.filter((member) => member.curves.length > 0),
    failed: selected.length - sound.length,
    blank: sound.filter(({ trial, curves }) => !trial.isUnderWay && curves.length === 0).length,
    unfinished: sound.filter(({ trial }) => trial.isUnderWay).length,
  };
}

/**
 * A line for each setting and metric. One with no sound trial has no points.
 * @param {Curve[]} curves @param {Metric[]} metrics @param {Styler} style
 */
export function meanLines(curves, metrics, style) {
  const curveOf = new Map(curves.map((curve) => [curve.series.id, curve]));
  const settings = groupBy(
    log.trials.filter((trial) => trial.hasRecord).sort(compareSettings),
    settingOf,
  );
  const hues = settingHues();
  return [...settings].flatMap(([setting, trials]) =>
    metrics.flatMap((metric) => {
      const { count, members, failed, blank, unfinished } = tally(trials, metric, curveOf);
      if (count === 0) return [];
      const key = style({ label: setting, hue: hues.get(setting) ?? -1 }, metric.name, metric);
      const remarks = Object.entries({ failed, "with no value": blank, unfinished })
        .filter(([, count]) => count > 0)
        .map(([what, count]) => ` (${count} ${what})`);
      const line = meanLine(members, { ...key, label: key.label + remarks.join("") });
      const lacksFolds =
        trials[0].hparams.get("fold") !== undefined &&
        !chosenNames().includes("fold") &&
        trials.length < Number(trials[0].hparams.get("folds"));
      return { ...line, setting, group: key.label, metric, failed, blank, unfinished, lacksFolds };
    }),
  );
}

/** The best of the steps at which all of its trials have begun. @param {ReturnType<typeof meanLines>[number]} line */
export function bestMean({ key, group, metric, x, rows, lastStart }) {
  const points = rows.map((row, i) => ({ ...row, x: x[i], value: row.mean }));
  const begun = points.filter(({ step }) => step >= lastStart);
  const best = bestAmong(begun, metric);
  return best && { ...best, key: { ...key, label: group } };
}

/** The series of trials that have hyperparameters. @param {Series[]} series */
export function inSettings(series) {
  const recorded = new Set(log.trials.flatMap((trial) => (trial.hasRecord ? trial.name : [])));
  return series.filter(({ run }) => recorded.has(run.trial ?? ""));
}

/** Thinned curves all keep the steps of this one. @param {Series[]} series */
export const longestOf = (series) => [...series].sort((a, b) => b.count - a.count)[0];

/**
 * @param {Series[]} all @param {CurveRequest} request
 * @param {{ x: Range2 | null, y: Range2 | null }} zoom @param {Styler} style
 * @returns {Promise<Figure>}
 */
export async function groupsFigure(all, request, zoom, style) {
  const series = inSettings(all);
  const metrics = [...new Set(series.map(({ metric }) => metric))];
  const metric = leadingMetric(series);
  /** @param {Curve[]} curves */
  const linesOf = (curves) =>
    meanLines(curves, metrics, style).filter((line) => !line.isEmpty || line.failed > 0);
  const curves = await source.curves(series, { ...request, align: longestOf(series) });
  const areScores = areSingleScores(series);
  const lines = areScores ? inOrderOfRank(linesOf(curves), metric) : linesOf(curves);
  const figure = linesFigure(lines, areScores ? rankAxis("Settings", metric) : STEP_AXIS, zoom);
  const isComplete = curves.every(isWhole);
  const lost = lines.flatMap((line) => (line.isEmpty ? line.group : []));
  const notes = [
    `Mean \u00b1 sd${view.smoothing > 0 && !isComplete ? " of the smoothed runs" : ""}${areScores ? "" : ", by step"}.`,
    lines.some((line) => line.isCarried) && "A trial that has ended keeps its last value.",
    lines.some((line) => line.isPartial) &&
      "The line is dotted where a running trial has no values yet.",
    lines.some((line) => line.failed > 0) &&
      "Trials that failed, diverged or were killed are left out.",
    lost.length > 0 && `No trial is left for ${shorten([...new Set(lost)].join("; "), 200)}.`,
    all.length > series.length &&
      `Left out: ${countOf(all.length - series.length, "run")} with no hyperparameters.`,
  ].filter((note) => note !== false);
  figure.notes.unshift(notes.join(" "), ...thinningNotes(curves));
  // With points missing, the best one may be among them.
  const rivals = lines.filter((line) => line.metric === metric && !line.lacksFolds);
  const bests = rivals.flatMap((line) => bestMean(line) ?? []);
  const best = metric && isComplete && bestAmong(bests, metric);
  if (best) markBest(figure, metric, best, " mean");

  async function table() {
    const exact = await source.curves(series, { ...request, most: Infinity, smoothing: 0 });
    const rows = linesOf(exact).flatMap(({ group, metric, rows }) =>
      rows.map(({ step, mean, sd, n }) => [group, metric.tag, step, mean, sd, n]),
    );
    const header = ["group", "tag", "step", "mean", "sd", "n"];
    return { rows: [header, ...rows], isThinned: exact.some(isThinned) };
  }
  return {
    ...figure,
    header: ["Group", "Step", "Mean", "SD", "n"],
    smoothing: view.smoothing,
    table,
  };
}
