// A chart is named after its tag until another tag joins it: "train.loss" becomes "loss" when
// "valid.loss" arrives. The reader's choices go with it, and so do those of an older address.

import { log } from "board/log.js";
import { keep, view } from "board/state.js";

/** @param {string} tag */
const chartName = (tag) => log.chartOfTag.get(tag) ?? tag;

/** @param {string} id A card's, such as "scalar:train.loss". */
const cardId = (id) =>
  String(id).replace(/^(scalar:|trials:)(.*)$/s, (_, tab, tag) => tab + chartName(tag));

/** @param {string} id A zoom's: what is on the x axis, a colon, and the chart. */
function zoomId(id) {
  const axis = ["step", "time", ...view.x.values()].find((name) => `${id}`.startsWith(`${name}:`));
  return axis ? `${chartName(axis)}:${chartName(id.slice(axis.length + 1))}` : id;
}

/** @template T @param {Map<string, T>} map @param {(key: string) => string} rename @param {(value: T) => T} [revalue] */
const renamed = (map, rename, revalue = (value) => value) =>
  new Map(Array.from(map, ([key, value]) => [rename(key), revalue(value)]));

export function followChartNames() {
  if (log.chartOfTag.size === 0) return;
  keep({
    pinned: view.pinned.map(cardId),
    big: cardId(view.big),
    tags: renamed(view.tags, cardId, (tags) => [...new Set([tags].flat().map(chartName))]),
    x: renamed(view.x, cardId, chartName),
    zoom: renamed(view.zoom, zoomId),
    follow: renamed(view.follow, zoomId),
    highest: renamed(view.highest, chartName),
  });
}
