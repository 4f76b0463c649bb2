// A chart: a figure that can be pointed at, dragged over, and walked with the keyboard.

import { valueAt } from "board/axes.js";
import { element } from "board/dom.js";
import { clamp, indexOfNearest } from "board/numbers.js";
import { paint } from "board/paint.js";
import { hideTooltip, hitsAt, showTooltip } from "board/tooltip.js";

const KEYS =
  "Arrow keys read values, plus and minus zoom, Page Up and Down move along, 0 zooms out.";
/** A drag that is lower than this zooms only the x axis. */
const FLAT_PIXELS = 20;

/** @type {WeakMap<Element, Chart>} */
export const chartOf = new WeakMap();

/** @type {Chart | null} The one that the tooltip is of. */
let pointedAt = null;

export class Chart {
  /** @type {ECharts | null} */
  instance = null;
  /** @type {Figure | null} */
  figure = null;
  isAwake = false;
  /** @type {{ figure: Figure, scales: Scales } | null} */
  shown = null;
  /** @type {Range2 | null} */
  dragStart = null;
  /** @type {Zoom} That of its figure. */
  zoomed = { x: null, y: null };
  /** @type {{ axis: Axis, from: number } | null} While it is moved along: as it was, and the pointer's x. */
  pan = null;
  /** @type {Range2 | null} */
  pointer = null;
  /** The keyboard's place. */
  cursor = { track: 0, i: Infinity };
  size = "";

  /** @param {string} title @param {(ends: number[] | undefined, gesture?: string) => void} zoom */
  constructor(title, zoom) {
    this.zoom = zoom;
    this.canvas = element("div", { className: "canvas" });
    this.marker = element("div", { className: "marker", hidden: true });
    this.brush = element("div", { className: "brush", hidden: true });
    const about = {
      className: "chart",
      tabIndex: 0,
      role: "application",
      ariaLabel: `${title}. ${KEYS}`,
    };
    this.node = element("div", about, this.canvas, this.marker, this.brush);
    this.node.onpointerdown = (event) => this.startDrag(event);
    this.node.onpointermove = (event) => this.move(event);
    this.node.onpointerup = (event) => this.endDrag(event);
    this.node.onpointercancel = this.node.onblur = () => this.leave();
    // A finger leaves as soon as it has tapped. Its tooltip stays until the next tap.
    this.node.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.leave();
    this.node.ondblclick = () => zoom(undefined);
    this.node.onkeydown = (event) => this.press(event);
    this.node.addEventListener("wheel", (event) => this.scroll(event), { passive: false });
    this.resizes = new ResizeObserver(() => this.fit());
    chartOf.set(this.node, this);
  }

  measure() {
    return [this.node.clientWidth, this.node.clientHeight];
  }

  fit() {
    if (this.figure && this.size !== this.measure().join()) this.show(this.figure);
  }

  /** @param {Figure} figure */
  show(figure, zoomed = this.zoomed) {
    this.figure = figure;
    this.zoomed = zoomed;
    this.node.style.setProperty("--least", `${figure.leastHeight ?? 0}px`);
    const [width, height] = this.measure();
    if (width === 0 || !this.isAwake) {
      this.size = "";
      return;
    }
    const size = [width, height].join();
    if (size !== this.size) {
      this.instance?.resize({ width, height });
      // The observer misses a size that is gone before the next frame, as beside a passing scrollbar.
      requestAnimationFrame(() => this.fit());
    }
    this.size = size;
    this.instance ??= echarts.init(this.canvas, null, { width, height });
    this.shown = { figure, scales: paint(this.instance, figure, width, height) };
    if (this.pointer) this.point(...this.pointer);
  }

  /** Asleep, it keeps its figure but has no canvas. @param {boolean} isAwake */
  setAwake(isAwake) {
    this.isAwake = isAwake;
    if (isAwake) return this.resizes.observe(this.node);
    this.leave();
    this.resizes.disconnect();
    this.instance?.dispose();
    this.instance = this.shown = null;
    this.size = "";
  }

