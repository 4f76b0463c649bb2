// Means and bands over the trials that share some hyperparameters. Tests hold them to
// summarise_runs() and summarise_trials().

import { countOf, formatCount, formatNumber, shorten } from "board/format.js";
import { chosenNames, groups, isGroupedAsInR } from "board/grouping.js";
import { isHidden } from "board/legend.js";
import {
  areSingleScores,
  inOrderOfRank,
  linesFigure,
  markBest,
  rankAxis,
  STEP_AXIS,
} from "board/lines.js";
import { log } from "board/log.js";
import { bestAmong, isFinal, lastOf, leadingMetric } from "board/metrics.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { extent, groupBy, smooth, total } from "board/numbers.js";
import { isOn } from "board/selection.js";
import { view } from "board/state.js";

/** @typedef {{ trial: Trial, curves: Curve[] }} Member A trial in a mean, with its curves of one metric. */

/** @param {Curve} curve */
const isWhole = ({ step, series }) => step.length === series.count;

/** @param {Curve | undefined} curve */
const exactSteps = (curve) => [...(curve?.shared ?? []), ...(curve?.bestSteps ?? [])];

/** Whether a curve's value at a step can be told, though it was thinned or cut. @param {Curve} curve */
function knowledgeOf(curve) {
  const { firstStep, lastStep } = curve.series;
  const [from, to] = [curve.step[0], curve.step[curve.step.length - 1]];
  const exact = isThinned(curve) && new Set([...curve.step, ...exactSteps(curve)]);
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
  const shared = exactSteps(curves.find(isThinned)).filter((x) => x >= first && x <= last);
  const steps = new Set([...shared, ...curves.flatMap(({ step }) => [...step])]);
  const tests = curves.filter((curve) => !isWhole(curve)).map(knowledgeOf);
  return [...steps].filter((step) => tests.every((knows) => knows(step))).sort((a, b) => a - b);
}

/**
 * A step's mean, or else interpolated, and carried on once the trial has ended. Null where it has none.
 * @param {Member} member @param {number[]} steps @param {"level" | "smoothed"} column
 */
