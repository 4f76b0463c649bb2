// The cards of a tab, in groups that fold.

import { Card, cardGrid } from "board/cards.js";
import { arrange, button, element, quiet, refill } from "board/dom.js";
import { formatCount, matches } from "board/format.js";
import { compareNames } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { fitCards } from "board/room.js";
import { changeEntry, isUnfolded, view } from "board/state.js";

/** A group of this rank or a later one starts folded, and so does one with more cards. */
const [MINOR_RANK, FEW_CARDS] = [3, 12];

/** As in TensorBoard. @param {string} tag */
export const groupOf = (tag) => (tag.indexOf("/") > 0 ? tag.split("/", 1)[0] : "");

/** Where the card of a tag goes: those with no heading come first. @param {string} tag */
export const placeOf = (tag) => ({ group: groupOf(tag), rank: groupOf(tag) ? 1 : 0 });

/** @param {string} tab @param {string} name @param {Map<string, Card>} cards */
function cardGroup(tab, name, cards) {
  const count = element("span", { className: "count" });
  // Each search has its own folds, so that it opens what was folded before it.
  const id = () => `${tab}${view.search}:${name}`;
  const folder = button([name, count], () =>
    changeEntry("open", id(), folder.ariaExpanded !== "true"),
  );
  folder.className = "fold";
  const grid = cardGrid(cards);
  const node = element(
    "section",
    {},
    element("h2", { className: "heading", hidden: name === "" }, folder),
    grid.node,
  );
  /** Returns the cards that are in sight. @param {CardPlan[]} plans @param {boolean} isUsuallyOpen */
  function unfolded(plans, isUsuallyOpen) {
    const isOpen = name === "" || isUnfolded(id(), isUsuallyOpen);
    folder.ariaExpanded = String(isOpen);
    refill(count, formatCount(plans.length));
    return isOpen ? plans : [];
  }
  return { node, grid, unfolded };
}

/** It is narrowed by the search. @param {string} tab @param {() => GroupedPlan[]} planCards @returns {Panel} */
export function gallery(tab, planCards) {
  const node = element("div");
  const nothing = quiet();
  /** @type {Map<string, ReturnType<typeof cardGroup>>} */
  const groups = new Map();
  /** @type {Map<string, Card>} A card stays the same as it goes from one group to another. */
  const cards = new Map();

  function update() {
    const all = planCards().map((plan) => ({
      ...plan,
      canPin: true,
      ...(view.pinned.includes(plan.id) && { group: "Pinned", rank: -2 }),
    }));
    const plans = all.filter(({ title, tags = [] }) =>
      [title, ...tags].some((name) => matches(name, view.search)),
    );
    plans.sort(
      (a, b) => a.rank - b.rank || compareNames(a.tags?.[0] ?? a.title, b.tags?.[0] ?? b.title),
    );
    const byGroup = groupBy(plans, (plan) => plan.group);
    const sections = Array.from(byGroup, ([name, members], position) => {
      const group = groups.get(name) ?? cardGroup(tab, name, cards);
      groups.set(name, group);
      const { rank } = members[0];
      const isMain =
        position === 0 || rank < 0 || (members.length <= FEW_CARDS && rank < MINOR_RANK);
      const isSought = view.search !== "" || members.some(({ id }) => id === view.big);
      return { ...group, shown: group.unfolded(members, isMain || isSought) };
    });
    nothing.textContent =
      all.length > 0
        ? `No tag matches "${view.search}".`
        : "The selected runs have nothing for this tab.";
    arrange(node, sections.length > 0 ? sections.map((section) => section.node) : [nothing]);
    const fit = fitCards(
      sections.map(({ shown }) => shown.length),
      { areImages: tab === "image" },
    );
    for (const { grid, shown } of sections) grid.show(shown, fit);
  }
  return { node, update };
}
