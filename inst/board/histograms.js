// The cards of histograms: the runs of a tag on one axis, as ridges or as bands of quantiles.

import { padded } from "board/axes.js";
import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { countOf, formatCount, formatNumber, formatStep } from "board/format.js";
import { linesFigure, STEP_AXIS } from "board/lines.js";
import { titleOf, versionsOf } from "board/log.js";
import { extent, groupBy, total } from "board/numbers.js";
import { unpackColumns, unpackRows } from "board/packing.js";
import { themeColour } from "board/paint.js";
import { keyOf, selectedSeries } from "board/runs.js";
import { source } from "board/source.js";
import { view, zoomOf } from "board/state.js";

const MOST_RUNS = 6;
/** A step that is this many times as wide as its run's median may go off the scale. */
const WIDEST = 5;
const LEVELS = ["min", "p05", "p25", "median", "p75", "p95", "max"];

/** @typedef {Awaited<ReturnType<typeof load>>} Loaded */
/** @typedef {Loaded["ridges"][number]} Ridge */
/** @typedef {ReturnType<typeof zoomOf>} Zoom */

/** See R/board-content.R. @param {Series} series */
async function load(series) {
  const content = await source.histograms(series);
  const buckets = unpackRows(content.buckets);
  let end = 0;
  const ridges = unpackRows(content.ridges).map(({ step, size, isShared, isCut }) => {
    end += size;
    /** @type {{ lower: number, upper: number, count: number }[]} */
    const own = buckets.slice(end - size, end);
    const filled = own.filter(({ count }) => count > 0);
    const range = extent(filled.map(({ lower, upper }) => [lower, upper]));
    return { step, range, buckets: own, isShared, isCut };
  });
  const { problem } = content;
  return { series, key: keyOf(series.run), bands: unpackColumns(content.bands), ridges, problem };
}

/** @param {Ridge} ridge @param {Range2} range */
const isBeyond = ({ range: own }, range) => own[0] < range[0] || own[1] > range[1];

/**
 * A run's ridges, the latest in front, from the height `top` to 1 below it. One that is beyond the
 * `usual` range is only outlined, or it would hide those behind it.
 * @param {Loaded} run @param {number} top @param {Range2} usual
 */
function lane({ key, ridges }, top, usual) {
  const rise = ridges.length > 1 ? 0.3 : 0.8;
  const [first, last] = extent([ridges.map(({ step }) => step)]);
  /** @param {number} step */
  const floorOf = (step) =>
    top - 0.12 - rise - (0.84 - rise) * ((step - first) / (last - first) || 0);
  /** @type {Layer[]} */
  const layers = [];
  /** @type {Track[]} */
  const tracks = ridges.map((ridge, position) => {
    const { step, buckets } = ridge;
    const floor = floorOf(step);
    const middles = buckets.map(({ lower, upper }) => lower / 2 + upper / 2);
    const [, peak] = extent([buckets.map(({ count }) => count)]);
    const tops = buckets.map(({ count }) => floor + rise * (count / peak));
    if (buckets.length > 0) {
      const x = [buckets[0].lower, ...middles, buckets[buckets.length - 1].upper];
      const outline = { x, y: [floor, ...tops, floor], y2: x.map(() => floor) };
      const opacity = 0.15 + (0.5 * (position + 1)) / ridges.length;
      if (!isBeyond(ridge, usual)) {
        layers.push(
          { ...outline, shape: "area", colour: themeColour("card") },
          { ...outline, shape: "area", colour: key.colour, opacity },
        );
      }
      layers.push({ ...outline, shape: "line", colour: key.colour, width: 0.8 });
    }
    /** @param {number} i */
    const cells = (i) => [
      formatCount(step),
      ...Object.values(buckets[i]).map((x) => formatNumber(x)),
    ];
    return { key, x: middles, y: tops, cells };
  });
  const ticks = [...new Set([first, last])]
    .filter(Number.isFinite)
    .map((step) => ({ at: floorOf(step), label: formatStep(step) }));
  return { layers, tracks, ticks };
}

/** Each run's usual extent, so that one wide step does not flatten the rest. @param {Loaded[]} runs */
function usualRange(runs) {
  const ends = runs.flatMap(({ ridges }) => {
    const widths = ridges.map(({ range }) => range[1] / 2 - range[0] / 2);
    const sorted = widths.filter((width) => width > 0).sort((a, b) => a - b);
    const limit = WIDEST * (sorted[Math.floor((sorted.length - 1) / 2)] ?? 0);
    return ridges.filter((_, i) => widths[i] <= limit).map(({ range }) => range);
  });
  return extent(ends);
}

