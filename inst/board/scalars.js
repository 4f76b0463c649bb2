// The cards of scalars.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { chartEditor, editedRecipe } from "board/chart-editor.js";
import { button, refill } from "board/dom.js";
import { countOf, formatCount, formatNumber } from "board/format.js";
import { groupedTrials, groupsFigure, isGrouped } from "board/groups.js";
import {
  areSingleScores,
  inOrderOfRank,
  linesFigure,
  markBest,
  rankAxis,
  STEP_AXIS,
} from "board/lines.js";
import { log, versionsOf } from "board/log.js";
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
import { clamp, extent, groupBy, total } from "board/numbers.js";
import { chartStyler, selectedSeries } from "board/runs.js";
import { allPoints, rememberingCurves, source } from "board/source.js";
import { view, zoomOf } from "board/state.js";

/** @typedef {import("board/lines.js").Line & { curve: Curve, step: Numbers }} RunLine */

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

/** The scalars that were logged as any of the tags, or are on their charts.
 * @param {string[]} tags @param {Series[]} series */
const withTags = (tags, series) =>
  series.filter(({ tag, metric }) => metric && (tags.includes(tag) || tags.includes(metric.tag)));

/** Gives the key of each series on a chart. @param {Recipe} recipe */
function stylers({ tags }) {
  const all = withTags(tags, log.series);
  const charts = tags.flatMap((tag) => withTags([tag], all)[0]?.metric.tag ?? []);
  const style = chartStyler([...new Set(charts)]);
  // Among several tags, the tag alone names a curve of the logdir's own run.
  const isMixed = all.some(({ tag }) => tag !== all[0].tag);
  /** @param {Series} series */
  const keyOf = ({ run, tag, metric }) =>
    style(isMixed && run.name === "." ? { ...run, label: "" } : run, tag, metric);
  return { style, keyOf };
}

/** Returns a function that finds the series with this tag that goes with another: that of the same
 * run and phase if there is one, or else any of its training. @param {string | undefined} tag */
function companionFinder(tag) {
  const byHome = groupBy(tag ? withTags([tag], log.series) : [], ({ run }) => run.home);
  return (/** @type {Series} */ { run, metric }) => {
    const candidates = byHome.get(run.home) ?? [];
    const own = candidates.filter((one) => one.run === run);
    return own.find((one) => one.metric.phase === metric.phase) ?? own[0] ?? candidates[0];
  };
}

/** For each series, those that give its x and the edges of its band.
 * @param {Series[]} series @param {Recipe} recipe @returns {(Series | undefined)[][]} */
