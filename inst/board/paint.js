// Has ECharts draw a figure. Its axes go from 0 to 1, so that any range of values is safe.

import { fractionOn, ticksOf, valueAt } from "board/axes.js";
import { byId } from "board/dom.js";
import { clamp, indexOfNearest } from "board/numbers.js";

const FAR_AWAY = 30000;

/** In pixels, in the labels of axes. */
const LETTER_WIDTH = 6.4;

let paintings = 0;

/** Outlines, as paths from a point. */
const SYMBOLS = {
  dot: "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0",
  ring: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0",
  cross: "m-4 -4l8 8m0 -8l-8 8",
  triangle: "m-4 -7h8l-4 7z",
  diamond: "m0 -5l5 5l-5 5l-5 -5z",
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
    if (shape === "wave") {
      const bend = (/** @type {number} */ i) => `${(x[i - 1] + x[i]) / 2}`;
      const bends = piece
        .slice(1)
        .map((i) => `C${bend(i)} ${y[i - 1]} ${bend(i)} ${y[i]} ${x[i]} ${y[i]}`);
      return `M${x[piece[0]]} ${y[piece[0]]}${bends.join("")}`;
    }
    if (shape === "box" || shape === "frame")
      return piece.map((i) => `M${x[i]} ${y[i]}H${x2[i]}V${y2[i]}H${x[i]}z`).join("");
    const symbol = SYMBOLS[/** @type {keyof SYMBOLS} */ (shape)];
    return piece.map((i) => `M${x[i]} ${y[i]}${symbol}`).join("");
  }
  return pieces.map(path).join("");
}

/** Text on a plate, which keeps lines from crossing it. @param {Layer} layer @param {Scales} scales */
function label({ x, y, text, colour, align = "center" }, scales) {
  const plate = { backgroundColor: themeColour("card"), padding: [2, 4], borderRadius: 4 };
  const font = { fontSize: 11, fontFamily: themeFont(), fill: colour };
  const gap = { left: 4, center: 0, right: -4 }[align];
  const style = { text, align, verticalAlign: "middle", ...font, ...plate };
  return { type: "text", x: scales.x(x[0]) + gap, y: scales.y(y[0]), z2: 1, style };
}

/** Several lines, each as its x's and its y's. ECharts takes them much faster than a path's text. */
const Lines = echarts.graphic.extendShape({
  /** @param {CanvasPath} path @param {{ lines: number[][][] }} shape */
  buildPath(path, { lines }) {
    for (const [x, y] of lines) {
      path.moveTo(x[0], y[0]);
      for (let i = 1; i < x.length; i++) path.lineTo(x[i], y[i]);
    }
  },
});
echarts.graphic.registerShape("unbroken-lines", Lines);

/** The pixels of a line with no gap, or else null. @param {Layer} layer @param {Scales} scales */
function unbrokenLine({ shape, x, y }, scales) {
  if (shape !== "line" || x.length < 2) return null;
  const [across, up] = [new Array(x.length), new Array(x.length)];
  for (let i = 0; i < x.length; i++) {
    across[i] = scales.x(x[i]);
    up[i] = scales.y(y[i]);
    if (Number.isNaN(across[i] + up[i])) return null;
  }
  return [across, up];
}

/** @param {Layer} layer */
function styleOf({ shape, colour, opacity = 1, width = 1.5, dash }) {
  if (!["area", "box", "dot", "triangle", "diamond"].includes(shape))
    return {
      opacity,
      fill: null,
      stroke: colour,
      lineWidth: width,
      lineDash: dash,
      lineJoin: "round",
    };
  if (shape === "diamond") return { opacity, fill: colour, stroke: themeColour("card") };
  return { opacity, fill: colour, stroke: shape === "box" ? colour : null, lineWidth: 0.6 };
}

/** Shapes of which there may be thousands, and whose order among themselves matters little. */
const CROWDS = ["line", "wave", "dot"];

/** ECharts' time goes by the number of elements. So among layers of a crowd that follow each other,
 * all those of one style make one. @param {Layer[]} layers @param {Scales} scales */
function graphics(layers, scales) {
  const elements = [];
  /** @type {Map<string, { lines: number[][][], pathData: string }>} */
  const shapes = new Map();
  for (const layer of layers.filter(({ x }) => x.length > 0)) {
    if (layer.shape === "text") {
      elements.push(label(layer, scales));
      continue;
    }
    if (!CROWDS.includes(layer.shape)) shapes.clear();
    const line = unbrokenLine(layer, scales);
    const type = line ? "unbroken-lines" : "path";
    const style = `${type} ${layer.shape} ${layer.colour} ${layer.opacity} ${layer.width} ${layer.dash}`;
    const shape = shapes.get(style) ?? { lines: [], pathData: "" };
    if (!shapes.has(style)) elements.push({ type, shape, style: styleOf(layer) });
    shapes.set(style, shape);
    if (line) shape.lines.push(line);
    else shape.pathData += outline(layer, scales);
  }
  return elements;
}

/** @param {Axis} axis @param {ReturnType<typeof ticksOf>} ticks @param {number} nameGap @param {boolean} isUpright */
function axisOption(axis, ticks, nameGap, isUpright) {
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
    axisLine: { show: !isUpright, lineStyle: { color: themeColour("border") } },
    axisTick: { show: !isUpright, length: 4, customValues },
    axisLabel: { ...font, customValues, formatter, hideOverlap: true },
    splitLine: { show: isUpright, customValues, lineStyle: { color: themeColour("grid") } },
  };
}

/** Labels are centred on their ticks. One that would then be cut off, as 50000 to "5000", turns inwards.
 * @param {ReturnType<typeof ticksOf>} ticks @param {Scales["box"]} box @param {number} width */
function alignEndLabels(ticks, box, width) {
  const reaches = ticks.flatMap(({ at, label }) =>
    [-0.5, 0.5].map((side) => box.left + at * box.width + side * LETTER_WIDTH * label.length),
  );
  return {
    alignMinLabel: Math.min(...reaches) < 0 ? "left" : null,
    alignMaxLabel: Math.max(...reaches) > width ? "right" : null,
  };
}

/**
 * All layers make one series: a thousand series of its own would take ECharts seconds.
 * @param {ECharts} instance @param {Figure} figure @param {number} width @param {number} height
 */
export function paint(instance, figure, width, height) {
  const yTicks = ticksOf(figure.y, clamp(height / 36, 4, 9));
  const xTicks = ticksOf(figure.x, Math.max(4, width / 70));
  const labelWidth = LETTER_WIDTH * Math.max(3, ...yTicks.map(({ label }) => label.length));
  const left = labelWidth + (figure.y.name ? 30 : 12);
  const box = {
    left,
    top: 8,
    width: width - left - 10,
    height: height - (figure.x.name ? 46 : 30),
  };
  const scales = newScales(figure, box);
  const children = graphics(figure.layers, scales);
  const renderItem = () => ({ type: "group", children });
  const xAxis = axisOption(figure.x, xTicks, 24, false);
  Object.assign(xAxis.axisLabel, alignEndLabels(xTicks, box, width));
  const option = {
    animation: false,
    textStyle: { fontFamily: themeFont() },
    grid: { ...box, outerBoundsMode: "none" },
    xAxis,
    yAxis: axisOption(figure.y, yTicks, labelWidth + 12, true),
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
