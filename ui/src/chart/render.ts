// The chart that a query's `render` names. As in KQL, one column runs along it, the other text
// columns tell its series apart, and each numeric column gives values.

import { statsOf } from "../data/points";
import type { Cell, Column, QueryAnswer, Render, Value } from "../data/types";
import { formatCell } from "../format/cells";
import { PLAIN, unitNamed } from "../format/units";
import { h, plural } from "../widgets/dom";
import { hasBars, type Look, type Trace } from "./model";
import { Panel } from "./panel";

const MOST_SERIES = 21;

const SHAPES = new Map<string, Look["shape"]>([
  ["timechart", "line"],
  ["linechart", "line"],
  ["areachart", "area"],
  ["barchart", "bars"],
  ["columnchart", "columns"],
]);

const isTime = ({ type }: Column) => type === "datetime";
export const isNumeric = ({ type }: Column) => ["int", "long", "real", "timespan"].includes(type);

interface Roles {
  x: Column;
  splits: Column[];
  values: Column[];
}

function rolesOf(columns: Column[]): Roles | null {
  const x = columns.find(({ role }) => role === "window") ?? columns.find(isTime) ?? columns[0];
  const others = columns.filter((column) => column !== x);
  // A number that the query groups by, such as a port, is a name and not a value.
  const values = others.filter((column) => isNumeric(column) && column.role !== "key");
  const splits = others.filter((column) => !values.includes(column) && !isTime(column));
  return x && values.length > 0 ? { x, splits, values } : null;
}

/** The kind of chart that suits a result, if any does. */
export function suggestChart({ columns, rows }: QueryAnswer): string | null {
  const roles = rolesOf(columns);
  return roles && rows.length > 1 ? (isTime(roles.x) ? "timechart" : "barchart") : null;
}

function lookOf({ columns, rows }: QueryAnswer, render: Render, { x, values }: Roles): Look {
  const shape = SHAPES.get(render.kind) ?? "line";
  const index = columns.indexOf(x);
  const categories = () => [...new Set(rows.map((row) => formatCell(row[index] ?? null, x)))];
  const isScale = isNumeric(x) && (shape === "line" || shape === "area");
  const isDuration = values.every(({ type }) => type === "timespan");
  const { ladder } = unitNamed("ms");
  return {
    shape,
    isStacked: render.stacking === "stacked",
    along: isTime(x) ? "time" : isScale ? "number" : categories(),
    ladder: isDuration ? ladder : PLAIN,
    xTitle: render.xtitle ?? undefined,
    yTitle: render.ytitle ?? undefined,
  };
}

function traceOf(key: string, label: string, points: [number, Value][], isSummed: boolean): Trace {
  const [t, avg]: [number[], Value[]] = [[], []];
  for (const [position, value] of points.sort(([a], [b]) => a - b)) {
    if (isSummed && position === t.at(-1)) {
      avg.push((avg.pop() ?? 0) + (value ?? 0));
      continue;
    }
    t.push(position);
    avg.push(value);
  }
  return { key, label, title: label, t, avg, stats: statsOf({ t, avg }) };
}

function tracesOf({ columns, rows }: QueryAnswer, { x, splits, values }: Roles, look: Look) {
  const cellOf = (row: Cell[], column: Column) => row[columns.indexOf(column)] ?? null;
  const textOf = (row: Cell[], column: Column) => formatCell(cellOf(row, column), column);
  const labels = Array.isArray(look.along) ? look.along : null;
  const places = labels && new Map(labels.map((label, index) => [label, index]));
  const factor = look.ladder === PLAIN ? 1 : unitNamed("ms").factor;
  const found = new Map<string, { label: string; points: [number, Value][] }>();

  for (const row of rows) {
    const position = places ? places.get(textOf(row, x)) : cellOf(row, x);
    if (typeof position !== "number") continue;
    const names = splits.map((column) => textOf(row, column) || "(empty)");
    for (const column of values) {
      const parts = values.length > 1 || names.length === 0 ? [...names, column.name] : names;
      const [key, value] = [JSON.stringify(parts), cellOf(row, column)];
      const series = found.get(key) ?? { label: parts.join(" · "), points: [] };
      found.set(key, series);
      series.points.push([position, typeof value === "number" ? value * factor : null]);
    }
  }
  const isSummed = look.isStacked || hasBars(look);
  return [...found].map(([key, { label, points }]) => traceOf(key, label, points, isSummed));
}

function largest(traces: Trace[]): Trace[] {
  if (traces.length <= MOST_SERIES) return traces;
  const size = ({ stats }: Trace) => Math.abs(stats.avg ?? 0) * stats.count;
  return [...traces].sort((a, b) => size(b) - size(a)).slice(0, MOST_SERIES);
}

export class Rendering {
  readonly element = h("section", { class: "card rendering", "aria-label": "The query's chart" });
  private panel?: Panel;
  private traces: Trace[] = [];
  private readonly off = new Set<string>();

  static isWanted(render: Render | null): render is Render {
    return render !== null && SHAPES.has(render.kind);
  }

  constructor(answer: QueryAnswer, render: Render) {
    const roles = rolesOf(answer.columns);
    if (render.title) this.element.append(h("header", {}, h("h2", {}, render.title)));
    if (!roles) {
      const advice = "A chart needs one column to run along, and another with numbers.";
      this.element.append(h("p", { class: "empty" }, advice));
      return;
    }
    const look = lookOf(answer, render, roles);
    const all = tracesOf(answer, roles, look);
    this.traces = largest(all);
    this.panel = new Panel(look, (key) => {
      if (!this.off.delete(key)) this.off.add(key);
      this.draw();
    });
    this.element.append(this.panel.element);
    if (all.length > MOST_SERIES) {
      const note = `The largest ${MOST_SERIES} of ${plural(all.length, "series", "series")}.`;
      this.element.append(h("footer", {}, note));
    }
  }

  draw(): void {
    this.panel?.show(this.traces, (key) => !this.off.has(key));
  }

  close(): void {
    this.panel?.close();
  }
}
