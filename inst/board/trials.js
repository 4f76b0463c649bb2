// The tab of trials: their table, that of their settings, and the charts of those selected.

import { cardGrid } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { theme } from "board/colours.js";
import { changeDetector, element, quiet, refill } from "board/dom.js";
import { isGrouped } from "board/grouping.js";
import { log } from "board/log.js";
import { rankingMetric, shownMetrics, trialMetrics } from "board/metrics.js";
import { pager } from "board/pager.js";
import { parallelFigure } from "board/parallel.js";
import { fitCards } from "board/room.js";
import { trialCurvesCard } from "board/scalars.js";
import { hyperparameterFigure, progressFigure } from "board/scores.js";
import { settingsCard } from "board/settings.js";
import { allChoices, view } from "board/state.js";
import { answerCount } from "board/trial-answers.js";
import { comparisonOf } from "board/trial-comparison.js";
import { trialMatcher } from "board/trial-filter.js";
import { trialsBar } from "board/trials-bar.js";
import { trialsTable } from "board/trials-table.js";

/** @param {string} id @param {string} title @param {() => CardBody} make @returns {CardPlan} */
const plan = (id, title, make) => ({ id, title, make });

/** A chart of what the table has. @param {string} id @param {string} title
 * @param {(metric: Metric, zoom: Zoom) => Figure} figure */
function overviewPlan(id, title, figure) {
  const inputs = () => [
    [log.version, view.metric, view.rank, view.group, view.over, view.log, view.inliers],
    [view.best, view.among, ...view.runs, ...view.ranges, ...view.highest],
  ];
  const draw = async (/** @type {Zoom} */ zoom) => figure(rankingMetric(), zoom);
  return plan(id, title, () => chartCard({ title, zoomId: () => id, inputs, figure: draw }));
}

/** The ranking metric's charts come first. @param {Metric[]} metrics */
function chartPlans(metrics) {
  const [first, ...rest] = Array.from(new Set(metrics.map(({ tag }) => tag)), (tag) =>
    plan(`trials:${tag}`, tag, () => trialCurvesCard(tag)),
  );
  const parallel = overviewPlan("parallel", "Parallel coordinates", parallelFigure);
  if (!first) return [parallel];
  const progress = overviewPlan("progress", "Best so far", progressFigure);
  const byHyperparameter = log.varied.map((name) =>
    overviewPlan(`hparam:${name}`, `Score by ${name}`, (metric, zoom) =>
      hyperparameterFigure(name, metric, zoom),
    ),
  );
  return [
    first,
    parallel,
    ...(log.trials.length > 1 ? [progress] : []),
    ...byHyperparameter,
    ...rest,
  ];
}

const settingsPlan = { ...plan("settings", "Settings", settingsCard), isWide: true };

/** @returns {Panel} */
export function trialsPanel() {
  const bar = trialsBar();
  const comparison = element("div", { id: "comparison" });
  const holder = element("div", {
    id: "trials",
    className: "ranking",
    tabIndex: 0,
    role: "region",
    ariaLabel: "Trials",
  });
  const more = pager("trials");
  const listing = element(
    "div",
    { className: "listing" },
    bar.selecting,
    comparison,
    holder,
    more.node,
  );
  const [settings, charts] = [cardGrid(), cardGrid()];
  const hasChanged = changeDetector();

  /** @param {Metric[]} metrics */
  function updateTable(metrics) {
    const listed = log.trials.filter(trialMatcher(view.where));
    const nothing = listed.length === 0 && quiet(`No trial matches "${view.where}".`);
    refill(holder, trialsTable(listed, metrics, more.most()), nothing);
    more.update(listed.length);
    const wasShut = !comparison.hasChildNodes();
    refill(comparison, comparisonOf(metrics));
    if (wasShut && comparison.hasChildNodes()) comparison.scrollIntoView({ block: "nearest" });
  }
  function update() {
    const metrics = shownMetrics(trialMetrics());
    if (hasChanged(log.version, allChoices(), more.most(), answerCount(), theme.isDark)) {
      bar.update(metrics);
      updateTable(metrics);
    }
    const plans = chartPlans(metrics);
    const fit = fitCards([plans.length], { fillsWindow: false });
    settings.show(isGrouped() && metrics.length > 0 ? [settingsPlan] : [], fit);
    charts.show(plans, fit);
  }
  return { node: element("div", {}, bar.node, settings.node, listing, charts.node), update };
}
