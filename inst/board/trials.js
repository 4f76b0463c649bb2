// The tab of trials: their table, that of their settings, and the charts of those selected.

import { cardGrid } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { button, changeDetector, element, menu, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { isGrouped } from "board/groups.js";
import { log } from "board/log.js";
import { rankingMetric, shownMetrics, trialMetrics } from "board/metrics.js";
import { parallelFigure } from "board/parallel.js";
import { darkScheme, pathOf, switchRuns } from "board/runs.js";
import { trialCurvesCard } from "board/scalars.js";
import { hyperparameterFigure, progressFigure } from "board/scores.js";
import { settingsCard } from "board/settings.js";
import { change, changeEntry, redraw, view, zoomOf } from "board/state.js";
import { compareButton, comparisonOf } from "board/trial-comparison.js";
import { answerCount, followOutputs } from "board/trial-details.js";
import { trialsTable } from "board/trials-table.js";

const PAGE_ROWS = 100;

/** @param {string} id @param {string} title @param {() => CardBody} make @returns {CardPlan} */
const plan = (id, title, make) => ({ id, title, group: "", rank: 0, make });

/** A chart of what the table has. @param {string} id @param {string} title
 * @param {(metric: Metric, zoom: ReturnType<typeof zoomOf>) => Figure} figure */
function overviewPlan(id, title, figure) {
  const inputs = () => [
    [log.version, view.metric, view.group, view.log, view.inliers],
    [...view.runs, ...view.brushes, ...view.highest],
  ];
  const draw = async () => figure(rankingMetric(), zoomOf(id));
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
  let most = PAGE_ROWS;
  const ranking = menu("Rank by", (metric) => change({ metric, sort: "", reverse: false }));
  const adding = menu("Add a metric", (name) => changeEntry("columns", name, true));
  const select = (/** @type {boolean} */ on) => () => switchRuns(log.trials.map(pathOf), on);
  const grouping = button("", () => change({ group: isGrouped() ? [] : log.settingNames }), {
    title: "Average the trials that differ only in their seed or fold",
  });
  const [comparing, comparison] = [element("span"), element("div", { id: "comparison" })];
  const bar = element(
    "div",
    { className: "bar" },
    element("label", {}, "Rank by ", ranking.node),
    adding.node,
    grouping,
    element("span", {}, "Select ", button("all", select(true)), button("none", select(false))),
    comparing,
  );
  const holder = element("div", {
    id: "trials",
    className: "ranking",
    tabIndex: 0,
    role: "region",
    ariaLabel: "Trials",
  });
  const more = button("", () => {
    most += PAGE_ROWS;
    redraw();
  });
  const [settings, charts] = [cardGrid(), cardGrid()];

  const hasChanged = changeDetector();

  function update() {
    const all = trialMetrics();
    const shown = shownMetrics(all);
    ranking.offer(
      all.map(({ name }) => name),
      shown[0]?.name,
    );
    adding.offer(all.filter((metric) => !shown.includes(metric)).map(({ name }) => name));
    if (
      hasChanged(
        log.version,
        Object.values(view).map((x) => (x instanceof Map ? [...x] : x)),
        most,
        answerCount(),
        darkScheme.matches,
      )
    ) {
      followOutputs(holder, () => refill(holder, trialsTable(shown, most)));
      refill(comparing, compareButton());
      refill(comparison, comparisonOf(shown));
    }
    more.hidden = log.trials.length <= most;
    refill(
      more,
      `Showing ${formatCount(most)} of ${formatCount(log.trials.length)} trials. Show more`,
    );
    grouping.hidden = !isGrouped() && log.settingNames.length === 0;
    refill(grouping, isGrouped() ? "Stop averaging" : "Rank settings");
    settings.show(isGrouped() && shown.length > 0 ? [settingsPlan] : []);
    charts.show(chartPlans(shown));
  }
  return {
    node: element("div", {}, bar, settings.node, holder, more, comparison, charts.node),
    update,
  };
}
