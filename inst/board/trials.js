// The tab of trials: their table, their parallel coordinates, and the curves of those selected.

import { cardGrid } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { button, changeDetector, element, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log } from "board/log.js";
import { shownMetrics, trialMetrics } from "board/metrics.js";
import { parallelFigure } from "board/parallel.js";
import { darkScheme, pathOf, switchRuns } from "board/runs.js";
import { scalarCard } from "board/scalars.js";
import { change, changeEntry, redraw, view } from "board/state.js";
import { sessionTexts, trialsTable } from "board/trials-table.js";

const PAGE_ROWS = 100;

/** Its options are left alone unless they change, so that an update does not close it. @param {string} name @param {(value: string) => void} choose */
function menu(name, choose) {
  const node = element("select", { ariaLabel: name, onchange: () => choose(node.value) });
  const hasChanged = changeDetector();
  /** @param {string[]} names @param {string} [chosen] */
  function offer(names, chosen) {
    if (!hasChanged(names, chosen)) return;
    const prompt =
      chosen === undefined && element("option", { disabled: true, selected: true }, name);
    refill(
      node,
      prompt,
      names.map((value) => element("option", { value, selected: value === chosen }, value)),
    );
    node.hidden = names.length === 0;
  }
  return { node, offer };
}

/** @type {CardPlan} */
const parallelPlan = {
  id: "parallel",
  title: "Parallel coordinates",
  group: "",
  rank: 0,
  make: () =>
    chartCard({
      title: "Parallel coordinates",
      zoomId: () => "parallel",
      inputs: () => [
        log.version,
        view.metric,
        [...view.runs],
        [...view.brushes],
        [...view.highest],
      ],
      figure: async () => parallelFigure(shownMetrics(trialMetrics())[0]),
    }),
};

/** @param {string} tag @returns {CardPlan} */
const curvesPlan = (tag) => ({
  id: `trials:${tag}`,
  title: tag,
  group: "",
  rank: 0,
  make: () => scalarCard(tag, ({ run }) => run.trial !== null),
});

/** @returns {Panel} */
export function trialsPanel() {
  let most = PAGE_ROWS;
  const ranking = menu("Rank by", (metric) => change({ metric, sort: "", reverse: false }));
  const adding = menu("Add a metric", (name) => changeEntry("columns", name, true));
  const select = (/** @type {boolean} */ on) => () => switchRuns(log.trials.map(pathOf), on);
  const bar = element(
    "div",
    { className: "bar" },
    element("label", {}, "Rank by ", ranking.node),
    adding.node,
    element("span", {}, "Select ", button("all", select(true)), button("none", select(false))),
  );
  const holder = element("div", { id: "trials", tabIndex: 0, role: "region", ariaLabel: "Trials" });
  const more = button("", () => {
    most += PAGE_ROWS;
    redraw();
  });
  const charts = cardGrid();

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
        sessionTexts(),
        darkScheme.matches,
      )
    ) {
      refill(holder, trialsTable(shown, most));
    }
    more.hidden = log.trials.length <= most;
    more.textContent = `Showing ${formatCount(most)} of ${formatCount(log.trials.length)} trials. Show more`;
    const tags = new Set(shown.map(({ tag }) => tag));
    const [first, ...rest] = Array.from(tags, curvesPlan);
    charts.show([...(first ? [first] : []), parallelPlan, ...rest]);
  }
  return { node: element("div", {}, bar, holder, more, charts.node), update };
}
