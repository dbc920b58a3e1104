// What the API answers; docs/api.md describes each field. Times are milliseconds since 1970.

export type Value = number | null;

export interface Period {
  from: number;
  to: number;
}

export interface Info {
  version: string;
  mode: "run" | "view" | "file" | "report";
  title: string;
  hosts: string[];
  now: number;
  started: number;
  interval: number | null;
  live: boolean;
  can_collect: boolean;
  history: { first: number; last: number } | null;
  tables: string[];
  warnings: string[];
}

export interface TreeCounter {
  name: string;
  help: string;
  unit: string;
}

export interface TreeObject {
  name: string;
  help: string;
  kind: "system" | "application" | "dotnet" | "events" | "health";
  has_instances: boolean;
  counters: TreeCounter[];
  instances: string[];
  more_instances: number;
}

export interface Tree {
  objects: TreeObject[];
}

export interface Name {
  path: string;
  host: string;
  object: string;
  instance: string | null;
  counter: string;
  unit: string;
  is_total: boolean;
  /** The positions of the request's paths that select it. A report's data has none. */
  matches?: number[];
}

/** A null value is a gap. With `min` and `max`, each point stands for several samples. */
export interface Points {
  t: number[];
  avg: Value[];
  min?: Value[];
  max?: Value[];
}

export interface Stats {
  count: number;
  last: Value;
  avg: Value;
  min: Value;
  max: Value;
}

export interface Series extends Name, Points {
  stats: Stats;
}

export interface SeriesRequest extends Period {
  paths: string[];
  points: number;
  top: number;
}

export interface SeriesAnswer {
  /** For each path, how many series `top` left out. */
  more: number[];
  series: Series[];
}

export type LiveEvent =
  | { kind: "series"; data: (Name & { id: number })[] }
  | { kind: "round"; data: { t: number; v: Value[] } }
  | { kind: "notice"; data: { message: string } };

export interface Column {
  name: string;
  type: string;
  role: "window" | "key" | "aggregate" | "plain";
}

export type Cell = string | number | boolean | Record<string, unknown> | null;

export interface Render {
  kind: string;
  stacking: "stacked" | "unstacked" | null;
  title?: string | null;
  xtitle?: string | null;
  ytitle?: string | null;
}

export interface QueryAnswer {
  columns: Column[];
  rows: Cell[][];
  truncated: boolean;
  chart: Render | null;
  warnings: string[];
}

export interface Problem {
  message: string;
  line?: number;
  column?: number;
  length?: number;
}

export type LastError = { time: number; message: string } | null;

export interface SourceStatus {
  name: string;
  up: boolean;
  errors: number;
  read_ms: number;
  events_lost: number;
  last_error: LastError;
}

export interface OutputStatus {
  name: string;
  sent: number;
  queued: number;
  dropped: number;
  errors: number;
  last_error: LastError;
}

export interface Status {
  rounds: number;
  late_rounds: number;
  series: number;
  sources: SourceStatus[];
  outputs: OutputStatus[];
}

export interface Report {
  info: Info;
  tree?: Tree;
  series?: SeriesAnswer;
  query?: QueryAnswer & { text: string };
}
