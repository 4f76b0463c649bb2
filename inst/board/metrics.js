// The metrics of the trials: which ranks them, and which the table shows.

import { compareNames } from "board/format.js";
import { log, rankOf } from "board/log.js";
import { view } from "board/state.js";

const MOST_USUAL = 6;

/** @typedef {{ name: string, example: Series }} Metric */

/** Those of held-out data first, then losses before scores before the rest. @returns {Metric[]} */
export function allMetrics() {
  const examples = new Map(log.trials.flatMap((trial) => [...trial.metrics]));
  /** @param {Metric} metric */
  const order = ({ name, example }) =>
    rankOf(example) > 1
      ? 2 + rankOf(example)
      : rankOf(example) + (/(^|[/_.])(val|test|eval)/i.test(name) ? 0 : 2);
  const metrics = Array.from(examples, ([name, example]) => ({ name, example }));
  return metrics.sort((a, b) => order(a) - order(b) || compareNames(a.name, b.name));
}

/** The first ranks the trials. @param {Metric[]} all */
export function shownMetrics(all) {
  const ranking = all.find(({ name }) => name === view.metric) ?? all[0];
  const main = all.filter(({ example }) => rankOf(example) <= 1);
  const usual = (
    main.length > 0 ? main : all.filter(({ example }) => example.role !== "layer")
  ).slice(0, MOST_USUAL);
  const others = all.filter(
    (metric) => metric !== ranking && (view.columns.get(metric.name) ?? usual.includes(metric)),
  );
  return ranking ? [ranking, ...others] : [];
}

/** The hyperparameters in which the trials differ. */
export const variedHyperparameters = () =>
  log.hparams.filter(
    (name) => new Set(log.trials.map((trial) => trial.hparams.get(name))).size > 1,
  );
