// The cards of scalars.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { button, refill } from "board/dom.js";
import { formatCount, formatNumber } from "board/format.js";
import { groupedTrials, groupsFigure, isGrouped } from "board/groups.js";
import { linesFigure, markBest } from "board/lines.js";
import { versionsOf } from "board/log.js";
import {
  bestAmong,
  bestOf,
  goalOf,
  hasBest,
  leadingMetric,
  rankOf,
  switchGoal,
} from "board/metrics.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { clamp, extent, groupBy } from "board/numbers.js";
import { lineStyle, selectedSeries } from "board/runs.js";
import { rememberingCurves, source } from "board/source.js";
import { view, zoomOf } from "board/state.js";

/** What the live page asks for: the points of a chart, and as in plot(), of one of its curves. */
const [CHART_POINTS, CURVE_POINTS] = [20000, 6000];

/** @param {number} longest @returns {[string, number]} */
function timeUnit(longest) {
  if (longest >= 3 * 3600) return ["hours", 3600];
  return longest >= 3 * 60 ? ["minutes", 60] : ["seconds", 1];
}

/** @param {Range2} range In seconds. */
function timeAxis(range) {
  const [unit, seconds] = timeUnit(range[1]);
  return { name: `Elapsed time (${unit})`, unit: seconds };
}

/** @param {Curve} curve */
const xOf = (curve) => (view.elapsed ? curve.elapsed : curve.step);

/** The tag "valid/loss" on the chart of "loss" is drawn as the run "valid" would be. @param {Series} series */
function seriesKey({ run, tag, metric }) {
  const part = tag === metric.tag ? "" : `/${tag.slice(0, -metric.tag.length - 1)}`;
  return { label: run.label + part, ...lineStyle({ ...run, phase: metric.phase }) };
}

/** @param {Curve} curve @returns {import("board/lines.js").Line} */
function lineOf(curve) {
  const { series, step, value, smoothed } = curve;
  const isSmoothed = view.smoothing > 0;
  /** @param {number} i */
  const cells = (i) => [
    formatCount(step[i]),
    formatNumber(value[i], 6),
    ...(isSmoothed ? [formatNumber(smoothed[i])] : []),
  ];
  return { key: seriesKey(series), x: xOf(curve), y: smoothed, raw: value, cells };
}

/** @param {Figure} figure @param {Curve[]} curves */
function markBestPoint(figure, curves) {
  const metric = leadingMetric(curves.map(({ series }) => series));
  const points = curves.flatMap((curve, i) =>
    curve.series.metric === metric && !curve.series.givesWay
      ? { ...bestOf([curve.series]), curve, key: figure.tracks[i].key }
      : [],
  );
  const best = metric && bestAmong(points, metric);
  if (!best) return;
  const at = best.curve.step.indexOf(best.step);
  markBest(figure, metric, { ...best, x: at >= 0 ? xOf(best.curve)[at] : undefined });
}

/** The live page fetches every point for this. @param {Series[]} series @param {CurveRequest} request */
export async function curvesTable(series, request) {
  const curves = await source.curves(series, { ...request, most: Infinity, smoothing: 0 });
  const [left, right] = request.window ?? [-Infinity, Infinity];
  const rows = curves.flatMap(({ series: { run, tag }, step, elapsed, value }) => {
    const x = request.isElapsed ? elapsed : step;
    const all = Array.from(step, (_, i) => [run.name, tag, step[i], elapsed[i], value[i]]);
    return all.filter((_, i) => x[i] >= left && x[i] <= right);
  });
  const header = ["run", "tag", "step", "elapsed", "value"];
  return { rows: [header, ...rows], isThinned: curves.some(isThinned) };
}

/**
 * @param {Series[]} series @param {ReturnType<typeof zoomOf>} zoom @param {Source["curves"]} load
 * @returns {Promise<Figure>}
 */
async function scalarFigure(series, zoom, load) {
  // A power of two, so that one run more or less seldom changes the others' curves.
  const most = clamp(2 ** Math.round(Math.log2(CHART_POINTS / series.length)), 20, CURVE_POINTS);
  const request = { most, smoothing: view.smoothing, window: zoom.x };
  if (isGrouped()) return groupsFigure(series, request, zoom);

  const timed = { ...request, isElapsed: view.elapsed };
  const curves = await load(series, timed);
  const xAxis = view.elapsed
    ? timeAxis(zoom.x ?? extent(curves.map(xOf)))
    : { name: "Step", isWhole: true };
  const figure = {
    ...linesFigure(curves.map(lineOf), xAxis, zoom),
    header: ["Run", "Step", "Value", ...(view.smoothing > 0 ? ["Smoothed"] : [])],
    smoothing: view.smoothing,
    table: () => curvesTable(series, timed),
  };
  markBestPoint(figure, curves);
  figure.notes.push(...thinningNotes(curves));
  return figure;
}

/** @param {string} tag @param {(series: Series) => boolean} isWanted */
export function scalarCard(tag, isWanted = () => true) {
  const series = () =>
    selectedSeries("scalar").filter((one) => one.metric.tag === tag && isWanted(one));
  const zoomId = () => `${view.elapsed && !isGrouped() ? "time" : "step"}:${tag}`;
  const load = rememberingCurves();
  const goal = button("", () => switchGoal(leadingMetric(series())), {
    title: "Switch between lowest and highest as the best",
  });
  return chartCard({
    title: tag,
    tools: goal,
    zoomId,
    inputs: () => [
      versionsOf(series()),
      series().map(seriesKey),
      [view.smoothing, view.log, view.inliers, view.elapsed, view.highest.get(tag)],
      leadingMetric(series()),
      isGrouped() && [view.group, groupedTrials()],
    ],
    figure() {
      const shown = series();
      const metric = leadingMetric(shown);
      goal.hidden = !metric || !hasBest(metric);
      refill(goal, !goal.hidden && goalOf(metric));
      return scalarFigure(shown, zoomOf(zoomId()), load);
    },
  });
}

/** @returns {CardPlan[]} */
export const scalarCards = () =>
  Array.from(
    groupBy(selectedSeries("scalar"), (one) => one.metric.tag),
    ([tag, series]) => {
      const rank = series.reduce((least, one) => Math.min(least, rankOf(one.metric)), Infinity);
      const group = rank <= 1 ? "Losses and scores" : groupOf(tag) || "Other";
      return { id: `scalar:${tag}`, title: tag, rank, group, make: () => scalarCard(tag) };
    },
  );