function valuesAt({ trial, curves }, steps, column) {
  const series = curves.map((curve) => curve.series);
  const logged = isFinal(series)
    ? [[series[0].lastStep, lastOf(series)]]
    : curves.flatMap((one) => Array.from(one.step, (step, i) => [step, one[column][i]]));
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

/** As weighted_statistics() in R. Unequal weights make `n` values worth fewer: their `effectiveN`.
 * @param {Member[]} members @param {number[]} steps @param {"level" | "smoothed"} column */
function summarise(members, steps, column) {
  const columns = members.map((member) => valuesAt(member, steps, column));
  return steps.map((step, i) => {
    const parts = members
      .map(({ trial }, j) => ({
        value: /** @type {number} */ (columns[j][i]),
        weight: trial.weight,
      }))
      .filter(({ value }) => value !== null);
    const mass = total(parts, ({ weight }) => weight);
    const mean = total(parts, ({ value, weight }) => weight * value) / mass;
    const effectiveN = mass ** 2 / total(parts, ({ weight }) => weight ** 2);
    const spread = total(parts, ({ value, weight }) => weight * (value - mean) ** 2) / mass;
    const sd = effectiveN > 1 ? Math.sqrt((spread * effectiveN) / (effectiveN - 1)) : NaN;
    return { step, mean, sd, n: parts.length, effectiveN };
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

/** @param {Trial} trial @param {Metric} metric @param {Map<number, Curve>} curveOf */
const lacksCurve = (trial, metric, curveOf) =>
  !trial.hasFailed && (trial.metrics.get(metric.name) ?? []).some(({ id }) => !curveOf.has(id));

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
  return groups().flatMap(({ label: setting, hue, members: trials }) =>
    metrics.flatMap((metric) => {
      const { count, members, failed, blank, unfinished } = tally(trials, metric, curveOf);
      if (count === 0) return [];
      // Its first trial names it, as its label grows when more hyperparameters come to vary.
      const key = {
        ...style({ label: setting, hue }, metric.name, metric),
        id: `mean:${trials[0].name}:${metric.name}`,
      };
      const remarks = Object.entries({ failed, "with no value": blank, unfinished })
        .filter(([, count]) => count > 0)
        .map(([what, count]) => ` (${count} ${what})`);
      const line = meanLine(members, { ...key, label: key.label + remarks.join("") });
      const lacksFolds =
        trials[0].hparams.get("fold") !== undefined &&
        !chosenNames().includes("fold") &&
        trials.length < Number(trials[0].hparams.get("folds"));
      const own = members.flatMap((member) => member.curves);
      const isAsInR =
        isGroupedAsInR() && !trials.some((trial) => lacksCurve(trial, metric, curveOf));
      const hasBestStep = own.every(
        (curve) => isWhole(curve) || (isAsInR && curve.bestSteps !== null),
      );
      const codeDiffers = trials.some(({ code }) => code !== trials[0].code);
      const counts = { failed, blank, unfinished };
      return {
        ...line,
        ...counts,
        setting,
        trials,
        group: key.label,
        metric,
        lacksFolds,
        hasBestStep,
        codeDiffers,
      };
    }),
  );
}

/** The best of the steps at which all of its trials have begun. @param {ReturnType<typeof meanLines>[number]} line */
export function bestMean({ key, group, metric, x, rows, lastStart }) {
  const points = rows.map((row) => ({ row, value: row.step >= lastStart ? row.mean : NaN }));
  const best = bestAmong(points, metric);
  if (!best) return undefined;
  const { row, value } = best;
  return { ...row, value, x: x[points.indexOf(best)], key: { ...key, label: group } };
}

/** The series of trials that have hyperparameters. @param {Series[]} series */
export function inSettings(series) {
  const recorded = new Set(log.trials.flatMap((trial) => (trial.hasRecord ? trial.name : [])));
  return series.filter(({ run }) => recorded.has(run.trial ?? ""));
}

/** Thinned curves all keep the steps of this one. @param {Series[]} series */
export const longestOf = (series) => [...series].sort((a, b) => b.count - a.count)[0];

/** A run that is in no group, beside their means. @param {Curve} curve @param {Key} key */
const looseLine = ({ step, value, smoothed }, key) => ({
  key: { ...key, colour: "#8888" },
  x: step,
  y: smoothed,
  /** @param {number} i */
  cells: (i) => [formatCount(step[i]), formatNumber(value[i], 6), "", "1"],
});

/** @param {ReturnType<typeof meanLines>} lines */
function meansNotes(lines) {
  const lost = lines.flatMap((line) => (line.isEmpty ? line.group : []));
  return [
    lines.some((line) => line.isCarried) && "A trial that has ended keeps its last value.",
    lines.some((line) => line.isPartial) &&
      "The line is dotted where a running trial has no values yet.",
    lines.some((line) => line.failed > 0) &&
      "Trials that failed, diverged or were killed are left out.",
    lost.length > 0 && `No trial is left for ${shorten([...new Set(lost)].join("; "), 200)}.`,
  ];
}

/**
 * @param {Series[]} all @param {Zoom} zoom @param {CurveRequest} plain
 * @param {{ style: Styler, keyOf: (series: Series) => Key }} stylers @param {CurveLoader} load
 * @returns {Promise<Figure>}
 */
export async function groupsFigure(all, zoom, plain, { style, keyOf }, load) {
  const series = inSettings(all);
  const metrics = [...new Set(series.map(({ metric }) => metric))];
  const metric = leadingMetric(series);
  const areScores = areSingleScores(all);
  const request = { ...plain, window: areScores ? null : zoom.x, align: longestOf(series) };
  /** @param {Curve[]} curves */
  const meansOf = (curves) =>
    meanLines(curves, metrics, style).filter((line) => !line.isEmpty || line.failed > 0);
  const curves = await load(all, request);
  const grouped = new Set(series);
  const loose = curves.filter((curve) => !grouped.has(curve.series));
  const means = meansOf(curves);
  const every = [...means, ...loose.map((curve) => looseLine(curve, keyOf(curve.series)))];
  const shown = every.filter(({ key }) => !isHidden(key));
  const lines = areScores ? inOrderOfRank(shown, metric) : shown;
  const figure = linesFigure(lines, areScores ? rankAxis("Settings", metric) : STEP_AXIS, zoom);

  const ofWhat = view.smoothing > 0 && !curves.every(isWhole) ? " of the smoothed runs" : "";
  const notes = [
    `Mean \u00b1 sd${ofWhat}${areScores ? "" : ", by step"}.`,
    ...meansNotes(means),
    loose.length > 0 && `In grey: ${countOf(loose.length, "run")} with no hyperparameters.`,
  ];
  figure.notes.unshift(notes.filter(Boolean).join(" "), ...thinningNotes(curves));
  const rivals = lines
    .filter((line) => "rows" in line)
    .filter((line) => line.metric === metric && !line.lacksFolds);
  const best = bestAmong(
    rivals.flatMap((line) => bestMean(line) ?? []),
    metric,
  );
  // With points missing, the best one may be among them.
  if (best && rivals.every((line) => line.hasBestStep)) markBest(figure, metric, best, " mean");

  async function table() {
    const exact = await load(series, {
      ...request,
      most: Infinity,
      smoothing: 0,
      align: undefined,
      isOnce: true,
    });
    const [left, right] = request.window ?? [-Infinity, Infinity];
    const rows = meansOf(exact).flatMap(({ group, metric, rows }) =>
      rows
        .filter(({ step }) => step >= left && step <= right)
        .map(({ step, mean, sd, n }) => [group, metric.tag, step, mean, sd, n]),
    );
    const header = ["group", "tag", "step", "mean", "sd", "n"];
    return { rows: [header, ...rows], isThinned: exact.some(isThinned) };
  }
  return {
    ...figure,
    legend: every.map(({ key }) => key),
    header: ["Group", "Step", "Mean", "SD", "n"],
    smoothing: view.smoothing,
    table,
  };
}
