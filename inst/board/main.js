// Puts the page together.

import { followChartNames } from "board/chart-names.js";
import { updateControls } from "board/controls.js";
import { arrange, button, byId, element, quiet, refill } from "board/dom.js";
import { restoreFocus } from "board/focus.js";
import { follow } from "board/follow.js";
import { formatCount } from "board/format.js";
import { TABS } from "board/kinds.js";
import { applyIndex, log, runLabel } from "board/log.js";
import { updateRunTree } from "board/run-tree.js";
import { embedded, source } from "board/source.js";
import { change, keep, redraw, view, watch } from "board/state.js";
import { hideTooltip } from "board/tooltip.js";
import { archivedNote } from "board/trial-notes.js";
import { updateTrialPanel } from "board/trial-panel.js";

const main = byId("main");

const tabs = TABS.map((tab) => {
  const counter = element("span", { className: "count" });
  const node = button([tab.title, counter], () => change({ tab: tab.id }), { id: `tab-${tab.id}` });
  return { ...tab, node, counter, scrollTop: 0 };
});

/** @type {(typeof tabs)[number] | undefined} */
let current;
let tabChosen = "";

function updateTabs() {
  const offered = tabs.filter((tab) => {
    const count = tab.count();
    refill(tab.counter, formatCount(count));
    return count > 0;
  });
  arrange(
    byId("tabs"),
    offered.map(({ node }) => node),
  );
  const previous = current;
  // Until the reader has used the page, it moves to the first tab when that appears.
  const isOvertaken = current && current !== offered[0] && view.tab === "" && tabChosen === "";
  if (isOvertaken && navigator.userActivation?.hasBeenActive) keep({ tab: current?.id });
  tabChosen = view.tab;
  current = offered.find(({ id }) => id === view.tab) ?? offered[0];
  for (const tab of tabs) tab.node.ariaCurrent = tab === current ? "page" : null;
  if (previous && previous !== current) previous.scrollTop = main.scrollTop;
  updateControls(current?.id ?? "");
  arrange(byId("panel"), current ? [current.panel.node] : []);
  updateTrialPanel(current?.id ?? "");
  current?.panel.update();
  if (previous === current) return;
  main.scrollTop = current?.scrollTop ?? 0;
  main.querySelector(".big")?.scrollIntoView({ block: "nearest" });
}

/** For each kind that only TensorBoard shows, its title and its tab there. @type {Record<string, [string, string]>} */
const UNSHOWN = {
  graph: ["The graph of", "its Graphs tab"],
  embedding: ["Embeddings:", "its Projector tab"],
  mesh: ["Meshes:", "its Mesh tab"],
  tensor: ["Tensors:", "the tab of their plugin"],
};
const MOST_NAMES = 20;

function unshownNote() {
  const lines = Object.entries(log.unshown).map(([kind, names]) => {
    const [title, place] = UNSHOWN[kind];
    const listed = names.slice(0, MOST_NAMES).map((name) => `"${runLabel(name)}"`);
    const rest = names.length > MOST_NAMES ? " and more" : "";
    return element("li", {}, `${title} ${listed.join(", ")}${rest}, in ${place}.`);
  });
  const how = [
    "To see these, open TensorBoard with ",
    element("code", {}, "launch_tensorboard()"),
    " in R:",
  ];
  return (
    lines.length > 0 &&
    element("div", { className: "card" }, element("p", {}, how), element("ul", {}, lines))
  );
}

function updateNotes() {
  const title = source.isLive
    ? "Waiting for something to be logged."
    : "There is nothing to report.";
  const blank = [element("h2", {}, title), log.notes.map((note) => quiet(note))];
  refill(byId("notes"), log.notes.length > 0 && blank, unshownNote());
}

watch(() => {
  if (log.version < 0) return;
  document.title = log.title;
  refill(byId("title"), log.title);
  followChartNames();
  updateRunTree();
  updateTabs();
  updateNotes();
  refill(byId("archived"), archivedNote());
  restoreFocus();
});
main.addEventListener("scroll", hideTooltip);

if (embedded) {
  byId("status").textContent = `Written ${embedded.written}`;
  applyIndex(embedded.index);
  redraw();
} else {
  follow();
}
