// The panel of one trial, beside the tabs that list trials: its scores, hyperparameters, cost, notes,
// output and code.

import {
  arrange,
  badge,
  breakable,
  button,
  byId,
  element,
  iconButton,
  keyed,
  quiet,
  refill,
  swatch,
} from "board/dom.js";
import { visit } from "board/focus.js";
import { formatCount, formatHyperparameter, formatNumber } from "board/format.js";
import { trialKey } from "board/grouping.js";
import { log, runLabel } from "board/log.js";
import { bestOf, hasBest, scoreName, scoreOf, shownMetrics, trialMetrics } from "board/metrics.js";
import { source } from "board/source.js";
import { change, changeEntry, view } from "board/state.js";
import { answerFor } from "board/trial-answers.js";
import { notesEditor } from "board/trial-notes.js";

const TABS = ["trials", "problems"];

/** @param {Trial} trial */
export const isTrialOpen = ({ name }) => view.open.get(`trial:${name}`) ?? false;

/** It takes the place of any other. @param {Trial | null} trial */
export function openTrial(trial) {
  const open = new Map([...view.open].filter(([id]) => !`${id}`.startsWith("trial:")));
  change({ open: trial ? open.set(`trial:${trial.name}`, true) : open });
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
    element("div", { className: "segments" }, tabs),
    keyed(chosen, element("pre", { className, tabIndex: 0, ariaLabel: chosen }, text)),
  ];
}

/** @param {string} title @param {Child[][]} pairs */
function terms(title, pairs) {
  const items = pairs.map(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  return (
    pairs.length > 0 &&
    keyed(title, element("section", {}, element("h3", {}, title), element("dl", {}, items)))
  );
}

/** @param {Trial} trial */
function scoreTiles(trial) {
  const tiles = shownMetrics(trialMetrics()).map((metric) => {
    const series = trial.metrics.get(metric.name);
    if (!series) return null;
    const { step } = bestOf(series);
    const where = hasBest(metric) && Number.isFinite(step) && `at step ${formatCount(step)}`;
    const score = element("b", {}, formatNumber(scoreOf(trial, metric) ?? NaN));
    return element(
      "div",
      { className: "tile" },
      quiet(breakable(scoreName(metric))),
      score,
      where && quiet(where),
    );
  });
  return keyed("scores", element("div", { className: "tiles" }, tiles));
}

/** See files_content() in R. @param {Content} files */
function fileList({ name, path, step, size, count }) {
  const items = Array.from(name, (_, i) => {
    const about = [size[i], step[i] !== null && `step ${formatCount(step[i])}`].filter(Boolean);
    const place =
      path[i] === null
        ? badge("doubt", "changed or gone")
        : element("code", {}, breakable(path[i]));
    return element("li", {}, element("b", {}, breakable(name[i])), quiet(about.join(", ")), place);
  });
  const rest = count > items.length && quiet(`and ${formatCount(count - items.length)} more`);
  const list = element("ul", { className: "files" }, items);
  return keyed("files", element("section", {}, element("h3", {}, "Files"), list, rest));
}

/** @param {Trial} trial @param {Content} details */
function summaryOf(trial, { facts = [], files, leftOut }) {
  const hparams = [...trial.hparams].filter(([, value]) => value !== null);
  const notes = source.isLive
    ? []
    : [
        ["Labels", trial.labels],
        ["Note", trial.note],
      ];
  return [
    trial.error && keyed("error", element("pre", { className: "problem" }, trial.error)),
    scoreTiles(trial),
    terms(
      "Hyperparameters",
      hparams.map(([name, value]) => [breakable(name), formatHyperparameter(value)]),
    ),
    terms(
      "Run",
      [...facts, ...notes].filter(([, text]) => text),
    ),
    files?.count > 0 && fileList(files),
    leftOut && leftOut !== trial.error && quiet(leftOut),
  ];
}

const panel = byId("trial");
const [heading, summary, texts] = [element("header"), element("div"), element("section")];
/** @type {Map<string, ReturnType<typeof notesEditor>>} Each keeps what was typed in it. */
const editors = new Map();

/** Output shows its end as it grows, unless the reader has scrolled away from that. @param {() => void} update */
function followOutput(update) {
  const output = () => texts.querySelector(".output");
  const before = output();
  const isHeld = before && before.scrollHeight - before.scrollTop - before.clientHeight > 4;
  update();
  const after = output();
  if (after && !(isHeld && after === before)) after.scrollTop = after.scrollHeight;
}

/** @param {Trial} trial */
function editorOf(trial) {
  const key = `${trial.started}:${trial.name}`;
  const editor = editors.get(key) ?? notesEditor(trial.name);
  editors.set(key, editor);
  editor.show(trial);
  return editor.node;
}

panel.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
  if (key === "Escape") openTrial(null);
};

/** @param {string} tab */
export function updateTrialPanel(tab) {
  const trial = TABS.includes(tab) ? log.trials.find(isTrialOpen) : undefined;
  const opens = panel.hidden && trial;
  panel.hidden = !trial;
  if (!trial) return;
  const details = answerFor([trial], () => source.details(trial)) ?? {};
  const name = element("h2", {}, swatch(trialKey(trial)), breakable(runLabel(trial.name)));
  refill(
    heading,
    name,
    badge(trial.state),
    iconButton("close", "Close", () => openTrial(null)),
  );
  refill(summary, summaryOf(trial, details));
  arrange(panel, [heading, summary, ...(source.isLive ? [editorOf(trial)] : []), texts]);
  followOutput(() => refill(texts, details.texts?.length > 0 && textTabs(trial, details.texts)));
  if (opens && document.activeElement !== document.body) visit(panel);
}
