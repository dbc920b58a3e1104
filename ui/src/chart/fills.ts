// Paints what is not a line: areas, bars, and the bands that keep the peaks of reduced samples.

import type uPlot from "uplot";

import { type Layer, pitchOf } from "./layers";
import { hasBars, type Look } from "./model";
import { colourNameOf, patternOf, themeColour } from "./palette";

const BAR_SHARE = 0.76;
const WIDEST_BAR_PX = 56;
const BAR_OPACITIES = [1, 0.6, 0.3];
export const DIMMED = 0.15;

/** A position along the chart and its two values, in the canvas's pixels. */
type Slice = [along: number, low: number, high: number];

/** The stretches between gaps. */
function runsOf(plot: uPlot, { x, fill }: Layer): Slice[][] {
  const runs: Slice[][] = [[]];
  const across = (value: number) => plot.valToPos(value, "y", true);
  for (const [index, position] of x.entries()) {
    const [low = null, high = null] = [fill?.low[index], fill?.high[index]];
    if (low === null || high === null) runs.push([]);
    else runs.at(-1)?.push([plot.valToPos(position, "x", true), across(low), across(high)]);
  }
  return runs;
}

function outlineOf(runs: Slice[][]): Path2D {
  const path = new Path2D();
  for (const run of runs) {
    const part = new Path2D();
    for (const [along, , high] of run) part.lineTo(along, high);
    for (const [along, low] of run.reverse()) part.lineTo(along, low);
    path.addPath(part);
  }
  return path;
}

/** The bars at `place` in groups of `places`, each group within `room` pixels. */
function barsOf(slices: Slice[], look: Look, room: number, place: number, places: number): Path2D {
  const path = new Path2D();
  const width = Math.min((room * BAR_SHARE) / places, WIDEST_BAR_PX * devicePixelRatio);
  for (const [along, low, high] of slices) {
    const start = along + (place - places / 2) * width;
    if (look.shape === "bars") path.rect(low, start, high - low, Math.max(width, 1));
    else path.rect(start, low, Math.max(width, 1), high - low);
  }
  return path;
}

/** All but the layer with the key `stressed` are dimmed, if that is given. */
export function paintFills(plot: uPlot, layers: Layer[], look: Look, stressed?: string): void {
  const { ctx, bbox } = plot;
  const along = (position: number) => plot.valToPos(position, "x", true);
  const room = hasBars(look) ? Math.abs(along(pitchOf(layers, look)) - along(0)) : 0;

  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  for (const [index, layer] of layers.entries()) {
    if (!layer.fill) continue;
    const runs = runsOf(plot, layer);
    const emphasis = stressed === undefined || stressed === layer.key ? 1 : DIMMED;
    ctx.fillStyle = ctx.strokeStyle = themeColour(colourNameOf(layer.ink));
    if (hasBars(look)) {
      const [place, places] = look.isStacked ? [0, 1] : [index, layers.length];
      ctx.globalAlpha = emphasis * (BAR_OPACITIES[patternOf(layer.ink)] ?? 1);
      ctx.fill(barsOf(runs.flat(), look, room, place, places));
      continue;
    }
    const outline = outlineOf(runs);
    ctx.globalAlpha = emphasis * (look.isStacked ? 0.45 : 0.16);
    ctx.fill(outline);
    // A peak may be thinner than a pixel.
    if (look.shape === "line") {
      ctx.globalAlpha = emphasis * 0.3;
      ctx.lineWidth = 1;
      ctx.setLineDash([]);
      ctx.stroke(outline);
    }
  }
  ctx.restore();
}
