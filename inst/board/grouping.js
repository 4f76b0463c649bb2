// Which trials are averaged together: the settings of summarise_trials(), or the reader's own groups.

import { borrowedHues, keyOf, lineStyle } from "board/colours.js";
import { formatHyperparameter } from "board/format.js";
import { compareNames, log } from "board/log.js";
import { groupBy, remembered } from "board/numbers.js";
import { isOn, selectedRuns } from "board/selection.js";
import { change, toggled, view } from "board/state.js";

/** Until the reader chooses, a log with folds has its settings lead, as one fold means little. */
const isByDefault = () => view.rank === "" && view.group.length === 0;

const grouping = remembered(
  () => [log.trials, view.rank, view.group, view.over],
  () => {
    const isBySetting =
      view.rank === "settings" || (isByDefault() && log.trials.some(({ isFold }) => isFold));
    const own = isBySetting ? log.settingNames.filter((name) => !view.over.includes(name)) : [];
    const names = [...new Set([...own, ...view.group])].filter((name) =>
      log.hparams.includes(name),
    );
    const isAsInR = isBySetting && `${names}` === `${log.settingNames}`;
    return { isBySetting, names, isAsInR, isGrouped: isBySetting || names.length > 0 };
  },
);

export const isGrouped = () => grouping().isGrouped;
export const isGroupedAsInR = () => grouping().isAsInR;
export const chosenNames = () => grouping().names;

/** The choices that rank single trials. The best few go only with these: as the luckiest of their
 * settings, they would flatter the means. */
export const ungrouped = () => ({ rank: "trials", group: [], over: [] });

export const switchGrouping = () =>
  change(isGrouped() ? ungrouped() : { rank: "settings", group: [], over: [], best: 0 });

/** Averages by a hyperparameter, or no longer. @param {string} name */
export function switchName(name) {
  const { isBySetting } = grouping();
  const rank = isBySetting ? "settings" : "trials";
  if (isBySetting && log.settingNames.includes(name))
    change({ rank, best: 0, over: toggled(view.over, name) });
  else change({ rank, best: 0, group: toggled(view.group, name) });
}

/** Whether a chart shows means. One with nothing to average shows its runs. @param {() => Series[]} series */
export function isAveraged(series) {
  if (!isGrouped()) return false;
  const trials = log.trials.filter(({ hasRecord, isFold }) => (isByDefault() ? isFold : hasRecord));
  const names = new Set(trials.map(({ name }) => name));
  return series().some(({ run }) => names.has(run.trial ?? ""));
}

/** @param {Trial} trial */
function labelOf({ hparams, settingCode }) {
  const { names, isBySetting } = grouping();
  const parts = names.map(
    (name) => `${name}=${formatHyperparameter(hparams.get(name), log.digits.get(name))}`,
  );
  if (isBySetting && settingCode) parts.push(`code=${settingCode}`);
  return parts.join(", ") || "all trials";
}

/** @param {Trial} a @param {Trial} b */
function compareSettings(a, b) {
  for (const name of chosenNames()) {
    const [x, y] = [a, b].map(({ hparams }) => hparams.get(name) ?? NaN);
    const order =
      Number(Number.isNaN(x)) - Number(Number.isNaN(y)) ||
      (typeof x === "string" ? compareNames(x, String(y)) : x - Number(y));
    if (order) return order;
  }
  return 0;
}

/**
 * The groups, in the order of their values. They get their hues in the order of their first trials,
 * so that a new one takes none away.
 */
export const groups = remembered(
  () => [grouping(), selectedRuns()],
  () => {
    const trials = log.trials.filter(({ hasRecord }) => hasRecord).sort((a, b) => a.hue - b.hue);
    const byAge = groupBy(trials, (trial) => (isGroupedAsInR() ? trial.setting : labelOf(trial)));
    const all = Array.from(byAge.values(), (members, hue) => ({ members, hue }));
    const picked = all.filter(({ members }) => members.some(({ name }) => isOn(name)));
    const borrowed = borrowedHues(picked.map(({ hue }) => hue));
    return all
      .map(({ members, hue }) => ({
        members,
        label: labelOf(members[0]),
        hue: borrowed.get(hue) ?? hue,
      }))
      .sort((a, b) => compareSettings(a.members[0], b.members[0]));
  },
);

const groupHues = remembered(
  () => [groups()],
  () => new Map(groups().flatMap(({ members, hue }) => members.map(({ name }) => [name, hue]))),
);

/** A trial has the colour of its curves, or of the mean that they are in. @param {Trial} trial @returns {Key} */
export const trialKey = (trial) =>
  isGrouped()
    ? { label: trial.label, ...lineStyle({ hue: groupHues().get(trial.name) ?? -1 }) }
    : keyOf(trial);

/** As trialKey(), for a run. @param {Run} run @returns {Key} */
export function runKey(run) {
  const hue = isGrouped() ? groupHues().get(run.trial ?? "") : undefined;
  if (hue === undefined) return keyOf(run);
  return { label: run.label, ...lineStyle({ hue, phase: run.phase }) };
}

/** Changes when the means do, other than by their curves. */
export const groupedTrials = () =>
  groups().map(({ label, hue, members }) => [
    label,
    hue,
    members.map(({ name, state }) => state + isOn(name)),
  ]);
