// Which runs are selected.
//
// The reader may pick trials by what they are like: by ranges on the parallel axes, by a filter, or
// as the best few. The rules of `view.runs` go over that. A rule switches a path with all that is
// below it, or with the key "path//filter", only the runs there that match. The latest rule counts.

import { matches } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { bestFirst, rankingMetric, scoreOf } from "board/metrics.js";
import { remembered } from "board/numbers.js";
import { change, view } from "board/state.js";
import { isInRanges, trialMatcher } from "board/trial-filter.js";

/** Above every run, even the logdir's own. */
export const ALL = "";

/** @param {string} path */
const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** @param {string} path @param {string} above */
const isWithin = (path, above) => above === ALL || `${path}/`.startsWith(`${above}/`);

/** The path that switches a trial: the logdir's own holds every run. @param {{ name: string }} trial */
export const pathOf = ({ name }) => (name === "." ? ALL : name);

const isPicking = () => view.best > 0 || view.among !== "" || view.ranges.size > 0;

/** For the path of each trial, whether it is picked. @returns {Map<string, boolean>} */
function pickedTrials() {
  if (!isPicking()) return new Map([[ALL, true]]);
  const metric = rankingMetric();
  const passing = log.trials.filter(trialMatcher(view.among)).filter(isInRanges);
  /** @param {Trial} trial */
  const score = (trial) => (metric && scoreOf(trial, metric)) ?? NaN;
  const scored = () => passing.filter((trial) => Number.isFinite(score(trial)));
  const picked = new Set(
    view.best > 0 && metric ? bestFirst(scored(), score, metric).slice(0, view.best) : passing,
  );
  return new Map(log.trials.map((trial) => [pathOf(trial), picked.has(trial)]));
}

/** @template T @param {Map<string, T>} entries @param {string} path @returns {T | undefined} */
const nearest = (entries, path) =>
  entries.get(path) ?? (path === ALL ? undefined : nearest(entries, parentOf(path)));

/** @param {string} key A rule's. */
function readKey(key) {
  const [path, ...filter] = String(key).split("//");
  return { path, filter: filter.join("//") };
}

const selection = remembered(
  () => [log.series, view.runs, view.ranges, view.best, view.among, view.metric, view.highest],
  () => {
    const picked = pickedTrials();
    const rules = Array.from(view.runs, ([key, on], age) => ({ ...readKey(key), on, age }));
    const plain = new Map(rules.filter(({ filter }) => !filter).map((rule) => [rule.path, rule]));
    const filtered = rules.filter(({ filter }) => filter).reverse();
    /** @param {string} name @returns {boolean} */
    function isOn(name) {
      const above = nearest(plain, name);
      const later = filtered.find(
        ({ path, filter, age }) =>
          age > (above?.age ?? -1) && isWithin(name, path) && matches(runLabel(name), filter),
      );
      return (later ?? above)?.on ?? nearest(picked, name) ?? false;
    }
    const runs = log.runs.filter(({ name }) => isOn(name));
    return { isOn, runs, selected: new Set(runs) };
  },
);

/** @param {string} name Of a run or a trial. */
export const isOn = (name) => selection().isOn(name);

export const selectedRuns = () => selection().runs;

/** @param {Run} run */
export const isSelected = (run) => selection().selected.has(run);

/** @param {string} kind */
export const selectedSeries = (kind) =>
  selectedRuns().flatMap((run) => run.series.filter((one) => one.kind === kind));

const noPicks = () => ({ best: 0, among: "", ranges: new Map() });

/** Switches the runs at or below a path that match the filter, now or later.
 * @param {string} path @param {boolean} on */
export function switchRuns(path, on, filter = "") {
  if (path === ALL && !filter)
    return change({ ...noPicks(), runs: new Map(on ? [] : [[ALL, on]]) });
  const key = filter ? `${path}//${filter}` : path;
  /** @param {string} other */
  const isOverruled = (other) => (filter ? other === key : isWithin(readKey(other).path, path));
  const runs = new Map([...view.runs].filter(([other]) => !isOverruled(other)));
  const isNeedless = on && runs.size === 0 && !isPicking();
  change({ runs: isNeedless ? runs : runs.set(key, on) });
}

/** @param {string} path */
export const selectOnly = (path) =>
  change({ ...noPicks(), runs: new Map([[ALL, false]]).set(path, true) });

/** Selects trials by what they are like. @param {Partial<typeof view>} picks */
export const pickTrials = (picks) => change({ runs: new Map(), ...picks });
