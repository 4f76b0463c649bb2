// The controls with which a reader changes the tags and the x axis of a chart of scalars.

import { button, element, keyed, menu, refill } from "board/dom.js";
import { compareNames, log } from "board/log.js";
import { changeEntry, redraw, view } from "board/state.js";

const USUAL_X = "(step or time)";

/** A card's recipe, with the reader's changes. @param {string} id @param {Recipe} usual @returns {Recipe} */
export function editedRecipe(id, usual) {
  const [tags, x] = [view.tags.get(id), view.x.get(id)];
  return { ...usual, tags: Array.isArray(tags) ? tags.map(String) : usual.tags, x };
}

/** @param {string} id @param {() => Recipe} usual */
export function chartEditor(id, usual) {
  const tags = () => editedRecipe(id, usual()).tags;
  /** @param {string[]} tags */
  const setTags = (tags) =>
    changeEntry("tags", id, `${tags}` === `${usual().tags}` ? undefined : tags);
  const chosen = element("span");
  const adding = menu("Add a tag", (tag) => setTags([...tags(), tag]));
  const across = menu("X axis", (tag) => changeEntry("x", id, tag === USUAL_X ? undefined : tag));
  const controls = [
    chosen,
    adding.node,
    element("label", {}, "X axis", across.node),
    button("Done", toggle),
  ];
  const node = element("div", { className: "bar editor", hidden: true }, controls);
  function toggle() {
    node.hidden = !node.hidden;
    redraw();
  }

  /** @param {string} tag */
  function remover(tag) {
    const remove = () => setTags(tags().filter((other) => other !== tag));
    return keyed(tag, button(`${tag} \u00d7`, remove, { title: `Remove ${tag}` }));
  }
  function update() {
    if (node.hidden) return;
    const own = tags();
    const all = [...new Set(log.metrics.map(({ tag }) => tag))].sort(compareNames);
    refill(chosen, own.length > 1 && own.map(remover));
    adding.offer(all.filter((tag) => !own.includes(tag)));
    across.offer([USUAL_X, ...all], view.x.get(id) ?? USUAL_X);
  }
  const opener = button("Edit tags and x axis", toggle);
  return { node, opener, update, inputs: () => !node.hidden && log.metrics.length };
}
