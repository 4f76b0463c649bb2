// The colours and dashes of runs, and the colours that stand for values.

import { remembered } from "board/numbers.js";
import { selectedRuns } from "board/selection.js";
import { redraw } from "board/state.js";

// Read only as it changes: Chromium tells of no change that a script has already seen.
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
export const theme = { isDark: darkScheme.matches };
darkScheme.addEventListener("change", ({ matches }) => {
  theme.isDark = matches;
  redraw();
});

/** Hue, saturation and lightness. The first are near Okabe and Ito's, for colour-blind readers. */
const PALETTE = [
  [212, 80, 47],
  [24, 88, 50],
  [163, 80, 33],
  [326, 60, 55],
  [44, 90, 44],
  [265, 58, 58],
  [188, 75, 43],
  [355, 70, 43],
  [88, 55, 40],
  [220, 8, 45],
];
/** For training, validation and test. */
const DASHES = [undefined, [6, 3], [2, 3]];
/** What each shade adds to the lightness. */
const SHADES = [0, 20, -14, 10, -22, 27];
/** Steps of this many degrees never come back to a hue. */
const GOLDEN_ANGLE = 137.5;
/** With the palette's. No one could tell more apart, and lines of one colour are drawn together. */
const MOST_HUES = 48;

/** @param {number} number @param {number} lift What is added to its lightness. */
function colourOfHue(number, lift) {
  const beyond = [number * GOLDEN_ANGLE, 62, 40 + 9 * (number % 3)];
  const [hue, saturation, lightness] = PALETTE[number] ?? beyond;
  return `hsl(${Math.round(hue) % 360}, ${saturation}%, ${Math.min(85, lightness + lift)}%)`;
}

/** @param {{ hue: number, shade?: number, phase?: number }} style */
export function lineStyle({ hue, shade = 0, phase = 0 }) {
  if (hue < 0) return { colour: "#8888", dash: DASHES[phase] };
  const lift = (theme.isDark ? 12 : 0) + SHADES[shade % SHADES.length] + [0, 6, -8][phase];
  return { colour: colourOfHue(hue % MOST_HUES, lift), dash: DASHES[phase] };
}

/**
 * The server numbers hues as it first sees them, so that a run keeps its colour. But later ones
 * come round again, and those beyond the palette may look alike. So each of those that are picked
 * borrows a colour that is free, from the palette if that is enough.
 * @param {number[]} picked @returns {Map<number, number>}
 */
export function borrowedHues(picked) {
  const hues = [...new Set(picked)].filter((hue) => hue >= 0).sort((a, b) => a - b);
  const borrowed = new Map();
  if (hues.length > MOST_HUES) return borrowed;
  const count = hues.length > PALETTE.length ? MOST_HUES : PALETTE.length;
  const taken = new Set();
  for (const hue of hues) {
    let free = hue % count;
    while (taken.has(free)) free = (free + 1) % count;
    taken.add(free);
    borrowed.set(hue, free);
  }
  return borrowed;
}

/** Past the last shade, the directories of a trial go on in a hue that no training has.
 * @param {{ hue: number, shade?: number }} run */
const ownHue = ({ hue, shade = 0 }) =>
  hue < 0 ? hue : hue + 100003 * Math.floor(shade / SHADES.length);

const runHues = remembered(
  () => [selectedRuns()],
  () => borrowedHues(selectedRuns().map(ownHue)),
);

/** @param {{ hue: number, shade?: number }} run Or a trial. */
export const hueOf = (run) => runHues().get(ownHue(run)) ?? ownHue(run);

/** @param {Run | Trial} run @returns {Key} */
export function keyOf(run) {
  const { shade, phase } = /** @type {Partial<Run>} */ (run);
  return { label: run.label, ...lineStyle({ hue: hueOf(run), shade, phase }) };
}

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

const RAMP_STEPS = 25;

/** Colours for values from low to high. They stand out more and more from the card, in lightness
 * alone too. */
export const ramp = () =>
  Array.from({ length: RAMP_STEPS }, (_, i) => {
    const at = i / (RAMP_STEPS - 1);
    const [hue, saturation, lightness] = theme.isDark
      ? [240 - 80 * at, 36 + 30 * at, 30 + 44 * at]
      : [165 + 70 * at, 46 + 16 * at, 86 - 54 * at];
    return `hsl(${Math.round(hue)}, ${Math.round(saturation)}%, ${Math.round(lightness)}%)`;
  });

/** @param {string[]} colours @param {number} fraction From 0 to 1. */
export const colourAt = (colours, fraction) =>
  colours[Math.round((colours.length - 1) * (fraction || 0))];
