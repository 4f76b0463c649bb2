// Talking to the server of R/view-logdir.R, and doing without it once it has gone.

/** `returns` counts the times that the server came back, after which all is asked for again. */
export const connection = { isLost: false, returns: 0 };

export class Unreachable extends Error {}

/** The address is relative, so that it works behind any proxy.
 * @param {string} address @param {RequestInit} [request] @returns {Promise<Content>} */
async function call(address, request) {
  const response = await fetch(address, request).catch(() => {
    throw new Unreachable("The server does not answer.");
  });
  if (response.status === 403) throw new Unreachable("Another board has taken this one's port.");
  // A proxy answers in the place of a server that has gone.
  if (response.status > 500) throw new Unreachable("The server does not answer.");
  if (!response.ok) throw new Error((await response.text()).slice(0, 200));
  return response.json();
}

/** @param {string} route @param {Record<string, number | number[] | null | undefined>} query */
export function ask(route, query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return call(`${route}?${given.map(([name, value]) => `${name}=${value}`).join("&")}`);
}

/**
 * The token, which ends the page's own address, goes in a header that no other site can set.
 * @param {{ trial: string, note?: string, labels?: string[], archived?: boolean }} edit
 */
export function annotate(edit) {
  const headers = { "X-Board-Token": location.pathname.split("/").at(-2) ?? "" };
  const body = JSON.stringify(edit);
  // So that it outlives the page. Browsers allow that for 64 kB in all.
  const keepalive = new Blob([body]).size < 30000;
  return call("notes", { method: "POST", headers, body, keepalive });
}

/**
 * Returns a function that asks about a series again only if that or the `details` have changed, and
 * that keeps to its last answer once the server has gone.
 * @template T @template {unknown[]} Details @param {(series: Series, ...details: Details) => Promise<T>} ask
 * @returns {(series: Series, ...details: Details) => Promise<T>}
 */
export function holding(ask) {
  /** @type {Map<number, { version: number, details: string, answer: T }>} */
  const held = new Map();
  return async (series, ...details) => {
    const known = held.get(series.id);
    const isKnown = known?.details === `${details}`;
    if (isKnown && known.version === series.version) return known.answer;
    try {
      const answer = await ask(series, ...details);
      held.set(series.id, { version: series.version, details: `${details}`, answer });
      return answer;
    } catch (error) {
      if (isKnown && error instanceof Unreachable) return known.answer;
      throw error;
    }
  };
}
