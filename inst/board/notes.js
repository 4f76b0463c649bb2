// The words for what a card leaves out.

import { countOf, formatCount } from "board/format.js";
import { total } from "board/numbers.js";
import { source } from "board/source.js";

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
  return [`${logged}, thinned to ${kept}.${source.isLive ? " Zoom in to see them all." : ""}`];
}
