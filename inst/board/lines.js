// A figure of lines over steps or time, whether they are runs or the means of groups.

import { padded } from "board/axes.js";
import { countOf, formatCount, formatNumber } from "board/format.js";
import { bestFirst, ENDS, goalOf, hasBest, isGuessed } from "board/metrics.js";
import { extent, inlierRange, total } from "board/numbers.js";
import { view } from "board/state.js";

/**
 * @typedef {Track & { raw?: Numbers, lower?: Numbers, upper?: Numbers, solidUntil?: number, isFaded?: boolean }} Line
 * `raw` is before smoothing, and the line is dashed after the x `solidUntil`.
 */

export const STEP_AXIS = { name: "Step", isWhole: true };

/** Whether several trainings have one value each, which over steps would be a pile of dots.
 * @param {Series[]} series */
export const areSingleScores = (series) =>
  series.every(({ count, firstStep }) => count === 1 && firstStep === series[0].firstStep) &&
  series.some(({ run }) => run.home !== series[0].run.home);

/** Lines of one point, side by side from the best on.
 * @template {Line} T @param {T[]} lines @param {Metric} metric @returns {T[]} */
export function inOrderOfRank(lines, metric) {
  const ranked = bestFirst(lines, ({ y }) => y[0], metric);
  return ranked.map((line, i) => ({ ...line, x: Array.from(line.x, () => i + 1) }));
}

/** @param {string} what @param {Metric} metric */
export const rankAxis = (what, metric) => ({
  name: `${what}, ${ENDS[goalOf(metric)]} first`,
  isWhole: true,
});

/** @param {number} y */
const fitsAxis = (y) => Number.isFinite(y) && (!view.log || y > 0);

/** The points between two x's, or if there are none, those on either side. @param {Line} line @param {Range2} range */
function pointsWithin({ x }, [left, right]) {
  const [within, around] = /** @type {number[][]} */ ([[], []]);
  for (let i = 0; i < x.length; i++) {
    if (x[i] >= left && x[i] <= right) within.push(i);
    else if (x[i] < left && x[i + 1] > right) around.push(i, i + 1);
  }
  return within.length > 0 ? within : around;
}

/** @param {Numbers | undefined} column @param {number[]} points */
const heightsAt = (column, points) => (column ? points.map((i) => column[i]).filter(fitsAxis) : []);

/**
 * The smoothed values that the axis must hold. An outlier drags the curve after it, so those from
 * there on may be off the scale, unless nothing of the curve would be left.
 * @param {Line} line @param {number[]} points @param {Range2} usual The range of the logged values.
 */
function smoothedHeights({ y, raw = y }, points, [low, high]) {
  if (raw === y) return [];
  const all = heightsAt(y, points);
  const outlier = points.findIndex((i) => fitsAxis(raw[i]) && (raw[i] < low || raw[i] > high));
  if (outlier < 0) return all;
  const before = heightsAt(y, points.slice(0, outlier));
  const isInSight = before.length > 1 || all.some((height) => height >= low && height <= high);
  return isInSight ? before : all;
}

/** @param {Line[]} lines @param {Range2} xRange @param {Range2 | null} zoomed */
function fitHeights(lines, xRange, zoomed) {
  if (zoomed && (!view.log || zoomed[0] > 0)) return { range: zoomed, offScale: 0 };
  const points = lines.map((line) => pointsWithin(line, xRange));
  const logged = lines.flatMap(({ y, raw = y, lower, upper }, i) =>
    [raw, lower, upper].map((column) => heightsAt(column, points[i])),
  );
  const usual = view.inliers ? inlierRange(logged.flat()) : extent(logged);
  const smoothed = lines.map((line, i) => smoothedHeights(line, points[i], usual));
  const range = padded(extent([usual, ...smoothed]), 0.05, view.log);
  const offScale = total(logged, (all) => all.filter((y) => y < range[0] || y > range[1]).length);
  return { range, offScale };
}

/**
 * Stand-ins for what the axis cannot show, spaced so that they do not merge: a cross at the height
 * of the value before, or for a number that has no logarithm, a triangle on the floor.
 * @param {Line} line @param {Range2} xRange @param {Range2} yRange @returns {Layer[]}
 */
