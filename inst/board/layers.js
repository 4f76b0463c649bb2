// One measure across the layers of a model, as a heat map of layer by step.

import { chartCard } from "board/chart-card.js";
import { colourAt, keyOf, ramp } from "board/colours.js";
import { abridge, digitsApart, formatCount, formatNumber, matches } from "board/format.js";
import { groupOf } from "board/gallery.js";
import { linesFigure, STEP_AXIS } from "board/lines.js";
import { versionsOf } from "board/log.js";
import { thinningNotes } from "board/notes.js";
import { clamp, extent, groupBy, inlierRange } from "board/numbers.js";
import { themeColour } from "board/paint.js";
import { curvesTable } from "board/runs-figure.js";
import { selectedSeries } from "board/selection.js";
import { source } from "board/source.js";
import { view } from "board/state.js";
import { tailsOf } from "board/zoom.js";

/** As many as fit beside the highest map. */
const MOST_LABELS = 37;

const layerSeries = () => selectedSeries("scalar").filter(({ metric }) => metric.role === "layer");

/** Zeros and outliers have colours of their own, and leave all the shades to the rest. @param {Curve[]} curves */
function colourScale(curves) {
  const values = curves.flatMap(({ value }) => [...value]);
  const nonZero = values.filter((x) => x !== 0);
  const [least, most] = extent([nonZero]);
  const isFraction = curves.every(({ series }) => series.metric.isFraction);
  const isLog = !isFraction && least > 0 && most > 10 * least;
  const scaled = isLog ? Math.log10 : Number;
  const [low, high] = isFraction ? [0, 1] : inlierRange(nonZero.map(scaled));
  const colours = ramp();
  const [zero, below, above, notFinite] = ["zero", "below", "above", "bad"].map(themeColour);
  /** @param {number} x */
  function colourOf(x) {
    if (!Number.isFinite(x)) return notFinite;
    if (x === 0) return zero;
    const at = scaled(x);
    return at < low ? below : at > high ? above : colourAt(colours, (at - low) / (high - low));
  }
  const stops = (high > low ? [0, 0.5, 1] : [0]).map((fraction) => low + fraction * (high - low));
  const marks = stops.map((at) => (isLog ? 10 ** at : at));
  const labels = marks.map((x) => formatNumber(x, digitsApart(marks, 2)));
  const used = new Set(values.map(colourOf));
  const legend = [
    { colour: zero, label: "exactly 0" },
    ...(high > low ? [] : [{ colour: colours[0], label: labels[0] }]),
    { colour: below, label: `below ${labels[0]}` },
    { colour: above, label: `above ${labels[labels.length - 1]}` },
    { colour: notFinite, label: "NaN or infinite" },
  ].filter(({ colour }) => used.has(colour));
  const colourBar = high > low ? { name: isLog ? "log scale" : "", colours, labels } : undefined;
  return { colourOf, legend, colourBar };
}

/** A cell reaches halfway to its neighbours. @param {Float64Array} step @param {number} i @returns {Range2} */
function cellEdges(step, i) {
  const before = step[i] - step[i - 1] || step[i + 1] - step[i] || 1;
  const after = step[i + 1] - step[i] || before;
  return [step[i] - before / 2, step[i] + after / 2];
}

/** @param {Series} series */
const layerName = ({ tag }) => tag.slice(tag.indexOf("/") + 1);

/** @param {Curve} curve @returns {Track["cells"]} */
const cellsOf =
  ({ step, value }) =>
  (i) => [formatCount(step[i]), formatNumber(value[i])];

/** One layer alone is a line, as a single row of colours would be only stripes. @param {Curve} curve @param {Zoom} zoom */
function layerLine(curve, zoom) {
  const key = { label: layerName(curve.series), colour: keyOf(curve.series.run).colour };
  const figure = linesFigure(
    [{ key, x: curve.step, y: curve.value, cells: cellsOf(curve) }],
    STEP_AXIS,
    zoom,
  );
  figure.notes.push(...thinningNotes([curve]));
  return figure;
}

/** @param {Series[]} series In the model's order. @param {Zoom} zoom @param {CurveLoader} load
 * @param {string} marked The tag of the row to frame. @returns {Promise<Figure>} */
