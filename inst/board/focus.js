// Keeps the keyboard's place when the control that has it moves, hides or goes.

/** @type {HTMLElement[]} The control that was last used, and all that held it then. */
let trail = [];
/** @type {{ panel: HTMLElement, from: HTMLElement[] } | undefined} */
let visited;

/** @param {Event} event */
function note(event) {
  const path = event.composedPath().filter((node) => node instanceof HTMLElement);
  const hasFocus = path.some((node) => node === document.activeElement && node !== document.body);
  const inPanel = visited ? path.indexOf(visited.panel) : -1;
  if (visited && inPanel >= 0) path.splice(inPanel + 1, Infinity, ...visited.from);
  trail = hasFocus ? path : [];
}
for (const type of ["focusin", "click"]) addEventListener(type, note, true);

/** @param {Element} node */
const isShown = (node) => node.isConnected && !node.closest("[hidden]");

/** If the focus was lost, gives it back, or else to the nearest thing that held it. */
export function restoreFocus() {
  const active = document.activeElement ?? document.body;
  const heir = trail.find(isShown);
  if (!heir || (active !== document.body && isShown(active))) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

/** Moves the focus into a panel that has opened. It comes back when that closes. @param {HTMLElement} panel */
export function visit(panel) {
  visited = { panel, from: trail };
  panel.focus({ preventScroll: true });
}
