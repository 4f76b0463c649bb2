// Which runs are selected, and how each is drawn.

import { log } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { change, view } from "board/state.js";

/** Above every run, even the logdir's own. */
const ALL = "";

/** @param {string} path */
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** @param {string} path @param {Map<string, boolean>} rules @returns {boolean} */
export const isOn = (path, rules = view.runs) =>
  rules.get(path) ?? (path === ALL || isOn(parentOf(path), rules));

/** Switches runs with all that is below them, now or later. @param {string[]} paths @param {boolean} on */
export function switchRuns(paths, on, rules = view.runs) {
  const switched = new Set(paths);
  /** @param {string} path @returns {boolean} */
  const isWithin = (path) => switched.has(path) || (path !== ALL && isWithin(parentOf(path)));
  const runs = new Map([...rules].filter(([path]) => !isWithin(path)));
  for (const path of paths) if (isOn(path, runs) !== on) runs.set(path, on);
  change({ runs });
}

/** @param {string[]} paths */
export const selectOnly = (paths) => switchRuns(paths, true, new Map([[ALL, false]]));

/** The path that switches a trial: the logdir's own holds every run. @param {Trial} trial */
export const pathOf = ({ name }) => (name === "." ? ALL : name);

/** @param {string} kind */
export const selectedSeries = (kind) =>
  log.runs.flatMap((run) => (isOn(run.name) ? run.series.filter((one) => one.kind === kind) : []));

// Colours

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** Hue, saturation and lightness. The first are near Okabe and Ito's, for colour-blind readers. */
const PALETTE = [
  [204, 90, 40],
  [24, 95, 46],
  [163, 90, 32],
  [324, 55, 55],
  [44, 95, 43],
  [265, 55, 55],
  [188, 75, 46],
  [355, 72, 42],
  [88, 55, 40],
  [220, 8, 45],
];
const DASHES = [undefined, [6, 3], [2, 3], [8, 3, 2, 3]];

/** @param {number} slot @param {number} variant Of those that are related. */
export function lineStyle(slot, variant = 0) {
  const beyond = [slot * 137.5, 65, 34 + 11 * (slot % 3)];
  const [hue, saturation, lightness] = PALETTE[slot] ?? beyond;
  const lift = (darkScheme.matches ? 14 : 0) + 10 * (variant % 2);
  const colour = `hsl(${Math.round(hue) % 360}, ${saturation}%, ${lightness + lift}%)`;
  return { colour, dash: DASHES[variant % DASHES.length] };
}

/** @type {Map<string, { colour: string, dash?: number[] }>} */
let styles = new Map();

/** A run keeps its colour, except that a few selected out of many get the palette's. */
export function assignColours() {
  /** @param {Run} run */
  const hasCurves = (run) =>
    run.series.some((one) => one.kind === "scalar" && one.metric.role !== "layer");
  const runs = [...log.runs].sort(
    (a, b) => Number(hasCurves(b)) - Number(hasCurves(a)) || a.id - b.id,
  );
  let families = [...groupBy(runs, (run) => run.family)];
  if (families.filter(([, members]) => members.some(hasCurves)).length <= 1) {
    families = runs.map((run) => [run.name, [run]]);
  }
  const selected = families.filter(([, members]) => members.some((run) => isOn(run.name)));
  if (families.length > PALETTE.length && selected.length <= PALETTE.length) families = selected;
  styles = new Map();
  const place = new Map(log.runs.map((run, i) => [run, i]));
  /** @param {Run} run */
  const placeOf = (run) => place.get(run) ?? 0;
  families.forEach(([name, members], slot) => {
    styles.set(name, lineStyle(slot));
    // Those below come first, so that "train" is a solid line in every family.
    const drawn = members
      .filter(hasCurves)
      .sort((a, b) => Number(a.name === name) - Number(b.name === name) || placeOf(a) - placeOf(b));
    for (const run of members)
      styles.set(run.name, lineStyle(slot, Math.max(0, drawn.indexOf(run))));
  });
}

/** @param {Run | Trial} run @returns {Key} */
export const keyOf = ({ name, label }) => ({ label, colour: "#8888", ...styles.get(name) });
