// The zoom of a chart. One that takes in the end of a training keeps that end in view as it moves.

import { extent, groupBy } from "board/numbers.js";
import { change, view, withEntry } from "board/state.js";

/** Where each training's curves end on a chart, and when they were last written.
 * @param {Series[]} series @param {(series: Series) => number} endOf @returns {Tail[]} */
export const tailsOf = (series, endOf = ({ lastStep }) => lastStep) =>
  Array.from(
    groupBy(series, ({ run }) => run.home),
    ([home, own]) => ({
      home,
      x: extent([own.map(endOf)])[1],
      time: extent([own.map(({ lastTime }) => lastTime)])[1],
    }),
  );

/** @param {string} id @param {() => Tail[]} tails @returns {Zoom} */
export function zoomOf(id, tails) {
  const ends = view.zoom.get(id);
  /** @param {number} at @returns {Range2 | null} */
  const range = (at) => {
    const [low, high] = Array.isArray(ends) ? ends.slice(at) : [];
    return Number.isFinite(low) && Number.isFinite(high) && low < high ? [low, high] : null;
  };
  const [x, y] = [range(0), range(2)];
  const tail = view.follow.has(id) && tails().find(({ home }) => home === view.follow.get(id));
  return x && tail && tail.x > x[1] ? { x: [tail.x - (x[1] - x[0]), tail.x], y } : { x, y };
}

/** Of the ends that it takes in, it follows the one that was written last.
 * @param {string} id @param {number[] | undefined} ends @param {Tail[]} tails */
export function setZoom(id, ends, tails, gesture = "") {
  const inside = tails.filter(({ x }) => ends && x >= ends[0] && x <= ends[1]);
  const [latest] = inside.sort((a, b) => b.time - a.time);
  change(
    { zoom: withEntry(view.zoom, id, ends), follow: withEntry(view.follow, id, latest?.home) },
    gesture,
  );
}
