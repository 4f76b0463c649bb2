// Logged text, from the HTML that R made of its Markdown. The HTML is parsed where it has no effect,
// and only these elements are copied from it, with no attribute but a link to the web.

import { element } from "board/dom.js";

const ALLOWED = new Set(
  "p br hr h1 h2 h3 h4 h5 h6 ul ol li pre code blockquote strong em table thead tbody tr th td".split(
    " ",
  ),
);

/** See markdown_as_html() in R. */
const LESS_THAN = "\ufdd0";
const LINE_BREAK = new RegExp(`${LESS_THAN}br */?>`, "i");

/** Outside code, `<br>` breaks the line: a table's cell has no other way. @param {Node} node @returns {Child} */
function copyText(node) {
  const text = node.textContent ?? "";
  const lines = node.parentElement?.closest("code") ? [text] : text.split(LINE_BREAK);
  return lines.map((line, i) => [i > 0 && element("br"), line.replaceAll(LESS_THAN, "<")]);
}

/** @param {Node} node @returns {Child} */
function copy(node) {
  if (!(node instanceof Element)) return node instanceof Text && copyText(node);
  const name = node.localName;
  const children = Array.from(node.childNodes, copy);
  if (name === "img")
    return `[image not loaded: ${node.getAttribute("alt") || node.getAttribute("src")}]`;
  const href = node.getAttribute("href") ?? "";
  if (name === "a" && /^https?:\/\//i.test(href)) {
    return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  if (name === "ol")
    return element("ol", { start: Number(node.getAttribute("start") ?? 1) }, children);
  return ALLOWED.has(name) ? element(/** @type {"p"} */ (name), {}, children) : children;
}

/** @param {string} html */
export const renderMarkdown = (html) =>
  copy(new DOMParser().parseFromString(html, "text/html").body);
