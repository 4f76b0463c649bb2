// How many cards go side by side, and how high their charts are, so that they use the window.

import { byId } from "board/dom.js";
import { clamp, total } from "board/numbers.js";
import { redraw } from "board/state.js";

/** In pixels: the least size of a chart, and what a card and a heading take beside it. */
const [LEAST_WIDTH, LEAST_HEIGHT, CARD_FRAME, HEADING] = [390, 240, 124, 44];
/** An image needs no axes. */
const LEAST_IMAGE_WIDTH = 260;
/** Width over height. */
const [BEST_SHAPE, TALLEST_SHAPE] = [1.7, 1];

const main = byId("main");
const measure = () => ({ width: main.offsetWidth, height: main.offsetHeight });
let room = measure();

new ResizeObserver(() => {
  room = measure();
  redraw();
}).observe(main, { box: "border-box" });

/** The layout whose charts are nearest to the best shape. @param {number[]} counts Of each group's cards. */
export function fitCards(counts, { fillsWindow = true, areImages = false } = {}) {
  const roomHeight = fillsWindow ? room.height : 0;
  const most = Math.max(1, Math.floor(room.width / (areImages ? LEAST_IMAGE_WIDTH : LEAST_WIDTH)));
  const bestShape = areImages ? TALLEST_SHAPE : BEST_SHAPE;
  const layouts = Array.from({ length: most }, (_, i) => {
    const columns = i + 1;
    const width = room.width / columns;
    const rows = total(counts, (count) => Math.ceil(count / columns));
    const share = (roomHeight - HEADING * counts.length) / rows - CARD_FRAME;
    const height = Math.round(clamp(share, LEAST_HEIGHT, width / TALLEST_SHAPE));
    const unused = Math.max(1, share / height);
    return {
      columns,
      height,
      misfit: Math.abs(Math.log(width / height / bestShape)) + Math.log(unused),
    };
  });
  const useful = layouts.slice(0, Math.max(1, ...counts));
  return useful.reduce((a, b) => (b.misfit < a.misfit ? b : a));
}
