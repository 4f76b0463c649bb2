// The tab of what went wrong or is left out: a card for each finding. R finds and words them.

import { cardGrid } from "board/cards.js";
import { badge, breakable, button, element, quiet, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { groupOf } from "board/gallery.js";
import { heatMapCard, heatMapId } from "board/layers.js";
import { log, runLabel } from "board/log.js";
import { themeColour } from "board/paint.js";
import { fitCards } from "board/room.js";
import { scalarCard } from "board/scalars.js";
import { isSelected, pathOf, switchRuns } from "board/selection.js";
import { change, view } from "board/state.js";
import { openTrial } from "board/trial-panel.js";

/** For each kind of finding, the class and the word of its badge. @type {Record<string, [string, string]>} */
const BADGES = {
  failure: ["failure", "failure"],
  killed: ["killed", "killed"],
  training: ["doubt", "diagnosis"],
  values: ["failure", "values"],
  steps: ["doubt", "steps"],
  file: ["doubt", "file"],
};

/** In pixels: the words of a finding leave its chart less room. */
const CHART_HEIGHT = 220;

/** A finding's evidence changes as its training goes on. @param {Finding} finding */
const idOf = ({ kind, run, title, what, chartTag }) =>
  `problem:${kind}:${run}:${chartTag ? `${chartTag}:${title.replace(/\d+/g, "")}` : what}`;

/** @param {string | null} name */
const seriesOfRun = (name) => log.runs.find((run) => run.name === name)?.series ?? [];

/** @param {Finding} finding */
const chartedSeries = ({ chartRun, chartTag }) =>
  seriesOfRun(chartRun).find(({ tag, kind }) => tag === chartTag && kind === "scalar");

/** Opens its chart large on its own tab, and marks the layer or the training. @param {Series} series */
function showChart(series) {
  const isLayer = series.metric.role === "layer";
  const place = isLayer
    ? { tab: "layers", big: heatMapId(series), mark: series.tag }
    : { tab: "scalar", big: `scalar:${series.metric.tag}`, mark: series.run.home };
  change({ ...place, search: "" });
  if (!isSelected(series.run)) switchRuns(pathOf({ name: series.run.home }), true);
}

/** R's words have their code between backticks. @param {string} text */
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));

/** @param {Finding} finding */
function wordsOf(finding) {
  const { kind, run, what, hint } = finding;
  const series = chartedSeries(finding);
  const trial = log.trials.find(({ name }) => name === run);
  const actions = [
    series && button("Show the chart", () => showChart(series)),
    trial && button("Open the trial", () => openTrial(trial)),
  ];
  return [
    element(
      "p",
      { className: "bar" },
      badge(...BADGES[kind]),
      element("b", {}, breakable(runLabel(run))),
    ),
    kind === "failure"
      ? element("pre", { className: "what" }, what)
      : element("p", { className: "what" }, withCode(what)),
    hint && element("p", { className: "hint" }, withCode(hint)),
    element("p", { className: "bar" }, actions),
  ];
}

/** @param {Series} series @param {() => Finding} current @param {HTMLElement} words */
function chartOfFinding(series, current, words) {
  const { run, tag, metric } = series;
  if (metric.role === "layer") {
    const id = heatMapId(series);
    const rows = () => seriesOfRun(run.name).filter((one) => one.metric && heatMapId(one) === id);
    return heatMapCard(id, groupOf(tag), rows, () => tag, words);
  }
  return scalarCard({
    name: `${metric.tag} of ${run.home}`,
    title: () => metric.tag,
    recipe: () => ({ tags: [log.chartOfTag.get(metric.tag) ?? metric.tag] }),
    isWanted: ({ home }) => home === run.home,
    mayAverage: false,
    above: words,
    finish(figure) {
      const { step } = current();
      figure.y.name = metric.tag;
      if (step === null || view.elapsed) return;
      figure.layers.unshift({
        shape: "rule",
        colour: themeColour("bad"),
        dash: [4, 3],
        width: 1,
        x: [step],
        y: [],
      });
    },
  });
}

/** @param {Finding} first @returns {CardBody} */
function findingCard(first) {
  const current = () => log.findings.find((finding) => idOf(finding) === idOf(first)) ?? first;
  const words = element("div", { className: "finding" });
  const series = chartedSeries(first);
  const chart = series && chartOfFinding(series, current, words);
  return {
    node: words,
    ...chart,
    inputs: () => [current(), chart?.inputs()],
    async draw() {
      refill(words, wordsOf(current()));
      await chart?.draw();
    },
  };
}

/** @returns {Panel} */
export function problemsPanel() {
  const [charted, plain, rest] = [cardGrid(), cardGrid(), quiet()];
  /** @param {boolean} hasChart */
  const plans = (hasChart) =>
    log.findings
      .filter(({ chartTag }) => (chartTag !== null) === hasChart)
      .map((finding) => ({
        id: idOf(finding),
        title: finding.title,
        make: () => findingCard(finding),
      }));
  function update() {
    const { columns } = fitCards([log.findings.length], { fillsWindow: false });
    plain.show(plans(false), { columns, height: CHART_HEIGHT });
    charted.show(plans(true), { columns, height: CHART_HEIGHT });
    const unlisted = log.findingCount - log.findings.length;
    refill(rest, unlisted > 0 && `and ${formatCount(unlisted)} more`);
  }
  return { node: element("div", { id: "problems" }, plain.node, charted.node, rest), update };
}
