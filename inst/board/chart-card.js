// The body of a card that holds a chart, with its legend, notes and tools.

import { Chart } from "board/chart.js";
import { button, element, quiet, refill, swatch } from "board/dom.js";
import { savePicture, saveTable } from "board/download.js";
import { formatCount } from "board/format.js";
import { changeEntry, view } from "board/state.js";

const MOST_KEYS = 8;

/** @param {Key[]} keys */
function legend(keys) {
  const count = keys.length > MOST_KEYS ? MOST_KEYS / 2 : keys.length;
  const items = keys.slice(0, count).map((key) => element("span", {}, swatch(key), key.label));
  const rest = keys.length > count && `and ${formatCount(keys.length - count)} more`;
  return element("p", { className: "legend" }, items, rest);
}

/**
 * @param {object} plan
 * @param {string} plan.title
 * @param {() => string} plan.zoomId Names its zoom in the view.
 * @param {() => unknown} plan.inputs
 * @param {() => Promise<Figure>} plan.figure
 * @param {Child} [plan.tools]
 * @param {Child} [plan.above]
 * @returns {CardBody}
 */
export function chartCard({ title, zoomId, inputs, figure, tools, above }) {
  const chart = new Chart(title, (ends) => changeEntry("zoom", zoomId(), ends));
  const caption = element("figcaption");
  /** @param {(title: string, figure: Figure) => unknown} save */
  const saving = (save) => async () => {
    try {
      if (chart.shown) await save(chart.shown.figure.title ?? title, chart.shown.figure);
    } catch (error) {
      caption.append(element("p", { className: "problem" }, `Not saved. ${error}`));
    }
  };
  const zoomOut = button("Zoom out", () => chart.zoom(undefined), { hidden: true });
  return {
    node: element("div", {}, above, chart.node, caption),
    tools: [
      zoomOut,
      tools,
      button("PNG", saving(savePicture), { title: "Save as a picture" }),
      button("CSV", saving(saveTable), { title: "Save the data" }),
    ],
    inputs: () => [inputs(), view.zoom.get(zoomId())],
    async draw() {
      const drawn = await figure();
      if (drawn.tracks.every(({ x }) => x.length === 0)) {
        drawn.x.ticks = drawn.y.ticks = [];
        drawn.notes.unshift("The selected runs have nothing to draw here.");
      }
      // Each chart in a task of its own, so that the page answers between them.
      await new Promise((resolve) => setTimeout(resolve));
      chart.show(drawn);
      zoomOut.hidden = !view.zoom.has(zoomId());
      refill(
        caption,
        legend(drawn.legend),
        drawn.notes.map((note) => quiet(note)),
      );
    },
    setAwake: (isAwake) => chart.setAwake(isAwake),
  };
}
