// The figure of a chart of scalars with a line for each run.

import { countOf, formatCount, formatNumber } from "board/format.js";
import {
  areSingleScores,
  inOrderOfRank,
  linesFigure,
  markBest,
  rankAxis,
  STEP_AXIS,
} from "board/lines.js";
import { log } from "board/log.js";
import { bestAmong, bestOf, leadingMetric } from "board/metrics.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { extent, groupBy, remembered, total } from "board/numbers.js";
import { allPoints } from "board/source.js";
import { view } from "board/state.js";

/** @typedef {import("board/lines.js").Line & { curve: Curve, step: Numbers }} RunLine */
/** @typedef {{ curves: CurveLoader, companions: CurveLoader }} Loaders */

/** @param {number} longest @returns {[string, number]} */
function timeUnit(longest) {
  if (longest >= 3 * 3600) return ["hours", 3600];
  return longest >= 3 * 60 ? ["minutes", 60] : ["seconds", 1];
}

/** @param {RunLine[]} lines @param {Recipe} recipe @param {Range2 | null} zoomed */
function xAxisOf(lines, recipe, zoomed) {
  if (recipe.x)
    return { name: recipe.x, isWhole: lines.every(({ x }) => x.every(Number.isInteger)) };
  if (!view.elapsed) return STEP_AXIS;
  const [unit, seconds] = timeUnit((zoomed ?? extent(lines.map(({ x }) => x)))[1]);
  return { name: `Elapsed time (${unit})`, unit: seconds };
}

/** For a tag, the scalars that were logged as that, or are on its chart. */
const scalarsByTag = remembered(
  () => [log.series],
  () => {
    const scalars = log.series.filter(({ metric }) => metric);
    const renamed = scalars.filter(({ tag, metric }) => tag !== metric.tag);
    const [byChart, byTag] = [
      groupBy(scalars, ({ metric }) => metric.tag),
      groupBy(renamed, ({ tag }) => tag),
    ];
    return (/** @type {string} */ tag) => [...(byChart.get(tag) ?? []), ...(byTag.get(tag) ?? [])];
  },
);

/** The scalars of any of the tags, in the order of the log. @param {string[]} tags */
export function withTags(tags) {
  if (tags.length === 1) return scalarsByTag()(tags[0]);
  const wanted = new Set(tags.flatMap(scalarsByTag()));
  return log.series.filter((one) => wanted.has(one));
}

/** Returns a function that finds the series with this tag that goes with another: that of the same
 * run and phase if there is one, or else any of its training. @param {string | undefined} tag */
export function companionFinder(tag) {
  const byHome = groupBy(tag ? withTags([tag]) : [], ({ run }) => run.home);
  return (/** @type {Series} */ { run, metric }) => {
    const candidates = byHome.get(run.home);
    if (!candidates) return undefined;
    const own = candidates.filter((one) => one.run === run);
    return own.find((one) => one.metric.phase === metric.phase) ?? own[0] ?? candidates[0];
  };
}

/** For each series, those that give its x and the edges of its band.
 * @param {Series[]} series @param {Recipe} recipe @returns {(Series | undefined)[][]} */
export function companionsOf(series, { x, bands = [] }) {
  const findX = companionFinder(x);
  const edges = new Map(
    bands.map(({ value, lower, upper }) => [value, [lower, upper].map(companionFinder)]),
  );
  return series.map((one) => [findX, ...(edges.get(one.tag) ?? [])].map((find) => find(one)));
}

/** A curve's latest value at each of the steps, or NaN before its first.
 * @param {Curve | undefined} curve @param {Numbers} steps */
function latestValues(curve, steps) {
  let next = 0;
  return Array.from(steps, (step) => {
    while (curve && curve.step[next] <= step) next++;
    return curve?.value[next - 1] ?? NaN;
  });
}

/** The steps during which the tag on the x axis is within a range.
 * @param {Curve | undefined} clock @param {Range2} range @returns {Range2 | null} */
function stepsWithin(clock, [left, right]) {
  const inside = [...(clock?.value.keys() ?? [])].filter((i) => {
    const [value, before] = [clock?.value[i] ?? NaN, clock?.value[i - 1] ?? NaN];
    return (value >= left && value <= right) || (before < left && value > right);
  });
  if (!clock || inside.length === 0) return null;
  return [
    clock.step[inside[0]],
    clock.step[inside[inside.length - 1] + 1] ?? Number.MAX_SAFE_INTEGER,
  ];
}

