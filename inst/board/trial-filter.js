// Tests of what a trial is like: the filter of their table, and the ranges on the parallel axes.

import { formatHyperparameter, hasWord, passes } from "board/format.js";
import { log } from "board/log.js";
import { scoreOf, trialMetrics } from "board/metrics.js";
import { view } from "board/state.js";

/** @type {Record<string, (order: number) => boolean>} */
const RELATIONS = {
  "<=": (order) => order <= 0,
  ">=": (order) => order >= 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  ">": (order) => order > 0,
  "==": (order) => order === 0,
  "=": (order) => order === 0,
};
const RELATION = Object.keys(RELATIONS).join("|");

/** A trial's state, hyperparameter or score of this name. A bare tag such as "loss" means the metric
 * of that tag that best suits a leaderboard.
 * @param {Trial} trial @param {string} name @returns {Hyperparameter | undefined} */
function propertyOf(trial, name) {
  if (trial.hparams.has(name)) return trial.hparams.get(name);
  const metric =
    trial.metrics.get(name)?.[0].metric ?? trialMetrics().find(({ tag }) => tag === name);
  return name === "state" ? trial.state : metric && scoreOf(trial, metric);
}

/** A word such as "lr<0.1" compares. Any other is looked for. @param {Trial} trial @param {string} word */
function fitsWord(trial, word) {
  const [, name, relation, wanted] = word.match(`^(.+?)(${RELATION})["']?([^=]+?)["']?$`) ?? [];
  const value = name === undefined ? undefined : propertyOf(trial, name);
  if (value === undefined) {
    const states = [trial.state, trial.hasFailed && "failed"];
    const texts = [trial.name, ...states, trial.labels, trial.note, ...trial.hparams.values()];
    return hasWord(texts.filter((text) => typeof text === "string").join("\n"), word);
  }
  // What the table shows counts as the value, too.
  const isSame = formatHyperparameter(value, log.digits.get(name) ?? 5) === wanted;
  return RELATIONS[relation](isSame ? 0 : Number(value ?? NaN) - Number(wanted));
}

/** @param {string} filter @returns {(trial: Trial) => boolean} */
export function trialMatcher(filter) {
  const tight = filter.replace(new RegExp(`\\s*(${RELATION})\\s*`, "g"), "$1");
  return (trial) => passes(tight, (word) => fitsWord(trial, word));
}

/** @param {Hyperparameter | undefined} value @param {Stretch} stretch */
function isInStretch(value, stretch) {
  const { from, to, words, hasNone } = stretch ?? {};
  if (typeof value === "string") return [words].flat().includes(value);
  if (typeof value !== "number" || !Number.isFinite(value)) return Boolean(hasNone);
  return words === undefined && value >= (from ?? -Infinity) && value <= (to ?? Infinity);
}

/** @param {Trial} trial */
export const isInRanges = (trial) =>
  [...view.ranges].every(([name, stretch]) => isInStretch(propertyOf(trial, name), stretch));
