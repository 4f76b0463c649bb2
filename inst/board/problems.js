// The tab of what went wrong or is left out: failures, restarts, and check_logdir()'s findings.

import { changeDetector, element, quiet, refill, table } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { describeRestarts } from "board/notes.js";
import { unpack } from "board/packing.js";

const MOST_ROWS = 500;

const restarted = () => log.series.filter((series) => series.dropped > 0);

export const countProblems = () =>
  log.findings.count + log.findings.failed.length + restarted().length;

/** @param {string} title @param {string[]} header @param {string[][]} rows */
function section(title, header, rows, count = rows.length) {
  const shown = rows.slice(0, MOST_ROWS);
  const rest = count > shown.length && quiet(`and ${formatCount(count - shown.length)} more`);
  const list = element("div", { className: "prose" }, table(header, shown));
  return count > 0 && element("section", {}, element("h2", {}, title), list, rest);
}

/** @returns {Panel} */
export function problemsPanel() {
  const node = element("div", { id: "problems" });
  const hasChanged = changeDetector();
  function update() {
    if (!hasChanged(log.version)) return;
    const { count, run, file, offset, what, effect, failed, error } = log.findings;
    const findings = Array.from(unpack(offset), (at, i) => [
      runLabel(run[i]),
      what[i],
      effect[i],
      `${file[i]}, byte ${formatCount(at)}`,
    ]);
    const failures = failed.map((/** @type {string} */ name, /** @type {number} */ i) => [
      runLabel(name),
      error[i],
    ]);
    const restarts = restarted().map((one) => [
      runLabel(one.run.name),
      one.tag,
      describeRestarts(one),
    ]);
    refill(
      node,
      section("Failures", ["Run", "Error"], failures),
      section(
        "Found by check_logdir()",
        ["Run", "What", "In TensorBoard", "Where"],
        findings,
        count,
      ),
      section("Restarts", ["Run", "Tag", "What is left out"], restarts),
    );
  }
  return { node, update };
}
