// The words for what a card leaves out.

import { countOf, formatCount, shorten } from "board/format.js";
import { total } from "board/numbers.js";
import { source } from "board/source.js";

/** @param {Series} series */
export function describeRestarts({ restarts, dropped }) {
  const [{ step, from, to }] = restarts;
  const points = countOf(dropped, "point");
  if (restarts.length > 1) return `several restarts or repeated steps dropped ${points}`;
  const steps =
    from === to ? `step ${formatCount(to)}` : `steps ${formatCount(from)} to ${formatCount(to)}`;
  return `a restart at step ${formatCount(step)} dropped ${points} (${steps})`;
}

/** @param {Series[]} series */
export function restartNotes(series) {
  const restarted = series.filter((one) => one.dropped > 0);
  if (restarted.length > 2) {
    const points = countOf(
      total(restarted, (one) => one.dropped),
      "point",
    );
    return [`Restarts dropped ${points} of ${restarted.length} series: see Problems.`];
  }
  return restarted.map((one) => `In ${shorten(one.run.label, 40)}, ${describeRestarts(one)}.`);
}

/** @param {Curve} curve */
export const isThinned = (curve) => curve.step.length < curve.logged;

/** @param {Curve[]} curves */
export function thinningNotes(curves) {
  if (!curves.some(isThinned)) return [];
  const logged = countOf(
    total(curves, (curve) => curve.logged),
    "point",
  );
  const kept = formatCount(total(curves, (curve) => curve.step.length));
  return [`${logged}, thinned to ${kept}.${source.isLive ? " Zoom in for all." : ""}`];
}
