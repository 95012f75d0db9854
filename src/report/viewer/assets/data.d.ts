// What the Rust side writes: `viewer/index.rs`, `viewer/marks.rs`, `viewer/charts.rs` and `story/`.

type Status = "correct" | "wrong" | "error" | "unjudged" | "missing";

interface Index {
  warnings: string[];
  runs: Headline[];
  comparisons: Comparison[];
  accuracy_charts: Chart[];
  cost_charts: Chart[];
  tables: { title: string; notes: string[]; grids: Grid[] }[];
  levels: string[];
  domains: string[];
  tasks: TaskEntry[];
}

interface Headline {
  name: string;
  id: string;
  folder: string | null;
  corrections: string[];
  running: boolean;
  about: string;
  counts: Record<Status, number>;
  shares: Record<Status, number>;
  accuracy: string[];
  facts: [what: string, value: string][];
}

interface Comparison {
  first: string;
  second: string;
  conclusion: string;
  better_in_first: string[];
  better_in_second: string[];
}

interface Chart {
  title: string;
  bands: { label: string; marks: ChartMark[] }[];
}

interface ChartMark {
  run: number;
  span: [number, number];
  interval: [number, number] | null;
  text: string[];
}

interface Grid {
  stubs: string[];
  groups: [title: string, columns: [title: string, isText: boolean][]][];
  rows: [labels: string[], cells: string[][]][];
}

interface TaskEntry {
  id: string;
  descriptions: Description[];
  attempts: AttemptEntry[];
}

interface Description {
  prompt: string;
  level: string | null;
  domain: string | null;
}

interface AttemptEntry {
  run: number;
  description: number;
  result_id: string | null;
  number: number;
  rerun: number;
  counted: boolean;
  status: Status;
  ending: string;
  failure: string | null;
  corrections: string[];
  answer: string | null;
  turns: number | null;
  seconds: number | null;
  tokens: number | null;
  file: string;
}

interface Story {
  prompt: string;
  truth: string | null;
  answer: string | null;
  status: Status;
  reason: string;
  judge: string | null;
  other_verdicts: string[];
  facts: string[];
  lost_resources: { url: string; reason: string }[];
  gap: string | null;
  timeline: Timeline;
  turns: Turn[];
}

interface Timeline {
  total_ms: number;
  ticks: { at_ms: number; label: string }[];
  lanes: {
    name: string;
    kind: "model" | "browser" | "waiting";
    busy: string;
    bars: { turn: number; start_ms: number; end_ms: number; label: string }[];
  }[];
}

interface Turn {
  number: number;
  pages: SeenPage[];
  cards: Card[];
}

interface SeenPage {
  url: string;
  title: string;
  text: string;
  image: string | null;
  is_final: boolean;
  is_picture_only: boolean;
  after_cards: number | null;
  area: Area;
  marks: ActionMark[];
}

interface Area {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

type ActionMark = { number: number; label: string; ok: boolean } & (
  | ({ shape: "element" | "region" } & Point & Area)
  | ({ shape: "point" } & Point)
  | { shape: "path"; points: Point[] }
  | { shape: "arrow"; from: Point; angle: number }
);

interface Card {
  kind: "input" | "reply" | "note" | "action" | "failure" | "wait" | "output";
  title: string;
  facts: string[];
  fields: { label: string; text: string; form: "prose" | "code" | "call" }[];
  images: { caption: string; url: string }[];
  mark: number | null;
}