/** @param {Loaded[]} runs @param {Zoom} zoom @returns {Figure} */
function ridgesFigure(runs, zoom) {
  const ridges = runs.flatMap((run) => run.ridges);
  const fitted = padded(view.widest ? extent(ridges.map(({ range }) => range)) : usualRange(runs));
  const range = zoom.x ?? fitted;
  const lanes = runs.map((run, i) => lane(run, -i, fitted));
  const beyond = zoom.x ? [] : ridges.filter((ridge) => isBeyond(ridge, range));
  const logged = total(runs, ({ series }) => series.count);
  const notes = [];
  if (beyond.length > 0) {
    const ends = extent(beyond.map((ridge) => ridge.range)).map((end) => formatNumber(end, 3));
    const steps =
      beyond.length === 1 ? `step ${formatCount(beyond[0].step)}` : countOf(beyond.length, "step");
    notes.push(`Off the scale: ${steps}, from ${ends.join(" to ")}.`);
  }
  if (ridges.length < logged)
    notes.push(`${ridges.length} of ${countOf(logged, "step")} are drawn. Tick Quantiles for all.`);
  if (ridges.some(({ isShared }) => isShared))
    notes.push("The counts are shared out over buckets of equal width.");
  if (ridges.some(({ isCut }) => isCut)) notes.push("Buckets that are not finite are left out.");
  const rows = runs.flatMap(({ series, ridges }) =>
    ridges.flatMap(({ step, buckets }) =>
      buckets.map(({ lower, upper, count }) => [
        series.run.name,
        series.tag,
        step,
        lower,
        upper,
        count,
      ]),
    ),
  );
  const header = ["run", "tag", "step", "lower", "upper", "count"];
  return {
    x: { range },
    y: {
      name: "Step",
      range: zoom.y ?? [-Math.max(1, runs.length), 0],
      ticks: lanes.flatMap(({ ticks }) => ticks),
    },
    height: Math.max(230, 150 * runs.length),
    layers: lanes.flatMap(({ layers }) => layers),
    tracks: lanes.flatMap(({ tracks }) => tracks),
    header: ["Run", "Step", "From", "To", "Count"],
    pick: "point",
    legend: runs.map(({ key }) => key),
    notes,
    table: async () => ({ rows: [header, ...rows], isThinned: ridges.length < logged }),
  };
}

/** @param {Loaded[]} runs @param {Zoom} zoom @returns {Figure} */
function bandsFigure(runs, zoom) {
  const lines = runs.map(({ key, bands }) => ({
    key,
    x: bands.step,
    y: bands.median,
    lower: bands.min,
    upper: bands.max,
    /** @param {number} i */
    cells: (i) => [
      formatCount(bands.step[i]),
      ...LEVELS.map((level) => formatNumber(bands[level][i], 3)),
    ],
  }));
  const figure = linesFigure(lines, STEP_AXIS, zoom);
  for (const { key, bands } of runs) {
    const inner = { colour: key.colour, x: bands.step, opacity: 0.2 };
    figure.layers.unshift(
      { ...inner, shape: "area", y: bands.p95, y2: bands.p05 },
      { ...inner, shape: "area", y: bands.p75, y2: bands.p25 },
    );
  }
  const isThinned = runs.some(({ series, bands }) => bands.step.length < series.count);
  figure.notes.unshift("The median, the middle 50% and 90%, and the range.");
  if (isThinned) figure.notes.push("Thinned, with the extremes kept.");
  const rows = runs.flatMap(({ series, bands }) =>
    Array.from(bands.step, (step, i) => [
      series.run.name,
      series.tag,
      step,
      ...LEVELS.map((level) => bands[level][i]),
    ]),
  );
  return {
    ...figure,
    height: 230,
    pick: "point",
    header: ["Run", "Step", "Least", "5%", "25%", "Median", "75%", "95%", "Most"],
    table: async () => ({ rows: [["run", "tag", "step", ...LEVELS], ...rows], isThinned }),
  };
}

/** @param {string} title */
function histogramCard(title) {
  const series = () => selectedSeries("histogram").filter((one) => titleOf(one) === title);
  const zoomId = () => `${view.bands ? "bands" : "ridges"}:${title}`;
  async function figure() {
    const all = series();
    const runs = await Promise.all(all.slice(0, MOST_RUNS).map(load));
    const drawn = (view.bands ? bandsFigure : ridgesFigure)(runs, zoomOf(zoomId()));
    if (all.length > runs.length)
      drawn.notes.unshift(`The first ${runs.length} of ${countOf(all.length, "selected run")}.`);
    const problems = runs.filter(({ problem }) => problem);
    drawn.notes.push(...problems.map(({ key, problem }) => `In ${key.label}, ${problem}`));
    return drawn;
  }
  const inputs = () => [
    versionsOf(series()),
    series().map(({ run }) => keyOf(run)),
    view.bands,
    view.widest,
    view.log,
    view.inliers,
  ];
  return chartCard({ title, zoomId, inputs, figure });
}

/** @returns {CardPlan[]} */
export const histogramCards = () =>
  Array.from(groupBy(selectedSeries("histogram"), titleOf).keys(), (title) => ({
    id: `histogram:${title}`,
    title,
    group: groupOf(title),
    rank: groupOf(title) ? 1 : 0,
    make: () => histogramCard(title),
  }));
