// The types that the modules share, for their JSDoc comments. It is not part of the page.

declare const echarts: {
  init(node: HTMLElement, theme: null, options: object): ECharts;
  graphic: {
    extendShape(definition: object): object;
    registerShape(name: string, shape: object): void;
  };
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
type Goal = "min" | "max" | "zero";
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
  /** Whether it holds the points that a resume overtook. */
  isOvertaken: boolean;
  /** The time of its training's first scalar. */
  start: number;
  series: Series[];
}

interface Metric {
  name: string;
  /** Its position in `log.metrics`. */
  place: number;
  /** That of its chart. */
  tag: string;
  role: "loss" | "score" | "bias" | "other" | "bookkeeping" | "layer";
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
  cut: number;
  /** How many are in no series any more, as that resume was declared. */
  replaced: number;
  /** The steps at which it goes on after a resume. */
  resumes: number[];
  started: number;
  lastTime: number;
  firstStep: number;
  lastStep: number;
  last: number;
  min: number;
  minStep: number;
  max: number;
  maxStep: number;
  /** The value that is nearest to zero, where that is the goal. */
  nearest: number;
  nearestStep: number;
}

type Hyperparameter = number | string | null;

interface Trial {
  name: string;
  label: string;
  hue: number;
  state: string;
  error: string | null;
  /** The number of its setting in summarise_trials(). */
  setting: number;
  /** Its weight in a mean: that of its fold, or else 1. */
  weight: number;
  /** The version of its code, if the trials differ in that. */
  code: string | null;
  /** The same, if that parts its setting from another. */
  settingCode: string | null;
  /** Whether it is one fold of a cross-validation. */
  isFold: boolean;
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

/** See findings_content() in R. */
interface Finding {
  kind: string;
  run: string;
  title: string;
  what: string;
  hint: string | null;
  chartRun: string | null;
  chartTag: string | null;
  step: number | null;
}

/** See progress_content() in R. */
interface Progress {
  name: string;
  done: number;
  total: number;
  unit: "step" | "trial";
  left: number | null;
  holds: number | null;
}

interface Curve {
  series: Series;
  /** How many points it stands for. */
  logged: number;
  /** Steps at which its value can be interpolated exactly, even if it is thinned. */
  shared: Numbers;
  /** More such steps, if R has given them: those at which the mean of its setting is best. */
  bestSteps: number[] | null;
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
  /** Asks for `bestSteps`, and again whenever this changes. */
  best?: string;
  isOnce?: boolean;
}

/** `windowOf` gives each series a window of its own. */
type CurveLoader = (
  series: Series[],
  request: CurveRequest,
  windowOf?: (series: Series) => Range2 | null | undefined,
) => Promise<Curve[]>;

interface Source {
  isLive: boolean;
  /** The only weights that it can smooth with, if it can't with any. */
  weights: number[] | null;
  /** Each card has its own, which holds what the card has fetched. */
  curveLoader(): CurveLoader;
  histograms(series: Series): Promise<Content>;
  steps(series: Series): Promise<Float64Array>;
  /** `nth` counts the values at that step, from 0. */
  slide(series: Series, step: number, nth: number): Promise<Content>;
  details(trial: Trial): Promise<Content>;
  /** How the code of two trials differs. */
  comparison(trials: Trial[]): Promise<Content>;
}

// What was chosen

interface Zoom {
  x: Range2 | null;
  y: Range2 | null;
}

/** The end of a training's curves on a chart, and the time of their last point. */
interface Tail {
  home: string;
  x: number;
  time: number;
}

/** A part of a parallel axis: some words, or the numbers between two ends that may be open. */
interface Stretch {
  from?: number;
  to?: number;
  words?: string[];
  /** Whether it takes in what is missing or not finite. */
  hasNone?: boolean;
}

// What is drawn

interface Key {
  /** Only a curve that can be switched off in its legend has one. */
  id?: string;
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
  /** The training that stands out. */
  marked?: string;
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

type Mark = "dot" | "cross" | "triangle" | "ring" | "diamond";

interface Layer {
  /** A "wave" is a line that is level at each of its points. */
  shape: "line" | "wave" | "area" | "box" | "frame" | "rule" | "text" | Mark;
  colour: string;
  x: Numbers;
  y: Numbers;
  /** The other edge of an area, and the other corner of each box. */
  x2?: Numbers;
  y2?: Numbers;
  text?: string;
  align?: "left" | "center" | "right";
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
  /** Its `labels` are spread evenly along its `colours`. */
  colourBar?: { name: string; colours: string[]; labels: string[] };
  notes: string[];
  /** The weight that its lines were smoothed with. */
  smoothing?: number;
  /** Otherwise it is as high as there is room for. */
  leastHeight?: number;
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
  /** The buttons of its menu. */
  commands?: Child;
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
  canPin?: boolean;
  /** Whether it takes a whole row. */
  isWide?: boolean;
  make(): CardBody;
}

/** A card of a gallery. Groups are in the order of their least rank. */
interface GroupedPlan extends CardPlan {
  group: string;
  rank: number;
}

interface Panel {
  node: HTMLElement;
  update(): void;
}
