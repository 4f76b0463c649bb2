// What the server tells of trials on request: their details, and how two differ.

import { source } from "board/source.js";
import { redraw } from "board/state.js";

const FOLLOW_MILLISECONDS = 1000;

/** @type {Map<string, { content: Content, isCurrent: boolean, states: string }>} */
const answers = new Map();
let count = 0;

/** Changes when details should be drawn again. */
export const answerCount = () => count;

function announce() {
  count++;
  redraw();
}

/**
 * What is known so far. It is asked for when it is first wanted, and while it is in view and its
 * trials are under way, again and again.
 * @param {Trial[]} trials @param {() => Promise<Content>} ask @returns {Content}
 */
export function answerFor(trials, ask) {
  // A directory may be deleted, and another trial take its name.
  const key = JSON.stringify(trials.map(({ name, started }) => [name, started]));
  const states = trials.map(({ state }) => state).join();
  const known = answers.get(key);
  if (known?.isCurrent && known.states === states) return known.content;
  const answer = { content: known?.content, isCurrent: true, states };
  answers.set(key, answer);
  const expire = () => {
    answer.isCurrent = false;
    announce();
  };
  ask()
    .catch((error) => answer.content ?? { leftOut: error.message })
    .then((content) => {
      answer.content = content;
      announce();
      if (source.isLive && trials.some(({ isUnderWay }) => isUnderWay))
        setTimeout(expire, FOLLOW_MILLISECONDS);
    });
  return answer.content;
}
