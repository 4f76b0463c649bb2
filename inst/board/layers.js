// One measure across the layers of a model, as a heat map of layer by step.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { abridge, formatCount, formatNumber, matches } from "board/format.js";
import { versionsOf } from "board/log.js";
import { thinningNotes } from "board/notes.js";
import { clamp, extent, groupBy, inlierRange } from "board/numbers.js";
import { selectedSeries } from "board/runs.js";
import { curvesTable } from "board/scalars.js";
import { source } from "board/source.js";
import { view, zoomOf } from "board/state.js";

/** Rising in lightness, so that they read in order without colour. */
const SHADES = Array.from(
  { length: 25 },
  (_, i) => `hsl(${275 - 9 * i}, ${48 + i}%, ${20 + 1.7 * i}%)`,
);
const [ZERO, BELOW, ABOVE, NOT_FINITE] = ["#9aa0a6", "#ff6ad5", "#ff8c1a", "#e5192e"];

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
  /** @param {number} fraction */
  const shade = (fraction) => SHADES[Math.round((SHADES.length - 1) * (fraction || 0))];
  /** @param {number} x */
  function colourOf(x) {
    if (!Number.isFinite(x)) return NOT_FINITE;
    if (x === 0) return ZERO;
    const at = scaled(x);
    return at < low ? BELOW : at > high ? ABOVE : shade((at - low) / (high - low));
  }
  /** @param {number} fraction */
  function label(fraction) {
    const at = low + fraction * (high - low);
    return formatNumber(isLog ? 10 ** at : at, 2);
  }
  const stops = high > low ? [0, 1 / 3, 2 / 3, 1] : high === low ? [0] : [];
  const used = new Set(values.map(colourOf));
  /** @param {string} colour @param {string} label */
  const ifUsed = (colour, label) => (used.has(colour) ? [{ colour, label }] : []);
  const legend = [
    ...ifUsed(ZERO, "exactly 0"),
    ...ifUsed(BELOW, `below ${label(0)}`),
    ...stops.map((fraction) => ({ colour: shade(fraction), label: label(fraction) })),
    ...ifUsed(ABOVE, `above ${label(1)}`),
    ...ifUsed(NOT_FINITE, "NaN or infinite"),
  ];
  return { colourOf, legend, isLog };
}

/** A cell reaches halfway to its neighbours. @param {Float64Array} step @param {number} i @returns {Range2} */
function cellEdges(step, i) {
  const before = step[i] - step[i - 1] || step[i + 1] - step[i] || 1;
  const after = step[i + 1] - step[i] || before;
  return [step[i] - before / 2, step[i] + after / 2];
}

/** @param {Series[]} series In the model's order. @param {ReturnType<typeof zoomOf>} zoom @returns {Promise<Figure>} */
async function heatMap(series, zoom) {
  const request = { most: clamp(Math.floor(30000 / series.length), 20, 400), window: zoom.x };
  const curves = await source.curves(series, request);
  const { colourOf, legend, isLog } = colourScale(curves);
  const cells = curves.flatMap(({ step, value }, row) =>
    Array.from(value, (x, i) => ({ row, colour: colourOf(x), edges: cellEdges(step, i) })),
  );
  const names = series.map(({ tag }) => tag.slice(tag.indexOf("/") + 1));
  const rows = Math.max(1, names.length);
  const height = clamp(50 + 16 * rows, 150, 640);
  const yRange = zoom.y ?? [0.5 - rows, 0.5];
  const labelled = Math.ceil((yRange[1] - yRange[0]) / 37);
  const steps = extent(cells.map(({ edges }) => edges));
  return {
    x: { name: "Step", isWhole: true, range: zoom.x ?? (cells.length > 0 ? steps : [0, 1]) },
    y: {
      range: yRange,
      ticks: abridge(names, 26)
        .map((label, row) => ({ at: -row, label }))
        .filter(({ at }) => at % labelled === 0),
    },
    height,
    layers: Array.from(
      groupBy(cells, ({ colour }) => colour),
      ([colour, boxes]) => ({
        shape: "box",
        colour,
        x: boxes.map(({ edges }) => edges[0]),
        x2: boxes.map(({ edges }) => edges[1]),
        y: boxes.map(({ row }) => 0.5 - row),
        y2: boxes.map(({ row }) => -0.5 - row),
      }),
    ),
    tracks: curves.map(({ step, value }, row) => ({
      key: { label: names[row], colour: "#888" },
      x: step,
      y: Array.from(step, () => -row),
      cells: (i) => [formatCount(step[i]), formatNumber(value[i])],
    })),
    header: ["Layer", "Step", "Value"],
    pick: "cell",
    legend,
    notes: [...(isLog ? ["The colours are on a log scale."] : []), ...thinningNotes(curves)],
    table: () => curvesTable(series, request),
  };
}

/** @param {Series} series */
const idOf = ({ run, tag }) => `layers:${run.name}:${groupOf(tag)}`;

/** @returns {CardPlan[]} */
export const layerCards = () =>
  Array.from(groupBy(layerSeries(), idOf), ([id, all]) => {
    const series = () =>
      layerSeries().filter((one) => idOf(one) === id && matches(one.tag, view.search));
    const title = groupOf(all[0].tag);
    const inputs = () => versionsOf(series());
    const make = () =>
      chartCard({ title, zoomId: () => id, inputs, figure: () => heatMap(series(), zoomOf(id)) });
    return { id, title, tags: all.map(({ tag }) => tag), group: all[0].run.name, rank: 0, make };
  });
