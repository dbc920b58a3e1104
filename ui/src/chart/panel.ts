// A plot and its legend, for traces of one unit.

import type { Period } from "../data/types";
import { h } from "../widgets/dom";
import { Legend } from "./legend";
import type { Look, Trace } from "./model";
import { assignInks } from "./palette";
import { Plot } from "./plot";

export class Panel {
  readonly element: HTMLElement;
  private inks = new Map<string, number>();
  private readonly plot: Plot;
  private readonly legend: Legend;

  constructor(look: Look, flip: (key: string) => void) {
    this.plot = new Plot(look, (position) => this.legend.point(position));
    this.legend = new Legend(look, { flip, stress: (key) => this.plot.stress(key) });
    this.plot.element.role = "img";
    this.element = h(
      "div",
      { class: `panel ${look.shape}` },
      this.plot.element,
      this.legend.element,
    );
  }

  get isInUse(): boolean {
    return this.legend.isInUse;
  }

  /** Without a period it shows all of the traces. */
  show(traces: Trace[], isOn: (key: string) => boolean, period?: Period): void {
    const keys = traces.map(({ key }) => key);
    this.inks = assignInks(keys, this.inks);
    const inked = traces.map((trace) => ({ ...trace, ink: this.inks.get(trace.key) ?? 0 }));
    const drawn = inked.filter(({ key }) => isOn(key));
    this.plot.element.ariaLabel = `A chart of ${drawn.length} series, summed up in the table below`;
    this.legend.show(inked, isOn);
    this.plot.draw(drawn, period);
  }

  close(): void {
    this.plot.close();
  }
}
