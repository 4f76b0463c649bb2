// The scores of the selected trials: against each hyperparameter, and in the order of their starts.

import { suitsLogAxis } from "board/axes.js";
import { abridge, countOf, formatCount, formatHyperparameter, formatNumber } from "board/format.js";
import { trialKey } from "board/grouping.js";
import { linesFigure } from "board/lines.js";
import { compareNames, log } from "board/log.js";
import { bestAmong, scoreName, scoreOf } from "board/metrics.js";
import { themeColour } from "board/paint.js";
import { isOn } from "board/selection.js";

/** @typedef {{ trial: Trial, value: number }} Score */

/** @param {Metric} metric @returns {Score[]} */
const selectedScores = (metric) =>
  log.trials.flatMap((trial) => {
    const value = scoreOf(trial, metric);
    return isOn(trial.name) && value !== undefined ? { trial, value } : [];
  });

/**
 * A dot for each trial, in the colour of its curves. `x` is its place, and `about` what that means.
 * @param {(Score & { x: number, about: string | number })[]} dots @param {Metric} metric
 * @param {Omit<Axis, "range"> & { name: string }} xAxis @param {Zoom} zoom @returns {Figure}
 */
function dotsFigure(dots, metric, xAxis, zoom) {
  const lines = dots.map(({ trial, value, x, about }) => {
    const cells = () => [formatHyperparameter(about, 5), formatNumber(value)];
    return { key: trialKey(trial), x: [x], y: [value], cells };
  });
  const figure = linesFigure(lines, xAxis, zoom);
  const header = ["Trial", xAxis.name, scoreName(metric)];
  const rows = dots.map(({ trial, about, value }) => [trial.name, about, value]);
  const y = { ...figure.y, name: scoreName(metric) };
  return { ...figure, y, header, legend: [], table: async () => ({ rows: [header, ...rows] }) };
}

/** @param {string} name @param {Metric} metric @param {Zoom} zoom */
export function hyperparameterFigure(name, metric, zoom) {
  const scores = selectedScores(metric);
  const values = log.trials.map(({ hparams }) => hparams.get(name));
  const words = [...new Set(values.filter((value) => typeof value === "string"))].sort(
    compareNames,
  );
  const dots = scores.flatMap((score) => {
    const about = score.trial.hparams.get(name) ?? NaN;
    const x = typeof about === "string" ? words.indexOf(about) : about;
    return Number.isFinite(x) ? { ...score, x, about } : [];
  });
  const isLog = suitsLogAxis(values.filter((value) => typeof value === "number"));
  const ticks = abridge(words, 16).map((label, at) => ({ at, label }));
  const isWhole = !isLog && dots.every(({ x }) => Number.isInteger(x));
  const figure =
    words.length > 0
      ? dotsFigure(
          dots,
          metric,
          { name, ticks },
          { ...zoom, x: zoom.x ?? [-0.5, words.length - 0.5] },
        )
      : dotsFigure(dots, metric, { name, isLog, isWhole }, zoom);
  if (isLog) figure.notes.push("The x axis is logarithmic.");
  if (dots.length < scores.length)
    figure.notes.push(
      `Left out: ${countOf(scores.length - dots.length, "trial")} with no finite ${name}.`,
    );
  return figure;
}

/** @param {Metric} metric @param {Zoom} zoom */
export function progressFigure(metric, zoom) {
  const scores = selectedScores(metric).sort((a, b) => a.trial.started - b.trial.started || 0);
  const dots = scores.map((score, i) => ({ ...score, x: i + 1, about: i + 1 }));
  const figure = dotsFigure(dots, metric, { name: "Order of start", isWhole: true }, zoom);
  /** @type {Layer & { x: number[], y: number[] }} */
  const stairs = { shape: "line", colour: themeColour("quiet"), x: [], y: [] };
  /** @type {(typeof dots)[number] | undefined} */
  let leader;
  for (const dot of dots) {
    const before = leader?.value ?? NaN;
    leader = bestAmong(leader ? [leader, dot] : [dot], metric);
    stairs.x.push(dot.x, dot.x);
    stairs.y.push(before, leader?.value ?? NaN);
  }
  figure.layers.unshift(stairs);
  if (leader) {
    const place = `${formatCount(leader.x)} of ${formatCount(dots.length)}`;
    figure.notes.unshift(`The best is trial ${place}: ${leader.trial.label}.`);
  }
  return figure;
}
