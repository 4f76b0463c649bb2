// Which runs are selected, and how each is drawn.

import { log } from "board/log.js";
import { change, view } from "board/state.js";

/** Above every run, even the logdir's own. */
const ALL = "";

/** @param {string} path */
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** @param {string} path @param {Map<string, boolean>} rules @returns {boolean} */
export const isOn = (path, rules = view.runs) =>
  rules.get(path) ?? (path === ALL || isOn(parentOf(path), rules));

/** Switches runs with all that is below them, now or later. @param {string[]} paths @param {boolean} on */
export function switchRuns(paths, on, rules = view.runs, brushes = new Map()) {
  const switched = new Set(paths);
  /** @param {string} path @returns {boolean} */
  const isWithin = (path) => switched.has(path) || (path !== ALL && isWithin(parentOf(path)));
  const runs = new Map([...rules].filter(([path]) => !isWithin(path)));
  for (const path of paths) if (isOn(path, runs) !== on) runs.set(path, on);
  change({ runs, brushes });
}

/** @param {string[]} paths @param {typeof view.brushes} [brushes] Those that chose them. */
export const selectOnly = (paths, brushes) =>
  switchRuns(paths, true, new Map([[ALL, false]]), brushes);

/** The path that switches a trial: the logdir's own holds every run. @param {{ name: string }} trial */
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
/** For training, validation and test. */
const DASHES = [undefined, [6, 3], [2, 3]];
/** What each shade adds to the lightness. */
const SHADES = [0, 20, -14, 10, -22, 27];

/** The server numbers hues and shades as it first sees them, so that a run keeps its colour.
 * @param {{ hue: number, shade?: number, phase?: number }} style */
export function lineStyle({ hue: number, shade = 0, phase = 0 }) {
  if (number < 0) return { colour: "#8888" };
  const beyond = [number * 137.5, 65, 34 + 11 * (number % 3)];
  const [hue, saturation, lightness] = PALETTE[number] ?? beyond;
  const lift = (darkScheme.matches ? 14 : 0) + SHADES[shade % SHADES.length] + [0, 12, -8][phase];
  const colour = `hsl(${Math.round(hue) % 360}, ${saturation}%, ${Math.min(85, lightness + lift)}%)`;
  return { colour, dash: DASHES[phase] };
}

/** @param {Run | Trial} run @returns {Key} */
export const keyOf = (run) => ({ label: run.label, ...lineStyle(run) });

/**
 * The keys of a chart of these tags. The tag "valid/loss" on the chart of "loss" is drawn as the run
 * "valid" would be, and with several tags each gets a hue of its own.
 * @param {string[]} tags @returns {Styler}
 */
export function chartStyler(tags) {
  return ({ label, hue, shade }, name, { tag, phase }) => {
    const isAlone = tags.length === 1;
    const isPrefixed = isAlone && name.endsWith(`/${tag}`);
    const rest = isPrefixed ? name.slice(0, -tag.length - 1) : isAlone && name === tag ? "" : name;
    return {
      label: [label, rest].filter(Boolean).join("/") || name,
      ...lineStyle({ hue: hue * tags.length + tags.indexOf(tag), shade, phase }),
    };
  };
}
