// The slider of a card that shows one value at a time. At its end, it follows the latest.

import { element, refill } from "board/dom.js";
import { countOf, formatCount } from "board/format.js";
import { groupBy } from "board/numbers.js";
import { embedded } from "board/source.js";
import { changeEntry, view } from "board/state.js";

/** The step at a position, and how many values before it have that step too.
 * @param {Numbers} steps @param {number} at */
function slideAt(steps, at) {
  const step = steps[at];
  return { step, nth: at - steps.indexOf(step) };
}

/** One number for the address, which rises with the position. @param {{ step: number, nth: number }} slide */
const markOf = ({ step, nth }) => step + nth / (nth + 1);

/** The position of the last slide up to a mark, or else of the first. @param {Numbers} steps @param {number} mark */
function positionOf(steps, mark) {
  let at = Math.max(0, steps.filter((other) => other <= mark).length - 1);
  while (at > 0 && markOf(slideAt(steps, at)) > mark) at -= 1;
  return at;
}

/** What a run with these steps shows when the slider is at a slide of all the runs.
 * @param {Numbers} steps @param {{ step: number, nth: number }} slide */
export const ownSlide = (steps, slide) => slideAt(steps, positionOf(steps, markOf(slide)));

/** The steps of several runs, each as often as any one run has it. @param {Numbers[]} runs */
export function allSteps(runs) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const steps of runs) {
    for (const [step, { length }] of groupBy(steps, (step) => step))
      counts.set(step, Math.max(length, counts.get(step) ?? 0));
  }
  return [...counts].sort(([a], [b]) => a - b).flatMap(([step, count]) => Array(count).fill(step));
}

/** @param {string} id */
export function stepSlider(id) {
  /** @type {Numbers} */
  let steps = [];
  const input = element("input", { type: "range", min: "0", ariaLabel: "Step" });
  const output = element("output");
  let isHeld = false;
  input.oninput = () => {
    isHeld = false;
    const at = input.valueAsNumber;
    changeEntry("step", id, at === steps.length - 1 ? undefined : markOf(slideAt(steps, at)), id);
  };
  /** Returns the slide to show. @param {Numbers} available */
  function offer(available) {
    steps = available;
    const at = positionOf(steps, view.step.get(id) ?? Infinity);
    const { step, nth } = slideAt(steps, at);
    const count = steps.lastIndexOf(step) - steps.indexOf(step) + 1;
    input.max = String(steps.length - 1);
    input.value = String(at);
    input.hidden = steps.length < 2;
    const which = count > 1 ? ` (${formatCount(nth + 1)} of ${formatCount(count)})` : "";
    input.ariaValueText = `step ${formatCount(step)}${which}`;
    refill(output, input.ariaValueText);
    return { step, nth };
  }
  /** Stops following the latest, until `letGo()`. */
  function hold() {
    if (view.step.has(id)) return;
    isHeld = true;
    changeEntry("step", id, markOf(slideAt(steps, input.valueAsNumber)), id);
  }
  function letGo() {
    if (isHeld) changeEntry("step", id, undefined, id);
    isHeld = false;
  }
  return { node: element("div", { className: "steps" }, output, input), offer, hold, letGo };
}

/** @param {number} held @param {number} logged */
export function budgetNotes(held, logged) {
  if (!embedded || held >= logged) return [];
  const budget = `${embedded.media.budget / 1e6} MB`;
  return [
    `This report holds ${held} of ${countOf(logged, "step")}, to stay within ${budget} of media.`,
  ];
}
