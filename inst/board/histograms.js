// The cards of histograms: the runs of a tag on one axis, as ridges or as bands of quantiles.

import { padded } from "board/axes.js";
import { chartCard } from "board/chart-card.js";
import { keyOf } from "board/colours.js";
import { countOf, formatCount, formatNumber, formatStep } from "board/format.js";
import { placeOf } from "board/gallery.js";
import { curveId, isHidden } from "board/legend.js";
import { linesFigure, STEP_AXIS } from "board/lines.js";
import { titleOf, versionsOf } from "board/log.js";
import { firstRunsNotes } from "board/notes.js";
import { extent, groupBy, total } from "board/numbers.js";
import { unpackColumns, unpackRows } from "board/packing.js";
import { themeColour } from "board/paint.js";
import { selectedSeries } from "board/selection.js";
import { holding } from "board/server.js";
import { source } from "board/source.js";
import { view } from "board/state.js";
import { tailsOf } from "board/zoom.js";

const MOST_RUNS = 6;
/** A step that is this many times as wide as its run's median may go off the scale. */
const WIDEST = 5;
const LEVELS = ["min", "p05", "p25", "median", "p75", "p95", "max"];

/** A zoomed chart has at most about this many bars side by side. */
const MOST_BARS = 80;

/** @typedef {{ lower: number, upper: number, count: number }} Bucket */
/** @typedef {ReturnType<typeof readHistograms>} Loaded */
/** @typedef {Loaded["ridges"][number]} Ridge */

/** @param {Series} series @returns {Key} */
const seriesKey = (series) => ({ ...keyOf(series.run), id: curveId(series) });

/** See R/board-content-histograms.R. @param {Series} series @param {Content} content */
function readHistograms(series, content) {
  /** @type {Bucket[][]} */
  const [evenBuckets, storedBuckets] = [content.buckets, content.stored].map(unpackRows);
  const ridges = unpackRows(content.ridges).map(({ step, size, storedSize, isCut }) => {
    const buckets = evenBuckets.splice(0, size);
    const isShared = storedSize > 0;
    const stored = isShared ? storedBuckets.splice(0, storedSize) : buckets;
    const filled = buckets.filter(({ count }) => count > 0);
    const range = extent(filled.map(({ lower, upper }) => [lower, upper]));
    return { step, range, buckets, stored, isShared, isCut };
  });
  const { problem } = content;
  return { series, key: seriesKey(series), bands: unpackColumns(content.bands), ridges, problem };
}

/** @param {Bucket} bucket */
const middleOf = ({ lower, upper }) => lower / 2 + upper / 2;

/** A line through the middles of equal buckets. The heights go from 0 to 1. @param {Ridge} ridge */
function smoothOutline({ buckets }) {
  const [, peak] = extent([buckets.map(({ count }) => count)]);
  const heights = buckets.map(({ count }) => count / peak);
  const x = [buckets[0]?.lower, ...buckets.map(middleOf), buckets[buckets.length - 1]?.upper];
  return { buckets, heights, x, y: [0, ...heights, 0] };
}

/** The stored buckets in a range as bars, whose areas are their counts. Those that are too narrow to
 * see are joined, on a grid that all ridges share. @param {Ridge} ridge @param {Range2} range */
function barsOutline({ stored }, [left, right]) {
  const least = right / MOST_BARS - left / MOST_BARS;
  const inside = stored.filter(({ lower, upper }) => upper >= left && lower <= right);
  const cells = groupBy(inside, (bucket) => Math.floor(middleOf(bucket) / least));
  const buckets = Array.from(cells.values(), (own) => ({
    lower: own[0].lower,
    upper: own[own.length - 1].upper,
    count: total(own, ({ count }) => count),
  }));
  const densities = buckets.map(
    ({ lower, upper, count }) => count / Math.max(least, upper - lower),
  );
  const [, peak] = extent([densities]);
  const heights = densities.map((density) => density / peak || 0);
  /** Between two bars that touch, the outline stays off the floor. @param {number} i @param {number} next */
  const between = (i, next) =>
    buckets[next]?.lower <= buckets[i]?.upper ? Math.min(heights[i], heights[next]) : 0;
  const x = buckets.flatMap(({ lower, upper }) => [lower, lower, upper, upper]);
  const y = heights.flatMap((height, i) => [between(i - 1, i), height, height, between(i, i + 1)]);
  return { buckets, heights, x, y, isJoined: buckets.length < inside.length };
}

