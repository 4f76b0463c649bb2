// What the reader has chosen. It is kept in the address, so that Reload, Back and a link work.

import { log } from "board/log.js";

const defaults = () => ({
  tab: "",
  filter: "",
  search: "",
  smoothing: 0,
  elapsed: false,
  log: false,
  inliers: false,
  bands: false,
  widest: false,
  big: "",
  metric: "",
  sort: "",
  reverse: false,
  /** @type {string[]} Hyperparameters. */
  group: [],
  /** @type {string[]} Cards. */
  pinned: [],
  /** @type {Map<string, string[]>} For a card of scalars, the tags that the reader has put on it. */
  tags: new Map(),
  /** @type {Map<string, string>} For a card of scalars, the tag on its x axis. */
  x: new Map(),
  /** @type {Map<string, boolean>} A run follows the nearest path above it that is here. */
  runs: new Map(),
  /** @type {Map<string, string[]>} For a parallel axis, the trials that a drag along it took in. */
  brushes: new Map(),
  /** @type {Map<string, boolean>} Groups and branches that were opened or folded. */
  open: new Map(),
  /** @type {Map<string, boolean>} Metrics that were added to the trials' table, or taken out. */
  columns: new Map(),
  /** @type {Map<string, boolean>} Whether the highest value of a tag is its best. */
  highest: new Map(),
  /** @type {Map<string, number[]>} For a card, its x range and then any y range. */
  zoom: new Map(),
  /** @type {Map<string, number>} For a card, its step if that is not the latest. */
  step: new Map(),
});

export const view = defaults();

/** @typedef {typeof view} View */
/** @typedef {"runs" | "open" | "columns" | "highest" | "tags" | "x" | "zoom" | "step"} MapName */

/** @type {(() => void)[]} */
const watchers = [];
let isDue = false;

/** @param {() => void} watcher */
export const watch = (watcher) => watchers.push(watcher);

/** Has the page brought up to date, once for all the calls of this moment. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const watcher of watchers) watcher();
  });
}

/** @param {unknown} value */
const encode = (value) => JSON.stringify(value instanceof Map ? [...value] : value);

function address() {
  const usual = new Map(Object.entries(defaults()));
  const parts = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    if (encode(value) !== encode(usual.get(name))) parts.set(name, encode(value));
  }
  return `#${parts}`;
}

/** What does not fit is ignored: anyone may have edited it. @param {string} text @param {unknown} usual */
function decode(text, usual) {
  try {
    const value = JSON.parse(text);
    if (usual instanceof Map) return new Map(value);
    const fits = typeof value === typeof usual && Array.isArray(value) === Array.isArray(usual);
    return fits ? value : usual;
  } catch {
    return usual;
  }
}

function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [name, usual] of Object.entries(defaults())) {
    const text = parts.get(name);
    Object.assign(view, { [name]: text === null ? usual : decode(text, usual) });
  }
  if (!(view.smoothing >= 0 && view.smoothing < 1)) view.smoothing = 0;
  redraw();
}

/** Safari throws after 100 changes of the address in 10 seconds, so a burst of them is slowed. */
const [BURST_WRITES, BURST_MILLISECONDS, SLOW_MILLISECONDS] = [20, 10000, 400];
/** @type {number[]} */
let writeTimes = [];
let writeTimer = 0;
let owesEntry = false;

function writeAddress() {
  clearTimeout(writeTimer);
  const now = performance.now();
  writeTimes = writeTimes.filter((time) => now - time < BURST_MILLISECONDS);
  const wait = writeTimes[writeTimes.length - 1] + SLOW_MILLISECONDS - now;
  if (writeTimes.length >= BURST_WRITES && wait > 0) {
    writeTimer = setTimeout(writeAddress, wait);
    return;
  }
  // A page that is set into a document has no address of its own.
  if (location.protocol !== "about:" && address() !== (location.hash || "#")) {
    history[owesEntry ? "pushState" : "replaceState"](null, "", address());
    writeTimes.push(now);
  }
  owesEntry = false;
}

let lastGesture = "";

/**
 * The changes of one `gesture`, such as typing or sliding, make one step for Back.
 * @param {Partial<View>} changes
 */
export function change(changes, gesture = "") {
  Object.assign(view, changes);
  owesEntry ||= gesture === "" || gesture !== lastGesture;
  lastGesture = gesture;
  writeAddress();
  redraw();
}

/** Makes a choice of what is on the screen, so that no update takes it away. @param {Partial<View>} shown */
export function keep(shown) {
  Object.assign(view, shown);
  writeAddress();
}

/** @type {Set<string>} */
const seenOpen = new Set();

/** What the reader has seen open stays open, however the log grows.
 * @param {string} id @param {boolean} isUsuallyOpen */
export function isUnfolded(id, isUsuallyOpen) {
  if (!isUsuallyOpen && !view.open.has(id) && seenOpen.has(id))
    keep({ open: new Map(view.open).set(id, true) });
  if (isUsuallyOpen && log.unread === 0) seenOpen.add(id);
  return view.open.get(id) ?? isUsuallyOpen;
}

/** `undefined` removes it. @param {MapName} name @param {string} key @param {unknown} value */
export function changeEntry(name, key, value, gesture = "") {
  const entries = new Map(/** @type {Map<string, unknown>} */ (view[name]));
  if (value === undefined) entries.delete(key);
  else entries.set(key, value);
  change({ [name]: entries }, gesture);
}

/** @param {string} id @returns {{ x: Range2 | null, y: Range2 | null }} */
export function zoomOf(id) {
  const ends = view.zoom.get(id);
  /** @param {number} at @returns {Range2 | null} */
  const range = (at) => {
    const [low, high] = Array.isArray(ends) ? ends.slice(at) : [];
    return Number.isFinite(low) && Number.isFinite(high) && low < high ? [low, high] : null;
  };
  return { x: range(0), y: range(2) };
}

addEventListener("popstate", () => {
  lastGesture = "";
  clearTimeout(writeTimer);
  readAddress();
});
readAddress();
