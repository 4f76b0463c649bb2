// The values at a place in a chart.

import { byId, quiet, refill, swatch, table } from "board/dom.js";
import { formatCount } from "board/format.js";
import { clamp, indexOfNearest } from "board/numbers.js";

const MOST_ROWS = 8;

/** @typedef {{ track: Track, i: number, distance: number }} Hit */

/**
 * The points at a pixel, nearest first. Those with no place on the chart come last.
 * @param {Figure} figure @param {Scales} scales @param {number} x @param {number} y
 * @returns {Hit[]}
 */
export function hitsAt({ tracks, pick }, scales, x, y) {
  /** @param {Track} track @param {number} i */
  const distanceTo = (track, i) => {
    const across = pick === "cell" ? 0 : scales.x(track.x[i]) - x;
    const distance = Math.hypot(across, scales.y(track.y[i]) - y);
    return Number.isNaN(distance) ? Number.MAX_VALUE : distance;
  };
  /** @param {Track} track */
  const nearestOf = (track) =>
    pick === "point"
      ? indexOfNearest(
          Array.from(track.x, (_, i) => distanceTo(track, i)),
          0,
        )
      : indexOfNearest(track.x, scales.xAt(x));
  const hits = tracks
    .filter((track) => track.x.length > 0)
    .map((track) => ({ track, i: nearestOf(track) }))
    .map(({ track, i }) => ({ track, i, distance: distanceTo(track, i) }))
    .sort((a, b) => a.distance - b.distance);
  return pick === "column" ? hits : hits.slice(0, 1);
}

/** Beside a point of the window, and always within it. @param {Figure} figure @param {Hit[]} hits @param {number} x @param {number} y */
export function showTooltip({ header }, hits, x, y) {
  const placed = hits.filter(({ distance }) => distance < Number.MAX_VALUE);
  const unplaced = hits.slice(placed.length, placed.length + (placed.length > 0 ? 2 : MOST_ROWS));
  const shown = [...placed.slice(0, MOST_ROWS), ...unplaced];
  const rows = shown.map(({ track, i }) => [
    [swatch(track.key), track.key.label],
    ...track.cells(i),
  ]);
  const rest =
    hits.length > shown.length && quiet(`and ${formatCount(hits.length - shown.length)} more`);
  // One point with many values is a list.
  const isList = rows.length === 1 && header.length > 4;
  const node = byId("tooltip");
  refill(
    node,
    isList
      ? table(
          null,
          header.map((name, j) => [name, rows[0][j]]),
        )
      : table(header, rows),
    rest,
  );
  Object.assign(node.style, { left: 0, top: 0 });
  node.hidden = hits.length === 0;
  const { offsetWidth: width, offsetHeight: height } = node;
  const left = x + 16 + width < innerWidth ? x + 16 : x - 16 - width;
  const top = y + 16 + height < innerHeight ? y + 16 : y - 16 - height;
  node.style.left = `${clamp(left, 0, innerWidth - width)}px`;
  node.style.top = `${clamp(top, 0, innerHeight - height)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
