// Cards, in groups that fold. A card has a body only while it is near the screen, so that thousands
// cost little more than ten.

import { arrange, button, element, quiet } from "board/dom.js";
import { formatCount, matches } from "board/format.js";
import { compareNames } from "board/log.js";
import { groupBy } from "board/numbers.js";
import { darkScheme } from "board/runs.js";
import { change, changeEntry, view } from "board/state.js";

/** @type {WeakMap<Element, Card>} */
const cardOf = new WeakMap();

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) cardOf.get(target)?.setNear(isIntersecting);
  },
  { root: document.querySelector("main"), rootMargin: "200px" },
);

export class Card {
  /** @type {CardBody | null} */
  body = null;
  drawn = "";
  isDrawing = false;

  /** @param {CardPlan} plan */
  constructor(plan) {
    this.plan = plan;
    this.title = element("h3", {}, plan.title);
    this.failure = element("p", { className: "problem", role: "status" });
    this.node = element("figure", { className: "card waiting" }, element("header", {}, this.title));
    cardOf.set(this.node, this);
    nearScreen.observe(this.node);
  }

  /** @param {boolean} isNear */
  setNear(isNear) {
    const isInUse = this.node.contains(document.activeElement) || isPlaying(this.node);
    if (isNear && !this.body) this.build();
    if (!isNear && this.body && !(isInUse && this.node.isConnected)) this.release();
    this.update();
  }

  build() {
    const { id, make } = this.plan;
    this.body = make();
    const enlarge = button("\u2922", () => change({ big: view.big === id ? "" : id }), {
      className: "enlarge",
      title: "Enlarge",
      ariaLabel: "Enlarge",
    });
    const tools = element("div", { className: "tools" }, this.body.tools, enlarge);
    this.node.replaceChildren(
      element("header", {}, this.title, tools),
      this.body.node,
      this.failure,
    );
  }

  // It keeps its height, or the page would jump.
  release() {
    if (this.node.offsetHeight > 0) this.node.style.minHeight = `${this.node.offsetHeight}px`;
    this.body?.release?.();
    this.body = null;
    this.drawn = "";
    this.node.classList.add("waiting");
    this.node.replaceChildren(element("header", {}, this.title));
  }

  discard() {
    nearScreen.unobserve(this.node);
    this.release();
  }

  // One drawing at a time: what changes meanwhile is drawn next.
  async update() {
    const isBig = view.big === this.plan.id;
    const grows = isBig && !this.node.classList.contains("big");
    this.node.classList.toggle("big", isBig);
    if (grows) this.node.scrollIntoView({ block: "nearest" });
    if (!this.body || this.isDrawing) return;
    const inputs = JSON.stringify([this.body.inputs(), darkScheme.matches]);
    if (inputs === this.drawn) return;
    this.drawn = inputs;
    this.isDrawing = true;
    this.node.ariaBusy = "true";
    const failure = await this.body.draw().then(
      () => "",
      (error) => `This is not up to date. ${error.message}`,
    );
    this.isDrawing = false;
    this.node.ariaBusy = "false";
    this.failure.textContent = failure;
    if (this.body) {
      this.node.classList.remove("waiting");
      this.node.style.minHeight = "";
    }
    if (failure) this.drawn = "";
    else this.update();
  }
}

/** @param {Element} node */
export const isPlaying = (node) => [...node.querySelectorAll("audio")].some((clip) => !clip.paused);

/** A grid of cards, which keeps those that it is asked for again. */
export function cardGrid() {
  const node = element("div", { className: "cards" });
  /** @type {Map<string, Card>} */
  let cards = new Map();
  /** @param {CardPlan[]} plans */
  function show(plans) {
    const old = cards;
    cards = new Map(plans.map((plan) => [plan.id, old.get(plan.id) ?? new Card(plan)]));
    for (const [id, card] of old) if (!cards.has(id)) card.discard();
    arrange(
      node,
      Array.from(cards.values(), (card) => card.node),
    );
    for (const card of cards.values()) card.update();
  }
  return { node, show };
}

/** @param {string} id @param {string} name */
function cardGroup(id, name) {
  const count = element("span", { className: "quiet" });
  const folder = button([name, count], () =>
    changeEntry("open", id, folder.ariaExpanded !== "true"),
  );
  folder.className = "fold";
  const grid = cardGrid();
  const node = element("section", {}, element("h2", { hidden: name === "" }, folder), grid.node);
  /** @param {CardPlan[]} plans @param {boolean} isUsuallyOpen */
  function show(plans, isUsuallyOpen) {
    const isOpen = name === "" || (view.open.get(id) ?? isUsuallyOpen);
    folder.ariaExpanded = String(isOpen);
    count.textContent = formatCount(plans.length);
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
    const all = planCards();
    const plans = all.filter((plan) => matches(plan.title, view.search));
    plans.sort((a, b) => a.rank - b.rank || compareNames(a.title, b.title));
    const byGroup = groupBy(plans, (plan) => plan.group);
    for (const [name, group] of groups) if (!byGroup.has(name)) group.show([], false);
    const sections = Array.from(byGroup, ([name, members], position) => {
      const group = groups.get(name) ?? cardGroup(`${tab}:${name}`, name);
      groups.set(name, group);
      const isSmall = members.length <= 12 && members[0].rank < MINOR_RANK;
      group.show(members, position === 0 || isSmall || view.search !== "");
      return group.node;
    });
    nothing.textContent =
      all.length > 0 ? `No tag matches "${view.search}".` : "None of the selected runs has any.";
    arrange(node, sections.length > 0 ? sections : [nothing]);
  }
  return { node, update };
}
