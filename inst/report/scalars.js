// The section of scalars. R/report-content.R says how they are packed.

const CROSS = "path://M1 0L5 4L9 0L10 1L6 5L10 9L9 10L5 6L1 10L0 9L4 5L0 1Z";
const TRIANGLE = "path://M0 0H10L5 9Z";

function unpackSeries(packed) {
  const types = {
    step: Float64Array,
    value: Float64Array,
    elapsed: Float32Array,
    count: Float32Array,
    mean: Float32Array,
  };
  const columns = Object.entries(types).map(([name, type]) => [name, unpack(packed[name], type)]);
  let end = 0;
  return packed.kept.map((kept, i) => {
    end += kept;
    const parts = columns.map(([name, column]) => [name, column.subarray(end - kept, end)]);
    return {
      run: packed.run[i],
      tag: packed.tag[i],
      logged: packed.logged[i],
      ...Object.fromEntries(parts),
    };
  });
}

// TensorBoard's moving average. A point of a thinned series weighs as much as those it stands for.
function smooth({ value, count, mean }, weight) {
  let average = 0;
  let mass = 0;
  return value.map((x, i) => {
    if (count[i] > 0) {
      const decay = weight ** count[i];
      const added = (1 - decay) / (1 - weight);
      mass = mass * decay + added;
      average += (((count[i] === 1 && Number.isFinite(x) ? x : mean[i]) - average) * added) / mass;
    }
    return Number.isFinite(x) ? average : x;
  });
}

const fitsAxis = (y) => Number.isFinite(y) && (!view.log || y > 0);

function extent(arrays, isWanted) {
  let [low, high] = [Infinity, -Infinity];
  for (const numbers of arrays) {
    for (const x of numbers) if (isWanted(x)) [low, high] = [Math.min(low, x), Math.max(high, x)];
  }
  return [low, high];
}

// Stand-ins for what the axis cannot show, spaced so that they do not merge: a cross at the height
// of the value before, or for a number that has no logarithm, a triangle at `floor`.
function marks({ run, x, y, value }, floor, spacing) {
  const crosses = [];
  const triangles = [];
  let height = y.find(fitsAxis) ?? floor;
  value.forEach((logged, i) => {
    if (fitsAxis(y[i])) height = y[i];
    if (fitsAxis(logged) && fitsAxis(y[i])) return;
    const [list, at] = Number.isFinite(logged) ? [triangles, floor] : [crosses, height];
    if (list.length === 0 || Math.abs(x[i] - list[list.length - 1][0]) >= spacing)
      list.push([x[i], at]);
  });
  return [dots(run, crosses, CROSS, 9), dots(run, triangles, TRIANGLE, 8)];
}

function curves({ run, x, y, value }, width) {
  const pairs = (heights) =>
    Array.from(heights, (height, i) => [x[i], fitsAxis(height) ? height : null]);
  const points = pairs(y);
  const alone = points.filter(
    (_, i) => fitsAxis(y[i]) && !fitsAxis(y[i - 1]) && !fitsAxis(y[i + 1]),
  );
  const faint =
    view.smoothing > 0 ? [{ ...line(run, pairs(value), { width: 1, opacity: 0.22 }), z: 1 }] : [];
  return [...faint, line(run, points, { width }), dots(run, alone)];
}

function timeUnit(longest) {
  const units = [
    ["days", 86400],
    ["hours", 3600],
    ["minutes", 60],
  ];
  return units.find(([, seconds]) => longest >= 3 * seconds) ?? ["seconds", 1];
}

function formatStep(step) {
  if (!Number.isInteger(step)) return "";
  const [suffix, size] = [
    ["G", 1e9],
    ["M", 1e6],
    ["k", 1e3],
  ].find(([, size]) => Math.abs(step) >= size) ?? ["", 1];
  return Number(step.toPrecision(3)) === step ? step / size + suffix : formatCount(step);
}

// The runs nearest to the pointer come first, as a long list is cut short.
function scalarTooltip(shown, position, pointerHeight) {
  const points = shown.map((series) => ({ series, i: indexOfNearest(series.x, position) }));
  const distance = ({ series, i }) => Math.abs(series.y[i] - pointerHeight) || 0;
  if (points.length > TOOLTIP_ROWS) points.sort((a, b) => distance(a) - distance(b));
  const ifSmoothed = (cell) => (view.smoothing > 0 ? [cell] : []);
  const rows = points.map(({ series, i }) => [
    runLabel(series.run),
    formatCount(series.step[i]),
    formatNumber(series.value[i]),
    ...ifSmoothed(formatNumber(series.y[i])),
  ]);
  return tooltipTable(["Run", "Step", "Value", ...ifSmoothed("Smoothed")], rows);
}

function scalarOption(allSeries, chart) {
  const switchedOn = allSeries.filter((series) => view.isOn[series.run]);
  const [unit, seconds] = timeUnit(
    extent(
      switchedOn.map((series) => series.elapsed),
      Number.isFinite,
    )[1],
  );
  const shown = switchedOn.map((series) => ({
    ...series,
    x: view.xAxis === "step" ? series.step : series.elapsed.map((time) => time / seconds),
    y: view.smoothing > 0 ? smooth(series, view.smoothing) : series.value,
  }));
  const [left, right] = extent(
    shown.map((series) => series.x),
    Number.isFinite,
  );
  const [lowest, highest] = extent(
    shown.flatMap((series) => [series.value, series.y]),
    fitsAxis,
  );
  const hasValues = lowest < Infinity;
  const layers = shown.flatMap((series) => [
    ...curves(series, shown.length > 8 ? 1.1 : 1.7),
    ...marks(series, hasValues ? lowest : 1, (right - left) / 20),
  ]);
  return {
    xAxis:
      view.xAxis === "step"
        ? axis("Step", { label: formatStep, minInterval: 1 })
        : axis(`Elapsed time (${unit})`),
    yAxis:
      view.log && hasValues
        ? logAxis(lowest, highest)
        : axis("", { show: hasValues, splitNumber: 4 }),
    series: layers.filter((layer) => layer.data.length > 0),
    tooltip: tooltip((position) => scalarTooltip(shown, position, heightAt(chart, chart.pointerY))),
    toolbox: dragToZoom,
  };
}

function scalarCards() {
  const byTag = groupBy(unpackSeries(content.scalars), (series) => series.tag);
  return content.scalars.tags.map((tag, position) => {
    const allSeries = byTag.get(position);
    const total = (sizeOf) =>
      formatCount(allSeries.reduce((sum, series) => sum + sizeOf(series), 0));
    const notes = [];
    if (allSeries.some((series) => series.logged > series.step.length)) {
      notes.push(
        `${total((series) => series.logged)} points, thinned to ${total((series) => series.step.length)}.`,
      );
    }
    if (allSeries.some((series) => !series.value.every(Number.isFinite))) {
      notes.push("\u00d7 marks NaN or infinite values.");
    }
    const caption = quiet(notes.join(" "));
    if (allSeries.some((series) => series.value.some((y) => y <= 0 && Number.isFinite(y)))) {
      const note = element("span", { hidden: true }, " \u25be marks zero or negative values.");
      watchers.push(() => (note.hidden = !view.log));
      caption.append(note);
    }
    const runs = allSeries.map((series) => series.run);
    return card(
      tag,
      runs,
      newChart((chart) => scalarOption(allSeries, chart)),
      caption,
    );
  });
}
