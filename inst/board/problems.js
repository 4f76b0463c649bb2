// The tab of what went wrong or is left out: failures, restarts, and check_logdir()'s findings.

import { changeDetector, element, quiet, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { describeRestarts } from "board/notes.js";
import { unpack } from "board/packing.js";

const MOST_ROWS = 500;

const restarted = () => log.series.filter((series) => series.dropped > 0);

export const countProblems = () =>
  log.findings.count + log.findings.failed.length + restarted().length;

/** @param {string} title @param {string[][]} rows Each is a run, what is wrong, and more on it. */
function section(title, rows, count = rows.length) {
  const items = rows.slice(0, MOST_ROWS).map(([run, what, ...more]) =>
    element(
      "li",
      {},
      element("b", {}, run),
      `: ${what}`,
      more.map((line) => quiet(line)),
    ),
  );
  const rest = count > items.length && quiet(`and ${formatCount(count - items.length)} more`);
  return (
    count > 0 && element("section", {}, element("h2", {}, title), element("ul", {}, items), rest)
  );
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
      `In TensorBoard: ${effect[i]}`,
      `${file[i]}, byte ${formatCount(at)}`,
    ]);
    const failures = failed.map((/** @type {string} */ name, /** @type {number} */ i) => [
      runLabel(name),
      error[i],
    ]);
    const restarts = restarted().map((one) => [
      runLabel(one.run.name),
      `in "${one.tag}", ${describeRestarts(one)}`,
    ]);
    refill(
      node,
      section("Failures", failures),
      section(
        "Found by check_logdir()",

        findings,
        count,
      ),
      section("Restarts", restarts),
    );
  }
  return { node, update };
}