async function heatMap(series, zoom, load, marked) {
  const request = { most: clamp(Math.floor(30000 / series.length), 20, 400), window: zoom.x };
  const curves = await load(series, request);
  const exactly = { ...request, most: Infinity, isOnce: true };
  const table = async () => curvesTable(await load(series, exactly), zoom.x, ({ step }) => step);
  const about = { header: ["Layer", "Step", "Value"], table };
  if (curves.length === 1) return { ...layerLine(curves[0], zoom), ...about };
  const { colourOf, legend, colourBar } = colourScale(curves);
  const cells = curves.flatMap(({ step, value }, row) =>
    Array.from(value, (x, i) => ({ row, colour: colourOf(x), edges: cellEdges(step, i) })),
  );
  const names = series.map(layerName);
  const rows = Math.max(1, names.length);
  const yRange = zoom.y ?? [0.5 - rows, 0.5];
  const stride = Math.ceil((yRange[1] - yRange[0]) / MOST_LABELS);
  const range = zoom.x ?? (cells.length > 0 ? extent(cells.map(({ edges }) => edges)) : [0, 1]);
  const mark = series.findIndex(({ tag }) => tag === marked);
  /** @param {number} row */
  const isLabelled = (row) =>
    row === mark || (row % stride === 0 && (mark < 0 || Math.abs(row - mark) >= stride));
  /** @type {Layer[]} */
  const layers = Array.from(
    groupBy(cells, ({ colour }) => colour),
    ([colour, boxes]) => ({
      shape: "box",
      colour,
      x: boxes.map(({ edges }) => edges[0]),
      x2: boxes.map(({ edges }) => edges[1]),
      y: boxes.map(({ row }) => 0.5 - row),
      y2: boxes.map(({ row }) => -0.5 - row),
    }),
  );
  // Where there is room, a gap parts the rows.
  for (let row = 1; stride === 1 && row < rows; row++)
    layers.push({
      shape: "line",
      colour: themeColour("card"),
      width: 2,
      x: range,
      y: [0.5 - row, 0.5 - row],
    });
  if (mark >= 0) {
    const corners = { x: [range[0]], x2: [range[1]], y: [0.5 - mark], y2: [-0.5 - mark] };
    layers.push({ shape: "frame", colour: themeColour("bad"), width: 2, ...corners });
  }
  return {
    ...about,
    x: { name: "Step", isWhole: true, range },
    y: {
      range: yRange,
      ticks: abridge(names, 26)
        .map((label, row) => ({ at: -row, label: row === mark ? `\u25b8 ${label}` : label }))
        .filter((_, row) => isLabelled(row)),
    },
    leastHeight: Math.min(56 + 16 * rows, 640),
    layers,
    tracks: curves.map(({ step }, row) => ({
      key: { label: names[row], colour: "#888" },
      x: step,
      y: Array.from(step, () => -row),
      cells: cellsOf(curves[row]),
    })),
    pick: "cell",
    legend,
    colourBar,
    notes: thinningNotes(curves),
  };
}

/** That of its card. @param {Series} series */
export const heatMapId = ({ run, tag }) => `layers:${run.name}:${groupOf(tag)}`;

/** @param {string} id @param {string} title @param {() => Series[]} series @param {() => string} marked @param {Child} [above] */
export function heatMapCard(id, title, series, marked, above) {
  const load = source.curveLoader();
  return chartCard({
    title,
    above,
    zoomId: () => id,
    tails: () => tailsOf(series()),
    inputs: () => [versionsOf(series()), marked(), view.log, view.inliers],
    figure: (zoom) => heatMap(series(), zoom, load, marked()),
  });
}

/** @returns {GroupedPlan[]} */
export const layerCards = () =>
  Array.from(groupBy(layerSeries(), heatMapId), ([id, all]) => {
    const series = () =>
      layerSeries().filter((one) => heatMapId(one) === id && matches(one.tag, view.search));
    const title = groupOf(all[0].tag);
    const make = () => heatMapCard(id, title, series, () => (view.big === id ? view.mark : ""));
    return { id, title, tags: all.map(({ tag }) => tag), group: all[0].run.name, rank: 0, make };
  });
