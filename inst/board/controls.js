// The controls that each stand for one member of the view. body.html names the tabs that each is for.

import { breakable, byId, changeDetector, element, keyed, refill } from "board/dom.js";
import { chosenNames, switchName } from "board/grouping.js";
import { log } from "board/log.js";
import { indexOfNearest } from "board/numbers.js";
import { source } from "board/source.js";
import { change, view } from "board/state.js";

const FLAGS = /** @type {const} */ (["log", "inliers", "elapsed", "bands", "widest"]);
const TEXTS = /** @type {const} */ (["search", "filter", "where"]);

/** @param {number} weight */
const usableWeight = (weight) => source.weights?.[indexOfNearest(source.weights, weight)] ?? weight;

for (const name of FLAGS) byId(name).onchange = () => change({ [name]: byId(name).checked });
for (const name of TEXTS) byId(name).oninput = () => change({ [name]: byId(name).value }, name);

// A report with thinned curves has only a few weights, so its slider counts them.
const slider = byId("smoothing");
if (source.weights) Object.assign(slider, { max: source.weights.length - 1, step: 1 });
slider.oninput = () => {
  change(
    { smoothing: source.weights?.[slider.valueAsNumber] ?? slider.valueAsNumber },
    "smoothing",
  );
};

// In a narrow window, the runs are a drawer.
/** @param {boolean} isOpen */
function showRuns(isOpen) {
  document.body.classList.toggle("with-runs", isOpen);
  byId("show-runs").ariaExpanded = String(isOpen);
}
byId("show-runs").onclick = () => showRuns(byId("show-runs").ariaExpanded !== "true");
byId("sidebar").onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  showRuns(false);
  byId("show-runs").focus();
};

const haveGroupsChanged = changeDetector();

/** @param {string} name */
function groupBox(name) {
  const checked = chosenNames().includes(name);
  const onchange = () => switchName(name);
  const box = element("input", { type: "checkbox", name, checked, onchange });
  return keyed(name, element("label", {}, box, element("span", {}, breakable(name))));
}

/** @param {string} tab */
export function updateControls(tab) {
  view.smoothing = usableWeight(view.smoothing);
  slider.valueAsNumber = source.weights?.indexOf(view.smoothing) ?? view.smoothing;
  slider.ariaValueText = byId("smoothing-value").textContent = String(view.smoothing);
  for (const name of FLAGS) byId(name).checked = view[name];
  for (const name of TEXTS) if (byId(name).value !== view[name]) byId(name).value = view[name];
  const shown = tab === "histogram" && view.bands ? "bands" : tab;
  for (const control of byId("options").children) {
    control.toggleAttribute(
      "hidden",
      !control.getAttribute("data-tabs")?.split(" ").includes(shown),
    );
  }
  const names = log.hparams.filter(
    (name) => log.varied.includes(name) || chosenNames().includes(name),
  );
  byId("grouping").hidden = names.length === 0;
  if (haveGroupsChanged(names, chosenNames())) refill(byId("groups"), names.map(groupBox));
}
