// What the page must work out for itself, as it depends on what the reader has chosen. Tests hold
// smooth() and inlierRange() to their namesakes in R.

/** @param {Numbers} values @param {number} weight @returns {Numbers} */
export function smooth(values, weight) {
  if (weight === 0) return values;
  let average = 0;
  let mass = 0;
  return Array.from(values, (value) => {
    if (!Number.isFinite(value)) return value;
    mass = mass * weight + 1;
    average += (value - average) / mass;
    return average;
  });
}

/** NaNs if there is none. @param {Numbers[]} arrays @returns {Range2} */
export function extent(arrays) {
  let low = Infinity;
  let high = -Infinity;
  for (const numbers of arrays) {
    for (const x of numbers) {
      if (x < low && x > -Infinity) low = x;
      if (x > high && x < Infinity) high = x;
    }
  }
  return low <= high ? [low, high] : [NaN, NaN];
}

/** @param {Numbers} values @returns {Range2} */
export function inlierRange(values) {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  if (sorted.length < 5) return extent([sorted]);
  const trimmed = Math.ceil(0.05 * sorted.length);
  const [low, high] = [sorted[trimmed], sorted[sorted.length - 1 - trimmed]];
  const reach = 1.5 * (high - low);
  return extent([sorted.filter((x) => x >= low - reach && x <= high + reach)]);
}

/** @param {Numbers} numbers @param {number} target */
export function indexOfNearest(numbers, target) {
  let nearest = 0;
  for (let i = 1; i < numbers.length; i++) {
    if (Math.abs(numbers[i] - target) < Math.abs(numbers[nearest] - target)) nearest = i;
  }
  return nearest;
}

/** @template T @param {T[]} items @param {(item: T) => number} sizeOf */
export const total = (items, sizeOf) => items.reduce((sum, item) => sum + sizeOf(item), 0);

/** @param {number} x @param {number} low @param {number} high */
export const clamp = (x, low, high) => Math.max(low, Math.min(high, x));

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Returns a function that works its value out again only when any of the `inputs` is another.
 * @template T @param {() => unknown[]} inputs @param {() => T} work @returns {() => T} */
export function remembered(inputs, work) {
  /** @type {{ inputs: unknown[], value: T } | undefined} */
  let last;
  return () => {
    const now = inputs();
    if (!last?.inputs.every((input, i) => input === now[i])) last = { inputs: now, value: work() };
    return /** @type {T} */ (last?.value);
  };
}
