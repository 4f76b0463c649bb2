// Saving a chart as a picture, and its data as CSV.

import { colourAt } from "board/colours.js";
import { element } from "board/dom.js";
import { formatCount } from "board/format.js";
import { isHidden } from "board/legend.js";
import { paint, themeColour, themeFont } from "board/paint.js";

/** @param {Blob} blob @param {string} title @param {string} ending */
function save(blob, title, ending) {
  const href = URL.createObjectURL(blob);
  const name = title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "chart";
  element("a", { href, download: name.slice(0, 100) + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** A spreadsheet would run text that starts like a formula. @param {string | number} cell */
function csvCell(cell) {
  if (typeof cell === "number") return String(cell).replace("Infinity", "Inf");
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return `"${text.replaceAll('"', '""')}"`;
}

/** @param {string} title @param {Figure} figure */
export async function saveTable(title, figure) {
  const { rows, isThinned } = await figure.table();
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  save(new Blob(lines, { type: "text/csv" }), title, isThinned ? "-thinned.csv" : ".csv");
}

const [WIDTH, CHART_HEIGHT, MARGIN, LINE, SCALE, MOST_KEYS] = [900, 460, 16, 20, 2, 40];

/** A key for each label of its colour bar. @param {Figure} figure @returns {Key[]} */
function barKeys({ colourBar }) {
  const { name = "", colours = [], labels = [] } = colourBar ?? {};
  return labels.map((label, i) => ({
    label: `${name} ${label}`,
    colour: colourAt(colours, i / (labels.length - 1)),
  }));
}

/** @param {string} title @param {Figure} figure */
export function savePicture(title, figure) {
  const drawn = [...barKeys(figure), ...figure.legend.filter((key) => !isHidden(key))];
  const keys = drawn.slice(0, MOST_KEYS);
  const more = drawn.length - keys.length;
  const notes = [...(more > 0 ? [`and ${formatCount(more)} more`] : []), ...figure.notes];
  if (figure.smoothing) notes.push(`Smoothed with a weight of ${figure.smoothing}.`);
  const chartHeight = Math.max(CHART_HEIGHT, figure.leastHeight ?? 0);
  const legendTop = 2 * LINE + chartHeight + LINE / 2;
  const notesTop = legendTop + LINE * Math.ceil(keys.length / 2);
  const height = notesTop + LINE * notes.length + MARGIN;
  const canvas = element("canvas", { width: SCALE * WIDTH, height: SCALE * height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(SCALE, SCALE);
  pen.fillStyle = themeColour("card");
  pen.fillRect(0, 0, WIDTH, height);

  /** @param {string} text @param {number} x @param {number} y */
  function write(text, x, y, font = "13px", room = WIDTH - MARGIN - x) {
    pen.font = `${font} ${themeFont()}`;
    pen.textBaseline = "middle";
    pen.fillStyle = themeColour("text");
    pen.fillText(text, x, y, room);
  }
  write(title, MARGIN, LINE, "bold 17px");
  drawChart(pen, figure, 2 * LINE, chartHeight);
  keys.forEach(({ label, colour, dash }, i) => {
    const [x, y] = [MARGIN + ((i % 2) * WIDTH) / 2, legendTop + LINE * Math.floor(i / 2)];
    Object.assign(pen, { strokeStyle: colour, lineWidth: 3 });
    pen.setLineDash(dash ?? []);
    pen.stroke(new Path2D(`M${x} ${y}h24`));
    write(label, x + 30, y, "13px", WIDTH / 2 - 50);
  });
  for (const [i, note] of notes.entries()) write(note, MARGIN, notesTop + LINE * i, "12px");
  canvas.toBlob((blob) => blob && save(blob, title, ".png"));
}

/** @param {CanvasRenderingContext2D} pen @param {Figure} figure @param {number} top @param {number} height */
function drawChart(pen, figure, top, height) {
  const holder = element("div");
  const width = WIDTH - 2 * MARGIN;
  const instance = echarts.init(holder, null, { width, height, devicePixelRatio: SCALE });
  paint(instance, figure, width, height);
  for (const layer of holder.querySelectorAll("canvas"))
    pen.drawImage(layer, MARGIN, top, width, height);
  instance.dispose();
}
