// A button that opens a short list of commands.

import { element, iconButton } from "board/dom.js";

/** @type {{ node: HTMLElement, close(): void } | null} */
let opened = null;

for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    if (!(target instanceof Node && opened?.node.contains(target))) opened?.close();
  });
}

/** @param {Child} commands Buttons. */
export function popup(commands) {
  const list = element("div", { className: "commands", hidden: true }, commands);
  const opener = iconButton("more", "More", () => show(list.hidden), { ariaExpanded: "false" });
  const node = element("div", { className: "popup" }, opener, list);
  /** @param {boolean} isOpen */
  function show(isOpen) {
    if (!isOpen && list.contains(document.activeElement)) opener.focus();
    list.hidden = !isOpen;
    opener.ariaExpanded = String(isOpen);
    opened = isOpen ? { node, close: () => show(false) } : null;
  }
  list.onclick = () => show(false);
  node.onkeydown = (event) => {
    if (event.key !== "Escape" || list.hidden) return;
    event.stopPropagation();
    show(false);
  };
  return node;
}
