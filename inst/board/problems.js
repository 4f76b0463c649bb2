// The tab of what went wrong or is left out: failures, steps that cycle, and faults in files.

import { changeDetector, element, quiet, refill } from "board/dom.js";
import { formatCount } from "board/format.js";
import { log, runLabel } from "board/log.js";
import { unpack } from "board/packing.js";

const MOST_ROWS = 500;

export const countProblems = () =>
  log.findings.count + log.findings.failed.length + log.findings.cycling.length;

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
    const { count, run, file, offset, what, effect, failed, error, cycling, cycle, cure } =
      log.findings;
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
    const cycles = cycling.map((/** @type {string} */ name, /** @type {number} */ i) => [
      runLabel(name),
      cycle[i],
      cure,
    ]);
    refill(
      node,
      section("Failures", failures),
      section("Steps", cycles),
      section("Files", findings, count),
    );
  }
  return { node, update };
}
