// Keeps the live page up to date, and says if it is not.

import { byId } from "board/dom.js";
import { countOf } from "board/format.js";
import { applyIndex, log } from "board/log.js";
import { ask } from "board/source.js";
import { redraw } from "board/state.js";

const POLL_MILLISECONDS = 500;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} status @param {string} alert */
function announce(status, alert = "") {
  byId("status").textContent = status;
  byId("status").className = alert ? "gone" : "live";
  if (byId("alert").textContent !== alert) byId("alert").textContent = alert;
}

export async function follow() {
  let answered = new Date();
  for (;;) {
    try {
      const index = await ask("index", { since: Math.max(0, log.version) });
      if (index.runs) applyIndex(index);
      if (index.runs || byId("alert").textContent) redraw();
      answered = new Date();
      announce(log.unread > 0 ? `Reading: ${countOf(log.unread, "run")} to go` : "Live");
    } catch (error) {
      const reason = /** @type {Error} */ (error).message;
      const shown = `This shows the log as it was at ${answered.toLocaleTimeString()}.`;
      announce("Stopped", `${reason} ${shown} To go on, call view_logdir() again.`);
    }
    await pause(POLL_MILLISECONDS);
  }
}
