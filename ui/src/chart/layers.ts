// The geometry of a chart: where each trace's line runs, and between which values it is filled.

import type { Value } from "../data/types";
import { hasBars, type Inked, type Look } from "./model";

export interface Layer {
  key: string;
  ink: number;
  x: number[];
  y: Value[];
  /** An area, a bar, or the band between the least and the greatest of reduced samples. */
  fill?: { low: Value[]; high: Value[] };
}

/** Values below zero stack downwards. A trace counts as zero where it has no value. */
function stacked(traces: Inked[], look: Look): Layer[] {
  const x = [...new Set(traces.flatMap(({ t }) => t))].sort((a, b) => a - b);
  const [above, below] = [x.map(() => 0), x.map(() => 0)];
  return traces.map(({ key, ink, t, avg }) => {
    const values = new Map(t.map((position, index) => [position, avg[index]]));
    const low: number[] = [];
    const high = x.map((position, index) => {
      const value = values.get(position) ?? 0;
      const pile = value < 0 ? below : above;
      const base = pile[index] ?? 0;
      low.push(base);
      return (pile[index] = base + value);
    });
    return { key, ink, x, y: high, fill: look.shape === "line" ? undefined : { low, high } };
  });
}

export function layersOf(traces: Inked[], look: Look): Layer[] {
  if (look.isStacked) return stacked(traces, look);
  // Lines keep their order when the ranking changes, and the first ink lies on top.
  const ordered = look.shape === "line" ? [...traces].sort((a, b) => b.ink - a.ink) : traces;
  return ordered.map(({ key, ink, t, avg, min, max }) => {
    const band = min && max && { low: min, high: max };
    const fill = look.shape === "line" ? band : { low: avg.map(() => 0), high: avg };
    return { key, ink, x: t, y: avg, fill };
  });
}

export function extentOf(lists: Value[][]): [number, number] {
  let [min, max] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value !== null && value < min) min = value;
      if (value !== null && value > max) max = value;
    }
  }
  return min <= max ? [min, max] : [0, 0];
}

/** The least distance between two positions, which is the room that a group of bars has. */
export function pitchOf(layers: Layer[], look: Look): number {
  const x = [...new Set(layers.flatMap((layer) => layer.x))].sort((a, b) => a - b);
  const [least] = extentOf([x.slice(1).map((position, index) => position - (x[index] ?? 0))]);
  if (Array.isArray(look.along)) return 1;
  return least || (look.along === "time" ? 60_000 : 1);
}

/** The stretch of the x axis that shows everything. */
export function spanOf(layers: Layer[], look: Look): [number, number] {
  const [min, max] = extentOf(layers.map(({ x }) => x));
  const margin = hasBars(look) || min === max ? pitchOf(layers, look) / 2 : 0;
  return [min - margin, max + margin];
}
