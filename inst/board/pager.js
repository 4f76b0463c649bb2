// The button under a long table, which shows more of its rows.

import { button, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { redraw } from "board/state.js";

const PAGE_ROWS = 100;

/** @param {string} what The rows are. */
export function pager(what) {
  let most = PAGE_ROWS;
  function showMore() {
    most += PAGE_ROWS;
    redraw();
  }
  const node = button("", showMore, { className: "further", hidden: true });
  /** @param {number} count Of all the rows. */
  function update(count) {
    node.hidden = count <= most;
    refill(node, `Showing ${formatCount(most)} of ${formatCount(count)} ${what}. Show more`);
  }
  return { node, update, most: () => most };
}
