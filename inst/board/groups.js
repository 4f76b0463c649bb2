// Means and bands over the trials that share some hyperparameters. A test holds them to
// summarise_runs().

import {
  compareNames,
  countOf,
  formatCount,
  formatHyperparameter,
  formatNumber,
} from "board/format.js";
import { linesFigure } from "board/lines.js";
import { log } from "board/log.js";
import { isThinned, thinningNotes } from "board/notes.js";
import { extent, groupBy, smooth, total } from "board/numbers.js";
import { lineStyle } from "board/runs.js";
import { source } from "board/source.js";
import { view } from "board/state.js";

const chosenNames = () => view.group.filter((name) => log.hparams.includes(name));

export const isGrouped = () => chosenNames().length > 0;

/** @param {Trial} trial */
const settingOf = ({ hparams }) =>
  chosenNames()
    .map((name) => `${name}=${formatHyperparameter(hparams.get(name))}`)
    .join(", ");

/** Whether a curve that lacks a step might have had it, before it was thinned or cut. @param {Curve} curve @param {number} step */
function mayHide(curve, step) {
  const { firstStep, lastStep } = curve.series;
  const isFetched = step >= curve.step[0] && step <= curve.step[curve.step.length - 1];
  return step >= firstStep && step <= lastStep && (isThinned(curve) || !isFetched);
}

/** At each step at which all the curves are known. @param {Curve[]} curves @param {"value" | "smoothed"} column */
function summarise(curves, column) {
  const points = curves.flatMap((curve) =>
    Array.from(curve.step, (step, i) => ({ curve, step, i })),
  );
  const cells = [...groupBy(points, ({ step }) => step)].filter(([step, members]) => {
    const present = new Set(members.map(({ curve }) => curve));
    return curves.every((curve) => present.has(curve) || !mayHide(curve, step));
  });
  cells.sort(([a], [b]) => a - b);
  return cells.map(([step, members]) => {
    const values = members.map(({ curve, i }) => curve[column][i]);
    const n = values.length;
    const mean = total(values, (value) => value) / n;
    const sd = Math.sqrt(total(values, (value) => (value - mean) ** 2) / (n - 1));
    return { step, mean, sd, n };
  });
}

/** @param {Curve[]} curves @param {Key} key */
function meanLine(curves, key) {
  // As in plot(), the statistics are smoothed. With points missing, the runs must be, beforehand.
  const isWhole = curves.every((curve) => curve.step.length === curve.series.count);
  const rows = summarise(curves, "value");
  const drawn = isWhole ? rows : summarise(curves, "smoothed");
  /** @param {number} sds */
  function heights(sds) {
    const values = drawn.map(({ mean, sd }) => (sds === 0 ? mean : mean + sds * sd));
    return isWhole ? smooth(values, view.smoothing) : values;
  }
  const [firstEnd] = extent([curves.map(({ series }) => series.lastStep)]);
  const x = rows.map(({ step }) => step);
  return {
    key,
    x,
    y: heights(0),
    lower: heights(-1),
    upper: heights(1),
    solidUntil: x.filter((step) => step <= firstEnd).pop() ?? x[0],
    /** @param {number} i */
    cells(i) {
      const { step, mean, sd, n } = rows[i];
      return [formatCount(step), formatNumber(mean, 7), n > 1 ? formatNumber(sd) : "", String(n)];
    },
    rows,
    hasEnded: x.some((step) => step > firstEnd),
    isUneven:
      rows.length === 0 || rows.some(({ step, n }) => step <= firstEnd && n < curves.length),
  };
}

/** The runs within a trial stay apart. @param {Curve[]} curves */
function meanLines(curves) {
  const settings = new Map(log.trials.map((trial) => [trial.name, settingOf(trial)]));
  const inOrder = [...new Set(settings.values())].sort(compareNames);
  const parts = [...new Set(curves.map(({ series }) => series.run.prefix))];
  return inOrder.flatMap((setting, slot) => {
    const members = curves.filter(({ series }) => settings.get(series.run.trial ?? "") === setting);
    return Array.from(
      groupBy(members, ({ series }) => series.run.prefix),
      ([part, group]) => {
        const label = part ? `${setting}/${part.slice(0, -1)}` : setting;
        return meanLine(group, { label, ...lineStyle(slot, parts.indexOf(part)) });
      },
    );
  });
}

/**
 * @param {Series[]} all @param {CurveRequest} request
 * @param {{ x: Range2 | null, y: Range2 | null }} zoom @returns {Promise<Figure>}
 */
export async function groupsFigure(all, request, zoom) {
  const series = all.filter(({ run }) => run.trial !== null);
  const [align] = [...series].sort((a, b) => b.count - a.count);
  const curves = await source.curves(series, { ...request, align });
  const lines = meanLines(curves);
  const figure = linesFigure(lines, { name: "Step", isWhole: true }, zoom);
  const isSmoothedFirst =
    view.smoothing > 0 && curves.some((one) => one.step.length < one.series.count);
  const notes = [
    `Mean \u00b1 sd${isSmoothedFirst ? " of the smoothed runs" : ""}, by step.`,
    lines.some((line) => line.hasEnded) && "Dotted where some of the runs have ended.",
    lines.some((line) => line.isUneven) &&
      'The runs log at different steps: see summarise_runs(align = "interpolate").',
    all.length > series.length &&
      `Left out: ${countOf(all.length - series.length, "run")} in no trial.`,
  ].filter((note) => note !== false);
  figure.notes.unshift(...notes, ...thinningNotes(curves));

  async function table() {
    const exact = await source.curves(series, { ...request, most: Infinity, smoothing: 0 });
    const rows = meanLines(exact).flatMap(({ key, rows }) =>
      rows.map(({ step, mean, sd, n }) => [key.label, series[0].tag, step, mean, sd, n]),
    );
    const header = ["group", "tag", "step", "mean", "sd", "n"];
    return { rows: [header, ...rows], isThinned: exact.some(isThinned) };
  }
  return { ...figure, header: ["Group", "Step", "Mean", "SD", "n"], table };
}
