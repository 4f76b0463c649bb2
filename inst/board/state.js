// What the reader has chosen. It is kept in the address, so that Reload, Back and a link work.
//
// It holds each choice as it was meant, and never what that came to at the time: "the settings" and
// not their names, "the best five" and not those trials. So a choice stays right as the log grows.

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
  /** The filter of the table of trials. */
  where: "",
  /** Whether "settings" or "trials" are ranked. Until the reader says, it depends on the log. */
  rank: "",
  /** @type {string[]} Hyperparameters to average by, beside those of the settings. */
  group: [],
  /** @type {string[]} Hyperparameters of the settings to average over. */
  over: [],
  /** How many of the best trials are selected, if not 0. */
  best: 0,
  /** The filter that the selected trials must pass. */
  among: "",
  /** The layer's tag, or the training, that is marked on the big card. */
  mark: "",
  /** @type {string[]} Curves that were switched off in their legends. */
  hidden: [],
  /** @type {string[]} Cards. */
  pinned: [],
  /** @type {Map<string, string[]>} For a card of scalars, the tags that the reader has put on it. */
  tags: new Map(),
  /** @type {Map<string, string>} For a card of scalars, the tag on its x axis. */
  x: new Map(),
  /** @type {Map<string, boolean>} Rules that switch runs: see selection.js. */
  runs: new Map(),
  /** @type {Map<string, Stretch>} For a parallel axis, the values that selected trials must have. */
  ranges: new Map(),
  /** @type {Map<string, boolean>} Groups and branches that were opened or folded. */
  open: new Map(),
  /** @type {Map<string, boolean>} Metrics that were added to the trials' table, or taken out. */
  columns: new Map(),
  /** @type {Map<string, boolean>} Whether the highest value of a tag is its best. */
  highest: new Map(),
  /** @type {Map<string, number[]>} For a card, its x range and then any y range. */
  zoom: new Map(),
  /** @type {Map<string, string>} For a zoomed card, the training whose end it keeps in view. */
  follow: new Map(),
  /** @type {Map<string, number>} For a card, its step if that is not the latest. */
  step: new Map(),
});

export const view = defaults();

/** @typedef {typeof view} View */
/** @typedef {"open" | "columns" | "highest" | "tags" | "x" | "ranges" | "step"} MapName */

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

/** A copy with one entry changed. `undefined` removes it.
 * @template T @param {Map<string, T>} map @param {string} key @param {T | undefined} value */
export function withEntry(map, key, value) {
  const entries = new Map(map);
  if (value === undefined) entries.delete(key);
  else entries.set(key, value);
  return entries;
}

/** @param {MapName} name @param {string} key @param {unknown} value */
export function changeEntry(name, key, value, gesture = "") {
  const entries = /** @type {Map<string, unknown>} */ (view[name]);
  change({ [name]: withEntry(entries, key, value) }, gesture);
}

/** Adds the item to a list, or takes it out. @param {string[]} list @param {string} item */
export const toggled = (list, item) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

/** Changes when any choice does. */
export const allChoices = () => Object.values(view).map(encode);

addEventListener("popstate", () => {
  lastGesture = "";
  clearTimeout(writeTimer);
  readAddress();
});
readAddress();
