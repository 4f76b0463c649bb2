// Axes: their ranges, their ticks, and where a value lies on one.

import { formatNumber, formatStep } from "board/format.js";
import { clamp } from "board/numbers.js";

/** Halved, so that no difference overflows. @param {number} value @param {boolean} [isLog] */
const toLinear = (value, isLog) => (isLog ? Math.log10(value) : value / 2);

/** @param {number} position @param {boolean} [isLog] */
const fromLinear = (position, isLog) =>
  clamp(isLog ? 10 ** position : position * 2, -Number.MAX_VALUE, Number.MAX_VALUE);

/** From 0 at the axis' start to 1 at its end. @param {Axis} axis */
export function fractionOn({ range, isLog }) {
  const [low, high] = range.map((end) => toLinear(end, isLog));
  /** @param {number} value */
  return (value) => (toLinear(value, isLog) - low) / (high - low);
}

/** @param {Axis} axis @param {number} fraction */
export function valueAt({ range, isLog }, fraction) {
  const [low, high] = range.map((end) => toLinear(end, isLog));
  return fromLinear(low + fraction * (high - low), isLog);
}

/** Whether the values are spread more evenly over a log axis than a linear one. @param {number[]} values */
export function suitsLogAxis(values) {
  const sorted = [...new Set(values)].filter(Number.isFinite).sort((a, b) => a - b);
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  if (!(low > 0 && high >= 10 * low)) return false;
  /** @param {boolean} isLog */
  function unevenness(isLog) {
    const fraction = fractionOn({ range: [low, high], isLog });
    return sorted.reduce((sum, x, i) => sum + Math.abs(fraction(x) - i / (sorted.length - 1)), 0);
  }
  return unevenness(true) < unevenness(false);
}

/** With a margin, and never empty. @param {Range2} range @returns {Range2} */
export function padded(range, margin = 0.05, isLog = false) {
  if (Number.isNaN(range[0])) return isLog ? [0.1, 1] : [0, 1];
  const [low, high] = range.map((end) => toLinear(end, isLog));
  const size = Math.max(Math.abs(low), Math.abs(high));
  const isFlat = high - low <= 1e-15 * size;
  const room = isFlat ? (isLog ? 0.3 : 0.1 * size || 0.5) : margin * (high - low);
  return [fromLinear(low - room, isLog), fromLinear(high + room, isLog)];
}

/** @param {number} first @param {number} last */
const sequence = (first, last) =>
  Array.from({ length: clamp(last - first + 1, 0, 700) || 0 }, (_, i) => first + i);

/** @param {Range2} range @param {number} most @param {number} leastGap */
function evenTicks([low, high], most, leastGap) {
  const least = Math.max(leastGap, high / most - low / most);
  const unit = 10 ** Math.floor(Math.log10(least));
  const gap = unit * ([1, 2, 5].find((multiple) => multiple * unit >= least) ?? 10);
  return sequence(Math.ceil(low / gap), Math.floor(high / gap)).map((i) => i * gap);
}

/** @param {Range2} range @param {number} most */
function logTicks([low, high], most) {
  const decades = Math.log10(high) - Math.log10(low);
  if (decades < 0.7) return evenTicks([low, high], most, 0);
  const digits = decades < most / 3 ? [1, 2, 5] : decades < most / 2 ? [1, 3] : [1];
  return sequence(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)))
    .filter((power) => power % Math.ceil(decades / most) === 0)
    .flatMap((power) => digits.map((digit) => digit * 10 ** power));
}

/** Each is `at` a fraction of the axis. @param {Axis} axis @param {number} most */
export function ticksOf(axis, most) {
  const { range, isLog, isWhole, unit = 1 } = axis;
  const values = isLog
    ? logTicks(range, most)
    : evenTicks([range[0] / unit, range[1] / unit], most, isWhole ? 1 : 0);
  /** @param {number} x */
  const tick = (x) => ({ at: x * unit, label: isWhole ? formatStep(x) : formatNumber(x, 12) });
  const fraction = fractionOn(axis);
  return (axis.ticks ?? values.map(tick))
    .map(({ at, label }) => ({ at: fraction(at), label }))
    .filter(({ at }) => at >= 0 && at <= 1);
}
