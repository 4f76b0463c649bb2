// The table that ranks settings. Tests hold it to summarise_trials().

import { chartStyler } from "board/colours.js";
import { badge, element, keyed, quiet, refill, swatch } from "board/dom.js";
import { formatCount, formatExactly, formatNumber } from "board/format.js";
import { groupedTrials } from "board/grouping.js";
import { bestMean, inSettings, longestOf, meanLines } from "board/groups.js";
import { log, versionsOf } from "board/log.js";
import { bestFirst, ENDS, goalOf, rankingMetric } from "board/metrics.js";
import { pager } from "board/pager.js";
import { selectedSeries } from "board/selection.js";
import { allPoints, source } from "board/source.js";
import { view } from "board/state.js";
import { tQuantile } from "board/t-quantile.js";
import { trialMatcher } from "board/trial-filter.js";

const HEADER = ["setting", "mean", "sd", "95% from", "to", "at step", "n", "failed", "unfinished"];

/** @param {ReturnType<typeof meanLines>[number]} line */
function scoreSetting(line) {
  const { mean = NaN, sd = NaN, step = NaN, n = 0, effectiveN = 0 } = bestMean(line) ?? {};
  const reach = effectiveN >= 2 ? (tQuantile(effectiveN - 1) * sd) / Math.sqrt(effectiveN) : NaN;
  const values = [mean, sd, mean - reach, mean + reach];
  return { line, mean, values, counts: [step, n, line.failed + line.blank, line.unfinished] };
}

/** @param {ReturnType<typeof scoreSetting>} score */
function settingRow({ line, values, counts }) {
  /** @param {(x: number) => string} format */
  const cell = (format) => (/** @type {number} */ x) =>
    Number.isNaN(x) ? element("td") : element("td", { title: formatExactly(x) }, format(x));
  const name = element(
    "th",
    { scope: "row" },
    swatch({ ...line.key, dash: undefined }),
    line.setting,
    line.codeDiffers && badge("doubt", "code differs"),
  );
  const cells = [values.map(cell(formatNumber)), counts.map(cell(formatCount))];
  return keyed(line.key.id ?? "", element("tr", {}, name, cells));
}

/** @returns {CardBody} */
export function settingsCard() {
  const [body, caption] = [element("tbody"), element("figcaption")];
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      HEADER.map((name) => element("th", {}, name)),
    ),
  );
  const more = pager("settings");
  const holder = element(
    "div",
    { id: "settings", className: "ranking", tabIndex: 0 },
    element("table", {}, head, body),
    more.node,
  );
  const load = source.curveLoader();
  const series = (metric = rankingMetric()) =>
    inSettings(selectedSeries("scalar").filter((one) => one.metric === metric));

  async function draw() {
    const [metric, all] = [rankingMetric(), series()];
    const most = allPoints(all);
    const thinning = most < Infinity && { align: longestOf(all), best: String(log.version) };
    const curves = await load(all, { most, ...thinning });
    const isListed = trialMatcher(view.where);
    const scores = meanLines(curves, [metric], chartStyler([metric.tag]))
      .filter(({ trials }) => trials.some(isListed))
      .map(scoreSetting);
    /** @param {(typeof scores)[number]} score */
    const tier = ({ mean, line }) => (Number.isFinite(mean) ? Number(line.lacksFolds) : 2);
    const ranked = bestFirst(scores, ({ mean }) => mean, metric).sort((a, b) => tier(a) - tier(b));
    refill(body, ranked.slice(0, more.most()).map(settingRow));
    more.update(ranked.length);
    const end = ENDS[goalOf(metric)];
    refill(
      caption,
      quiet(
        `Each setting is scored at the step where the mean ${metric.name} of its selected trials is ${end}.`,
      ),
      scores.some(({ line }) => line.lacksFolds) &&
        quiet("Settings that have not been tried on all their folds come last."),
      scores.some(({ line }) => !line.hasBestStep) &&
        quiet(
          "The curves are thinned, so a better step may be missing. summarise_trials() has them all.",
        ),
    );
  }
  return {
    node: element("div", {}, holder, caption),
    inputs: () => [
      versionsOf(series()),
      groupedTrials(),
      rankingMetric(),
      goalOf(rankingMetric()),
      more.most(),
      view.where && [view.where, log.version],
    ],
    draw,
  };
}
