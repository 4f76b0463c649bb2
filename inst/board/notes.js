// The words for what a card leaves out.

import { countOf, formatCount } from "board/format.js";
import { total } from "board/numbers.js";
import { connection } from "board/server.js";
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
  const hasMore = source.isLive && !connection.isLost;
  return [`${logged}, thinned to ${kept}.${hasMore ? " Zoom in to see them all." : ""}`];
}

/** A card draws only its first runs. @param {number} drawn @param {number} selected */
export const firstRunsNotes = (drawn, selected) =>
  selected > drawn ? [`The first ${drawn} of ${countOf(selected, "selected run")}.`] : [];
