// Parallel coordinates: a line for each trial, through its hyperparameters to its best value.

import { fractionOn, suitsLogAxis, valueAt } from "board/axes.js";
import { colourAt, ramp } from "board/colours.js";
import {
  abridge,
  countOf,
  digitsApart,
  formatHyperparameter,
  formatNumber,
  shorten,
} from "board/format.js";
import { compareNames, log } from "board/log.js";
import { costOf, scoreName, scoreOf } from "board/metrics.js";
import { clamp, extent } from "board/numbers.js";
import { themeColour } from "board/paint.js";
import { isOn, pickTrials } from "board/selection.js";
import { view, withEntry } from "board/state.js";

const MOST_AXES = 10;
/** The height of what is missing, or is not a finite number. */
const BELOW = -0.12;
/** The least distance between two labels. */
const LABEL_GAP = 0.11;
/** The faintest colours would be lost on the card. */
const FAINT_COLOURS = 5;

/** Places values from 0 to 1, and picks some to label.
 * @param {string} name @param {string} title @param {(Hyperparameter | undefined)[]} values */
function newAxis(name, title, values) {
  const distinct = new Set(values.filter((x) => typeof x === "string" || Number.isFinite(x)));
  const numbers = [...distinct].filter((x) => typeof x === "number").sort((a, b) => a - b);
  const words = numbers.length > 0 ? [] : [...distinct].map(String).sort(compareNames);
  const scale = { range: extent([numbers]), isLog: suitsLogAxis(numbers) };
  const fraction = fractionOn(scale);
  /** @param {Hyperparameter | undefined} x */
  function place(x) {
    if (typeof x !== "string" && !Number.isFinite(x)) return BELOW;
    if (distinct.size === 1) return 0.5;
    return typeof x === "number" ? fraction(x) : words.indexOf(`${x}`) / (words.length - 1);
  }
  const heights = values.map(place);
  const labels = heights.includes(BELOW) ? [{ at: BELOW, label: "none" }] : [];
  const texts = [...numbers.map((x) => formatNumber(x, 3)), ...abridge(words, 14)];
  [...numbers, ...words].forEach((level, i) => {
    const at = place(level);
    const isClear =
      at === 1 || (at < 1 - LABEL_GAP && !(at - labels[labels.length - 1]?.at < LABEL_GAP));
    if (isClear) labels.push({ at, label: texts[i] });
  });

  /** What a drag takes in. Past an end of the axis, that is all that may come there.
   * @param {Range2} drag @returns {Stretch} */
  function stretchOf([low, high]) {
    const hasNone = (low <= BELOW && high >= BELOW) || undefined;
    if (words.length > 0 || high < 0)
      return { words: words.filter((x) => place(x) >= low && place(x) <= high), hasNone };
    /** @param {number} at */
    const end = (at) => Number(valueAt(scale, at).toPrecision(digitsApart(numbers)));
    return { from: low > 0 ? end(low) : undefined, to: high < 1 ? end(high) : undefined, hasNone };
  }
  /** @param {Stretch} stretch @returns {Range2} */
  function heightsOf({ from, to, words: taken, hasNone }) {
    const ends = taken
      ? [taken]
          .flat()
          .filter((x) => words.includes(x))
          .map(place)
      : [place(from ?? numbers[0]), place(to ?? numbers[numbers.length - 1])];
    return extent([ends.map((at) => clamp(at, 0, 1)), hasNone ? [BELOW] : []]);
  }
  return { name, title, values, heights, labels, isLog: scale.isLog, stretchOf, heightsOf };
}

/** A colour for each score by its rank, so that one wild score does not make all others alike.
 * @param {Metric} metric @param {number[]} scores */
function scoreColours(metric, scores) {
  const cost = costOf(metric);
  const ranked = [...new Set(scores)].filter(Number.isFinite).sort((a, b) => cost(b) - cost(a));
  const ranks = new Map(
    ranked.map((score, i) => [score, ranked.length > 1 ? i / (ranked.length - 1) : 1]),
  );
  const colours = ramp().slice(FAINT_COLOURS);
  const marks = [0, 0.5, 1].map((at) => ranked[Math.round(at * (ranked.length - 1))]);
  const labels = (ranked.length > 2 ? marks : ranked).map((x) =>
    formatNumber(x, digitsApart(marks, 3)),
  );
  const colourBar = ranked.length > 1 ? { name: scoreName(metric), colours, labels } : undefined;
  return { ranks, colours, colourBar };
}

