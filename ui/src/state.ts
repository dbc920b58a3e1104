// What the user has chosen to see. It lives in the address's fragment, and nowhere else.

import type { Period } from "./data/types";

const VIEWS = ["charts", "statistics", "query", "status"] as const;
export type View = (typeof VIEWS)[number];

export const SPANS = new Map([
  ["1m", 60_000],
  ["5m", 300_000],
  ["15m", 900_000],
  ["1h", 3_600_000],
  ["6h", 21_600_000],
  ["1d", 86_400_000],
  ["7d", 604_800_000],
  ["all", Infinity],
]);

/** The latest so many milliseconds, or a fixed period. */
export type Range = { last: number } | Period;

export interface Chart {
  paths: string[];
  /** How many series it shows, if not the usual number. */
  top?: number;
  /** The series that the user has switched on or off. */
  flipped?: string[];
}

/** A chart is known by its paths. */
export const chartKey = (paths: string[]) => paths.join("\n");

/** What is left out has its default. */
export interface State {
  view?: View;
  span?: string;
  /** Set by zooming and by pausing. It overrides the span. */
  period?: Period;
  charts?: Chart[];
  query?: string;
  theme?: "light" | "dark";
}

function decodeCharts(fields: URLSearchParams): Chart[] {
  const charts: Chart[] = [];
  for (const [name, value] of fields) {
    const chart = charts.at(-1);
    if (name === "chart" && value) charts.push({ paths: [value] });
    else if (chart && name === "and") chart.paths.push(value);
    else if (chart && name === "top" && /^[1-9]\d{0,2}$/.test(value)) chart.top = Number(value);
    else if (chart && name === "flip") (chart.flipped ??= []).push(value);
  }
  return charts;
}

function decode(fragment: string): State {
  const fields = new URLSearchParams(fragment);
  const [from, to] = [Date.parse(fields.get("from") ?? ""), Date.parse(fields.get("to") ?? "")];
  return {
    view: VIEWS.find((view) => view === fields.get("view")),
    span: [...SPANS.keys()].find((span) => span === fields.get("range")),
    period: from < to ? { from, to } : undefined,
    charts: fields.has("chart") ? decodeCharts(fields) : undefined,
    query: fields.get("query") ?? undefined,
    theme: (["light", "dark"] as const).find((theme) => theme === fields.get("theme")),
  };
}

function encode({ view, span, period, charts, query, theme }: State): string {
  const fields = new URLSearchParams();
  const add = (name: string, value?: string) => {
    if (value !== undefined) fields.append(name, value);
  };
  add("view", view);
  add("range", span);
  add("from", period && new Date(period.from).toISOString());
  add("to", period && new Date(period.to).toISOString());
  add("theme", theme);
  if (charts?.length === 0) add("chart", "");
  for (const { paths, top, flipped = [] } of charts ?? []) {
    for (const [index, path] of paths.entries()) add(index === 0 ? "chart" : "and", path);
    add("top", top?.toString());
    for (const key of flipped) add("flip", key);
  }
  add("query", query);
  return fields.toString().replaceAll("%3A", ":");
}

/** Sends the event "change". Each change is a step in the browser's history, so Back undoes it. */
export class Store extends EventTarget {
  state = decode(location.hash.slice(1));

  constructor() {
    super();
    addEventListener("popstate", () => this.adopt(decode(location.hash.slice(1))));
  }

  change(changes: State): void {
    const state = { ...this.state, ...changes };
    if (encode(state) === encode(this.state)) return;
    history.pushState(null, "", `#${encode(state)}`);
    this.adopt(state);
  }

  private adopt(state: State): void {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}
