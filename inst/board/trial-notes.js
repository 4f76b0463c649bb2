// Editing trials on the live page: their notes and labels, which are saved as they are typed, and
// archiving.

import { button, element, refill } from "board/dom.js";
import { countOf } from "board/format.js";
import { log } from "board/log.js";
import { annotate } from "board/server.js";
import { source } from "board/source.js";
import { changeEntry, redraw, view } from "board/state.js";

/** A pause in typing of this length saves the text. */
const PAUSE_MILLISECONDS = 400;

/** @type {Set<() => void>} Each saves a text that has been typed. */
const unsaved = new Set();
const saveAll = () => {
  for (const save of unsaved) save();
};
addEventListener("pagehide", saveAll);
addEventListener("beforeunload", saveAll);
document.addEventListener("visibilitychange", saveAll);

/** @param {string} text */
const splitLabels = (text) =>
  [...new Set(text.split(",").map((label) => label.trim()))].filter(Boolean);

/**
 * A field that shows what the log has, but never in place of what the reader has typed.
 * @param {"input" | "textarea"} kind @param {string} title
 * @param {(text: string) => Promise<unknown>} send @param {(text: string) => string} asLogged
 */
function field(kind, title, send, asLogged) {
  const control = element(kind, { name: title });
  const sign = element("span", { className: "sign", role: "status" });
  /** @type {string[]} What was sent, and the log has yet to show. */
  let sent = [];
  let [logged, timer, isSending] = ["", 0, false];

  /** @param {string} words */
  function say(words, className = "") {
    sign.className = `sign ${className}`;
    refill(sign, words);
  }
  async function save() {
    clearTimeout(timer);
    const text = control.value;
    sent.push(asLogged(text));
    isSending = true;
    try {
      await send(text);
      if (control.value === text) unsaved.delete(save);
      if (control.value === text) say("Saved", "saved");
    } catch (error) {
      say(`Not saved. ${/** @type {Error} */ (error).message}`, "problem");
    }
    isSending = false;
  }
  // One at a time, or an earlier text might arrive last.
  function saveSoon() {
    clearTimeout(timer);
    timer = setTimeout(() => (isSending ? saveSoon() : save()), PAUSE_MILLISECONDS);
  }
  control.oninput = () => {
    unsaved.add(save);
    say("Saving\u2026");
    saveSoon();
  };
  /** @param {string} text */
  function show(text) {
    if (text === logged) return;
    logged = text;
    const echo = sent.indexOf(text);
    sent = sent.slice(echo < 0 ? sent.length : echo + 1);
    if (echo < 0 && !unsaved.has(save)) control.value = text;
  }
  return { node: element("label", {}, element("span", {}, title, sign), control), show };
}

/** @type {Map<string, string>} Why a trial was not archived, or not brought back. */
const refusals = new Map();

/** @param {string} trial @param {boolean} archived */
const archive = (trial, archived) =>
  annotate({ trial, archived })
    .then(
      () => refusals.delete(trial),
      (error) => refusals.set(trial, `That was not saved. ${error.message}`),
    )
    .then(redraw);

/** @param {string} trial Its name. */
export function notesEditor(trial) {
  const note = field(
    "textarea",
    "Note",
    (note) => annotate({ trial, note }),
    (text) => text,
  );
  const labels = field(
    "input",
    "Labels",
    (text) => annotate({ trial, labels: splitLabels(text) }),
    (text) => splitLabels(text).join(", "),
  );
  const refusal = element("span", { className: "problem" });
  const archiving = button("Archive", () => archive(trial, true), {
    title: "Hide it from the leaderboards and the views. Nothing is deleted.",
  });
  /** @param {Trial} latest */
  function show(latest) {
    note.show(latest.note ?? "");
    labels.show(latest.labels ?? "");
    refill(refusal, refusals.get(trial));
  }
  const actions = element("p", { className: "bar" }, archiving, refusal);
  return { node: element("div", { className: "notes" }, note.node, labels.node, actions), show };
}

/** Says how many trials are hidden, and on the live page offers to bring each back. @returns {Child} */
export function archivedNote() {
  const { archived } = log;
  if (archived.length === 0) return null;
  const words = `${countOf(archived.length, "archived trial")} ${archived.length === 1 ? "is" : "are"} hidden.`;
  if (!source.isLive) return words;
  const isOpen = view.open.get("archived") ?? false;
  const restore = (/** @type {string} */ trial) => [
    button(`Restore ${trial}`, () => archive(trial, false), { name: trial }),
    refusals.get(trial),
  ];
  const toggle = () => changeEntry("open", "archived", isOpen ? undefined : true);
  return [
    words,
    button("List", toggle, { className: "fold", ariaExpanded: String(isOpen) }),
    isOpen && archived.map(restore),
  ];
}
