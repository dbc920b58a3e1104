// Turns counters into traces: which share an axis, which come first, and what they are called.

import { keyOf, parsePath } from "../data/path";
import type { Name, Points, Series, Value } from "../data/types";
import { type Unit, unitOf } from "../format/units";
import { collator, printable } from "../widgets/dom";
import type { Trace } from "./model";

const unique = (texts: string[]) => [...new Set(texts)];

/** Such as "Process" and "Working Set". */
export function titleOf(paths: string[]): [string, string] {
  const parsed = paths.map(parsePath).filter((path) => path !== null);
  const objects = parsed.map(({ object, instance }) =>
    ["", "*"].includes(instance) ? object : `${object}(${instance})`,
  );
  const counters = parsed.map(({ counter }) => (counter === "*" ? "all counters" : counter));
  return [unique(objects).join(", ") || "Not a path", unique(counters).join(", ")];
}

/** A total that only a wildcard selects, or idle time posing as a process, would dwarf the rest. */
export function isBackdrop({ object, instance, is_total }: Name, paths: string[]): boolean {
  const isIdle = /^process( v2)?$/i.test(object) && /^idle(:0)?$/i.test(instance ?? "");
  if (!isIdle && (!is_total || /^processor/i.test(object))) return false;
  return !paths.some((path) => parsePath(path)?.instance.toLowerCase() === instance?.toLowerCase());
}

function scaled(series: Series): Series {
  const { factor } = unitOf(series);
  if (factor === 1) return series;
  const times = (value: Value) => value && value * factor;
  const { t, avg, min, max, stats } = series;
  const points: Points = { t, avg: avg.map(times), min: min?.map(times), max: max?.map(times) };
  const [last, mean] = [times(stats.last), times(stats.avg)];
  const extremes = { min: times(stats.min), max: times(stats.max) };
  return { ...series, ...points, stats: { count: stats.count, last, avg: mean, ...extremes } };
}

export interface Group {
  unit: Unit;
  /** In the family's basic unit. */
  series: Series[];
}

export function groupsOf(all: Series[]): Group[] {
  const groups = new Map<string, Group>();
  for (const series of all) {
    const unit = unitOf(series);
    const group = groups.get(unit.family) ?? { unit, series: [] };
    groups.set(unit.family, group);
    group.series.push(scaled(series));
  }
  return [...groups.values()].sort((a, b) => collator.compare(a.unit.family, b.unit.family));
}

/** Totals first, and then the busiest; or by name, where all have room. */
export function ranked(series: Series[], room: number): Series[] {
  // By the sum, or processes that lived for one busy moment would crowd out all others.
  const busy = ({ stats }: Series) => (series.length > room ? (stats.avg ?? 0) * stats.count : 0);
  return [...series].sort(
    (a, b) =>
      Number(b.is_total) - Number(a.is_total) ||
      busy(b) - busy(a) ||
      collator.compare(keyOf(a), keyOf(b)),
  );
}

/** "Read" for "Disk Read Bytes/sec" beside "Disk Write Bytes/sec". The title has the rest. */
function abbreviate(counter: string, counters: string[]): string {
  const words = counter.split(/(?=[ /])/);
  const shared = (word: string) =>
    counters.every((other) => other.split(/(?=[ /])/).includes(word));
  const start = words.findIndex((word) => !shared(word));
  const end = words.map(shared).lastIndexOf(false) + 1;
  return words.slice(start, end).join("").trim() || counter;
}

/** A label has the instance, and whatever else tells the series from others of its chart. */
export function tracesOf(shown: Series[], all: Name[]): Trace[] {
  const varies = (part: keyof Name) => all.some((name) => name[part] !== all[0]?.[part]);
  const [host, object, counter] = [varies("host"), varies("object"), varies("counter")];
  const counters = unique(all.map((name) => name.counter));
  return shown.map((series) => {
    const parts = [
      host && series.host,
      object && series.object,
      series.instance,
      series.instance === null ? series.counter : counter && abbreviate(series.counter, counters),
    ];
    const [key, label] = [keyOf(series), parts.filter(Boolean).join(" · ")];
    return { ...series, key, label: printable(label), title: printable(key) };
  });
}
