// Parallel coordinates: a line for each trial, through its hyperparameters to its best value.

import { suitsLogAxis } from "board/axes.js";
import { abridge, countOf, formatHyperparameter, formatNumber, shorten } from "board/format.js";
import { compareNames, log } from "board/log.js";
import { scoreName, scoreOf } from "board/metrics.js";
import { clamp, extent } from "board/numbers.js";
import { themeColour } from "board/paint.js";
import { isOn, keyOf, pathOf, selectOnly } from "board/runs.js";
import { view } from "board/state.js";

const MOST_AXES = 10;
/** The height of what is missing, or is not a finite number. */
const BELOW = -0.12;

/** Places values from 0 to 1, and picks some to label. @param {(Hyperparameter | undefined)[]} values */
function newAxis(values) {
  const distinct = [...new Set(values)].filter((x) => typeof x === "string" || Number.isFinite(x));
  const numbers = distinct.filter((x) => typeof x === "number").sort((a, b) => a - b);
  const levels = numbers.length > 0 ? numbers : distinct.map(String).sort(compareNames);
  const [low, high] = extent([numbers]);
  const isLog = suitsLogAxis(numbers);
  /** @param {Hyperparameter | undefined} x */
  function place(x) {
    if (!distinct.includes(x)) return BELOW;
    if (levels.length === 1) return 0.5;
    if (typeof x !== "number")
      return levels.indexOf(/** @type {never} */ (x)) / (levels.length - 1);
    return isLog ? Math.log(x / low) / Math.log(high / low) : (x - low) / (high - low);
  }
  /** @type {{ at: number, label: string }[]} */
  const labels = values.some((x) => place(x) === BELOW) ? [{ at: BELOW, label: "none" }] : [];
  const words = abridge(levels.map(String), 14);
  levels.forEach((level, i) => {
    const label = typeof level === "number" ? formatNumber(level, 3) : words[i];
    if (!(place(level) - labels[labels.length - 1]?.at < 0.11))
      labels.push({ at: place(level), label });
  });
  return { heights: values.map(place), labels, isLog };
}

/** @param {Metric | undefined} metric @returns {Figure} */
export function parallelFigure(metric) {
  const { trials, varied } = log;
  const columns = varied.slice(0, MOST_AXES).map((name) => ({
    name,
    values: trials.map((trial) => trial.hparams.get(name)),
  }));
  if (metric)
    columns.push({ name: scoreName(metric), values: trials.map((one) => scoreOf(one, metric)) });
  const axes = columns.map(({ values }) => newAxis(values));
  const x = axes.map((_, j) => j);
  const lines = trials.map((trial, i) => ({
    trial,
    isSelected: isOn(trial.name),
    key: keyOf(trial),
    x,
    y: axes.map(({ heights }) => heights[i]),
    cells: () =>
      columns.map(({ values: { [i]: value } }) =>
        typeof value === "number" ? formatNumber(value) : formatHyperparameter(value),
      ),
  }));
  lines.sort((a, b) => Number(b.isSelected) - Number(a.isSelected));
  const colour = themeColour("quiet");
  /** @type {Layer[]} */
  const strokes = lines.map(({ isSelected, key, y }) =>
    isSelected
      ? { shape: "line", colour: key.colour, x, y, opacity: 0.8 }
      : { shape: "line", colour, x, y, opacity: 0.2, width: 1 },
  );
  /** @type {Layer[]} */
  const labels = axes.flatMap((axis, j) =>
    axis.labels.map(({ at, label }) => ({
      shape: "text",
      colour: themeColour("text"),
      x: [j],
      y: [at],
      text: label,
    })),
  );
  const names = columns.map(({ name }) => name);
  /** @type {Layer[]} */
  const brushed = names.flatMap((name, j) => {
    const taken = new Set([view.brushes.get(name) ?? []].flat());
    const [low, high] = extent([axes[j].heights.filter((_, i) => taken.has(trials[i].name))]);
    const corners = { x: [j - 0.04], x2: [j + 0.04], y: [low - 0.03], y2: [high + 0.03] };
    return taken.size > 0 ? { shape: "box", colour, opacity: 0.3, ...corners } : [];
  });
  const hidden = varied.length - MOST_AXES;
  const rows = trials.map((trial, i) => [
    trial.name,
    ...columns.map(({ values }) => values[i] ?? ""),
  ]);
  return {
    x: {
      range: [-0.1, Math.max(0, x.length - 1) + 0.15 * Math.max(2, x.length)],
      ticks: names.map((name, j) => ({
        at: j,
        label: shorten(name, 18) + (axes[j].isLog ? " (log)" : ""),
      })),
    },
    y: { range: [BELOW - 0.06, 1.06], ticks: [] },
    layers: [
      { shape: "rule", colour, x, y: x, width: 1 },
      ...brushed,
      ...strokes.reverse(),
      ...labels,
    ],
    tracks: lines,
    header: ["Trial", ...names],
    pick: "point",
    legend: lines.filter(({ isSelected }) => isSelected).map(({ key }) => key),
    notes: [
      "Drag along an axis to select trials, and along another to narrow them.",
      ...(hidden > 0 ? [`Left out: ${countOf(hidden, "hyperparameter")}.`] : []),
    ],
    table: async () => ({ rows: [["trial", ...names], ...rows] }),
    onDrag([left, right], [low, high]) {
      const j = clamp(Math.round((left + right) / 2), 0, x.length - 1);
      const taken = lines.filter(({ y }) => y[j] >= low && y[j] <= high);
      const brushes = new Map(view.brushes).set(
        names[j],
        taken.map(({ trial }) => trial.name),
      );
      const sets = Array.from(brushes.values(), (names) => new Set([names].flat()));
      const inAll = trials.filter(({ name }) => sets.every((set) => set.has(name)));
      selectOnly(inAll.map(pathOf), brushes);
    },
  };
}
