// What a chart is given to draw.

import type { Period, Points, Stats } from "../data/types";
import type { Ladder } from "../format/units";

/** A series with a label. Its `t` is the position along the chart, which need not be a time. */
export interface Trace extends Points {
  key: string;
  label: string;
  /** Its full name, where the label leaves something out. */
  title: string;
  stats: Stats;
}

export interface Look {
  shape: "line" | "area" | "columns" | "bars";
  isStacked: boolean;
  /** What the positions are: times, numbers, or indexes into these labels. */
  along: "time" | "number" | string[];
  ladder: Ladder;
  xTitle?: string;
  yTitle?: string;
  /** Given for the charts that share their period, and so their cursor. */
  onZoom?: (period: Period) => void;
}

/** A trace with its place in the palette. */
export interface Inked extends Trace {
  ink: number;
}

export const hasBars = ({ shape }: Look) => shape === "bars" || shape === "columns";
