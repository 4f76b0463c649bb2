// The sections other than scalars. R/report-summaries.R says what their cards hold.

// A card of one run. `show` makes its body, unless R could not decode the summary.
function runCard(item, show, steps = `step ${formatCount(item.step)}`) {
  const body = item.problem ? element("p", {}, item.problem) : show(item);
  return card(item.tag, [item.run], quiet(runLabel(item.run), ` \u00b7 ${steps}`), body);
}

// Histograms

// A ridge for each step, with the latest in front.
function histogramOption({ run, steps, limits: [low, high], counts: packed }) {
  const counts = unpack(packed, Float32Array);
  const size = counts.length / steps.length;
  const countsAt = (i) => Array.from(counts.subarray(i * size, (i + 1) * size));
  const edge = (bucket) => low + (high - low) * (bucket / size);
  const tallest = extent([counts], Number.isFinite)[1] || 1;
  const rise = steps.length > 1 ? 78 : 190;

  function ridge({ dataIndex: i }, chart) {
    const point = (bucket, count) => {
      const [x, y] = chart.coord([edge(bucket), steps[i]]);
      return [x, y - (rise * count) / tallest];
    };
    const points = [
      point(0, 0),
      ...countsAt(i).map((count, bucket) => point(bucket + 0.5, count)),
      point(size, 0),
    ];
    const fill = echarts.color.lerp(0.3 + (0.7 * (i + 1)) / steps.length, [
      "#fff",
      content.colours[run],
    ]);
    return {
      type: "polygon",
      shape: { points },
      style: { fill, stroke: "#fff", lineWidth: 0.7 },
      silent: true,
    };
  }

  function describe(step) {
    const i = indexOfNearest(steps, step);
    const total = countsAt(i).reduce((sum, count) => sum + count, 0);
    const peak = countsAt(i).indexOf(Math.max(...countsAt(i)));
    const rows = [
      ["Step", formatCount(steps[i])],
      ["Values", formatCount(Math.round(total))],
    ];
    return table(
      null,
      total > 0 ? [...rows, ["Peak near", formatNumber(edge(peak + 0.5), 3)]] : rows,
      "tooltip",
    );
  }

  const last = steps[steps.length - 1];
  const xAxis = axis("", { min: low, max: high });
  Object.assign(xAxis.axisLabel, { showMinLabel: false, showMaxLabel: false });
  return {
    grid: { left: 10, right: 48, top: rise + 8, bottom: 24 },
    xAxis,
    yAxis: axis("Step", {
      label: formatStep,
      min: steps.length > 1 ? steps[0] : last - 1,
      max: last,
      minInterval: 1,
      splitNumber: 4,
      show: steps.length > 1,
      inverse: true,
      position: "right",
      nameLocation: "start",
      nameGap: 12,
    }),
    series: { type: "custom", renderItem: ridge, data: steps.map((step) => [low, step]) },
    tooltip: tooltip(describe, "y"),
  };
}

function histogramCard(item) {
  const steps =
    item.steps?.length > 1
      ? `steps ${formatCount(item.steps[0])} to ${formatCount(item.step)}`
      : undefined;
  return runCard(item, () => newChart(() => histogramOption(item)), steps);
}

// PR curves

function prCurveOption(items) {
  const shown = items
    .filter((item) => view.isOn[item.run])
    .map((item) => {
      const [threshold, precision, recall] = [item.threshold, item.precision, item.recall].map(
        (x) => unpack(x, Float32Array),
      );
      return { run: item.run, step: item.step, threshold, precision, recall };
    })
    .filter((curve) => curve.recall.length > 0);
  const row = (curve, recall) => {
    const i = indexOfNearest(curve.recall, recall);
    const numbers = [curve.threshold[i], curve.recall[i], curve.precision[i]].map((x) =>
      formatNumber(x, 3),
    );
    return [runLabel(curve.run), ...numbers];
  };
  return {
    xAxis: axis("Recall", { min: 0, max: 1 }),
    yAxis: axis("Precision", { min: 0, max: 1, nameGap: 32 }),
    series: shown.map(({ run, recall, precision }) => {
      const points = Array.from(recall, (x, i) => [x, precision[i]]);
      return new Set(points.map(String)).size > 1
        ? { ...line(run, points), clip: false }
        : dots(run, points);
    }),
    tooltip: tooltip((recall) =>
      tooltipTable(
        ["Run", "Threshold", "Recall", "Precision"],
        shown.map((curve) => row(curve, recall)),
      ),
    ),
    toolbox: dragToZoom,
  };
}

