// The types that the modules share, for their JSDoc comments. It is not part of the page.

declare const echarts: {
  init(node: HTMLElement, theme: null, options: object): ECharts;
};

interface ECharts {
  setOption(option: object, how: object): void;
  resize(size: { width: number; height: number }): void;
  dispose(): void;
}

/** JSON from R, whose shape the R/board-*.R file that wrote it gives. */
// biome-ignore lint/suspicious/noExplicitAny: it is checked where it is read, by the tests.
type Content = any;
type Numbers = Float64Array | number[];
type Range2 = [number, number];
type Goal = "min" | "max";
/** Validation is 1, test is 2, and all else is 0. */
type Phase = 0 | 1 | 2;
type Child = Node | string | false | null | undefined | Child[];

// What was logged

interface Run {
  id: number;
  name: string;
  label: string;
  /** The trial that it is or lies within. */
  trial: string | null;
  /** What goes before a tag to name its metric. */
  prefix: string;
  /** The directory that it shares with the other parts of its training. */
  home: string;
  /** The runs of one training share a hue. It is -1 until there is something to draw. */
  hue: number;
  /** Tells apart the directories within a trial. */
  shade: number;
  phase: Phase;
  /** In a watched model, what its histograms are of, such as "gradients". */
  measure: string | null;
  /** Whether it is a subdirectory that holds the trial's hyperparameters. */
  isBesideRecord: boolean;
  series: Series[];
}

interface Metric {
  name: string;
  /** Its position in `log.metrics`. */
  place: number;
  /** That of its chart. */
  tag: string;
  role: "loss" | "score" | "other" | "bookkeeping" | "layer";
  phase: Phase;
  goal: Goal;
  isGuess: boolean;
  /** Whether it measures the machine, and so ranks no trial. */
  isCost: boolean;
  isTraining: boolean;
  /** Whether it is a share of a layer's units, from 0 to 1. */
  isFraction: boolean;
}

interface Series {
  id: number;
  version: number;
  run: Run;
  tag: string;
  kind: string;
  /** Only scalars have one. */
  metric: Metric;
  /** It is drawn, but is no score: a placeholder, or points that a resume overtook. */
  givesWay: boolean;
  count: number;
  /** How many of its points a resume has taken away. */
  replaced: number;
  started: number;
  firstStep: number;
  lastStep: number;
  last: number;
  min: number;
  minStep: number;
  max: number;
  maxStep: number;
}

type Hyperparameter = number | string | null;

interface Trial {
  name: string;
  label: string;
  hue: number;
  state: string;
  hasFailed: boolean;
  isUnderWay: boolean;
  hasRecord: boolean;
  holdsTrials: boolean;
  note: string | null;
  /** With commas between them. */
  labels: string | null;
  started: number;
  duration: number;
  hparams: Map<string, Hyperparameter>;
  metrics: Map<string, Series[]>;
}

interface Curve {
  series: Series;
  /** How many points it stands for. */
  logged: number;
  /** Steps at which its value can be interpolated exactly, even if it is thinned. */
  shared: Numbers;
  step: Float64Array;
  value: Float64Array;
  /** As `value`, but the mean of the step's values where some of those may be left out. */
  level: Float64Array;
  elapsed: Float64Array;
  smoothed: Numbers;
}

interface CurveRequest {
  most: number;
  smoothing?: number;
  window?: Range2 | null;
  isElapsed?: boolean;
  /** The series whose steps all are to keep. */
  align?: Series;
}

interface Source {
  isLive: boolean;
  /** The only weights that it can smooth with, if it can't with any. */
  weights: number[] | null;
  curves(series: Series[], request: CurveRequest): Promise<Curve[]>;
  histograms(series: Series): Promise<Content>;
  steps(series: Series): Promise<Float64Array>;
  /** `nth` counts the values at that step, from 0. */
  slide(series: Series, step: number, nth: number): Promise<Content>;
  details(trial: Trial): Promise<Content>;
  /** How the code of two trials differs. */
  comparison(trials: Trial[]): Promise<Content>;
}

// What is drawn

interface Key {
  label: string;
  colour: string;
  dash?: number[];
}

/** The key of the line of a run or a setting, for the metric that it calls `name`. */
type Styler = (
  owner: { label: string; hue: number; shade?: number },
  name: string,
  metric: Metric,
) => Key;

/** What a chart of scalars shows. */
interface Recipe {
  tags: string[];
  /** The tag that takes the place of the step. */
  x?: string;
  bands?: { value: string; lower: string; upper: string }[];
}

interface Axis {
  range: Range2;
  name?: string;
  isLog?: boolean;
  isWhole?: boolean;
  /** What 1 on its labels stands for. */
  unit?: number;
  ticks?: { at: number; label: string }[];
}

interface Layer {
  shape: "line" | "area" | "box" | "dot" | "cross" | "triangle" | "ring" | "rule" | "text";
  colour: string;
  x: Numbers;
  y: Numbers;
  /** The other edge of an area, and the other corner of each box. */
  x2?: Numbers;
  y2?: Numbers;
  text?: string;
  width?: number;
  opacity?: number;
  dash?: number[];
}

/** Points that can be pointed at. One with no place on the y axis has a `y` of NaN. */
interface Track {
  key: Key;
  x: Numbers;
  y: Numbers;
  cells(i: number): string[];
}

interface Table {
  rows: (string | number)[][];
  isThinned?: boolean;
}

interface Figure {
  /** For saving, if the reader can change the card's. */
  title?: string;
  x: Axis;
  y: Axis;
  layers: Layer[];
  tracks: Track[];
  header: string[];
  /** Pointing takes each track's point in that column, the nearest point, or that of the nearest row. */
  pick: "column" | "point" | "cell";
  legend: Key[];
  notes: string[];
  /** The weight that its lines were smoothed with. */
  smoothing?: number;
  height?: number;
  table(): Promise<Table>;
  /** In place of zooming. */
  onDrag?(x: Range2, y: Range2): void;
}

/** A figure's place in its chart. */
interface Scales {
  box: { left: number; top: number; width: number; height: number };
  x(value: number): number;
  y(value: number): number;
  xAt(pixel: number): number;
  yAt(pixel: number): number;
}

interface CardBody {
  node: HTMLElement;
  tools?: Child;
  /** It is drawn again when these change. */
  inputs(): unknown;
  draw(): Promise<void>;
  /** While it is not, it frees what it can make again by itself. */
  setAwake?(isAwake: boolean): void;
}

interface CardPlan {
  id: string;
  title: string;
  /** What a search finds it by, beside its title. */
  tags?: string[];
  /** Only a card that can be pinned has this. */
  isPinned?: boolean;
  /** Whether it takes a whole row. */
  isWide?: boolean;
  group: string;
  rank: number;
  make(): CardBody;
}

interface Panel {
  node: HTMLElement;
  update(): void;
}
