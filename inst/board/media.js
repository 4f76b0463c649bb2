// The cards of images, audio and text: one run and tag, a value at a time.

import { switchSize } from "board/cards.js";
import { keyOf } from "board/colours.js";
import {
  breakable,
  button,
  changeDetector,
  element,
  quiet,
  refill,
  swatch,
  table,
} from "board/dom.js";
import { formatCount } from "board/format.js";
import { placeOf } from "board/gallery.js";
import { log, versionsOf } from "board/log.js";
import { renderMarkdown } from "board/markdown.js";
import { selectedSeries } from "board/selection.js";
import { holding } from "board/server.js";
import { source } from "board/source.js";
import { view } from "board/state.js";
import { allSteps, budgetNotes, ownSlide, stepSlider } from "board/step-slider.js";

/** All cards share it, as the slider of an image has the steps of every run. */
const loadSteps = holding(source.steps);

/** @typedef {(slide: Content, id: string, tag: string) => Child | Promise<Child>} Show */

/** @param {Content} slide @param {string} id @param {string} tag */
export async function showImages({ files }, id, tag) {
  /** @type {HTMLImageElement[]} */
  const images = files.map((/** @type {string} */ src) => element("img", { src, alt: tag }));
  // Decoded first, so that the card does not flicker. One that can't be shows its `alt`.
  await Promise.allSettled(images.map((image) => image.decode()));
  for (const image of images) {
    const { naturalWidth: width, naturalHeight: height } = image;
    image.classList.toggle("small", Math.max(width, height) < 300);
    image.style.setProperty("--aspect", String(width / height || 1));
  }
  const grid = button(images, () => switchSize(id), {
    className: "images",
    name: id,
    ariaLabel: `Enlarge ${tag}`,
  });
  const across = Math.ceil(Math.sqrt(images.length));
  grid.style.setProperty("--across", String(across));
  grid.style.setProperty("--down", String(Math.ceil(images.length / across)));
  return grid;
}

/** @type {Show} */
export const showAudio = ({ files }) =>
  files.map((/** @type {string} */ src) => element("audio", { src, controls: true }));

/** @type {Show} */
export const showText = ({ html, cells }) =>
  element(
    "div",
    { className: "prose", tabIndex: 0 },
    cells ? table(null, cells) : renderMarkdown(html),
  );

/** @param {Series} series */
const idOf = ({ kind, run, tag }) => `${kind}:${run.name}:${tag}`;

/** @param {Series} first @param {Show} show @returns {CardBody} */
function slideCard(first, show) {
  const id = idOf(first);
  const current = () =>
    log.runs.find(({ name }) => name === first.run.name)?.series.find((one) => idOf(one) === id) ??
    first;
  // The images of a tag are for comparing, so they move together.
  const isImage = first.kind === "image";
  const stepId = isImage ? `image:${first.tag}` : id;
  const together = () =>
    isImage ? selectedSeries("image").filter(({ tag }) => tag === first.tag) : [];
  const slider = stepSlider(stepId);
  const [about, content, caption] = [quiet(), element("div"), element("figcaption")];
  const hasChanged = changeDetector();
  /** @type {string[]} */
  let slideNotes = [];
  // A new step waits until the sound has been heard to its end.
  content.addEventListener("play", slider.hold, true);
  content.addEventListener("ended", slider.letGo, true);

  async function draw() {
    const series = current();
    const key = keyOf(series.run);
    refill(about, swatch(key), breakable(key.label));
    const steps = await loadSteps(series);
    const others = await Promise.all(together().map((one) => loadSteps(one)));
    const chosen = slider.offer(allSteps([steps, ...others]));
    const { step, nth } = ownSlide(steps, chosen);
    if (hasChanged(step, nth, series.cut, series.started)) {
      const slide = await source.slide(series, step, nth).catch((error) => {
        hasChanged();
        refill(content);
        throw error;
      });
      const problem = slide.problem && element("p", { className: "problem" }, slide.problem);
      refill(content, problem || (await show(slide, id, series.tag)));
      slideNotes = slide.note ? [slide.note] : [];
    }
    const absence = `This run has none at that step. This is its step ${formatCount(step)}.`;
    const notes = [
      ...(step === chosen.step ? [] : [absence]),
      ...slideNotes,
      ...budgetNotes(steps.length, series.count),
    ];
    refill(
      caption,
      notes.map((note) => quiet(note)),
    );
  }
  return {
    node: element("div", {}, about, slider.node, content, caption),
    inputs: () => [versionsOf([current(), ...together()]), keyOf(first.run), view.step.get(stepId)],
    draw,
  };
}

/** @param {string} kind @param {Show} show @returns {GroupedPlan[]} */
export const slideCards = (kind, show) =>
  selectedSeries(kind).map((series) => ({
    id: idOf(series),
    title: series.tag,
    isWide: kind === "text",
    ...placeOf(series.tag),
    make: () => slideCard(series, show),
  }));