/** @param {Metric | undefined} metric @returns {Figure} */
export function parallelFigure(metric) {
  const { trials, varied } = log;
  const scores = trials.map((trial) => (metric && scoreOf(trial, metric)) ?? NaN);
  const axes = varied.slice(0, MOST_AXES).map((name) =>
    newAxis(
      name,
      name,
      trials.map(({ hparams }) => hparams.get(name)),
    ),
  );
  if (metric) axes.push(newAxis(metric.name, scoreName(metric), scores));
  const { ranks, colours = [], colourBar } = metric ? scoreColours(metric, scores) : {};
  const grey = themeColour("quiet");
  const x = axes.map((_, j) => j);
  const lines = trials.map((trial, i) => {
    const rank = ranks?.get(scores[i]);
    return {
      isSelected: isOn(trial.name),
      rank: rank ?? -1,
      key: { label: trial.label, colour: rank === undefined ? grey : colourAt(colours, rank) },
      x,
      y: axes.map(({ heights }) => heights[i]),
      cells: () => axes.map(({ values }) => formatHyperparameter(values[i], 5)),
    };
  });
  // The best are drawn last, and so on top.
  lines.sort((a, b) => Number(b.isSelected) - Number(a.isSelected) || b.rank - a.rank);
  /** @type {Layer[]} */
  const strokes = lines.map(({ isSelected, key, y }) =>
    isSelected
      ? { shape: "wave", colour: key.colour, x, y, opacity: 0.85, width: 1.6 }
      : { shape: "wave", colour: grey, x, y, opacity: 0.15, width: 1 },
  );
  /** @type {Layer[]} */
  const labels = axes.flatMap((axis, j) => {
    const align = j === axes.length - 1 ? "left" : j === 0 ? "right" : "center";
    const colour = themeColour("text");
    return axis.labels.map(({ at, label }) => ({
      shape: "text",
      colour,
      align,
      x: [j],
      y: [at],
      text: label,
    }));
  });
  const margin = 0.2 * Math.max(1, x.length - 1);
  /** @type {Layer[]} */
  const brushed = axes.flatMap(({ name, heightsOf }, j) => {
    const stretch = view.ranges.get(name);
    if (!stretch) return [];
    const [low, high] = heightsOf(stretch);
    const corners = {
      x: [j - margin / 8],
      x2: [j + margin / 8],
      y: [low - 0.05],
      y2: [high + 0.05],
    };
    return { shape: "box", colour: themeColour("accent"), opacity: 0.2, ...corners };
  });
  const hidden = varied.length - MOST_AXES;
  const titles = axes.map(({ title }) => title);
  const rows = trials.map((trial, i) => [trial.name, ...axes.map(({ values }) => values[i] ?? "")]);
  return {
    x: {
      range: [-margin, Math.max(0, x.length - 1) + margin],
      ticks: axes.map(({ title, isLog }, at) => ({
        at,
        label: shorten(title, 18) + (isLog ? " (log)" : ""),
      })),
    },
    y: { range: [BELOW - 0.06, 1.06], ticks: [] },
    layers: [
      { shape: "rule", colour: themeColour("border"), x, y: x, width: 1 },
      ...brushed,
      ...strokes.reverse(),
      ...labels,
    ],
    tracks: lines,
    header: ["Trial", ...titles],
    pick: "point",
    legend: [],
    colourBar,
    notes: [
      "Drag along an axis to select trials, and along another to narrow them.",
      ...(hidden > 0 ? [`Left out: ${countOf(hidden, "hyperparameter")}.`] : []),
    ],
    table: async () => ({ rows: [["trial", ...titles], ...rows] }),
    onDrag([left, right], heights) {
      const axis = axes[clamp(Math.round((left + right) / 2), 0, x.length - 1)];
      if (axis) pickTrials({ ranges: withEntry(view.ranges, axis.name, axis.stretchOf(heights)) });
    },
  };
}
