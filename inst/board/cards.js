// Cards, in groups that fold. A card is drawn only while it is near the screen, so that thousands
// cost little more than ten.

import { arrange, button, element, quiet, refill } from "board/dom.js";
import { formatCount, matches } from "board/format.js";
import { compareNames } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { darkScheme } from "board/runs.js";
import { change, changeEntry, isUnfolded, view } from "board/state.js";

/** @type {WeakMap<Element, Card>} */
const cardOf = new WeakMap();

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) cardOf.get(target)?.setNear(isIntersecting);
  },
  { root: document.querySelector("main"), rootMargin: "200px" },
);

/** Those that were drawn and have left the screen, the oldest first. @type {Set<Card>} */
const sleeping = new Set();
const MOST_SLEEPING = 100;

export class Card {
  /** @type {CardBody | null} */
  body = null;
  drawn = "";
  isNear = false;
  isDrawing = false;
  hasContent = false;

  /** @param {CardPlan} plan */
  constructor(plan) {
    this.plan = plan;
    this.title = element("h3", {}, plan.title);
    this.failure = element("p", { className: "problem", role: "status" });
    this.node = element("figure", { className: "card waiting" }, element("header", {}, this.title));
    this.node.classList.toggle("wide", plan.isWide ?? false);
    cardOf.set(this.node, this);
    nearScreen.observe(this.node);
  }

  /** Off the screen it keeps what it has, which a server that has gone could not send again.
   * @param {boolean} isNear */
  setNear(isNear) {
    this.isNear = isNear;
    sleeping.delete(this);
    if (isNear && !this.body) this.build();
    this.body?.setAwake?.(isNear);
    if (!isNear && this.hasContent) sleeping.add(this);
    else if (!isNear && this.body) this.release();
    for (const card of sleeping) {
      if (sleeping.size <= MOST_SLEEPING) break;
      if (!card.node.contains(document.activeElement)) card.release();
    }
    this.update();
  }

  build() {
    const { id, make, isPinned, isWide } = this.plan;
    this.body = make();
    const enlarge = button("\u2922", () => change({ big: view.big === id ? "" : id }), {
      className: "enlarge",
      title: "Enlarge",
      ariaLabel: "Enlarge",
    });
    const pin = button(isPinned ? "Unpin" : "Pin", () =>
      change({
        pinned: isPinned ? view.pinned.filter((other) => other !== id) : [...view.pinned, id],
      }),
    );
    const own = [isPinned !== undefined && pin, !isWide && enlarge];
    const tools = element("div", { className: "tools" }, this.body.tools, own);
    this.node.replaceChildren(
      element("header", {}, this.title, tools),
      this.body.node,
      this.failure,
    );
  }

  // It keeps its height, or the page would jump.
  release() {
    if (this.node.offsetHeight > 0) this.node.style.minHeight = `${this.node.offsetHeight}px`;
    sleeping.delete(this);
    this.body = null;
    this.drawn = "";
    this.hasContent = false;
    this.node.classList.add("waiting");
    this.node.replaceChildren(element("header", {}, this.title));
  }

  // One drawing at a time: what changes meanwhile is drawn next.
  async update() {
    const isBig = view.big === this.plan.id;
    const grows = isBig && !this.node.classList.contains("big");
    this.node.classList.toggle("big", isBig);
    if (grows) this.node.scrollIntoView({ block: "nearest" });
    const { body } = this;
    if (!body || !this.isNear || this.isDrawing) return;
    const inputs = JSON.stringify([body.inputs(), darkScheme.matches]);
    if (inputs === this.drawn) return;
    this.drawn = inputs;
    this.isDrawing = true;
    this.node.ariaBusy = "true";
    const failure = await body.draw().then(
      () => "",
      (error) => `This is not up to date. ${error.message}`,
    );
    this.isDrawing = false;
    this.node.ariaBusy = "false";
    refill(this.failure, failure);
    if (this.body === body) {
      this.hasContent ||= !failure;
      this.node.classList.remove("waiting");
      this.node.style.minHeight = "";
    }
    if (failure) this.drawn = "";
    else this.update();
  }
}

/** A grid of cards. Those that it does not show leave the screen, and may come back. */
export function cardGrid() {
  const node = element("div", { className: "cards" });
  /** @type {Map<string, Card>} */
  const cards = new Map();
  /** @param {CardPlan[]} plans */
  function show(plans) {
    const shown = plans.map((plan) => {
      const known = cards.get(plan.id);
      const card = known && known.plan.isPinned === plan.isPinned ? known : new Card(plan);
      cards.set(plan.id, card);
      if (card.title.textContent !== plan.title) refill(card.title, plan.title);
      return card;
    });
    arrange(
      node,
      shown.map((card) => card.node),
    );
    for (const card of shown) card.update();
  }
  return { node, show };
}

/** @param {string} tab @param {string} name */
function cardGroup(tab, name) {
  const count = element("span", { className: "quiet" });
  // Each search has its own folds, so that it opens what was folded before it.
  const id = () => `${tab}${view.search}:${name}`;
  const folder = button([name, count], () =>
    changeEntry("open", id(), folder.ariaExpanded !== "true"),
  );
  folder.className = "fold";
  const grid = cardGrid();
  const node = element("section", {}, element("h2", { hidden: name === "" }, folder), grid.node);
  /** @param {CardPlan[]} plans @param {boolean} isUsuallyOpen */
  function show(plans, isUsuallyOpen) {
    const isOpen = name === "" || isUnfolded(id(), isUsuallyOpen);
    folder.ariaExpanded = String(isOpen);
    refill(count, formatCount(plans.length));
    grid.show(isOpen ? plans : []);
  }
  return { node, show };
}

/** As in TensorBoard. @param {string} tag */
export const groupOf = (tag) => (tag.indexOf("/") > 0 ? tag.split("/", 1)[0] : "");

/** A group of this rank or a later one starts folded. */
const MINOR_RANK = 3;

/**
 * The cards of a tab, narrowed by the search.
 * @param {string} tab @param {() => CardPlan[]} planCards @returns {Panel}
 */
export function gallery(tab, planCards) {
  const node = element("div");
  const nothing = quiet();
  /** @type {Map<string, ReturnType<typeof cardGroup>>} */
  const groups = new Map();

  function update() {
    const all = planCards().map((plan) =>
      view.pinned.includes(plan.id)
        ? { ...plan, isPinned: true, group: "Pinned", rank: -2 }
        : { ...plan, isPinned: false },
    );
    const plans = all.filter(({ title, tags = [] }) =>
      [title, ...tags].some((name) => matches(name, view.search)),
    );
    plans.sort(
      (a, b) => a.rank - b.rank || compareNames(a.tags?.[0] ?? a.title, b.tags?.[0] ?? b.title),
    );
    const byGroup = groupBy(plans, (plan) => plan.group);
    const sections = Array.from(byGroup, ([name, members], position) => {
      const group = groups.get(name) ?? cardGroup(tab, name);
      groups.set(name, group);
      const isMain = members[0].rank < 0 || (members.length <= 12 && members[0].rank < MINOR_RANK);
      group.show(members, position === 0 || isMain || view.search !== "");
      return group.node;
    });
    nothing.textContent =
      all.length > 0
        ? `No tag matches "${view.search}".`
        : "The selected runs have nothing for this tab.";
    arrange(node, sections.length > 0 ? sections : [nothing]);
  }
  return { node, update };
}