/** @param {Series} series @param {Recipe} recipe */
const isInBackground = ({ run }, { marked }) => Boolean(marked) && run.home !== marked;

/**
 * @param {Curve} curve @param {Key} key @param {Recipe} recipe
 * @param {(Curve | undefined)[]} companions @returns {RunLine}
 */
function runLine(curve, key, recipe, [clock, ...edges]) {
  const ownPlaces = view.elapsed ? curve.elapsed : curve.step;
  const places = recipe.x ? latestValues(clock, curve.step) : ownPlaces;
  /** @param {Numbers} column */
  const placed = (column) =>
    recipe.x ? column.filter((_, i) => Number.isFinite(places[i])) : column;
  const [x, step, raw] = [places, curve.step, curve.value].map(placed);
  const y = view.smoothing > 0 ? placed(curve.smoothed) : raw;
  const [lower, upper] = edges.map((edge) => latestValues(edge, step));
  /** @param {number} i */
  const cells = (i) => [
    formatCount(step[i]),
    ...(recipe.x ? [formatNumber(x[i], 6)] : []),
    formatNumber(raw[i], 6),
    ...(view.smoothing > 0 ? [formatNumber(y[i])] : []),
  ];
  return {
    curve,
    key,
    step,
    x,
    y,
    raw,
    lower,
    upper,
    cells,
    isFaded: curve.series.run.isOvertaken || isInBackground(curve.series, recipe),
  };
}

/** @param {Figure} figure @param {RunLine[]} lines @param {Metric} metric @param {(line: RunLine, step: number) => string} nameStep */
function markBestPoint(figure, lines, metric, nameStep) {
  const rivals = lines.filter(
    ({ curve: { series } }) => series.metric === metric && !series.givesWay,
  );
  const best = bestAmong(
    rivals.map((line) => ({ ...bestOf([line.curve.series]), line })),
    metric,
  );
  if (!best) return;
  const { line, step } = best;
  const point = { ...best, key: line.key, x: line.x[line.step.indexOf(step)] };
  markBest(figure, metric, point, "", nameStep(line, step));
}

/** @param {Figure} figure @param {RunLine[]} lines @param {(line: RunLine, step: number) => string} nameStep */
function markResumes(figure, lines, nameStep) {
  const resumed = lines.filter(({ curve }) => curve.series.resumes.length > 0);
  for (const { curve, key, step, x, y } of resumed) {
    // Thinning may have left out the point itself, and a zoom may begin after it.
    const inSight = curve.series.resumes.filter((at) => at >= step[0]);
    const points = inSight.map((at) => step.findIndex((other) => other >= at));
    figure.layers.push({
      shape: "diamond",
      colour: key.colour,
      x: points.map((i) => x[i]),
      y: points.map((i) => y[i]),
    });
  }
  // The curves of a training go on at different steps after one resume.
  const trainings = [...groupBy(resumed, ({ curve }) => curve.series.run.home).values()];
  const count = total(trainings, (own) =>
    Math.max(...own.map(({ curve }) => curve.series.resumes.length)),
  );
  const [first] = extent(resumed.map(({ curve }) => curve.series.resumes));
  const replaced = total(lines, ({ curve }) => curve.series.replaced);
  const words = [
    count === 1 && `\u25c6 Resumed at ${nameStep(resumed[0], first)}.`,
    count > 1 && `\u25c6 Resumed ${countOf(count, "time")}.`,
    replaced > 0 && `Replaced by a resume, and not drawn: ${countOf(replaced, "point")}.`,
    lines.some(({ curve }) => curve.series.run.isOvertaken) &&
      "The points that it overtook are faded.",
  ].filter(Boolean);
  if (words.length > 0) figure.notes.push(words.join(" "));
}

/**
 * A row for each point within a range of x. The live page fetches every point for this.
 * @param {Curve[]} curves @param {Range2 | null} range @param {(curve: Curve) => Numbers} placesOf
 * @param {string} [name] That of x, if it is a tag. @returns {Table}
 */