  /** @param {PointerEvent} event @returns {Range2} */
  pixelOf({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** @param {number} x @param {number} y @param {import("board/tooltip.js").Hit} [first] */
  point(x, y, first) {
    if (!this.shown) return;
    const { figure, scales } = this.shown;
    let hits = hitsAt(figure, scales, x, y);
    if (first) {
      hits = [
        first,
        ...hits.filter(({ track }) => figure.pick === "column" && track !== first.track),
      ];
    }
    const { left, top } = this.node.getBoundingClientRect();
    if (pointedAt !== this) pointedAt?.leave();
    pointedAt = this;
    showTooltip(figure, hits, left + x, top + y);
    const { track, i } = hits[0] ?? {};
    const [atX, atY] = track ? [scales.x(track.x[i]), scales.y(track.y[i])] : [NaN, NaN];
    const [width, height] = this.measure();
    this.marker.hidden = !(atX >= 0 && atX <= width && atY >= 0 && atY <= height);
    Object.assign(this.marker.style, {
      left: `${atX}px`,
      top: `${atY}px`,
      color: track?.key.colour,
    });
  }

  leave() {
    this.pointer = this.dragStart = this.pan = null;
    this.marker.hidden = this.brush.hidden = true;
    if (pointedAt === this) hideTooltip();
  }

  /** @param {PointerEvent} event */
  startDrag(event) {
    if (event.button !== 0) return;
    this.move(event);
    const [x, y] = this.pixelOf(event);
    if (this.shown && this.pansAt(y, event)) this.pan = { axis: this.shown.figure.x, from: x };
    else this.dragStart = [x, y];
    this.node.setPointerCapture(event.pointerId);
  }

  /** Whether a drag from this height moves a zoomed chart along. @param {number} y @param {PointerEvent} event */
  pansAt(y, { shiftKey }) {
    const box = this.shown?.scales.box;
    return Boolean(box && this.zoomed.x && (shiftKey || y > box.top + box.height));
  }

  /** @param {Axis} axis @param {number} fraction Of its length. */
  moveAlong(axis, fraction) {
    const ends = [valueAt(axis, fraction), valueAt(axis, 1 + fraction)];
    this.zoom([...ends, ...(this.zoomed.y ?? [])], "pan");
  }

  /** A sideways scroll moves a zoomed chart along. @param {WheelEvent} event */
  scroll(event) {
    if (!this.shown || !this.zoomed.x || Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.moveAlong(this.shown.figure.x, event.deltaX / this.shown.scales.box.width);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const [x, y] = this.pixelOf(event);
    this.node.classList.toggle("pans", this.pan !== null || this.pansAt(y, event));
    if (this.pan && this.shown) {
      this.pointer = null;
      this.marker.hidden = true;
      hideTooltip();
      return this.moveAlong(this.pan.axis, (this.pan.from - x) / this.shown.scales.box.width);
    }
    const box = this.draggedBox(event);
    this.pointer = box ? null : [x, y];
    this.brush.hidden = !box;
    if (this.pointer) this.point(...this.pointer);
    if (!box) return;
    this.marker.hidden = true;
    hideTooltip();
    const { left, right, top, bottom } = box;
    const place = { left, top, width: right - left, height: bottom - top };
    for (const [name, pixels] of Object.entries(place))
      this.brush.style.setProperty(name, `${pixels}px`);
  }

  /** @param {PointerEvent} event */
  draggedBox(event) {
    if (!this.dragStart || !this.shown) return null;
    const { box } = this.shown.scales;
    const ends = [this.dragStart, this.pixelOf(event)];
    const xs = ends.map(([x]) => clamp(x, box.left, box.left + box.width));
    const ys = ends.map(([, y]) => clamp(y, box.top, box.top + box.height));
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const isFlat = Math.abs(ys[0] - ys[1]) < FLAT_PIXELS && !this.shown.figure.onDrag;
    const [top, bottom] = isFlat
      ? [box.top, box.top + box.height]
      : [Math.min(...ys), Math.max(...ys)];
    const length = this.shown.figure.onDrag ? bottom - top : right - left;
    return length < 5 ? null : { left, right, top, bottom, isFlat };
  }

  /** @param {PointerEvent} event */
  endDrag(event) {
    const box = this.draggedBox(event);
    this.dragStart = this.pan = null;
    this.brush.hidden = true;
    if (!box || !this.shown) return;
    const { figure, scales } = this.shown;
    /** @type {Range2[]} */
    const [x, y] = [
      [scales.xAt(box.left), scales.xAt(box.right)],
      [scales.yAt(box.bottom), scales.yAt(box.top)],
    ];
    if (figure.onDrag) figure.onDrag(x, y);
    else this.zoom(box.isFlat ? x : [...x, ...y]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.shown || event.ctrlKey || event.metaKey || event.altKey) return;
    const axis = this.shown.figure.x;
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowLeft: () => this.walk(0, -stride),
      ArrowRight: () => this.walk(0, stride),
      ArrowUp: () => this.walk(-1, 0),
      ArrowDown: () => this.walk(1, 0),
      Home: () => this.walk(0, -Number.MAX_SAFE_INTEGER),
      End: () => this.walk(0, Number.MAX_SAFE_INTEGER),
      PageUp: () => this.zoomed.x && this.moveAlong(axis, -0.5),
      PageDown: () => this.zoomed.x && this.moveAlong(axis, 0.5),
      "+": () => this.scale(0.5),
      "=": () => this.scale(0.5),
      "-": () => this.scale(2),
      0: () => this.zoom(undefined),
      Escape: () => this.leave(),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /** Moves the cursor to other tracks and along one. @param {number} across @param {number} along */
  walk(across, along) {
    const tracks = this.shown?.figure.tracks.filter((track) => track.x.length > 0) ?? [];
    if (!this.shown || tracks.length === 0) return;
    const { scales } = this.shown;
    const from = tracks[Math.min(this.cursor.track, tracks.length - 1)];
    const at = clamp(Math.min(this.cursor.i, from.x.length) + along, 0, from.x.length - 1);
    this.cursor.track = (tracks.indexOf(from) + across + tracks.length) % tracks.length;
    const track = tracks[this.cursor.track];
    const i = track === from ? at : indexOfNearest(track.x, from.x[at]);
    this.cursor.i = i;
    this.pointer = null;
    const y = scales.y(track.y[i]);
    const distance = Number.isNaN(y) ? Number.MAX_VALUE / 2 : 0;
    this.point(scales.x(track.x[i]), clamp(y || 0, 0, this.node.clientHeight), {
      track,
      i,
      distance,
    });
  }

  /** Zooms about the cursor, or else the middle. @param {number} factor */
  scale(factor) {
    if (!this.shown || this.shown.figure.onDrag) return;
    const { x, tracks } = this.shown.figure;
    const centre = tracks[this.cursor.track]?.x[this.cursor.i] ?? valueAt(x, 0.5);
    this.cursor.i = Infinity;
    this.leave();
    this.zoom(x.range.map((end) => centre + factor * (end - centre)));
  }
}
