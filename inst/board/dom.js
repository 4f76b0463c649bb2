// Making and changing elements.

import { groupBy } from "board/numbers.js";

/** @param {Child[]} children @returns {(Node | string)[]} */
const flatten = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child || []));

/** What `refill()` must copy, as no attribute holds it. @type {WeakMap<Node, object>} */
const propertiesOf = new WeakMap();
const UNREFLECTED = /^(on.*|checked|indeterminate|selected)$/;

/**
 * The only way in which logged text reaches the page: strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {Child[]} children
 */
export function element(name, properties = {}, ...children) {
  const node = document.createElement(name);
  Object.assign(node, properties);
  propertiesOf.set(node, properties);
  for (const child of flatten(children)) node.append(child);
  return node;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {Child[]} children */
export const quiet = (...children) => element("p", { className: "quiet" }, children);

/** @param {Child} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} more */
export const button = (label, onclick, more = {}) => element("button", { onclick, ...more }, label);

/** A button that shows only a picture of icons.css, and says its `label` when pointed at.
 * @param {string} icon @param {string} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} more */
export const iconButton = (icon, label, onclick, more = {}) =>
  button(label, onclick, { className: `icon ${icon}`, title: label, ...more });

/** @param {string} kind Such as a trial's state, which gives it its colour. @param {Child} label */
export const badge = (kind, label = kind) => element("span", { className: `badge ${kind}` }, label);

/** A name that wraps between its parts, rather than within one. @param {string} name @returns {Child} */
export const breakable = (name) =>
  (name.match(/.+?(?:[,/_]|\.(?=\D)|$)/gs) ?? []).map((part, i) => [i > 0 && element("wbr"), part]);

/** Its swatch only keeps the place, so that a name does not move when it is switched off. */
export const NO_KEY = { label: "", colour: "transparent" };

/** @param {Key} key */
export function swatch({ colour, dash }) {
  const node = element("span", { className: dash ? "swatch dashed" : "swatch" });
  node.style.color = colour;
  return node;
}

/** @param {Child[] | null} header @param {Child[][]} rows */
export function table(header, rows) {
  /** @param {"th" | "td"} name @param {Child[]} cells */
  const row = (name, cells) => element("tr", {}, ...cells.map((cell) => element(name, {}, cell)));
  return element("table", {}, header && row("th", header), ...rows.map((each) => row("td", each)));
}

/** @type {Node | null | undefined} Noted as it changes, as asking for it lays the page out. */
let selected;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selected = selection?.isCollapsed ? null : selection?.anchorNode;
});

/**
 * A node that is moved loses its focus, selection and scroll, so the one in use stays in its place.
 * @param {Element} parent @param {ChildNode[]} children
 */
export function arrange(parent, children) {
  const present = parent.childNodes;
  if (present.length === children.length && children.every((child, i) => child === present[i]))
    return;
  const wanted = new Set(children);
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  const inUse = [selected, document.activeElement]
    .map((node) => node && parent.contains(node) && children.find((child) => child.contains(node)))
    .find(Boolean);
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || child === inUse) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** Tells a node from its siblings, so that `refill()` follows it when their order changes.
 * @template {HTMLElement} T @param {string} key @param {T} node */
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

/** @param {Node} node */
const identityOf = (node) =>
  node instanceof HTMLElement
    ? `${node.nodeName} ${node.dataset.key ?? node.getAttribute("name")}`
    : node.nodeName;

/**
 * Makes the children like these, but keeps the nodes that are there: a reader may be clicking,
 * selecting or scrolling them. So a handler must use its event's target, not a node made with it.
 * @param {Element} parent @param {Child[]} children
 */
export function refill(parent, ...children) {
  const spare = groupBy(parent.childNodes, identityOf);
  const nodes = flatten(children).map((child) => {
    const model = /** @type {ChildNode} */ (typeof child === "string" ? new Text(child) : child);
    const node = spare.get(identityOf(model))?.shift() ?? model;
    if (node !== model) makeLike(node, model);
    return node;
  });
  arrange(parent, nodes);
}

/** @param {Node} node @param {Node} model */
function makeLike(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames())
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes)
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  for (const name of Object.keys({ ...propertiesOf.get(node), ...propertiesOf.get(model) }))
    if (UNREFLECTED.test(name)) Reflect.set(node, name, Reflect.get(model, name));
  propertiesOf.set(node, propertiesOf.get(model) ?? {});
  refill(node, [...model.childNodes]);
}

/** Returns a function that says whether its arguments differ from those of its last call. */
export function changeDetector() {
  let last = "";
  /** @param {unknown[]} inputs */
  return (...inputs) => {
    const previous = last;
    last = JSON.stringify(inputs);
    return last !== previous;
  };
}

/** Its options are left alone unless they change, so that an update does not close it. @param {string} name @param {(value: string) => void} choose */
export function menu(name, choose) {
  const node = element("select", { ariaLabel: name, onchange: () => choose(node.value) });
  const hasChanged = changeDetector();
  /** @param {string[]} names @param {string} [chosen] */
  function offer(names, chosen) {
    if (!hasChanged(names, chosen)) return;
    const prompt =
      chosen === undefined && element("option", { disabled: true, selected: true }, name);
    refill(
      node,
      prompt,
      names.map((value) => element("option", { value, selected: value === chosen }, value)),
    );
    node.hidden = names.length === 0;
  }
  return { node, offer };
}
