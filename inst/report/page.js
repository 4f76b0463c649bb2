// The content of the report, what the reader has chosen, and the pieces that sections are made of.
// R joins the scripts into one, in the order page, charts, scalars, sections, main.
"use strict";

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
content.runs = content.runs.map((run) => (run === "." ? "(top level)" : run));
const view = { isOn: content.runs.map(() => true), smoothing: 0, log: false, xAxis: "step" };

// Each is called when the view changes.
const watchers = [];

function changeView(changes) {
  Object.assign(view, changes);
  for (const watcher of watchers) watcher();
}

// The only way in which logged text reaches the page: strings become text nodes, never markup.
function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

function unpack(base64, NumberArray) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new NumberArray(bytes.buffer);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function formatNumber(x, digits = 5) {
  if (!Number.isFinite(x)) return String(x).replace("Infinity", "Inf");
  const rounded = Number(x.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

const formatCount = (count) => count.toLocaleString("en-US");

const quiet = (...children) => element("p", { className: "quiet" }, ...children);

function runLabel(run) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = content.colours[run];
  return [swatch, content.runs[run]];
}

// Hides the node while all of these runs are switched off.
function showWith(runs, node) {
  watchers.push(() => (node.hidden = !runs.some((run) => view.isOn[run])));
  return node;
}

const card = (title, runs, ...body) =>
  showWith(runs, element("figure", {}, element("h3", {}, title), ...body));

function table(header, rows, className = "") {
  const row = (name, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(name, {}, cell)),
    );
  const head = header ? [row("th", header)] : [];
  return element(
    "table",
    { className },
    head,
    rows.map((cells) => row("td", cells)),
  );
}