function standIns({ key: { colour }, x, y, raw = y }, xRange, [floor, ceiling]) {
  /** @type {(Layer & { x: number[], y: number[] })[]} */
  const [crosses, triangles] = [
    { shape: "cross", colour, x: [], y: [] },
    { shape: "triangle", colour, x: [], y: [] },
  ];
  let height = y.find(fitsAxis) ?? floor;
  for (let i = 0; i < x.length; i++) {
    if (fitsAxis(y[i])) height = Math.max(floor, Math.min(ceiling, y[i]));
    if (fitsAxis(raw[i]) && fitsAxis(y[i])) continue;
    const marks = Number.isFinite(raw[i]) ? triangles : crosses;
    if (Math.abs(x[i] - marks.x[marks.x.length - 1]) < (xRange[1] - xRange[0]) / 20) continue;
    marks.x.push(x[i]);
    marks.y.push(marks === crosses ? height : floor);
  }
  return [crosses, triangles].filter((marks) => marks.x.length > 0);
}

/** What lies behind the line. @param {Line} line @param {number} floor @returns {Layer[]} */
function backdrop({ key: { colour }, x, y, raw, lower, upper }, floor) {
  if (lower && upper) {
    const y2 = view.log ? lower.map((height) => Math.max(height, floor)) : lower;
    if (x.length === 1)
      return [{ shape: "line", colour, x: [x[0], x[0]], y: [y2[0], upper[0]], opacity: 0.5 }];
    return [{ shape: "area", colour, x, y: upper, y2, opacity: 0.14 }];
  }
  return raw && raw !== y ? [{ shape: "line", colour, x, y: raw, width: 1, opacity: 0.22 }] : [];
}

/** @param {Line} line @param {number} width @returns {Layer[]} */
function strokes({ key: { colour, dash }, x, y, solidUntil, isFaded }, width) {
  const opacity = isFaded ? 0.35 : 1;
  if (x.length === 1 && !dash) return [{ shape: "dot", colour, opacity, x, y }];
  /** @type {Layer} */
  const whole = {
    shape: "line",
    colour,
    dash: x.length > 1 ? dash : undefined,
    width,
    opacity,
    x,
    y,
  };
  const last = solidUntil === undefined ? -1 : x.indexOf(solidUntil);
  if (last < 0 || last === x.length - 1) return [whole];
  return [
    { ...whole, x: x.slice(0, last + 1), y: y.slice(0, last + 1) },
    { ...whole, x: x.slice(last), y: y.slice(last), dash: [1, 3] },
  ];
}

/**
 * @param {Line[]} lines @param {Omit<Axis, "range">} xAxis
 * @param {Zoom} zoom
 * @returns {Omit<Figure, "header" | "table">}
 */
export function linesFigure(lines, xAxis, zoom) {
  const areDots = lines.every((line) => line.x.length <= 1);
  const xRange =
    zoom.x ?? padded(extent(lines.map((line) => line.x)), areDots ? 0.08 : 0.02, xAxis.isLog);
  const { range, offScale } = fitHeights(lines, xRange, zoom.y);
  const marks = lines.flatMap((line) => standIns(line, xRange, range));
  const notes = [];
  if (offScale > 0) notes.push(`Off the scale: ${countOf(offScale, "outlier")}.`);
  if (marks.some(({ shape }) => shape === "cross"))
    notes.push("\u00d7 marks NaN or infinite values.");
  if (marks.some(({ shape }) => shape === "triangle"))
    notes.push("\u25be marks zero or negative values.");
  return {
    x: { ...xAxis, range: xRange },
    y: { range, isLog: view.log },
    layers: [
      ...lines.flatMap((line) => backdrop(line, range[0])),
      ...lines.flatMap((line) => strokes(line, lines.length > 12 ? 1 : 1.8)),
      ...marks,
    ],
    tracks: lines,
    pick: areDots ? "point" : "column",
    legend: lines.map((line) => line.key),
    notes,
  };
}

/**
 * Rings a point, if it is drawn and so has an `x`, and names it in the notes.
 * @param {Pick<Figure, "layers" | "notes" | "tracks">} figure @param {Metric} metric
 * @param {{ key: Key, step: number, value: number, x?: number }} best
 */
export function markBest(
  figure,
  metric,
  { key, step, value, x },
  noun = "",
  place = `step ${formatCount(step)}`,
) {
  if (!hasBest(metric)) return;
  if (x !== undefined)
    figure.layers.push({ shape: "ring", colour: key.colour, x: [x], y: [value] });
  const end = ENDS[goalOf(metric)];
  const title = end[0].toUpperCase() + end.slice(1) + noun;
  const where = figure.tracks.length > 1 ? `, in ${key.label}` : "";
  const doubt = isGuessed(metric) ? ` It is a guess that ${end} is best.` : "";
  figure.notes.unshift(`\u25cb ${title}: ${formatNumber(value)} at ${place}${where}.${doubt}`);
}
