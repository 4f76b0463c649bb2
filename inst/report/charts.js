// Charts. ECharts is given only numbers and colours, as it has a markup of its own for labels.

const GRID = { left: 46, right: 16, top: 12, bottom: 38 };
const TOOLTIP_ROWS = 8;

const chartOf = new Map();

// A chart is drawn only while it is near the screen, so that a thousand tags open as fast as ten.
const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      const chart = chartOf.get(entry.target);
      chart.isNear = entry.isIntersecting;
      if (chart.isNear) refresh(chart);
    }
  },
  { rootMargin: "600px" },
);

const resizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (contentRect.width > 0) chartOf.get(target).instance.resize();
  }
});

addEventListener("beforeprint", () => chartOf.forEach(refresh));

// `describe` takes the chart, and returns the ECharts option for the present view.
function newChart(describe) {
  const node = element("div", { className: "chart" });
  const chart = { node, describe, instance: null, isStale: true, isNear: false, pointerY: 0 };
  chartOf.set(node, chart);
  nearScreen.observe(node);
  watchers.push(() => {
    chart.isStale = true;
    if (chart.isNear) requestAnimationFrame(() => refresh(chart));
  });
  return node;
}

function refresh(chart) {
  if (!chart.isStale || chart.node.clientWidth === 0) return;
  if (!chart.instance) {
    chart.instance = echarts.init(chart.node, null, {
      devicePixelRatio: Math.max(2, devicePixelRatio),
    });
    chart.instance.getZr().on("dblclick", () => zoomOut(chart.instance));
    chart.instance.on("datazoom", () => refitLogTicks(chart));
    chart.node.addEventListener("mousemove", (event) => (chart.pointerY = event.offsetY), true);
    resizes.observe(chart.node);
  }
  const option = {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: GRID,
    ...chart.describe(chart),
  };
  chart.instance.setOption(option, { notMerge: true });
  if (option.toolbox) startZooming(chart.instance);
  chart.isStale = false;
}

// Dragging zooms. ECharts offers that as a button of its toolbox, which is kept out of sight.
const dragToZoom = {
  top: -100,
  feature: { dataZoom: { filterMode: "none", brushStyle: { color: "rgba(0, 114, 178, 0.12)" } } },
};

const startZooming = (instance) =>
  instance.dispatchAction({
    type: "takeGlobalCursor",
    key: "dataZoomSelect",
    dataZoomSelectActive: true,
  });

const zoomOut = (instance) => instance.dispatchAction({ type: "dataZoom", start: 0, end: 100 });

function axis(name, { label = (x) => formatNumber(x, 8), ...more } = {}) {
  return {
    type: "value",
    scale: true,
    name,
    nameLocation: "middle",
    nameGap: 24,
    nameTextStyle: { color: "#656d76", fontSize: 11 },
    axisLine: { show: true, onZero: false, lineStyle: { color: "#8c959f" } },
    axisTick: { show: true, length: 3 },
    axisLabel: { color: "#57606a", fontSize: 11, hideOverlap: true, formatter: label },
    splitLine: { lineStyle: { color: "#eef0f3" } },
    ...more,
  };
}

const heightAt = (chart, pixel) => chart.instance.convertFromPixel({ yAxisIndex: 0 }, pixel);

function logTicks(min, max) {
  const from = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const decades = Math.log10(max) - Math.log10(min);
  if (!(decades > 1e-12)) return [];
  if (decades < 0.7) {
    const unit = 10 ** Math.floor(Math.log10((max - min) / 3));
    const gap = unit * ([5, 2].find((multiple) => 3 * multiple * unit <= max - min) ?? 1);
    return from(Math.ceil(min / gap), Math.floor(max / gap)).map((i) => i * gap);
  }
  return from(Math.floor(Math.log10(min)), Math.ceil(Math.log10(max)))
    .filter((power) => power % Math.ceil(decades / 7) === 0)
    .flatMap((power) => (decades < 3 ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power))
    .filter((tick) => tick >= min && tick <= max);
}

// Left to itself, ECharts widens a log axis to whole powers of ten, which flattens most curves.
function logAxis(lowest, highest) {
  const margin = highest > lowest ? highest ** 0.04 / lowest ** 0.04 : 1.1;
  const result = axis("", { type: "log", min: lowest / margin, max: highest * margin });
  result.axisLabel.customValues = result.axisTick.customValues = logTicks(result.min, result.max);
  return result;
}

function refitLogTicks(chart) {
  if (chart.instance.getOption().yAxis[0].type !== "log") return;
  const bottom = chart.instance.getHeight() - GRID.bottom;
  const ticks = { customValues: logTicks(heightAt(chart, bottom), heightAt(chart, GRID.top)) };
  chart.instance.setOption({ yAxis: { axisLabel: ticks, axisTick: ticks } });
  startZooming(chart.instance);
}

function line(run, data, style = {}) {
  const color = content.colours[run];
  return {
    type: "line",
    data,
    color,
    symbol: "none",
    silent: true,
    emphasis: { disabled: true },
    lineStyle: { width: 1.7, join: "round", ...style },
  };
}

function dots(run, data, symbol = "circle", symbolSize = 5) {
  return {
    type: "scatter",
    data,
    color: content.colours[run],
    symbol,
    symbolSize,
    silent: true,
    z: 3,
  };
}

// `describe` takes the position on the axis that the pointer is nearest to, and returns a node.
function tooltip(describe, along = "x") {
  return {
    trigger: "axis",
    confine: true,
    padding: 5,
    transitionDuration: 0,
    textStyle: { color: "#1f2328" },
    axisPointer: { axis: along },
    formatter: (points) => describe(points[0].axisValue),
  };
}

function indexOfNearest(numbers, target) {
  let nearest = 0;
  for (let i = 1; i < numbers.length; i++) {
    if (Math.abs(numbers[i] - target) < Math.abs(numbers[nearest] - target)) nearest = i;
  }
  return nearest;
}

// A table of the first rows only, so that it fits in its chart.
function tooltipTable(header, rows) {
  const rest = rows.length > TOOLTIP_ROWS ? [quiet(`and ${rows.length - TOOLTIP_ROWS} more`)] : [];
  return element("div", {}, table(header, rows.slice(0, TOOLTIP_ROWS), "tooltip"), rest);
}