function companionsOf(series, { x, bands = [] }) {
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

/**
 * @param {Curve} curve @param {Key} key @param {Recipe} recipe
 * @param {(Curve | undefined)[]} companions @returns {RunLine}
 */
function runLine(curve, key, recipe, [clock, ...edges]) {
  const places = recipe.x
    ? latestValues(clock, curve.step)
    : view.elapsed
      ? curve.elapsed
      : curve.step;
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
  return { curve, key, step, x, y, raw, lower, upper, cells };
}

/** @param {Figure} figure @param {RunLine[]} lines @param {Metric} metric */
function markBestPoint(figure, lines, metric) {
  const points = lines.flatMap(({ curve: { series }, key, step, x }) => {
    const best = bestOf([series]);
    return series.metric === metric && !series.givesWay
      ? { ...best, key, x: x[step.indexOf(best.step)] }
      : [];
  });
  const best = bestAmong(points, metric);
  if (best) markBest(figure, metric, best);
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

/** Returns a function that makes a card's figure, and fetches only the curves that have changed. */
function figureMaker() {
  const [load, loadCompanions] = [rememberingCurves(), rememberingCurves()];
  /** @param {Series[]} series @param {Recipe} recipe @param {ReturnType<typeof zoomOf>} zoom
   * @returns {Promise<Figure>} */
  return async (series, recipe, zoom) => {
    // A power of two, so that one run more or less seldom changes the others' curves.
    const most = clamp(2 ** Math.round(Math.log2(CHART_POINTS / series.length)), 20, CURVE_POINTS);
    const areScores = !recipe.x && areSingleScores(series);
    const window = areScores || (recipe.x && !isGrouped()) ? null : zoom.x;
    const request = { most, smoothing: view.smoothing, window };
    const { style, keyOf } = stylers(recipe);
    if (isGrouped()) return groupsFigure(series, request, zoom, style);

    const timed = { ...request, isElapsed: view.elapsed };
    const companions = companionsOf(series, recipe);
    const others = [...new Set(companions.flat())].filter((one) => one !== undefined);
    const [curves, otherCurves] = await Promise.all([
      load(series, timed),
      loadCompanions(others, { most: allPoints(others) }),
    ]);
    /** @type {Map<Series | undefined, Curve>} */
    const curveOf = new Map(otherCurves.map((curve) => [curve.series, curve]));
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
    const figure = {
      ...linesFigure(lines, xAxis, zoom),
      header: [
        "Run",
        "Step",
        ...(recipe.x ? [recipe.x] : []),
        "Value",
        ...(view.smoothing > 0 ? ["Smoothed"] : []),
      ],
      smoothing: view.smoothing,
      table: () => curvesTable([...new Set([...series, ...others])], timed),
    };
    if (metric) markBestPoint(figure, lines, metric);
    const unplaced = total(lines, ({ curve, x }) => curve.step.length - x.length);
    if (unplaced > 0)
      figure.notes.push(`Left out: ${countOf(unplaced, "point")} with no ${recipe.x} by then.`);
    if (otherCurves.some(isThinned))
      figure.notes.push(`${recipe.x ?? "The band"} is thinned, so its values are approximate.`);
    figure.notes.push(...thinningNotes(curves));
    return figure;
  };
}

/** @param {RunLine[]} lines @param {Recipe} recipe @param {Range2 | null} zoomed */
function xAxisOf(lines, recipe, zoomed) {
  if (recipe.x)
    return { name: recipe.x, isWhole: lines.every(({ x }) => x.every(Number.isInteger)) };
  return view.elapsed ? timeAxis(zoomed ?? extent(lines.map(({ x }) => x))) : STEP_AXIS;
}

/**
 * @param {object} plan
 * @param {string} plan.name Cards of one name share their zoom.
 * @param {() => string} plan.title
 * @param {() => Recipe} plan.recipe
 * @param {(series: Series) => boolean} [plan.isWanted]
 * @param {ReturnType<typeof chartEditor>} [plan.editor]
 */
function scalarCard({ name, title, recipe, isWanted = () => true, editor }) {
  const series = () => withTags(recipe().tags, selectedSeries("scalar")).filter(isWanted);
  const axis = () => (isGrouped() ? "step" : (recipe().x ?? (view.elapsed ? "time" : "step")));
  const zoomId = () => `${axis()}:${name}`;
  const makeFigure = figureMaker();
  const goal = button("", () => switchGoal(leadingMetric(series())), {
    title: "Switch between lowest and highest as the best",
  });
  function inputs() {
    const [shown, chosen] = [series(), recipe()];
    const metric = leadingMetric(shown);
    return [
      versionsOf(
        [...shown, ...companionsOf(shown, chosen).flat()].filter((one) => one !== undefined),
      ),
      shown.map(stylers(chosen).keyOf),
      [chosen, editor?.inputs(), view.smoothing, view.log, view.inliers, view.elapsed],
      metric && [metric, view.highest.get(metric.tag)],
      isGrouped() && [view.group, groupedTrials()],
    ];
  }
  async function figure() {
    const shown = series();
    const metric = leadingMetric(shown);
    goal.hidden = !metric || !hasBest(metric);
    refill(goal, !goal.hidden && goalOf(metric));
    editor?.update();
    return { ...(await makeFigure(shown, recipe(), zoomOf(zoomId()))), title: title() };
  }
  const tools = [goal, editor?.opener];
  return chartCard({ title: title(), tools, above: editor?.node, zoomId, inputs, figure });
}

/** @param {string} tag */
export const trialCurvesCard = (tag) =>
  scalarCard({
    name: tag,
    title: () => tag,
    recipe: () => ({ tags: [tag] }),
    isWanted: ({ run }) => run.trial !== null,
  });

/** A card that the reader can edit. Without a `heading`, its tags are its title.
 * @param {string} name @param {() => Recipe} usual @param {string} [heading] */
function editablePlan(name, usual, heading) {
  const id = `scalar:${name}`;
  const recipe = () => editedRecipe(id, usual());
  const title = () => heading ?? recipe().tags.join(", ");
  const make = () => scalarCard({ name, title, recipe, editor: chartEditor(id, usual) });
  return { id, title: title(), make };
}

/** The charts of log_layout(), and then one for each tag. @returns {CardPlan[]} */
export function scalarCards() {
  const selected = selectedSeries("scalar");
  const laidOut = log.layout.flatMap((chart) => {
    const { category, title, tags } = chart;
    const usual = () =>
      log.layout.find((one) => one.category === category && one.title === title) ?? chart;
    if (withTags(tags, selected).length === 0) return [];
    // Cards are sorted by their first tag. A blank one keeps these as they were written.
    return {
      ...editablePlan(`${category}:${title}`, usual, title),
      tags: ["", ...tags],
      group: category,
      rank: -1,
    };
  });
  const byTag = Array.from(
    groupBy(selected, (one) => one.metric.tag),
    ([tag, series]) => {
      const rank = series.reduce((least, one) => Math.min(least, rankOf(one.metric)), Infinity);
      const group = rank <= 1 ? "Losses and scores" : groupOf(tag) || "Other";
      const tags = [...new Set([tag, ...series.map((one) => one.tag)])];
      return { ...editablePlan(tag, () => ({ tags: [tag] })), tags, group, rank };
    },
  );
  return [...laidOut, ...byTag];
}
