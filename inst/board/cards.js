// Cards. One is drawn only while it is near the screen, so that thousands cost little more than ten.

import { theme } from "board/colours.js";
import { arrange, breakable, element, iconButton, refill } from "board/dom.js";
import { restoreFocus } from "board/focus.js";
import { popup } from "board/popup.js";
import { connection } from "board/server.js";
import { change, toggled, view } from "board/state.js";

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

/** Makes a card the big one, or no longer. @param {string} id */
export const switchSize = (id) => change({ big: view.big === id ? "" : id, mark: "" });

export class Card {
  /** @type {CardBody | null} */
  body = null;
  drawn = "";
  isNear = false;
  isDrawing = false;
  hasContent = false;
  /** @type {HTMLElement | null} */
  pin = null;

  /** @param {CardPlan} plan */
  constructor(plan) {
    this.plan = plan;
    this.title = element("h3");
    this.failure = element("p", { className: "problem", role: "status" });
    this.node = element("figure", { className: "card waiting" }, element("header", {}, this.title));
    this.node.classList.toggle("wide", plan.isWide ?? false);
    this.node.onkeydown = ({ key }) => {
      if (key === "Escape" && view.big === plan.id) switchSize(plan.id);
    };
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
    const { id, make, canPin } = this.plan;
    this.body = make();
    const { tools: own, commands } = this.body;
    const pin = () => change({ pinned: toggled(view.pinned, id) });
    this.pin = canPin ? iconButton("pin", "Pin", pin) : null;
    const enlarge = iconButton("enlarge", "Enlarge", () => switchSize(id));
    const tools = element(
      "div",
      { className: "tools" },
      own,
      this.pin,
      enlarge,
      commands && popup(commands),
    );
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
    if (this.pin) this.pin.ariaPressed = String(view.pinned.includes(this.plan.id));
    const { body } = this;
    if (!body || !this.isNear || this.isDrawing) return;
    const inputs = JSON.stringify([body.inputs(), theme.isDark, connection.returns]);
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
    restoreFocus();
    if (failure) this.drawn = "";
    else this.update();
  }
}

/** A grid of cards. Those that it does not show leave the screen, and may come back.
 * @param {Map<string, Card>} cards */
export function cardGrid(cards = new Map()) {
  const node = element("div", { className: "cards" });
  /** @param {CardPlan[]} plans @param {{ columns: number, height: number }} fit */
  function show(plans, { columns, height }) {
    const shown = plans.map((plan) => {
      const card = cards.get(plan.id) ?? new Card(plan);
      cards.set(plan.id, card);
      if (card.title.textContent !== plan.title) refill(card.title, breakable(plan.title));
      return card;
    });
    // Four cards go two by two, rather than leave one alone in its row.
    const count = Math.max(1, plans.filter(({ isWide }) => !isWide).length);
    node.style.setProperty("--columns", String(Math.ceil(count / Math.ceil(count / columns))));
    node.style.setProperty("--room", `${height}px`);
    arrange(
      node,
      shown.map((card) => card.node),
    );
    for (const card of shown) card.update();
  }
  return { node, show };
}
