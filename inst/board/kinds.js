// The page's table of kinds: a tab for each, in order. One that counts nothing is not offered.

import { gallery, groupOf } from "board/gallery.js";
import { histogramCards } from "board/histograms.js";
import { layerCards } from "board/layers.js";
import { log, titleOf } from "board/log.js";
import { showAudio, showImages, showText, slideCards } from "board/media.js";
import { remembered } from "board/numbers.js";
import { prCurveCards } from "board/pr-curves.js";
import { problemsPanel } from "board/problems.js";
import { scalarCards } from "board/scalars.js";
import { trialsPanel } from "board/trials.js";

/** @typedef {{ id: string, title: string, count(): number, panel: Panel }} Tab */

/** Counts the titles of cards. @param {(series: Series) => boolean} isCounted @param {(series: Series) => string} title */
const tagCounter = (isCounted, title = titleOf) =>
  remembered(
    () => [log.series],
    () => new Set(log.series.filter(isCounted).map(title)).size,
  );

/** @param {string} id The kind's name in R. @param {string} title @param {() => GroupedPlan[]} cards @returns {Tab} */
const kind = (id, title, cards) => ({
  id,
  title,
  count: tagCounter((series) => series.kind === id),
  panel: gallery(id, cards),
});

/** @type {Tab[]} */
export const TABS = [
  kind("scalar", "Scalars", scalarCards),
  { id: "trials", title: "Trials", count: () => log.trials.length, panel: trialsPanel() },
  {
    ...kind("layers", "Layers", layerCards),
    count: tagCounter(
      (series) => series.kind === "scalar" && series.metric.role === "layer",
      ({ tag }) => groupOf(tag),
    ),
  },
  kind("histogram", "Histograms", histogramCards),
  kind("pr_curve", "PR curves", prCurveCards),
  kind("image", "Images", () => slideCards("image", showImages)),
  kind("audio", "Audio", () => slideCards("audio", showAudio)),
  kind("text", "Text", () => slideCards("text", showText)),
  { id: "problems", title: "Problems", count: () => log.findingCount, panel: problemsPanel() },
];
