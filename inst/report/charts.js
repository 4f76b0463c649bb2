// Charts. ECharts is given only numbers and colours, as it has a markup of its own for labels.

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

// `describe` takes the ECharts instance and returns its option for the present view.
function newChart(describe) {
  const node = element("div", { className: "chart" });
  const chart = { node, describe, instance: null, isStale: true, isNear: false };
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
    resizes.observe(chart.node);
  }
  const option = {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: { left: 46, right: 16, top: 12, bottom: 38 },
    ...chart.describe(chart.instance),
  };
  chart.instance.setOption(option, { notMerge: true });
  if (option.toolbox) {
    chart.instance.dispatchAction({
      type: "takeGlobalCursor",
      key: "dataZoomSelect",
      dataZoomSelectActive: true,
    });
  }
  chart.isStale = false;
}

// Dragging zooms. ECharts offers that as a button of its toolbox, which is kept out of sight.
const dragToZoom = {
  top: -100,
  feature: { dataZoom: { filterMode: "none", brushStyle: { color: "rgba(0, 114, 178, 0.12)" } } },
};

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
function tooltipTable(header, rows, most = 9) {
  const rest = rows.length > most ? [quiet(`and ${rows.length - most} more`)] : [];
  return element("div", {}, table(header, rows.slice(0, most), "tooltip"), rest);
}
