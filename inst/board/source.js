// The two sources of data: the content of a report, or the server of R/view-logdir.R.

import { liveCurveLoader, readCurves } from "board/curves.js";
import { byId } from "board/dom.js";
import { log } from "board/log.js";
import { total } from "board/numbers.js";
import { unpack } from "board/packing.js";
import { ask } from "board/server.js";

/** @type {Content} Null on the live page. */
export const embedded = JSON.parse(byId("content").textContent ?? "");

/** @returns {Source} */
function reportSource() {
  const curveOf = readCurves(embedded.curves);
  const isThinned = unpack(embedded.curves.curves.isWhole).includes(0);
  /** @param {Series} series */
  const stepsOf = (series) => unpack(embedded.media.series[series.id].steps);
  return {
    isLive: false,
    weights: isThinned ? [0, ...embedded.curves.weights] : null,
    curveLoader:
      () =>
      async (series, { smoothing = 0 }) =>
        series.map((one) => curveOf(one, smoothing)),
    histograms: async (series) => embedded.histograms[series.id],
    steps: async (series) => stepsOf(series),
    slide: async (series, step, nth) =>
      embedded.media.series[series.id].slides[stepsOf(series).indexOf(step) + nth],
    details: async (trial) =>
      embedded.details?.[log.trials.indexOf(trial)] ?? { leftOut: embedded.leftOut },
    comparison: async () => ({
      leftOut: "To compare their code, use the live board or compare_trials().",
    }),
  };
}

/** The server knows a trial by any of its runs. @param {Trial} trial */
const idOf = ({ name }) => log.runs.find((run) => run.trial === name)?.id ?? 0;

/** @returns {Source} */
const liveSource = () => ({
  isLive: true,
  weights: null,
  curveLoader: liveCurveLoader,
  histograms: (series) => ask("histograms", { series: series.id }),
  steps: async (series) => unpack(await ask("steps", { series: series.id })),
  slide: (series, step, nth) => ask("slide", { series: series.id, step, nth }),
  details: (trial) => ask("trial", { run: idOf(trial) }),
  comparison: (trials) => ask("compare", { runs: trials.map(idOf) }),
});

export const source = embedded ? reportSource() : liveSource();

const MOST_POINTS = 1e6;

/** How many points of each series to ask for to get them all, unless that is too many for a page.
 * @param {Series[]} series */
export const allPoints = (series) =>
  total(series, ({ count }) => count) <= MOST_POINTS
    ? Infinity
    : Math.max(20, Math.floor(MOST_POINTS / series.length));