/** @param {Ridge} ridge @param {Range2} range */
const isBeyond = ({ range: own }, range) => own[0] < range[0] || own[1] > range[1];

/**
 * A run's ridges, the latest in front, from the height `top` to 1 below it. One that is beyond the
 * `usual` range is only outlined, or it would hide those behind it.
 * @param {Loaded} run @param {number} top @param {Range2} usual @param {Range2 | null} zoomed
 */
function lane({ key, ridges }, top, usual, zoomed) {
  const rise = ridges.length > 1 ? 0.3 : 0.8;
  const [first, last] = extent([ridges.map(({ step }) => step)]);
  /** @param {number} step */
  const floorOf = (step) =>
    top - 0.12 - rise - (0.84 - rise) * ((step - first) / (last - first) || 0);
  /** @type {Layer[]} */
  const layers = [];
  const outlines = ridges.map((ridge) =>
    zoomed ? barsOutline(ridge, zoomed) : { ...smoothOutline(ridge), isJoined: false },
  );
  /** @type {Track[]} */
  const tracks = ridges.map((ridge, position) => {
    const { step } = ridge;
    const { buckets, heights, x, y } = outlines[position];
    const floor = floorOf(step);
    /** @param {number} height */
    const raised = (height) => floor + rise * height;
    if (buckets.length > 0) {
      const outline = { x, y: y.map(raised), y2: x.map(() => floor) };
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
    return { key, x: buckets.map(middleOf), y: heights.map(raised), cells };
  });
  const ticks = [...new Set([first, last])]
    .filter(Number.isFinite)
    .map((step) => ({ at: floorOf(step), label: formatStep(step) }));
  return { layers, tracks, ticks, isJoined: outlines.some(({ isJoined }) => isJoined) };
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
  const lanes = runs.map((run, i) => lane(run, -i, fitted, zoom.x));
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
    notes.push(`${ridges.length} of ${countOf(logged, "step")} are drawn. Quantiles shows all.`);
  if (zoom.x) notes.push("The area of a bar is its count.");
  else if (ridges.some(({ isShared }) => isShared))
    notes.push("The counts are shared out over equal buckets. Zoom in for the stored ones.");
  if (lanes.some(({ isJoined }) => isJoined))
    notes.push("Buckets that are too narrow to see are joined. Zoom in further for those.");
  if (ridges.some(({ isCut }) => isCut)) notes.push("Buckets that are not finite are left out.");
  const rows = runs.flatMap(({ series, ridges }) =>
    ridges.flatMap(({ step, stored }) =>
      stored.map(({ lower, upper, count }) => [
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
    leastHeight: 130 * runs.length,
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
    pick: "point",
    header: ["Run", "Step", "Least", "5%", "25%", "Median", "75%", "95%", "Most"],
    table: async () => ({ rows: [["run", "tag", "step", ...LEVELS], ...rows], isThinned }),
  };
}

/** @param {string} title */
function histogramCard(title) {
  const series = () => selectedSeries("histogram").filter((one) => titleOf(one) === title);
  const zoomId = () => `${view.bands ? "bands" : "ridges"}:${title}`;
  const load = holding(source.histograms);
  const tails = () => (view.bands ? tailsOf(series()) : []);
  /** @param {Zoom} zoom */
  async function figure(zoom) {
    const all = series().filter((one) => !isHidden(seriesKey(one)));
    const first = all.slice(0, MOST_RUNS);
    const runs = await Promise.all(first.map(async (one) => readHistograms(one, await load(one))));
    const drawn = (view.bands ? bandsFigure : ridgesFigure)(runs, zoom);
    drawn.legend = series()
      .filter((one) => first.includes(one) || !all.includes(one))
      .map(seriesKey);
    drawn.notes.unshift(...firstRunsNotes(runs.length, all.length));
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
  return chartCard({ title, zoomId, tails, inputs, figure });
}

/** @returns {GroupedPlan[]} */
export const histogramCards = () =>
  Array.from(groupBy(selectedSeries("histogram"), titleOf).keys(), (title) => ({
    id: `histogram:${title}`,
    title,
    ...placeOf(title),
    make: () => histogramCard(title),
  }));
