// The drawing of a chart, with its cursor. This is where uPlot is driven.

import uPlot from "uplot";

import type { Period } from "../data/types";
import { type Tick, ticksFor } from "../format/units";
import { h } from "../widgets/dom";
import { axesOf } from "./axes";
import { DIMMED, paintFills } from "./fills";
import { extentOf, type Layer, layersOf, spanOf } from "./layers";
import { hasBars, type Inked, type Look } from "./model";
import { colourNameOf, dashOf, themeColour } from "./palette";

const LEAST_DRAG_PX = 4;
/** uPlot's mode in which a gap lasts until the series' next value, whatever points others have. */
const EXPAND_GAPS = 2;

/** A value between two gaps has no line to show it. */
function lonePoints(layer: Layer | undefined, positions: ArrayLike<number>): number[] {
  const { x = [], y = [] } = layer ?? {};
  const has = (index: number) => (y[index] ?? null) !== null;
  const lone = x.filter((_, index) => has(index) && !has(index - 1) && !has(index + 1));
  return lone.map((position) => Array.prototype.indexOf.call(positions, position));
}

export class Plot {
  readonly element = h("div", { class: "plot" });
  private plot?: uPlot;
  /** What the uPlot was made for. */
  private design = "";
  private layers: Layer[] = [];
  private span: [number, number] = [0, 1];
  private ticks: Tick[] = [];
  private stressed?: string;
  private readonly observer = new ResizeObserver(() => this.render());

  constructor(
    private readonly look: Look,
    private readonly onCursor: (position: number | null) => void,
  ) {
    this.observer.observe(this.element);
  }

  close(): void {
    this.observer.disconnect();
    this.plot?.destroy();
  }

  draw(traces: Inked[], period?: Period): void {
    // A chart must not move, or be made anew, under a drag.
    if (this.look.onZoom && (this.plot?.select.width ?? 0) >= LEAST_DRAG_PX) return;
    this.layers = layersOf(traces, this.look);
    this.span = period ? [period.from, period.to] : spanOf(this.layers, this.look);
    const values = this.layers.flatMap(({ y, fill }) => (fill ? [fill.low, fill.high] : [y]));
    this.ticks = ticksFor(...extentOf(values), this.look.ladder);
    this.render();
  }

  /** Dims all other traces. */
  stress(key?: string): void {
    this.stressed = this.layers.some((layer) => layer.key === key) ? key : undefined;
    for (const [index, layer] of this.layers.entries()) {
      const series = this.plot?.series[index + 1];
      if (series) series.alpha = [undefined, layer.key].includes(this.stressed) ? 1 : DIMMED;
    }
    this.plot?.redraw(false);
  }

  private render(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0) return;
    const tables = this.layers.map(({ x, y }): uPlot.AlignedData => [x, y]);
    const modes = tables.map(() => [EXPAND_GAPS, EXPAND_GAPS]);
    const data: uPlot.AlignedData = tables.length > 0 ? uPlot.join(tables, modes) : [[]];
    const { theme } = document.documentElement.dataset;
    const design = JSON.stringify([width, height, theme, this.layers.map(({ ink }) => ink)]);
    if (this.plot && design === this.design) {
      this.plot.setData(data);
      return;
    }
    this.plot?.destroy();
    this.onCursor(null);
    this.design = design;
    this.plot = new uPlot({ ...this.options(width), width, height }, data, this.element);
  }

  private options(width: number): Omit<uPlot.Options, "width" | "height"> {
    const { look } = this;
    const isUpright = look.shape === "bars";
    return {
      ms: 1,
      padding: [8, isUpright ? 28 : 22, 0, 0],
      legend: { show: false },
      scales: {
        x: {
          time: look.along === "time",
          range: () => this.span,
          ...(isUpright && { ori: 1, dir: -1 }),
        },
        y: {
          range: () => [this.ticks[0]?.value ?? 0, this.ticks.at(-1)?.value ?? 1],
          ...(isUpright && { ori: 0 }),
        },
      },
      axes: axesOf(look, width, () => this.ticks),
      series: [{}, ...this.layers.map(({ ink }) => this.seriesOf(ink))],
      cursor: {
        y: false,
        points: hasBars(look) ? { show: false } : { size: 6 },
        drag: { x: Boolean(look.onZoom), setScale: false },
        sync: look.onZoom && {
          key: "period",
          filters: { pub: (type) => type !== "mouseup" && type !== "mousedown" },
        },
        bind: { dblclick: () => null },
      },
      hooks: {
        drawAxes: [(plot) => paintFills(plot, this.layers, look, this.stressed)],
        setCursor: [({ cursor, data }) => this.onCursor(data[0][cursor.idx ?? -1] ?? null)],
        setSelect: [(plot) => this.zoom(plot)],
      },
    };
  }

  private seriesOf(ink: number): uPlot.Series {
    if (hasBars(this.look)) return { paths: () => null, points: { show: false } };
    const stroke = themeColour(colourNameOf(ink));
    return {
      stroke,
      width: 1.5,
      dash: dashOf(ink).map((length) => length * devicePixelRatio),
      points: {
        show: false,
        size: 4,
        fill: stroke,
        filter: ({ data }, index) => lonePoints(this.layers[index - 1], data[0]),
      },
    };
  }

  private zoom(plot: uPlot): void {
    const { left, width } = plot.select;
    const timeAt = (pixel: number) => Math.round(plot.posToVal(pixel, "x"));
    const period = { from: timeAt(left), to: timeAt(left + width) };
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width >= LEAST_DRAG_PX && period.from < period.to) this.look.onZoom?.(period);
  }
}
