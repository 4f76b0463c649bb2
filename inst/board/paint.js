// Has ECharts draw a figure. Its axes go from 0 to 1, so that any range of values is safe.

import { fractionOn, ticksOf, valueAt } from "board/axes.js";
import { byId } from "board/dom.js";
import { clamp, indexOfNearest } from "board/numbers.js";

const FAR_AWAY = 30000;

let paintings = 0;

/** Outlines, as paths from a point. */
const SYMBOLS = {
  dot: "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0",
  ring: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0",
  cross: "m-4 -4l8 8m0 -8l-8 8",
  triangle: "m-4 -7h8l-4 7z",
};

/** @param {string} name */
export const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export const themeFont = () => getComputedStyle(byId("page")).fontFamily;

/** @param {Figure} figure @param {Scales["box"]} box @returns {Scales} */
function newScales(figure, box) {
  const [across, up] = [fractionOn(figure.x), fractionOn(figure.y)];
  /** NaN for what has no place. @param {number} pixel */
  const tidy = (pixel) => Math.round(10 * clamp(pixel, -FAR_AWAY, FAR_AWAY)) / 10;
  /** @param {number} value */
  const fits = (value) => Number.isFinite(value) && !(figure.y.isLog && value <= 0);
  return {
    box,
    x: (value) => tidy(box.left + box.width * across(value)),
    y: (value) => (fits(value) ? tidy(box.top + box.height * (1 - up(value))) : NaN),
    xAt: (pixel) => valueAt(figure.x, (pixel - box.left) / box.width),
    yAt: (pixel) => valueAt(figure.y, 1 - (pixel - box.top) / box.height),
  };
}

/** The stretches of points that have a place. @param {number} count @param {(i: number) => boolean} has */
function stretches(count, has) {
  /** @type {number[][]} */
  const found = [[]];
  for (let i = 0; i < count; i++) {
    if (has(i)) found[found.length - 1].push(i);
    else if (found[found.length - 1].length > 0) found.push([]);
  }
  return found.filter((stretch) => stretch.length > 0);
}

/** An SVG path. @param {Layer} layer @param {Scales} scales */
function outline({ shape, ...layer }, scales) {
  const [x, x2] = [layer.x, layer.x2 ?? layer.x].map((values) => Array.from(values, scales.x));
  const [y, y2] = [layer.y, layer.y2 ?? layer.y].map((values) => Array.from(values, scales.y));
  if (shape === "rule")
    return x.map((at) => `M${at} ${scales.box.top}v${scales.box.height}`).join("");
  const pieces = stretches(x.length, (i) => !Number.isNaN(x[i] + y[i] + y2[i]));
  /** @param {number[]} piece @param {number[]} heights */
  const join = (piece, heights) => piece.map((i) => `${x[i]} ${heights[i]}`).join("L");
  /** @param {number[]} piece */
  function path(piece) {
    if (shape === "line") return `M${join(piece, y)}${piece.length === 1 ? SYMBOLS.dot : ""}`;
    if (shape === "area") return `M${join(piece, y)}L${join(piece.reverse(), y2)}z`;
    if (shape === "box")
      return piece.map((i) => `M${x[i]} ${y[i]}H${x2[i]}V${y2[i]}H${x[i]}z`).join("");
    const symbol = SYMBOLS[/** @type {keyof SYMBOLS} */ (shape)];
    return piece.map((i) => `M${x[i]} ${y[i]}${symbol}`).join("");
  }
  return pieces.map(path).join("");
}

/** @param {Layer} layer @param {Scales} scales */
function graphic(layer, scales) {
  const { shape, colour, text, opacity = 1, width = 1.5, dash } = layer;
  if (shape === "text") {
    const [x, y] = [scales.x(layer.x[0]) + 4, scales.y(layer.y[0])];
    const halo = { stroke: themeColour("card"), lineWidth: 3 };
    return {
      type: "text",
      x,
      y,
      style: { text, fill: colour, verticalAlign: "middle", fontSize: 11, ...halo },
    };
  }
  const isFilled = ["area", "box", "dot", "triangle"].includes(shape);
  const paint = isFilled
    ? { fill: colour, stroke: shape === "box" ? colour : null, lineWidth: 0.6 }
    : { fill: null, stroke: colour, lineWidth: width, lineDash: dash, lineJoin: "round" };
  return {
    type: "path",
    shape: { pathData: outline(layer, scales) },
    style: { ...paint, opacity },
  };
}

/** @param {Axis} axis @param {ReturnType<typeof ticksOf>} ticks @param {number} nameGap */
function axisOption(axis, ticks, nameGap) {
  const customValues = ticks.map(({ at }) => at);
  const font = { color: themeColour("quiet"), fontSize: 11 };
  /** @param {number} at */
  const formatter = (at) => ticks[indexOfNearest(customValues, at)]?.label ?? "";
  return {
    type: "value",
    min: 0,
    max: 1,
    name: axis.name,
    nameLocation: "middle",
    nameGap,
    nameTextStyle: font,
    axisLine: { show: true, lineStyle: { color: themeColour("border") } },
    axisTick: { show: false, customValues },
    axisLabel: { ...font, customValues, formatter, hideOverlap: true },
    splitLine: { customValues, lineStyle: { color: themeColour("grid") } },
  };
}

/**
 * All layers make one series: a thousand series of its own would take ECharts seconds.
 * @param {ECharts} instance @param {Figure} figure @param {number} width @param {number} height
 */
export function paint(instance, figure, width, height) {
  const yTicks = ticksOf(figure.y, Math.max(4, height / 36));
  const xTicks = ticksOf(figure.x, Math.max(4, width / 60));
  const labelWidth = 6.4 * Math.max(3, ...yTicks.map(({ label }) => label.length));
  const left = labelWidth + (figure.y.name ? 30 : 12);
  const box = {
    left,
    top: 8,
    width: width - left - 16,
    height: height - (figure.x.name ? 46 : 32),
  };
  const scales = newScales(figure, box);
  const children = figure.layers
    .filter(({ x }) => x.length > 0)
    .map((layer) => graphic(layer, scales));
  const renderItem = () => ({ type: "group", children });
  const option = {
    animation: false,
    textStyle: { fontFamily: themeFont() },
    grid: { ...box, outerBoundsMode: "none" },
    xAxis: axisOption(figure.x, xTicks, 24),
    yAxis: axisOption(figure.y, yTicks, labelWidth + 12),
    // Under the same id, ECharts would blend the new shapes with the old ones.
    series: {
      id: `${paintings++}`,
      type: "custom",
      data: [[0, 0]],
      renderItem,
      clip: true,
      silent: true,
    },
  };
  instance.setOption(option, { notMerge: true });
  return scales;
}