function prCurveCards() {
  const curves = groupBy(
    content.pr_curves.filter((item) => !item.problem),
    (item) => item.tag,
  );
  const charts = Array.from(curves, ([tag, items]) => {
    const steps = [...new Set(items.map((item) => formatCount(item.step)))];
    const about = quiet(steps.length === 1 ? `step ${steps[0]}` : "the latest step of each run");
    return card(
      tag,
      items.map((item) => item.run),
      about,
      newChart(() => prCurveOption(items)),
    );
  });
  return [
    ...charts,
    ...content.pr_curves.filter((item) => item.problem).map((item) => runCard(item)),
  ];
}

// Images and audio

function picture(src, alt) {
  const image = element("img", { src, alt });
  image.onclick = () => image.closest("figure").classList.toggle("wide");
  image.onload = () => {
    const scale = Math.floor(140 / Math.max(image.naturalWidth, image.naturalHeight));
    if (scale > 1) Object.assign(image, { className: "small", width: scale * image.naturalWidth });
  };
  return image;
}

function filesCard(item, show) {
  return runCard(item, ({ files, logged }) => {
    const rest =
      logged > files.length ? quiet(`and ${formatCount(logged - files.length)} more`) : [];
    return element("div", { className: "files" }, files.map(show), rest);
  });
}

const imageCard = (item) => filesCard(item, (src) => picture(src, item.tag));

const audioCard = (item) => filesCard(item, (src) => element("audio", { src, controls: true }));

// Text

const FENCED_CODE = /^(?<fence>`{3,})[^`\n]*\n(?<code>[\s\S]*?)\n\k<fence>$/;
const PIPE_TABLE = /^(?<rows>\|.*\|\n\|[ :|-]+\|(?:\n\|.*\|)*)$/;
const BLOCK = new RegExp(`${FENCED_CODE.source}|${PIPE_TABLE.source}`, "gm");
const ESCAPES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "<br>": "\n" };

function tableCells(row) {
  const cells = row.slice(1).match(/(?:\\.|[^\\|])*\|/g) ?? [];
  const literal = (escaped) => ESCAPES[escaped] ?? escaped[1];
  return cells.map((cell) =>
    cell
      .slice(0, -1)
      .trim()
      .replace(/\\[\\[\]`*|_]|&(?:amp|lt|gt);|<br>/g, literal),
  );
}

// Text as it was logged, but for Markdown's tables and code blocks, which hold printed R objects.
function textBlocks(text) {
  const prose = (part) =>
    part.trim() ? [element("pre", { className: "prose" }, part.replace(/^\n+/, "").trimEnd())] : [];
  const blocks = [];
  let end = 0;
  for (const { 0: whole, index, groups } of text.matchAll(BLOCK)) {
    const [header, , ...rows] = groups.rows?.split("\n").map(tableCells) ?? [];
    blocks.push(
      ...prose(text.slice(end, index)),
      header ? table(header, rows) : element("pre", {}, groups.code),
    );
    end = index + whole.length;
  }
  return [...blocks, ...prose(text.slice(end))];
}

function textCard(item) {
  const blocks = () => (item.cells ? table(null, item.cells) : textBlocks(item.text));
  return runCard(item, () => element("div", { className: "scroll" }, blocks()));
}

// Trials

function trialsTable({ run: runs, columns: others }) {
  // Runs sort by their positions, which are in order of name.
  const columns = [{ name: "run", cells: runs.map(String) }, ...others];
  const classOf = (column) =>
    `${column.isNumeric ? "number" : ""} ${column.isMetric ? "metric" : ""}`;
  const rows = runs.map((run, i) => {
    const cells = columns.map((column, j) =>
      element("td", { className: classOf(column) }, j === 0 ? runLabel(run) : column.cells[i]),
    );
    return showWith([run], element("tr", {}, cells));
  });
  const body = element("tbody");

  function sortBy(column, header) {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = column.cells.map((cell) =>
      column.isNumeric ? parseFloat(cell.replace("Inf", "Infinity")) : cell,
    );
    const isBlank = (i) => keys[i] === "" || Number.isNaN(keys[i]);
    const compare = column.isNumeric
      ? (a, b) => a - b
      : new Intl.Collator("en", { numeric: true }).compare;
    const order = [...keys.keys()].sort(
      (i, j) => isBlank(i) - isBlank(j) || sign * compare(keys[i], keys[j]) || 0,
    );
    for (const i of order) body.append(rows[i]);
  }

  const headers = columns.map((column) => {
    const button = element(
      "button",
      { onclick: () => sortBy(column, button.parentNode) },
      column.name,
    );
    return element("th", { className: classOf(column) }, button);
  });
  sortBy(columns[0], headers[0]);
  return element(
    "div",
    { className: "scroll" },
    element("table", {}, element("thead", {}, element("tr", {}, headers)), body),
  );
}
