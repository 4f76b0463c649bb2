// The body of a card that holds a chart, with its legend, notes and tools.

import { Chart } from "board/chart.js";
import { button, element, quiet, refill } from "board/dom.js";
import { savePicture, saveTable } from "board/download.js";
import { legendOf } from "board/legend.js";
import { view } from "board/state.js";
import { setZoom, zoomOf } from "board/zoom.js";

const ZOOM_HELP = "To move along, drag the x axis, or drag the chart with Shift.";

/**
 * @param {object} plan
 * @param {string} plan.title
 * @param {() => string} plan.zoomId Names its zoom in the view.
 * @param {() => Tail[]} [plan.tails] The ends that a zoom may follow.
 * @param {() => unknown} plan.inputs
 * @param {(zoom: Zoom) => Promise<Figure>} plan.figure
 * @param {Child} [plan.commands]
 * @param {Child} [plan.above]
 * @returns {CardBody}
 */
export function chartCard({ title, zoomId, tails = () => [], inputs, figure, commands, above }) {
  const chart = new Chart(title, (ends, gesture) => setZoom(zoomId(), ends, tails(), gesture));
  const [legend, notes] = [legendOf(), element("div")];
  /** @param {(title: string, figure: Figure) => unknown} save */
  const saving = (save) => async () => {
    try {
      if (chart.figure) await save(chart.figure.title ?? title, chart.figure);
    } catch (error) {
      notes.append(element("p", { className: "problem" }, `Not saved. ${error}`));
    }
  };
  const zoomOut = button("Zoom out", () => chart.zoom(undefined), {
    hidden: true,
    title: ZOOM_HELP,
  });
  return {
    node: element("div", {}, above, chart.node, element("figcaption", {}, legend.node, notes)),
    tools: zoomOut,
    commands: [
      commands,
      button("Save as PNG", saving(savePicture)),
      button("Save as CSV", saving(saveTable)),
    ],
    inputs: () => [inputs(), view.zoom.get(zoomId()), view.follow.get(zoomId()), view.hidden],
    async draw() {
      const zoom = zoomOf(zoomId(), tails);
      const drawn = await figure(zoom);
      if (drawn.tracks.every(({ x }) => x.length === 0)) {
        drawn.x.ticks = drawn.y.ticks = [];
        drawn.notes.unshift("The selected runs have nothing to draw here.");
      }
      // Each chart in a task of its own, so that the page answers between them.
      await new Promise((resolve) => setTimeout(resolve));
      chart.show(drawn, zoom);
      zoomOut.hidden = !view.zoom.has(zoomId());
      legend.show(drawn);
      refill(
        notes,
        drawn.notes.map((note) => quiet(note)),
      );
    },
    setAwake: (isAwake) => chart.setAwake(isAwake),
  };
}
