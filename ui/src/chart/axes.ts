// The two axes of a chart: the one along it, and the one of its values.

import type uPlot from "uplot";

import { formatExactMoment, formatTick } from "../format/time";
import { formatValue, PLAIN, type Tick } from "../format/units";
import type { Look } from "./model";
import { themeColour } from "./palette";

const [BOTTOM, LEFT] = [2, 3];
const CHARACTER_PX = 6.2;
const VALUE_AXIS_PX = 68;

function plainAxis(side: number, label?: string): uPlot.Axis {
  const { fontFamily } = getComputedStyle(document.body);
  return {
    side,
    label,
    labelSize: 20,
    labelFont: `600 11px ${fontFamily}`,
    font: `11px ${fontFamily}`,
    stroke: () => themeColour("muted"),
    grid: { stroke: () => themeColour("grid"), width: 1 },
    ticks: { show: false },
    gap: 6,
    size: side === BOTTOM ? 24 : VALUE_AXIS_PX,
  };
}

function shorten(label: string, roomPx: number): string {
  const fitting = Math.floor(roomPx / CHARACTER_PX);
  return label.length <= fitting ? label : `${label.slice(0, Math.max(fitting - 1, 1))}…`;
}

/** Labels every category that there is room for. */
function categoryAxis(labels: string[], isUpright: boolean, widthPx: number): uPlot.Axis {
  const longestPx = labels.reduce((most, { length }) => Math.max(most, length), 0) * CHARACTER_PX;
  const labelPx = Math.min(longestPx + 1, isUpright ? widthPx / 3 : 120);
  return {
    size: isUpright ? labelPx + 14 : 24,
    grid: { show: false },
    splits: ({ bbox }) => {
      const fitting =
        (isUpright ? bbox.height / 14 : bbox.width / (labelPx + 8)) / devicePixelRatio;
      const stride = Math.ceil(labels.length / fitting);
      return [...labels.keys()].filter((index) => index % stride === 0);
    },
    values: (_, splits) => splits.map((index) => shorten(labels[index] ?? "", labelPx)),
  };
}

export function axesOf(look: Look, widthPx: number, ticks: () => Tick[]): uPlot.Axis[] {
  const isUpright = look.shape === "bars";
  const along = plainAxis(isUpright ? LEFT : BOTTOM, look.xTitle);
  if (Array.isArray(look.along)) {
    Object.assign(along, categoryAxis(look.along, isUpright, widthPx));
  } else {
    along.space = isUpright ? 32 : 68;
    along.size = isUpright ? 84 : 24;
    along.values = (_plot, splits, _axis, _space, step) =>
      splits.map((at) => (look.along === "time" ? formatTick(at, step) : formatValue(at, PLAIN)));
  }
  const values: uPlot.Axis = {
    ...plainAxis(isUpright ? BOTTOM : LEFT, look.yTitle),
    splits: () => ticks().map(({ value }) => value),
    values: () => ticks().map(({ label }) => label),
  };
  return [along, values];
}

export function describePosition(position: number, { along }: Look): string {
  if (along === "time") return formatExactMoment(position);
  return along === "number" ? String(position) : (along[position] ?? "");
}
