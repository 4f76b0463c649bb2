// The details of a trial: its cost, output and code, and the controls that annotate it.

import { button, element, keyed, quiet } from "board/dom.js";
import { countOf } from "board/format.js";
import { log } from "board/log.js";
import { annotate, source } from "board/source.js";
import { changeEntry, redraw, view } from "board/state.js";

const FOLLOW_MILLISECONDS = 1000;

/** @type {Map<string, { content: Content, isCurrent: boolean, states: string }>} */
const answers = new Map();
/** @type {Map<string, string>} Why the last edit of a trial was not saved. */
const refusals = new Map();
let count = 0;

/** Changes when details should be drawn again. */
export const answerCount = () => count;

function announce() {
  count++;
  redraw();
}

/**
 * What is known so far. It is asked for when it is first wanted, and while it is in view and its
 * trials are under way, again and again.
 * @param {Trial[]} trials @param {() => Promise<Content>} ask @returns {Content}
 */
export function answerFor(trials, ask) {
  // A directory may be deleted, and another trial take its name.
  const key = JSON.stringify(trials.map(({ name, started }) => [name, started]));
  const states = trials.map(({ state }) => state).join();
  const known = answers.get(key);
  if (known?.isCurrent && known.states === states) return known.content;
  const answer = { content: known?.content, isCurrent: true, states };
  answers.set(key, answer);
  const expire = () => {
    answer.isCurrent = false;
    announce();
  };
  ask()
    .catch((error) => ({ leftOut: error.message }))
    .then((content) => {
      answer.content = content;
      announce();
      if (source.isLive && trials.some(({ isUnderWay }) => isUnderWay))
        setTimeout(expire, FOLLOW_MILLISECONDS);
    });
  return answer.content;
}

/** @param {Parameters<typeof annotate>[0]} edit */
const save = (edit) =>
  annotate(edit)
    .then(
      () => refusals.delete(edit.trial),
      (error) => refusals.set(edit.trial, `That was not saved. ${error.message}`),
    )
    .then(announce);

/** @param {Trial} trial */
function editor({ name: trial, note, labels }) {
  /** What is typed stays until the log has something else. It is saved on leaving the field.
   * @param {"input" | "textarea"} kind @param {string} title @param {string | null} text
   * @param {(text: string) => object} edit */
  function field(kind, title, text, edit) {
    const onchange = (/** @type {Event} */ { target }) =>
      save({ trial, ...edit(/** @type {HTMLInputElement} */ (target).value) });
    const control = element(kind, { name: title, defaultValue: text ?? "", onchange });
    return element("label", {}, title, keyed(`${title}:${text}`, control));
  }
  return element(
    "div",
    { className: "bar notes" },
    field("textarea", "Note", note, (text) => ({ note: text })),
    field("input", "Labels", labels, (text) => ({
      labels: text.split(",").filter((label) => label.trim() !== ""),
    })),
    button("Archive", () => save({ trial, archived: true }), {
      title: "Hide it from the leaderboards and the views. Nothing is deleted.",
    }),
  );
}

/** One of them is shown, which is the first until the reader chooses.
 * @param {Trial} trial @param {[string, string][]} texts */
function textTabs(trial, texts) {
  const id = `text:${trial.name}`;
  const [chosen, text] = texts.find(([title]) => view.open.get(`${id}:${title}`)) ?? texts[0];
  /** @param {string} title */
  const choose = (title) => () => {
    for (const [other] of texts)
      changeEntry("open", `${id}:${other}`, other === title || undefined, id);
  };
  const tabs = texts.map(([title]) =>
    button(title, choose(title), { name: title, ariaPressed: String(title === chosen) }),
  );
  const className = chosen === "Output" ? "output" : "";
  return [
    element("div", { className: "bar" }, tabs),
    keyed(chosen, element("pre", { className, tabIndex: 0, ariaLabel: chosen }, text)),
  ];
}

/** @param {Trial} trial @param {string} errors */
export function trialDetails(trial, errors) {
  const { facts = [], texts = [], leftOut } = answerFor([trial], () => source.details(trial)) ?? {};
  const notes = source.isLive
    ? []
    : [
        ["Labels", trial.labels],
        ["Note", trial.note],
      ];
  const terms = [...facts, ...notes]
    .filter(([, text]) => text)
    .map(([title, text]) => [element("dt", {}, title), element("dd", {}, text)]);
  const problems = [errors, refusals.get(trial.name)].filter(Boolean).join("\n");
  return element(
    "div",
    { className: "story" },
    quiet(trial.name),
    problems && keyed("problems", element("p", { className: "problem" }, problems)),
    element("dl", {}, terms),
    leftOut && leftOut !== errors && quiet(leftOut),
    source.isLive && keyed("editor", editor(trial)),
    texts.length > 0 && textTabs(trial, texts),
  );
}

/** Output shows its end as it grows, unless the reader has scrolled away from that.
 * @param {Element} holder @param {() => void} update */
export function followOutputs(holder, update) {
  const outputs = () => [...holder.querySelectorAll(".output")];
  const held = outputs().filter((x) => x.scrollHeight - x.scrollTop - x.clientHeight > 4);
  update();
  for (const output of outputs())
    if (!held.includes(output)) output.scrollTop = output.scrollHeight;
}

/** Says how many trials are hidden, and on the live page offers to bring each back. @returns {Child} */
export function archivedNote() {
  const { archived } = log;
  if (archived.length === 0) return null;
  const words = `${countOf(archived.length, "archived trial")} ${archived.length === 1 ? "is" : "are"} hidden.`;
  if (!source.isLive) return words;
  const isOpen = view.open.get("archived") ?? false;
  const restore = (/** @type {string} */ trial) => [
    button(`Restore ${trial}`, () => save({ trial, archived: false }), { name: trial }),
    refusals.get(trial),
  ];
  const toggle = () => changeEntry("open", "archived", isOpen ? undefined : true);
  return [
    words,
    button("List", toggle, { className: "fold", ariaExpanded: String(isOpen) }),
    isOpen && archived.map(restore),
  ];
}
