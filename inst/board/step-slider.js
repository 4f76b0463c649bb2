// The slider of a card that shows one step at a time. At its end, it follows the latest.

import { element } from "board/dom.js";
import { countOf, formatCount } from "board/format.js";
import { embedded } from "board/source.js";
import { changeEntry, view } from "board/state.js";

/** The last that is not after `step`, or else the first. @param {Numbers} steps @param {number} step */
export const stepAt = (steps, step) => steps.filter((other) => other <= step).at(-1) ?? steps[0];

/** @param {string} id */
export function stepSlider(id) {
  /** @type {Numbers} */
  let steps = [];
  const input = element("input", { type: "range", min: "0", ariaLabel: "Step" });
  const output = element("output");
  input.oninput = () => {
    const at = input.valueAsNumber;
    changeEntry("step", id, at === steps.length - 1 ? undefined : steps[at], id);
  };
  /** Returns the step to show. @param {Numbers} available */
  function offer(available) {
    steps = available;
    const step = stepAt(steps, view.step.get(id) ?? Infinity);
    input.max = String(steps.length - 1);
    input.value = String(steps.indexOf(step));
    input.hidden = steps.length < 2;
    input.ariaValueText = output.value = `step ${formatCount(step)}`;
    return step;
  }
  return { node: element("div", { className: "steps" }, output, input), offer };
}

/** @param {number} held @param {number} logged */
export function budgetNotes(held, logged) {
  if (!embedded || held >= logged) return [];
  const budget = `${embedded.media.budget / 1e6} MB`;
  return [`This file holds ${held} of ${countOf(logged, "step")}, to keep its media to ${budget}.`];
}
