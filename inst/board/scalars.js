// The cards of scalars.

import { chartCard } from "board/chart-card.js";
import { chartEditor, editedRecipe } from "board/chart-editor.js";
import { chartStyler, hueOf } from "board/colours.js";
import { button, refill } from "board/dom.js";
import { groupOf } from "board/gallery.js";
import { groupedTrials, isAveraged } from "board/grouping.js";
import { groupsFigure } from "board/groups.js";
import { curveId, isHidden } from "board/legend.js";
import { log, versionsOf } from "board/log.js";
import { ENDS, hasBest, leadingMetric, nextGoal, rankOf, switchGoal } from "board/metrics.js";
import { clamp, groupBy } from "board/numbers.js";
import { companionFinder, companionsOf, runsFigure, withTags } from "board/runs-figure.js";
import { isSelected, selectedSeries } from "board/selection.js";
import { source } from "board/source.js";
import { view } from "board/state.js";
import { tailsOf } from "board/zoom.js";

/** What the live page asks for: the points of a chart, and as in plot(), of one of its curves. */
const [CHART_POINTS, CURVE_POINTS] = [20000, 6000];

/** A power of two, so that one run more or less seldom changes the others' curves. @param {number} count */
const pointsEach = (count) =>
  clamp(2 ** Math.round(Math.log2(CHART_POINTS / count)), 16, CURVE_POINTS);

/** Gives the key of each series on a chart. @param {Recipe} recipe */
function stylers({ tags }) {
  const all = withTags(tags);
  const charts = tags.flatMap((tag) => withTags([tag])[0]?.metric.tag ?? []);
  const style = chartStyler([...new Set(charts)]);
  // Among several tags, the tag alone names a curve of the logdir's own run.
  const isMixed = all.some(({ tag }) => tag !== all[0].tag);
  /** @param {Series} series @returns {Key} */
  function keyOf(series) {
    const { run, tag, metric } = series;
    const label = isMixed && run.name === "." ? "" : run.label;
    const key = style({ label, hue: hueOf(run), shade: run.shade }, tag, metric);
    key.id = curveId(series);
    return key;
  }
  return { style, keyOf, inputs: [charts, isMixed] };
}

/**
 * @param {object} plan
 * @param {string} plan.name Cards of one name share their zoom.
 * @param {() => string} plan.title
 * @param {() => Recipe} plan.recipe
 * @param {(run: Run) => boolean} [plan.isWanted] Without it, the selected runs are.
 * @param {boolean} [plan.mayAverage]
 * @param {ReturnType<typeof chartEditor>} [plan.editor]
 * @param {(figure: Figure) => void} [plan.finish]
 * @param {Child} [plan.above]
 */
export function scalarCard(plan) {
  const { name, title, recipe, editor, finish, mayAverage = true } = plan;
  const { isWanted = isSelected, above = editor?.node } = plan;
  const series = () => withTags(recipe().tags).filter(({ run }) => isWanted(run));
  const showsMeans = () => mayAverage && isAveraged(series);
  const axis = () => (showsMeans() ? "step" : (recipe().x ?? (view.elapsed ? "time" : "step")));
  const zoomId = () => `${axis()}:${name}`;
  const load = { curves: source.curveLoader(), companions: source.curveLoader() };
  const goal = button("", () => switchGoal(leadingMetric(series())));

  function tails() {
    if (axis() === "step") return tailsOf(series());
    if (!recipe().x) return tailsOf(series(), ({ lastTime, run }) => lastTime - run.start);
    const findClock = companionFinder(recipe().x);
    return tailsOf(series(), (one) => findClock(one)?.last ?? NaN);
  }
  function inputs() {
    const [shown, chosen] = [series(), recipe()];
    const metric = leadingMetric(shown);
    const others = chosen.x || chosen.bands ? companionsOf(shown, chosen).flat() : [];
    return [
      versionsOf([...shown, ...others].filter((one) => one !== undefined)),
      [stylers(chosen).inputs, shown.map(({ run }) => run.label + hueOf(run)).join()],
      [chosen, editor?.inputs(), view.smoothing, view.log, view.inliers, view.elapsed],
      metric && [metric, view.highest.get(metric.tag)],
      showsMeans() && groupedTrials(),
    ];
  }
  /** @param {Series[]} all @param {Zoom} zoom */
  async function draw(all, zoom) {
    const request = { most: pointsEach(all.length), smoothing: view.smoothing };
    const { style, keyOf } = stylers(recipe());
    if (showsMeans()) return groupsFigure(all, zoom, request, { style, keyOf }, load.curves);
    const legend = all.map(keyOf);
    const keys = new Map(all.map((one, i) => [one, legend[i]]));
    const shown = all.filter((_, i) => !isHidden(legend[i]));
    const keyOfShown = (/** @type {Series} */ one) => /** @type {Key} */ (keys.get(one));
    return { ...(await runsFigure(shown, recipe(), zoom, request, keyOfShown, load)), legend };
  }
  /** @param {Zoom} zoom */
  async function figure(zoom) {
    const all = series();
    const metric = leadingMetric(all);
    goal.hidden = !metric || !hasBest(metric);
    refill(goal, !goal.hidden && `Take the ${ENDS[nextGoal(metric)]} as best`);
    editor?.update();
    const drawn = { ...(await draw(all, zoom)), title: title() };
    finish?.(drawn);
    return drawn;
  }
  const commands = [editor?.opener, goal];
  return chartCard({ title: title(), commands, above, zoomId, tails, inputs, figure });
}

/** @param {string} tag */
export const trialCurvesCard = (tag) =>
  scalarCard({
    name: tag,
    title: () => tag,
    recipe: () => ({ tags: [tag] }),
    isWanted: (run) => run.trial !== null && isSelected(run),
  });

/** A card that the reader can edit. Without a `heading`, its tags are its title.
 * @param {string} name @param {() => Recipe} usual @param {string} [heading] */
function editablePlan(name, usual, heading) {
  const id = `scalar:${name}`;
  const recipe = () => ({ ...editedRecipe(id, usual()), marked: view.big === id ? view.mark : "" });
  const title = () => heading ?? recipe().tags.join(", ");
  const make = () => scalarCard({ name, title, recipe, editor: chartEditor(id, usual) });
  return { id, title: title(), make };
}

/** The charts of log_layout(), and then one for each tag. @returns {GroupedPlan[]} */
export function scalarCards() {
  const selected = selectedSeries("scalar");
  const laidOut = log.layout.flatMap((chart) => {
    const { category, title, tags } = chart;
    const usual = () =>
      log.layout.find((one) => one.category === category && one.title === title) ?? chart;
    if (!withTags(tags).some(({ run }) => isSelected(run))) return [];
    // Cards are sorted by their first tag. A blank one keeps these as they were written.
    return {
      ...editablePlan(`${category}:${title}`, usual, title),
      tags: ["", ...tags],
      group: category,
      rank: -1,
    };
  });
  const byTag = Array.from(
    groupBy(selected, (one) => one.metric.tag),
    ([tag, series]) => {
      const rank = series.reduce((least, one) => Math.min(least, rankOf(one.metric)), Infinity);
      const group = rank <= 1 ? "Losses and scores" : groupOf(tag) || "Other";
      const tags = [...new Set([tag, ...series.map((one) => one.tag)])];
      return { ...editablePlan(tag, () => ({ tags: [tag] })), tags, group, rank };
    },
  );
  return [...laidOut, ...byTag];
}
