// The page's table of kinds: a tab for each, in order. One that counts nothing is not offered.

import { gallery } from "board/cards.js";
import { histogramCards } from "board/histograms.js";
import { layerCards } from "board/layers.js";
import { log, titleOf } from "board/log.js";
import { showAudio, showImages, showText, slideCards } from "board/media.js";
import { prCurveCards } from "board/pr-curves.js";
import { countProblems, problemsPanel } from "board/problems.js";
import { scalarCards } from "board/scalars.js";
import { trialsPanel } from "board/trials.js";

/** @typedef {{ id: string, title: string, count(): number, panel: Panel }} Tab */

/** @param {(series: Series) => boolean} isCounted */
const countTags = (isCounted) => new Set(log.series.filter(isCounted).map(titleOf)).size;

/** @param {string} id The kind's name in R. @param {string} title @param {() => CardPlan[]} cards @returns {Tab} */
const kind = (id, title, cards) => ({
  id,
  title,
  count: () => countTags((series) => series.kind === id),
  panel: gallery(id, cards),
});

/** @type {Tab[]} */
export const TABS = [
  kind("scalar", "Scalars", scalarCards),
  { id: "trials", title: "Trials", count: () => log.trials.length, panel: trialsPanel() },
  {
    ...kind("layers", "Layers", layerCards),
    count: () => countTags((series) => series.kind === "scalar" && series.metric.role === "layer"),
  },
  kind("histogram", "Histograms", histogramCards),
  kind("pr_curve", "PR curves", prCurveCards),
  kind("image", "Images", () => slideCards("image", showImages)),
  kind("audio", "Audio", () => slideCards("audio", showAudio)),
  kind("text", "Text", () => slideCards("text", showText)),
  { id: "problems", title: "Problems", count: countProblems, panel: problemsPanel() },
];

/** The tags of kinds that have no tab. */
export const unshownTags = () => [
  ...new Set(
    log.series
      .filter((one) => one.kind !== "layout" && !TABS.some(({ id }) => id === one.kind))
      .map(({ tag }) => tag),
  ),
];
