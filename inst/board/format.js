// Numbers and names as text.

import { groupBy } from "board/numbers.js";

/** Only decimals are rounded away, unless the number needs an exponent. @param {number} x */
export function formatNumber(x, digits = 5) {
  if (!Number.isFinite(x)) return String(x).replace("Infinity", "Inf");
  const isLong = Math.abs(x) >= 10 ** digits && Math.abs(x) < 1e7;
  const rounded = isLong ? Math.round(x) : Number(x.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

/** The fewest digits that give back what was stored, in 32 bits or in 64. @param {number} x */
export function formatExactly(x) {
  if (Number(x.toPrecision(12)) === x) return formatNumber(x, 12);
  for (let digits = 1; digits <= 9 && Math.fround(x) === x; digits++) {
    if (Math.fround(Number(x.toPrecision(digits))) === x) return formatNumber(x, digits);
  }
  return formatNumber(x, 17);
}

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} count */
export const formatCount = (count) => counts.format(count);

/** @param {number} count @param {string} noun */
export const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} step */
export function formatStep(step) {
  const power = Math.min(3, Math.floor(Math.log10(Math.abs(step) || 1) / 3));
  const isRound = Number(step.toPrecision(3)) === step;
  return isRound ? step / 1000 ** power + ["", "k", "M", "G"][power] : formatCount(step);
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  if (!Number.isFinite(seconds)) return "";
  if (seconds < 120) return `${formatNumber(seconds, 3)} s`;
  if (seconds < 7200) return `${formatNumber(seconds / 60, 3)} min`;
  return `${formatNumber(seconds / 3600, 3)} h`;
}

/** @param {Hyperparameter | undefined} value */
export const formatHyperparameter = (value, digits = 15) =>
  typeof value === "number" ? formatNumber(value, digits) : (value ?? "NA");

/** The fewest digits, from `least` on, that keep the values apart. @param {Hyperparameter[]} values */
export function digitsApart(values, least = 4) {
  const distinct = [...new Set(values)];
  let digits = least;
  const count = () => new Set(distinct.map((value) => formatHyperparameter(value, digits))).size;
  while (digits < 15 && count() < distinct.length) digits++;
  return digits;
}

/** The middle goes, as names differ most at their ends. @param {string} name @param {number} most */
export function shorten(name, most) {
  const head = Math.floor(most / 3);
  return name.length > most ? `${name.slice(0, head)}\u2026${name.slice(head + 1 - most)}` : name;
}

/**
 * As abridge() in R: long names lose their commonest words, but no number, and stay apart.
 * @param {string[]} names @param {number} most
 */
export function abridge(names, most) {
  const words = names.flatMap((name) => name.match(/[A-Za-z]{3,}/g) ?? []);
  const commonest = [...groupBy(words, (word) => word)].sort(([, a], [, b]) => b.length - a.length);
  const cuts = commonest.slice(0, 50).map(([word]) => {
    const pattern = new RegExp(`(^|[/,._ \u2026-])${word}[/,._ =\u2026-]`);
    return (/** @type {string} */ name) => name.replace(pattern, "\u2026");
  });
  return [...cuts, (/** @type {string} */ name) => shorten(name, most)].reduce((short, cut) => {
    const shorter = short.map((name) => (name.length > most ? cut(name) : name));
    return new Set(shorter).size === new Set(short).size ? shorter : short;
  }, names);
}

/** Whether all the words of a search fit, or all those of one of its parts between bars.
 * @param {string} search @param {(word: string) => boolean} fits */
export function passes(search, fits) {
  const parts = search.split("|").map((part) => part.match(/"[^"]*"|\S+/g) ?? []);
  const choices = parts.filter((words) => words.length > 0);
  return choices.length === 0 || choices.some((words) => words.every(fits));
}

/** A word in quotes must stand whole, so that "run1" is not in "run10". @param {string} text @param {string} word */
export function hasWord(text, word) {
  if (!/^".+"$/.test(word)) return text.toLowerCase().includes(word.toLowerCase());
  const literal = word.slice(1, -1).replace(/[^\w\s]/g, "\\$&");
  return new RegExp(`(^|[^a-z0-9])${literal}($|[^a-z0-9])`, "i").test(text);
}

/** @param {string} name @param {string} search */
export const matches = (name, search) =>
  search === "" || passes(search, (word) => hasWord(name, word));
