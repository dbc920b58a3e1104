// Cutting, joining and summing up the points of a series.

import type { Period, Points, Series, Stats, Value } from "./types";

/** How many of the ascending numbers are less than the limit. */
export function countBelow(numbers: number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function statsOf({ avg, min = avg, max = avg }: Points): Stats {
  let [count, sum, lowest, highest] = [0, 0, Infinity, -Infinity];
  let last: Value = null;
  for (const [index, value] of avg.entries()) {
    if (value === null) continue;
    count++;
    sum += value;
    last = value;
    lowest = Math.min(lowest, min[index] ?? value);
    highest = Math.max(highest, max[index] ?? value);
  }
  if (count === 0) return { count, last, avg: null, min: null, max: null };
  return { count, last, avg: sum / count, min: lowest, max: highest };
}

export function slice(points: Points, start: number, end: number): Points {
  return {
    t: points.t.slice(start, end),
    avg: points.avg.slice(start, end),
    min: points.min?.slice(start, end),
    max: points.max?.slice(start, end),
  };
}

/** The part in the period. Unless that is all, its statistics come from the points. */
export function within(series: Series, { from, to }: Period): Series {
  const [start, end] = [countBelow(series.t, from), countBelow(series.t, to + 1)];
  if (start === 0 && end === series.t.length) return series;
  const points = slice(series, start, end);
  const stats = statsOf(points);
  if (series.min) stats.count *= series.stats.count / Math.max(statsOf(series).count, 1);
  return { ...series, ...points, stats };
}

function bothStats(early: Stats, late: Stats): Stats {
  if (early.avg === null || late.avg === null) return late.avg === null ? early : late;
  const count = early.count + late.count;
  return {
    count,
    last: late.last,
    avg: (early.avg * early.count + late.avg * late.count) / count,
    min: Math.min(early.min ?? Infinity, late.min ?? Infinity),
    max: Math.max(early.max ?? -Infinity, late.max ?? -Infinity),
  };
}

/** Appends unreduced points. They follow a gap if they are more than `slackMs` overdue. */
export function extend(series: Series, more: Points, slackMs: number): Series {
  const [next, last] = [more.t[0], series.t.at(-1)];
  if (next === undefined) return series;
  const step = (last ?? 0) - (series.t.at(-2) ?? last ?? 0);
  const gap = last !== undefined && next - last > 2 * step + slackMs ? [last + 1] : [];
  const values = [...gap.map(() => null), ...more.avg];
  return {
    ...series,
    t: series.t.concat(gap, more.t),
    avg: series.avg.concat(values),
    min: series.min?.concat(values),
    max: series.max?.concat(values),
    stats: bothStats(series.stats, statsOf(more)),
  };
}