export function curvesTable(curves, range, placesOf, name) {
  const rows = curves.flatMap((curve) => {
    const { series, step, elapsed, value } = curve;
    const x = placesOf(curve);
    const all = Array.from(step, (_, i) => [
      series.run.name,
      series.tag,
      step[i],
      elapsed[i],
      value[i],
      ...(name ? [x[i]] : []),
    ]);
    return range ? all.filter((_, i) => x[i] >= range[0] && x[i] <= range[1]) : all;
  });
  const header = ["run", "tag", "step", "elapsed", "value"];
  if (name) header.push(header.includes(name) ? `x_${name}` : name);
  return { rows: [header, ...rows], isThinned: curves.some(isThinned) };
}

/**
 * @param {Series[]} series @param {Recipe} recipe @param {Zoom} zoom @param {CurveRequest} request
 * @param {(series: Series) => Key} keyOf @param {Loaders} load @returns {Promise<Figure>}
 */
export async function runsFigure(series, recipe, zoom, request, keyOf, load) {
  const areScores = !recipe.x && areSingleScores(series);
  const companions = companionsOf(series, recipe);
  const others = [...new Set(companions.flat())].filter((one) => one !== undefined);
  const otherCurves = await load.companions(others, { most: allPoints(others) });
  /** @type {Map<Series | undefined, Curve>} */
  const curveOf = new Map(otherCurves.map((curve) => [curve.series, curve]));
  const findClock = companionFinder(recipe.x);
  /** @param {Series} one */
  const clockOf = (one) => curveOf.get(findClock(one));
  const range = areScores ? null : zoom.x;
  const windows = new Map(otherCurves.map((clock) => [clock, range && stepsWithin(clock, range)]));
  /** @param {Series} one */
  const windowOf = (one) => (recipe.x ? windows.get(/** @type {Curve} */ (clockOf(one))) : range);
  const timed = { ...request, isElapsed: view.elapsed && !recipe.x };
  const curves = await load.curves(series, timed, windowOf);

  const metric = leadingMetric(series);
  const inOrder = curves.map((curve, i) =>
    runLine(
      curve,
      keyOf(curve.series),
      recipe,
      companions[i].map((one) => curveOf.get(one)),
    ),
  );
  const lines = areScores ? inOrderOfRank(inOrder, metric) : inOrder;
  const xAxis = areScores ? rankAxis("Runs", metric) : xAxisOf(lines, recipe, zoom.x);

  async function table() {
    const edges = companions.flatMap(([, ...own]) => own).filter((one) => one !== undefined);
    const exactly = { ...timed, most: Infinity, smoothing: 0, isOnce: true };
    const exact = await load.curves(series, exactly, windowOf);
    const bands = otherCurves.filter(
      (curve) => edges.includes(curve.series) && !series.includes(curve.series),
    );
    /** @param {Curve} curve */
    const placesOf = (curve) =>
      recipe.x
        ? latestValues(clockOf(curve.series), curve.step)
        : curve[view.elapsed ? "elapsed" : "step"];
    return curvesTable([...exact, ...bands], range, placesOf, recipe.x);
  }
  /** @param {RunLine} line @param {number} step */
  function nameStep({ curve }, step) {
    const [x] = latestValues(clockOf(curve.series), [step]);
    const words = `step ${formatCount(step)}`;
    return Number.isFinite(x) ? `${recipe.x} ${formatNumber(x)} (${words})` : words;
  }
  const header = ["Run", "Step", recipe.x, "Value", view.smoothing > 0 && "Smoothed"];
  const figure = {
    ...linesFigure(lines, xAxis, zoom),
    header: header.filter((name) => typeof name === "string"),
    smoothing: view.smoothing,
    table,
  };
  if (metric) markBestPoint(figure, lines, metric, nameStep);
  markResumes(figure, lines, nameStep);
  if (series.some((one) => isInBackground(one, recipe)))
    figure.notes.push("The trainings that the problem is not about are faded.");
  const unplaced = total(lines, ({ curve, x }) => curve.step.length - x.length);
  if (unplaced > 0)
    figure.notes.push(`Left out: ${countOf(unplaced, "point")} with no ${recipe.x} by then.`);
  if (otherCurves.some(isThinned))
    figure.notes.push(`${recipe.x ?? "The band"} is thinned, so its values are approximate.`);
  figure.notes.push(...thinningNotes(curves));
  return figure;
}
