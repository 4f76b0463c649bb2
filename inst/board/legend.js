// What is under a chart: its keys, which switch their curves off and on, and its colour bar.

import { breakable, button, element, keyed, refill, swatch } from "board/dom.js";
import { formatCount } from "board/format.js";
import { change, toggled, view } from "board/state.js";

/** A longer legend shows only its first keys, until it is opened. */
const [MOST_KEYS, FIRST_KEYS] = [8, 4];

/** @param {Key} key */
export const isHidden = ({ id }) => id !== undefined && view.hidden.includes(id);

/** The id of the key of a series. @param {Series} series */
export const curveId = ({ run, tag }) => `${run.name}:${tag}`;

/** @param {Key} key */
function keyNode(key) {
  const { id } = key;
  const content = [swatch(key), element("span", {}, breakable(key.label))];
  if (id === undefined) return element("span", { className: "key" }, content);
  const about = {
    className: "key",
    ariaPressed: String(!isHidden(key)),
    title: "Hide or show this curve",
  };
  return keyed(
    id,
    button(content, () => change({ hidden: toggled(view.hidden, id) }), about),
  );
}

/** @param {NonNullable<Figure["colourBar"]>} bar */
function colourBar({ name, colours, labels }) {
  const band = element("i");
  band.style.background = `linear-gradient(to right, ${colours})`;
  const marks = labels.map((label) => element("span", {}, label));
  const scale = element("span", { className: "scale" }, band, marks);
  return element("span", { className: "colour-bar" }, name, scale);
}

export function legendOf() {
  const node = element("div", { className: "legend" });
  let isOpen = false;
  /** @param {Figure} figure */
  function show(figure) {
    const keys = figure.legend;
    const isLong = keys.length > MOST_KEYS;
    // A curve that is off can always be found again.
    const listed = keys.filter((key, i) => !isLong || isOpen || i < FIRST_KEYS || isHidden(key));
    const toggle = () => {
      isOpen = !isOpen;
      show(figure);
    };
    const words = isOpen ? "Show fewer" : `and ${formatCount(keys.length - listed.length)} more`;
    const opener = button(words, toggle, { name: "more", ariaExpanded: String(isOpen) });
    refill(
      node,
      figure.colourBar && colourBar(figure.colourBar),
      listed.map(keyNode),
      isLong && opener,
    );
  }
  return { node, show };
}
