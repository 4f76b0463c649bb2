// The cards of scalars.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { button } from "board/dom.js";
import { formatCount, formatExactly, formatNumber, shorten } from "board/format.js";
import { groupsFigure, isGrouped } from "board/groups.js";
import { linesFigure } from "board/lines.js";
import { log, rankOf, versionsOf } from "board/log.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { clamp, extent, groupBy } from "board/numbers.js";
import { keyOf, selectedSeries } from "board/runs.js";
import { rememberingCurves, source } from "board/source.js";
import { changeEntry, view, zoomOf } from "board/state.js";

/** What the live page asks for: the points of a chart, and as in plot(), of one of its curves. */
const [CHART_POINTS, CURVE_POINTS] = [20000, 6000];

/** @param {Series} series @returns {Goal} */
export const goalOf = ({ tag, role }) =>
  (view.highest.get(tag) ?? role === "score") ? "max" : "min";

/** @param {Series} series */
export const switchGoal = (series) => changeEntry("highest", series.tag, goalOf(series) === "min");

/** @param {Series} series */
export const bestOf = (series) =>
  goalOf(series) === "min"
    ? { value: series.min, step: series.minStep }
    : { value: series.max, step: series.maxStep };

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

/** @param {Curve} curve @returns {import("board/lines.js").Line} */
function lineOf(curve) {
  const { series, step, value, smoothed } = curve;
  const isSmoothed = view.smoothing > 0;
  /** @param {number} i */
  const cells = (i) => [
    formatCount(step[i]),
    formatExactly(value[i]),
    ...(isSmoothed ? [formatNumber(smoothed[i])] : []),
  ];
  return { key: keyOf(series.run), x: xOf(curve), y: smoothed, raw: value, cells };
}

/** @param {Figure} figure @param {Curve[]} curves */
function markBest(figure, curves) {
  const scored = curves.filter(({ series }) => !Number.isNaN(series.min));
  if (scored.length === 0) return;
  const sign = goalOf(scored[0].series) === "min" ? 1 : -1;
  const curve = scored.reduce((a, b) =>
    sign * bestOf(b.series).value < sign * bestOf(a.series).value ? b : a,
  );
  const { value, step } = bestOf(curve.series);
  const { colour, label } = keyOf(curve.series.run);
  const at = curve.step.indexOf(step);
  if (at >= 0) figure.layers.push({ shape: "ring", colour, x: [xOf(curve)[at]], y: [value] });
  const where = `at step ${formatCount(step)}${curves.length > 1 ? `, in ${shorten(label, 40)}` : ""}`;
  figure.notes.unshift(
    `\u25cb ${sign > 0 ? "Lowest" : "Highest"}: ${formatNumber(value)} ${where}.`,
  );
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
    table: () => curvesTable(series, timed),
  };
  markBest(figure, curves);
  figure.notes.push(...thinningNotes(curves));
  return figure;
}

/** @param {string} tag @param {(series: Series) => boolean} isWanted */
export function scalarCard(tag, isWanted = () => true) {
  const series = () => selectedSeries("scalar").filter((one) => one.tag === tag && isWanted(one));
  const zoomId = () => `${view.elapsed && !isGrouped() ? "time" : "step"}:${tag}`;
  const load = rememberingCurves();
  const goal = button("", () => switchGoal(series()[0]), { title: "Which end is best" });
  return chartCard({
    title: tag,
    tools: goal,
    zoomId,
    inputs: () => [
      versionsOf(series()),
      series().map(({ run }) => keyOf(run)),
      [view.smoothing, view.log, view.inliers, view.elapsed, view.highest.get(tag)],
      isGrouped() && [view.group, log.trials.length],
    ],
    figure() {
      const shown = series();
      goal.hidden = shown.length === 0 || isGrouped();
      goal.textContent = goal.hidden ? "" : goalOf(shown[0]);
      return scalarFigure(shown, zoomOf(zoomId()), load);
    },
  });
}

/** @returns {CardPlan[]} */
export const scalarCards = () =>
  Array.from(
    groupBy(selectedSeries("scalar"), (one) => one.tag),
    ([tag, series]) => {
      const rank = series.reduce((least, one) => Math.min(least, rankOf(one)), Infinity);
      const group = rank <= 1 ? "Losses and scores" : groupOf(tag) || "Other";
      return { id: `scalar:${tag}`, title: tag, rank, group, make: () => scalarCard(tag) };
    },
  );
