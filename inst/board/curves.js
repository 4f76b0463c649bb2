// The curves of R/board-content-curves.R: reading them, and asking the server for them.

import { versionsOf } from "board/log.js";
import { groupBy, smooth } from "board/numbers.js";
import { unpack, unpackRows } from "board/packing.js";
import { ask, Unreachable } from "board/server.js";

/**
 * Returns a function that gives the curve of a series.
 * @param {Content} content
 */
export function readCurves(content) {
  const [step, value, elapsed, means] = ["step", "value", "elapsed", "means"].map((name) =>
    unpack(content[name]),
  );
  const shifts = content.shifts.map(unpack);
  const sets = content.shared.map(unpack);
  const places = new Map();
  let start = 0;
  let shiftStart = 0;
  let meansStart = 0;
  for (const row of unpackRows(content.curves)) {
    places.set(row.series, { ...row, start, shiftStart, meansStart });
    if (row.hasMeans) meansStart += row.kept;
    start += row.kept;
    if (!row.isWhole) shiftStart += row.kept;
  }
  /** @param {Series} series @param {number} weight @returns {Curve} */
  return (series, weight) => {
    const place = places.get(series.id);
    const { logged, kept, isWhole, start, shiftStart, hasMeans, meansStart } = place;
    /** @param {Float64Array} column */
    const part = (column, from = start) => column.subarray(from, from + kept);
    return {
      series,
      logged,
      shared: sets[place.shared] ?? [],
      bestSteps: "lowest" in place ? [place.lowest, place.highest, place.nearest] : null,
      step: part(step),
      value: part(value),
      level: hasMeans ? part(means, meansStart) : part(value),
      elapsed: part(elapsed),
      smoothed:
        isWhole || weight === 0
          ? smooth(part(value), weight)
          : part(shifts[content.weights.indexOf(weight)], shiftStart).map(
              (shift, i) => value[start + i] + shift,
            ),
    };
  };
}

/** In batches, as a proxy may refuse a long address. @param {Series[]} series @param {CurveRequest} request */
async function fetchCurves(series, { most, smoothing = 0, window, isElapsed, align, best }) {
  const curves = [];
  for (let start = 0; start < series.length; start += 500) {
    const batch = series.slice(start, start + 500);
    const query = {
      most: Math.min(most, 2 ** 31),
      smoothing,
      window,
      elapsed: Number(isElapsed ?? 0),
      align: align?.id,
      best: Number(best !== undefined),
    };
    const curveOf = readCurves(
      await ask("curves", { series: batch.map(({ id }) => id), ...query }),
    );
    curves.push(...batch.map((one) => curveOf(one, smoothing)));
  }
  return curves;
}

/**
 * Returns a function that asks only for the curves that it does not hold. Once the server has gone,
 * it makes do with those that it has. It holds none that was asked for `isOnce`.
 * @returns {CurveLoader}
 */
export function liveCurveLoader() {
  /** @type {Map<number, Curve & { asked: string }>[]} The latest of each series, and the latest with no window. */
  const [latest, overviews] = [new Map(), new Map()];
  return async (series, request, windowOf = () => request.window) => {
    const { most, smoothing = 0, isOnce, align } = request;
    const thinned = JSON.stringify({ ...request, align: align && versionsOf([align]) });
    // A short curve is fetched whole, and then serves every zoom and smoothing.
    /** @param {Series} one */
    const isShort = ({ count }) => count <= most && most < Infinity;
    /** @param {Series} one */
    const wayOf = (one) => (isShort(one) ? "whole" : thinned + windowOf(one));
    /** @param {Series} one */
    const askedOf = (one) => `${one.version}:${wayOf(one)}`;
    /** @param {Series} one @param {Curve} curve */
    const resmoothed = (one, curve) => ({
      ...curve,
      series: one,
      smoothed: smooth(curve.value, smoothing),
    });

    const found = isOnce ? new Map(latest) : latest;
    const missing = series.filter((one) => found.get(one.id)?.asked !== askedOf(one));
    try {
      for (const batch of groupBy(missing, wayOf).values()) {
        const way = isShort(batch[0])
          ? { most: Infinity }
          : { ...request, window: windowOf(batch[0]) };
        for (const curve of await fetchCurves(batch, way)) {
          const held = { ...curve, asked: askedOf(curve.series) };
          found.set(curve.series.id, held);
          if (!isOnce && !("window" in way && way.window)) overviews.set(curve.series.id, held);
        }
      }
    } catch (error) {
      if (!(error instanceof Unreachable && series.every(({ id }) => latest.has(id)))) throw error;
      return series.map((one) => resmoothed(one, overviews.get(one.id) ?? heldIn(latest, one)));
    }
    return series.map((one) =>
      isShort(one) ? resmoothed(one, heldIn(found, one)) : { ...heldIn(found, one), series: one },
    );
  };
}

/** @param {Map<number, Curve>} curves @param {Series} series */
const heldIn = (curves, { id }) => /** @type {Curve} */ (curves.get(id));
