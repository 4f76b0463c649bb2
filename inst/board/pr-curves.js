// The cards of precision-recall curves.

import { groupOf } from "board/cards.js";
import { chartCard } from "board/chart-card.js";
import { countOf, formatCount, formatNumber } from "board/format.js";
import { versionsOf } from "board/log.js";
import { groupBy, total } from "board/numbers.js";
import { unpackColumns } from "board/packing.js";
import { keyOf, selectedSeries } from "board/runs.js";
import { source } from "board/source.js";
import { view, zoomOf } from "board/state.js";
import { budgetNotes, slideAt, stepSlider } from "board/step-slider.js";

const MOST_RUNS = 30;
const NO_CURVE = { threshold: [], precision: [], recall: [] };

/** The last at or before a step. @param {Series} series @param {Numbers} steps @param {number} until */
async function load(series, steps, until) {
  const { step, nth } = slideAt(steps, steps.filter((other) => other <= until).length - 1);
  const { curve, problem, note } = await source.slide(series, step, nth);
  /** @type {Record<string, Numbers>} */
  const { threshold, precision, recall } = curve ? unpackColumns(curve) : NO_CURVE;
  const key = keyOf(series.run);
  /** @param {number} i */
  const numbers = (i) => [threshold[i], recall[i], precision[i]];
  return {
    key,
    step,
    x: recall,
    y: precision,
    /** @param {number} i */
    cells: (i) => [formatCount(step), ...numbers(i).map((x) => formatNumber(x, 4))],
    rows: Array.from(recall, (_, i) => [series.run.name, series.tag, step, ...numbers(i)]),
    notes: (problem ?? note) ? [`${key.label}: ${problem ?? note}`] : [],
  };
}

/** @param {string} id @param {string} tag */
function prCurveCard(id, tag) {
  const series = () => selectedSeries("pr_curve").filter((one) => one.tag === tag);
  const slider = stepSlider(id);

  /** @returns {Promise<Figure>} */
  async function figure() {
    const all = series();
    const shown = all.slice(0, MOST_RUNS);
    const steps = await Promise.all(shown.map(source.steps));
    const { step } = slider.offer(
      [...new Set(steps.flatMap((own) => [...own]))].sort((a, b) => a - b),
    );
    const curves = await Promise.all(shown.map((one, i) => load(one, steps[i], step)));
    const zoom = zoomOf(id);
    const header = ["run", "tag", "step", "threshold", "recall", "precision"];
    return {
      x: { name: "Recall", range: zoom.x ?? [-0.02, 1.02] },
      y: { name: "Precision", range: zoom.y ?? [-0.02, 1.03] },
      layers: curves.flatMap(({ key: { colour, dash }, x, y }) => [
        { shape: "line", colour, dash, x, y },
        { shape: "dot", colour, x: x.slice(-1), y: y.slice(-1) },
      ]),
      tracks: curves,
      header: ["Run", "Step", "Threshold", "Recall", "Precision"],
      pick: "point",
      legend: curves.map(({ key, step: own }) =>
        own === step ? key : { ...key, label: `${key.label} (step ${formatCount(own)})` },
      ),
      notes: [
        ...(all.length > shown.length
          ? [`The first ${shown.length} of ${countOf(all.length, "selected run")}.`]
          : []),
        ...curves.flatMap(({ notes }) => notes),
        ...budgetNotes(
          total(steps, (own) => own.length),
          total(shown, (one) => one.count),
        ),
      ],
      table: async () => ({ rows: [header, ...curves.flatMap(({ rows }) => rows)] }),
    };
  }
  const inputs = () => [
    versionsOf(series()),
    series().map(({ run }) => keyOf(run)),
    view.step.get(id),
  ];
  return chartCard({ title: tag, zoomId: () => id, inputs, figure, above: slider.node });
}

/** @returns {CardPlan[]} */
export const prCurveCards = () =>
  Array.from(groupBy(selectedSeries("pr_curve"), (one) => one.tag).keys(), (tag) => {
    const id = `pr_curve:${tag}`;
    return {
      id,
      title: tag,
      group: groupOf(tag),
      rank: groupOf(tag) ? 1 : 0,
      make: () => prCurveCard(id, tag),
    };
  });
