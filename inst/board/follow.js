// Keeps the live page up to date, and says if it is not.

import { byId, refill } from "board/dom.js";
import { countOf } from "board/format.js";
import { applyIndex, log } from "board/log.js";
import { updateProgress } from "board/progress.js";
import { ask, connection } from "board/server.js";
import { redraw } from "board/state.js";

const [POLL_MILLISECONDS, HASTY_MILLISECONDS, PATIENCE_MILLISECONDS] = [500, 50, 5000];
/** Drawing a part of a log slows the reading of the rest, so the page does that only this often. */
const GLIMPSE_MILLISECONDS = 1000;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} status @param {string} alert */
function announce(status, alert = "") {
  refill(byId("status"), status);
  byId("status").className = alert ? "badge failure" : "badge live";
  refill(byId("alert"), alert);
}

function statusWords() {
  if (log.version < 0) return "Reading";
  return log.unread > 0 ? `Reading: ${countOf(log.unread, "run")} to go` : "Live";
}

/** A click is lost if what it began on moves before it ends. */
async function awaitRelease() {
  for (let i = 0; i < 40 && document.body.matches(":active"); i++) await pause(50);
}

export async function follow() {
  let answered = new Date();
  let drawnAt = performance.now();
  const asOf = () => `This page shows the log as it was at ${answered.toLocaleTimeString()}.`;
  for (;;) {
    let wait = POLL_MILLISECONDS;
    // The server may only be busy with a large file, so the page goes on waiting.
    const doubt = setTimeout(
      () => announce("Waiting", `The server is busy or stuck. ${asOf()}`),
      PATIENCE_MILLISECONDS,
    );
    try {
      const whole = Number(performance.now() - drawnAt < GLIMPSE_MILLISECONDS);
      const index = await ask("index", { since: Math.max(0, log.version), whole });
      clearTimeout(doubt);
      await awaitRelease();
      if (index.series) {
        applyIndex(index);
        drawnAt = performance.now();
      }
      if (connection.isLost) connection.returns++;
      if (index.series || connection.isLost) redraw();
      connection.isLost = false;
      answered = new Date();
      if (index.isBehind || log.unread > 0) wait = HASTY_MILLISECONDS;
      announce(statusWords());
    } catch (error) {
      clearTimeout(doubt);
      connection.isLost = true;
      const cure =
        "To go on, call view_logdir() in R again, and open the new address that it prints.";
      announce("Stopped", `${/** @type {Error} */ (error).message} ${asOf()} ${cure}`);
    }
    updateProgress();
    await pause(wait);
  }
}
