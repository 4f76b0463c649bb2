// The cards of precision-recall curves.

import { chartCard } from "board/chart-card.js";
import { keyOf } from "board/colours.js";
import { formatCount, formatNumber } from "board/format.js";
import { placeOf } from "board/gallery.js";
import { curveId, isHidden } from "board/legend.js";
import { versionsOf } from "board/log.js";
import { firstRunsNotes } from "board/notes.js";
import { groupBy, total } from "board/numbers.js";
import { unpackColumns } from "board/packing.js";
import { selectedSeries } from "board/selection.js";
import { holding } from "board/server.js";
import { source } from "board/source.js";
import { view } from "board/state.js";
import { allSteps, budgetNotes, ownSlide, stepSlider } from "board/step-slider.js";

const MOST_RUNS = 30;
const NO_CURVE = { threshold: [], precision: [], recall: [] };

/** @param {Series} series @param {number} step @param {Content} slide */
function readCurve(series, step, { curve, problem, note }) {
  /** @type {Record<string, Numbers>} */
  const { threshold, precision, recall } = curve ? unpackColumns(curve) : NO_CURVE;
  const key = { ...keyOf(series.run), id: curveId(series) };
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
  const [loadSteps, loadSlide] = [holding(source.steps), holding(source.slide)];

  /** @param {Zoom} zoom @returns {Promise<Figure>} */
  async function figure(zoom) {
    const all = series();
    const first = all.slice(0, MOST_RUNS);
    const steps = await Promise.all(first.map((one) => loadSteps(one)));
    const chosen = slider.offer(allSteps(steps));
    const loaded = await Promise.all(
      first.map(async (one, i) => {
        const { step, nth } = ownSlide(steps[i], chosen);
        return readCurve(one, step, await loadSlide(one, step, nth));
      }),
    );
    const curves = loaded.filter(({ key }) => !isHidden(key));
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
      legend: loaded.map(({ key, step: own }) =>
        own === chosen.step ? key : { ...key, label: `${key.label} (step ${formatCount(own)})` },
      ),
      notes: [
        ...firstRunsNotes(first.length, all.length),
        ...curves.flatMap(({ notes }) => notes),
        ...budgetNotes(
          total(steps, (own) => own.length),
          total(first, (one) => one.count),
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

/** @returns {GroupedPlan[]} */
export const prCurveCards = () =>
  Array.from(groupBy(selectedSeries("pr_curve"), (one) => one.tag).keys(), (tag) => {
    const id = `pr_curve:${tag}`;
    return {
      id,
      title: tag,
      ...placeOf(tag),
      make: () => prCurveCard(id, tag),
    };
  });
