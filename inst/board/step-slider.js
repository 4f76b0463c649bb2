// The slider of a card that shows one value at a time. At its end, it follows the latest.

import { element, refill } from "board/dom.js";
import { countOf, formatCount } from "board/format.js";
import { embedded } from "board/source.js";
import { changeEntry, view } from "board/state.js";

/** The step at a position, and how many values before it have that step too.
 * @param {Numbers} steps @param {number} at */
export function slideAt(steps, at) {
  const step = steps[Math.max(0, at)];
  return { step, nth: Math.max(0, at) - steps.indexOf(step) };
}

/** One number for the address, which rises with the position. @param {Numbers} steps @param {number} at */
function markOf(steps, at) {
  const { step, nth } = slideAt(steps, at);
  return step + nth / (nth + 1);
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
    changeEntry("step", id, at === steps.length - 1 ? undefined : markOf(steps, at), id);
  };
  /** Returns the slide to show. @param {Numbers} available */
  function offer(available) {
    steps = available;
    const mark = view.step.get(id) ?? Infinity;
    let at = Math.max(0, steps.filter((other) => other <= mark).length - 1);
    while (at > 0 && markOf(steps, at) > mark) at -= 1;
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
    changeEntry("step", id, markOf(steps, input.valueAsNumber), id);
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
