// Numbers with their units, and the ticks of an axis.

import type { Name, Value } from "../data/types";

type Step = readonly [size: number, suffix: string];

/** The multiples of one unit, smallest first. */
export type Ladder = readonly [Step, ...Step[]];

function powers(base: number, first: string, ...others: string[]): Ladder {
  return [[1, first], ...others.map((suffix, index): Step => [base ** (index + 1), suffix])];
}

export const PLAIN = powers(1000, "", "k", "M", "G", "T", "P", "E");
const BYTES = powers(1024, " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB");
const BITS = powers(1000, " bit/s", " kbit/s", " Mbit/s", " Gbit/s", " Tbit/s");
const HERTZ = powers(1000, " Hz", " kHz", " MHz", " GHz");
const SECONDS: Ladder = [
  [1e-9, " ns"],
  [1e-6, " µs"],
  [1e-3, " ms"],
  [1, " s"],
  [60, " min"],
  [3600, " h"],
  [86400, " d"],
];

/** Units of one family can share an axis, once their values are multiplied by the factor. */
export interface Unit {
  family: string;
  ladder: Ladder;
  factor: number;
}

const UNITS = new Map<string, Unit>([
  ["", { family: "", ladder: PLAIN, factor: 1 }],
  ["%", { family: "%", ladder: [[1, "%"]], factor: 1 }],
  ["bytes", { family: "bytes", ladder: BYTES, factor: 1 }],
  ["KiB", { family: "bytes", ladder: BYTES, factor: 2 ** 10 }],
  ["MiB", { family: "bytes", ladder: BYTES, factor: 2 ** 20 }],
  ["s", { family: "s", ladder: SECONDS, factor: 1 }],
  ["ms", { family: "s", ladder: SECONDS, factor: 1e-3 }],
  ["bits/s", { family: "bits/s", ladder: BITS, factor: 1 }],
  ["MHz", { family: "Hz", ladder: HERTZ, factor: 1e6 }],
]);

export function unitNamed(name: string): Unit {
  const known = UNITS.get(name);
  if (known) return known;
  if (!name.endsWith("/s")) return { family: name, ladder: PLAIN, factor: 1 };
  const { family, ladder, factor } = unitNamed(name.slice(0, -2));
  const perSecond = ([size, suffix]: Step): Step => [size, `${suffix}/s`];
  const [first, ...others] = ladder;
  return { family: `${family}/s`, ladder: [perSecond(first), ...others.map(perSecond)], factor };
}

/** A text log keeps no units, so there the counter's name has to tell. */
const UNITS_BY_NAME: [RegExp, string][] = [
  [/^% /, "%"],
  [/\bbytes\b.*\/sec$/i, "bytes/s"],
  [/\/sec$/i, "/s"],
  [/\bbytes$/i, "bytes"],
  [/\bsec\//i, "s"],
];

export function unitOf({ unit, counter }: Pick<Name, "unit" | "counter">): Unit {
  return unitNamed(unit || (UNITS_BY_NAME.find(([form]) => form.test(counter))?.[1] ?? ""));
}

function stepFor(magnitude: number, ladder: Ladder): Step {
  const fitting = ladder.filter(([size]) => size <= (magnitude || 1));
  return fitting.at(-1) ?? ladder[0];
}

/** Three digits or more, and none after the point of a whole number without a prefix. */
export function formatValue(value: Value, ladder: Ladder): string {
  if (value === null) return "–";
  const isShort = ladder === PLAIN && Math.abs(value) < 100_000;
  const [size, suffix] = isShort ? ladder[0] : stepFor(Math.abs(value), ladder);
  const scaled = value / size;
  const magnitude = Math.abs(scaled);
  if (magnitude >= 1e6 || (magnitude < 1e-3 && magnitude > 0))
    return scaled.toExponential(1) + suffix;
  if (Number.isInteger(value) && size === 1) return `${value}${suffix}`;
  const decimals = magnitude >= 99.95 ? 0 : magnitude >= 9.995 ? 1 : magnitude >= 0.01 ? 2 : 3;
  return scaled.toFixed(decimals) + suffix;
}

export interface Tick {
  value: number;
  label: string;
}

/** Round ticks in one multiple of the unit, from zero or below `min` to at least `max`. */
export function ticksFor(min: number, max: number, ladder: Ladder): Tick[] {
  const low = Math.min(min, 0);
  const high = Math.max(max, 0);
  if (low === high) return [0, 1].map((value) => ({ value, label: value ? "" : "0" }));
  const [size, suffix] = stepFor(Math.max(high, -low), ladder);
  const rough = (high - low) / size / 4;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 2.5, 5].find((each) => each * decade >= rough) ?? 10);
  const first = Math.floor(low / size / step);
  const length = Math.ceil(high / size / step) - first + 1;
  return Array.from({ length }, (_, index) => {
    const scaled = Number(((first + index) * step).toPrecision(12));
    return { value: scaled * size, label: scaled === 0 ? "0" : `${scaled}${suffix}` };
  });
}
