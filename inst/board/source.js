// The two sources of data: the content of a report, or the server of R/view-logdir.R.

import { byId } from "board/dom.js";
import { log } from "board/log.js";
import { smooth, total } from "board/numbers.js";
import { unpack, unpackRows } from "board/packing.js";

/** @type {Content} Null on the live page. */
export const embedded = JSON.parse(byId("content").textContent ?? "");

/**
 * Returns a function that gives the curve of a series, out of those of R/board-content.R.
 * @param {Content} content
 */
function readCurves(content) {
  const [step, value, elapsed, means] = ["step", "value", "elapsed", "means"].map((name) =>
    unpack(content[name]),
  );
  const shifts = content.shifts.map(unpack);
  const sets = content.shared.map(unpack);
  const places = new Map();
  let start = 0;
  let shiftStart = 0;
  let meansStart = 0;
  for (const row of unpackRows(content.curves)) {
    places.set(row.series, { ...row, start, shiftStart, meansStart });
    if (row.hasMeans) meansStart += row.kept;
    start += row.kept;
    if (!row.isWhole) shiftStart += row.kept;
  }
  /** @param {Series} series @param {number} weight @returns {Curve} */
  return (series, weight) => {
    const { logged, kept, isWhole, start, shiftStart, shared, hasMeans, meansStart } = places.get(
      series.id,
    );
    /** @param {Float64Array} column */
    const part = (column, from = start) => column.subarray(from, from + kept);
    return {
      series,
      logged,
      shared: sets[shared] ?? [],
      step: part(step),
      value: part(value),
      level: hasMeans ? part(means, meansStart) : part(value),
      elapsed: part(elapsed),
      smoothed:
        isWhole || weight === 0
          ? smooth(part(value), weight)
          : part(shifts[content.weights.indexOf(weight)], shiftStart).map(
              (shift, i) => value[start + i] + shift,
            ),
    };
  };
}

/** @returns {Source} */
function reportSource() {
  const curveOf = readCurves(embedded.curves);
  const isThinned = unpack(embedded.curves.curves.isWhole).includes(0);
  /** @param {Series} series */
  const stepsOf = (series) => unpack(embedded.media.series[series.id].steps);
  return {
    isLive: false,
    weights: isThinned ? [0, ...embedded.curves.weights] : null,
    curves: async (series, { smoothing = 0 }) => series.map((one) => curveOf(one, smoothing)),
    histograms: async (series) => embedded.histograms[series.id],
    steps: async (series) => stepsOf(series),
    slide: async (series, step, nth) =>
      embedded.media.series[series.id].slides[stepsOf(series).indexOf(step) + nth],
    details: async (trial) =>
      embedded.details?.[log.trials.indexOf(trial)] ?? { leftOut: embedded.leftOut },
    comparison: async () => ({
      leftOut: "To compare their code, use the live board or compare_trials().",
    }),
  };
}

/**
 * The address is relative, so that it works behind any proxy.
 * @param {string} route @param {Record<string, number | number[] | null | undefined>} query
 * @returns {Promise<Content>}
 */
export async function ask(route, query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const address = `${route}?${given.map(([name, value]) => `${name}=${value}`).join("&")}`;
  const response = await fetch(address).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 403) throw new Error("Another board has taken this one's port.");
  if (!response.ok) throw new Error((await response.text()).slice(0, 200));
  return response.json();
}

/** In batches, as a proxy may refuse a long address. @type {Source["curves"]} */
async function fetchCurves(series, { most, smoothing = 0, window, isElapsed, align }) {
  const curves = [];
  for (let start = 0; start < series.length; start += 500) {
    const batch = series.slice(start, start + 500);
    const query = {
      most: Math.min(most, 2 ** 31),
      smoothing,
      window,
      elapsed: Number(isElapsed ?? 0),
      align: align?.id,
    };
    const curveOf = readCurves(
      await ask("curves", { series: batch.map(({ id }) => id), ...query }),
    );
    curves.push(...batch.map((one) => curveOf(one, smoothing)));
  }
  return curves;
}

/** The server knows a trial by any of its runs. @param {Trial} trial */
const idOf = ({ name }) => log.runs.find((run) => run.trial === name)?.id ?? 0;

/**
 * The token, which ends the page's own address, goes in a header that no other site can set.
 * @param {{ trial: string, note?: string, labels?: string[], archived?: boolean }} edit
 */
export async function annotate(edit) {
  const headers = { "X-Board-Token": location.pathname.split("/").at(-2) ?? "" };
  const request = { method: "POST", headers, body: JSON.stringify(edit) };
  const response = await fetch("notes", request).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error((await response.text()).slice(0, 200));
}

/** @returns {Source} */
const liveSource = () => ({
  isLive: true,
  weights: null,
  curves: fetchCurves,
  histograms: (series) => ask("histograms", { series: series.id }),
  steps: async (series) => unpack(await ask("steps", { series: series.id })),
  slide: (series, step, nth) => ask("slide", { series: series.id, step, nth }),
  details: (trial) => ask("trial", { run: idOf(trial) }),
  comparison: (trials) => ask("compare", { runs: trials.map(idOf) }),
});

export const source = embedded ? reportSource() : liveSource();

const MOST_POINTS = 1e6;

/** How many points of each series to ask for to get them all, unless that is too many for a page.
 * @param {Series[]} series */
export const allPoints = (series) =>
  total(series, ({ count }) => count) <= MOST_POINTS
    ? Infinity
    : Math.max(20, Math.floor(MOST_POINTS / series.length));

/**
 * As `source.curves`, but of the series of its last call it asks again only for those that changed.
 * @returns {Source["curves"]}
 */
export function rememberingCurves() {
  /** @type {Map<string, Curve>} */
  let known = new Map();
  return async (series, request) => {
    const asked = JSON.stringify(request);
    /** @param {Series} one */
    const keyOf = ({ id, version }) => `${id}:${version}:${asked}`;
    const all = new Map(known);
    const missing = series.filter((one) => !all.has(keyOf(one)));
    for (const curve of await source.curves(missing, request)) all.set(keyOf(curve.series), curve);
    const curves = series.map((one) => ({
      .../** @type {Curve} */ (all.get(keyOf(one))),
      series: one,
    }));
    known = new Map(curves.map((curve) => [keyOf(curve.series), curve]));
    return curves;
  };
}
