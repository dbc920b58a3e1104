// The table under a chart: each trace's last, average, least and greatest value. Under the cursor,
// the value there takes the place of the last.

import { countBelow } from "../data/points";
import type { Value } from "../data/types";
import { formatValue } from "../format/units";
import { arrange, button, h, setText } from "../widgets/dom";
import { describePosition } from "./axes";
import type { Inked, Look, Trace } from "./model";
import { colourNameOf, patternOf } from "./palette";

export interface LegendActions {
  flip(key: string): void;
  stress(key?: string): void;
}

interface Row {
  element: HTMLElement;
  toggle: HTMLElement;
  swatch: HTMLElement;
  /** The end of a long label is kept, since it tells a series from its neighbours. */
  label: [start: HTMLElement, end: HTMLElement];
  cells: HTMLElement[];
}

/** Counters are not all sampled at the same moments, so on a line the nearest point will do. */
function valueAt({ t, avg }: Trace, position: number, isExact: boolean): Value {
  const next = countBelow(t, position);
  const [before, after] = [t[next - 1], t[next]];
  if (after === position) return avg[next] ?? null;
  if (isExact || before === undefined || after === undefined || avg[next - 1] === null) return null;
  return avg[position - before < after - position ? next - 1 : next] ?? null;
}

export class Legend {
  readonly element: HTMLElement;
  private traces: Inked[] = [];
  private rows = new Map<string, Row>();
  private position: number | null = null;
  private readonly body = h("tbody");
  private readonly where = h("td");
  private readonly last = h("th", { scope: "col" }, "Last");

  constructor(
    private readonly look: Look,
    private readonly actions: LegendActions,
  ) {
    const others = ["Average", "Min", "Max"].map((name) => h("th", { scope: "col" }, name));
    const head = h("thead", {}, h("tr", {}, this.where, this.last, ...others));
    this.element = h("table", { class: "legend" }, head, this.body);
  }

  /** Whether rows that change places would get in the user's way. */
  get isInUse(): boolean {
    return this.element.matches(":hover") || this.element.querySelector(":focus-visible") !== null;
  }

  show(traces: Inked[], isOn: (key: string) => boolean): void {
    const rows = new Map<string, Row>();
    for (const { key, label, title, ink } of traces) {
      const row = this.rows.get(key) ?? this.rowFor(key);
      rows.set(key, row);
      const cut = label.includes(" · ") ? label.lastIndexOf(" · ") : label.length;
      setText(row.label[0], label.slice(0, cut));
      setText(row.label[1], label.slice(cut));
      row.toggle.title = title;
      row.toggle.ariaPressed = String(isOn(key));
      row.swatch.style.color = `var(--${colourNameOf(ink)})`;
      row.swatch.dataset.pattern = String(patternOf(ink));
    }
    this.traces = traces;
    this.rows = rows;
    this.element.hidden = traces.length === 0;
    arrange(
      this.body,
      [...rows.values()].map(({ element }) => element),
    );
    this.showValues();
  }

  point(position: number | null): void {
    if (position === this.position) return;
    this.position = position;
    this.showValues();
  }

  private showValues(): void {
    const { position, look } = this;
    setText(this.where, position === null ? "" : describePosition(position, look));
    setText(this.last, position === null ? "Last" : "Value");
    for (const trace of this.traces) {
      const { last, avg, min, max } = trace.stats;
      const first = position === null ? last : valueAt(trace, position, !look.onZoom);
      const values = [first, avg, min, max];
      for (const [index, cell] of this.rows.get(trace.key)?.cells.entries() ?? [])
        setText(cell, formatValue(values[index] ?? null, look.ladder));
    }
  }

  private rowFor(key: string): Row {
    const swatch = h("i", { class: "swatch" });
    const label: Row["label"] = [h("span"), h("span")];
    const toggle = button({}, () => this.actions.flip(key), swatch, ...label);
    const cells = [h("td"), h("td"), h("td"), h("td")];
    const element = h("tr", {}, h("th", { scope: "row" }, toggle), ...cells);
    for (const type of ["mouseenter", "focusin"])
      element.addEventListener(type, () => this.actions.stress(key));
    for (const type of ["mouseleave", "focusout"])
      element.addEventListener(type, () => this.actions.stress());
    return { element, toggle, swatch, label, cells };
  }
}
