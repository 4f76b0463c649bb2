// qt(0.975, df), for the 95% interval of a mean. With weights, `df` need not be whole.

/** The quantile is between these for any `df` from 1 on. */
const [LEAST, MOST] = [1.9, 13];
const HALVINGS = 40;

/** The series of the incomplete beta function, without the factor that both its tails share.
 * @param {number} x @param {number} a @param {number} b */
function betaSeries(x, a, b) {
  let sum = 0;
  for (let term = 1 / a, i = 0; sum + term > sum; i++) {
    sum += term;
    term *= (x * (a + b + i)) / (a + 1 + i);
  }
  return sum;
}

/** The share of the distribution that is between -t and t. @param {number} t @param {number} df */
function shareWithin(t, df) {
  const x = t ** 2 / (df + t ** 2);
  const [inside, outside] = [betaSeries(x, 0.5, df / 2), betaSeries(1 - x, df / 2, 0.5)];
  return inside / (inside + outside);
}

/** @type {Map<number, number>} */
const known = new Map();

/** @param {number} df */
export function tQuantile(df) {
  let [low, high] = [known.get(df) ?? LEAST, known.get(df) ?? MOST];
  for (let i = 0; i < HALVINGS && low < high; i++) {
    const middle = (low + high) / 2;
    if (shareWithin(middle, df) < 0.95) low = middle;
    else high = middle;
  }
  known.set(df, low);
  return low;
}
