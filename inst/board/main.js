// Puts the page together.

import { updateControls } from "board/controls.js";
import { arrange, button, byId, element, quiet, refill } from "board/dom.js";
import { follow } from "board/follow.js";
import { formatCount } from "board/format.js";
import { TABS, unshownTags } from "board/kinds.js";
import { applyIndex, log } from "board/log.js";
import { updateRunTree } from "board/run-tree.js";
import { darkScheme } from "board/runs.js";
import { embedded, source } from "board/source.js";
import { change, keep, redraw, view, watch } from "board/state.js";
import { hideTooltip } from "board/tooltip.js";
import { archivedNote } from "board/trial-details.js";

const main = byId("main");

const tabs = TABS.map((tab) => {
  const counter = element("span", { className: "quiet" });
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
  current?.panel.update();
  if (previous !== current) main.scrollTop = current?.scrollTop ?? 0;
}

function updateNotes() {
  const unshown = unshownTags();
  const named =
    unshown
      .slice(0, 20)
      .map((tag) => `"${tag}"`)
      .join(", ") + (unshown.length > 20 ? " and more" : "");
  const notes = [
    log.notes.length > 0 &&
      (source.isLive ? "Waiting for something to be logged." : "There is nothing to report."),
    ...log.notes,
    unshown.length > 0 && `This page cannot show ${named}. Use TensorBoard for those.`,
  ];
  refill(
    byId("notes"),
    notes.map((note) => note && quiet(note)),
  );
}

watch(() => {
  if (log.version < 0) return;
  document.title = log.title;
  refill(byId("title"), log.title);
  updateRunTree();
  updateTabs();
  updateNotes();
  refill(byId("archived"), archivedNote());
});
darkScheme.addEventListener("change", redraw);
main.addEventListener("scroll", hideTooltip);

if (embedded) {
  byId("status").textContent = `Written ${embedded.written}`;
  applyIndex(embedded.index);
  redraw();
} else {
  follow();
}
