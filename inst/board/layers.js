// One measure across the layers of a model, as a heat map of layer by step.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { formatCount, formatExactly, formatNumber, shorten } from "board/format.js";
import { versionsOf } from "board/log.js";
import { thinningNotes } from "board/notes.js";
import { clamp, extent, groupBy } from "board/numbers.js";
import { selectedSeries } from "board/runs.js";
import { curvesTable } from "board/scalars.js";
import { source } from "board/source.js";
import { zoomOf } from "board/state.js";

/** Rising in lightness, so that they read in order without colour. */
const SHADES = Array.from(
  { length: 25 },
  (_, i) => `hsl(${275 - 9 * i}, ${48 + i}%, ${20 + 1.7 * i}%)`,
);
const NOT_FINITE = "#e5192e";

export const layerSeries = () =>
  selectedSeries("scalar").filter(({ metric }) => metric.role === "layer");

/** Logarithmic if none is negative, and on a linear scale half of them would look alike. @param {Curve[]} curves */
function colourScale(curves) {
  const [lowest, high] = extent(curves.map(({ value }) => value));
  const positives = Float64Array.from(
    curves.flatMap(({ value }) => [...value]).filter((x) => x > 0),
  ).sort();
  const isLog = lowest >= 0 && high > 8 * positives[positives.length >> 1];
  const low = isLog ? positives[0] : lowest;
  /** @param {number} x */
  const fraction = (x) =>
    isLog ? Math.log(x / low) / Math.log(high / low) : (x - low) / (high - low);
  /** @param {number} x */
  const colourOf = (x) =>
    Number.isFinite(x)
      ? SHADES[Math.round((SHADES.length - 1) * clamp(fraction(x) || 0, 0, 1))]
      : NOT_FINITE;
  const stops = [0, 0.25, 0.5, 0.75, 1].map((at) =>
    isLog ? low * (high / low) ** at : low + at * (high - low),
  );
  const legend = [...new Set(stops.filter(Number.isFinite))].map((x) => ({
    label: `${x === low && lowest < low ? "0 to " : ""}${formatNumber(x, 2)}`,
    colour: colourOf(x),
  }));
  if (curves.some(({ value }) => !value.every(Number.isFinite))) {
    legend.push({ label: "NaN or infinite", colour: NOT_FINITE });
  }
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
      ticks: names
        .map((name, row) => ({ at: -row, label: shorten(name, 20) }))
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
      cells: (i) => [formatCount(step[i]), formatExactly(value[i])],
    })),
    header: ["Layer", "Step", "Value"],
    pick: "point",
    legend,
    notes: [...(isLog ? ["The colours are on a log scale."] : []), ...thinningNotes(curves)],
    table: () => curvesTable(series, request),
  };
}

/** @param {Series} series */
const idOf = ({ run, tag }) => `layers:${run.name}:${groupOf(tag)}`;

/** @returns {CardPlan[]} */
export const layerCards = () =>
  Array.from(groupBy(layerSeries(), idOf), ([id, [{ run, tag }]]) => {
    const series = () =>
      layerSeries().filter((one) => one.run.name === run.name && idOf(one) === id);
    const title = groupOf(tag);
    const inputs = () => versionsOf(series());
    const make = () =>
      chartCard({ title, zoomId: () => id, inputs, figure: () => heatMap(series(), zoomOf(id)) });
    return { id, title, group: run.name, rank: 0, make };
  });
