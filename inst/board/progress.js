// How far the running fits and grids have come, and their time left.

import { byId, element, keyed, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log } from "board/log.js";
import { remembered } from "board/numbers.js";
import { connection } from "board/server.js";

const MOST_SHOWN = 4;

/** When the page got the latest figures. It counts down from there. */
const receivedAt = remembered(
  () => [log.progress],
  () => performance.now(),
);

/** No finer than an estimate deserves. @param {number} seconds */
function timeLeft(seconds) {
  if (seconds < 1) return "ending soon";
  if (seconds < 90) return `about ${Math.round(seconds)} s left`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `about ${minutes} min left` : `about ${(minutes / 60).toFixed(1)} h left`;
}

/** @param {Progress} progress @param {number} passed In seconds. */
function meter({ name, done, total, unit, left }, passed) {
  const counts = `${formatCount(done)} of ${formatCount(total)}`;
  const words = [
    unit === "step" ? `step ${counts}` : `${counts} trials`,
    left !== null && timeLeft(left - passed),
  ];
  const trial = log.trials.find((one) => one.name === name);
  const label = name === "." ? log.title : (trial?.label ?? name);
  const parts = [
    element("b", { title: name }, label),
    element("span", { className: "quiet" }, words.filter(Boolean).join(", ")),
    element("progress", { max: total, value: done, ariaLabel: label }),
  ];
  return keyed(name, element("div", {}, parts));
}

export function updateProgress() {
  const passed = (performance.now() - receivedAt()) / 1000;
  const current = log.progress.filter(
    ({ holds }) => !connection.isLost && passed < (holds ?? Infinity),
  );
  const rest = current.length - MOST_SHOWN;
  refill(
    byId("progress"),
    current.slice(0, MOST_SHOWN).map((progress) => meter(progress, passed)),
    rest > 0 && element("span", { className: "quiet" }, `and ${formatCount(rest)} more`),
  );
}
