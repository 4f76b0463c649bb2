// The controls above the table of trials: what it lists, what it ranks by, and which are selected.

import { button, element, keyed, menu, refill } from "board/dom.js";
import { formatCount, formatNumber } from "board/format.js";
import { isGrouped, switchGrouping, ungrouped } from "board/grouping.js";
import { log } from "board/log.js";
import { trialMetrics } from "board/metrics.js";
import { groupBy } from "board/numbers.js";
import { ALL, pickTrials, switchRuns } from "board/selection.js";
import { change, changeEntry, view, withEntry } from "board/state.js";
import { compareButton } from "board/trial-comparison.js";

const BEST_FEW = [3, 5, 10];

/** A badge for each state, which counts its trials and lists only those. */
function stateCounts() {
  const byState = [...groupBy(log.trials, ({ state }) => state)].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  return byState.map(([state, { length }]) => {
    const filter = `state=${state}`;
    const isChosen = view.where === filter;
    const about = { className: `badge ${state}`, name: filter, ariaPressed: String(isChosen) };
    return button(
      `${formatCount(length)} ${state}`,
      () => change({ where: isChosen ? "" : filter }),
      about,
    );
  });
}

/** @param {string} name @param {Stretch} stretch */
function rangeWords(name, { from, to, words, hasNone }) {
  const ends = [
    typeof from === "number" && `from ${formatNumber(from, 3)}`,
    typeof to === "number" && `up to ${formatNumber(to, 3)}`,
  ].filter(Boolean);
  const parts = words ? [words].flat() : [ends.join(" ") || "any"];
  return `${name}: ${[...parts, ...(hasNone ? ["none"] : [])].join(", ")}`;
}

/** What the selected trials must be like. A click drops a condition. */
function conditions() {
  /** @param {string} words @param {() => void} drop */
  const chip = (words, drop) =>
    keyed(words, button(words, drop, { className: "condition", title: "Drop this condition" }));
  const ranges = Array.from(view.ranges, ([name, stretch]) =>
    chip(rangeWords(name, stretch ?? {}), () =>
      change({ ranges: withEntry(view.ranges, name, undefined) }),
    ),
  );
  return [view.among && chip(view.among, () => change({ among: "" })), ranges];
}

function selectors() {
  const among = view.where.trim();
  const all = among
    ? button("Listed", () => pickTrials({ among, best: 0, ranges: new Map() }), { name: "all" })
    : button("All", () => switchRuns(ALL, true), { name: "all" });
  const few = BEST_FEW.filter((count) => count < log.trials.length || count === view.best).map(
    (best) =>
      button(`Best ${best}`, () => pickTrials({ best, among, ...ungrouped() }), {
        name: `best:${best}`,
        ariaPressed: String(view.best === best),
      }),
  );
  const none = button("None", () => switchRuns(ALL, false), { name: "none" });
  return element(
    "span",
    { className: "segments", role: "group", ariaLabel: "Select" },
    all,
    none,
    few,
  );
}

export function trialsBar() {
  const ranking = menu("Rank by", (metric) => change({ metric, sort: "", reverse: false }));
  const adding = menu("Add a metric", (name) => changeEntry("columns", name, true));
  const grouping = button("Rank settings", switchGrouping, {
    title: "Average the trials that differ only in their seed or fold",
  });
  const [counts, selecting] = [
    element("span", { className: "bar states" }),
    element("div", { className: "bar" }),
  ];
  const rankLabel = element("label", {}, "Rank by ", ranking.node);
  const node = element(
    "div",
    { className: "bar ranker" },
    rankLabel,
    adding.node,
    grouping,
    counts,
  );
  /** @param {Metric[]} shown */
  function update(shown) {
    const all = trialMetrics();
    const names = (/** @type {Metric[]} */ metrics) => metrics.map(({ name }) => name);
    ranking.offer(names(all), shown[0]?.name);
    rankLabel.hidden = all.length === 0;
    adding.offer(names(all.filter((metric) => !shown.includes(metric))));
    grouping.hidden = !isGrouped() && log.varied.length === 0;
    grouping.ariaPressed = String(isGrouped());
    refill(counts, stateCounts());
    refill(selecting, "Select", keyed("select", selectors()), conditions(), compareButton());
  }
  return { node, selecting, update };
}
