// Making and changing elements.

/** @param {Child[]} children @returns {(Node | string)[]} */
const flatten = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child || []));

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
  for (const child of flatten(children)) node.append(child);
  return node;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {Child[]} children */
export const quiet = (...children) => element("p", { className: "quiet" }, children);

/** @param {Child} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} more */
export const button = (label, onclick, more = {}) => element("button", { onclick, ...more }, label);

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

/**
 * Moves as few as it can, as a node that is moved loses its focus and scroll.
 * @param {Element} parent @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Replaces the children. The focus stays with the control of the same name.
 * @param {Element} parent @param {Child[]} children
 */
export function refill(parent, ...children) {
  const active = document.activeElement;
  const name = parent.contains(active) && active?.getAttribute("name");
  parent.replaceChildren(...flatten(children));
  const heir = name && parent.querySelector(`[name="${CSS.escape(name)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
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
