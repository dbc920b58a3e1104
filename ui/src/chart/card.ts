// One chart of counters: its title and buttons, and a panel for each unit among its series.

import { keyOf, parsePath } from "../data/path";
import type { Period, Series } from "../data/types";
import type { Chart } from "../state";
import { arrange, button, h, printable, setText } from "../widgets/dom";
import { iconButton } from "../widgets/icons";
import { type Group, groupsOf, isBackdrop, ranked, titleOf, tracesOf } from "./counters";
import { Panel } from "./panel";

export const USUAL_TOP = 5;
const MOST_SHOWN = 320;

export interface CardActions {
  change(changes: Partial<Chart>): void;
  remove(): void;
  extend(): void;
  download(): void;
  zoom(period: Period): void;
}

export interface Content {
  chart: Chart;
  period: Period;
  series: Series[];
  /** How many more series there are than were fetched. */
  more: number;
  /** What to say if there are none. */
  excuse: string;
}

interface Place {
  panel: Panel;
  keys: string[];
}

export class Card {
  readonly element: HTMLElement;
  private chart: Chart;
  private places = new Map<string, Place>();
  private readonly panels = h("div");
  private readonly empty = h("p", { class: "empty" });
  private readonly more = button({ class: "link" }, () => this.showMore());
  private readonly fewer = button({ class: "link" }, () => this.showFewer(), "Show fewer");

  constructor(
    paths: string[],
    private readonly actions: CardActions,
  ) {
    this.chart = { paths };
    const [objects = "", counters = ""] = titleOf(paths).map(printable);
    const header = h(
      "header",
      {},
      h("h2", { title: paths.map(printable).join("\n") }, objects, " ", h("span", {}, counters)),
      iconButton("add", "Add counters to this chart", () => actions.extend()),
      iconButton("download", "Download as CSV", () => actions.download()),
      iconButton("close", "Remove this chart", () => actions.remove()),
    );
    const wrong = paths
      .filter((path) => !parsePath(path))
      .map((path) => h("p", { class: "error" }, `${printable(path)} is no counter path.`));
    const footer = h("footer", {}, this.more, this.fewer);
    const attributes = { class: "card", "aria-label": `${objects}: ${counters}` };
    this.element = h("section", attributes, header, ...wrong, this.panels, this.empty, footer);
  }

  show({ chart, period, series, more, excuse }: Content): void {
    this.chart = chart;
    const before = this.places;
    this.places = new Map();
    let unseen = series.length + more;
    for (const group of groupsOf(series)) {
      const { family } = group.unit;
      const place = before.get(family) ?? { panel: this.panelFor(group), keys: [] };
      before.delete(family);
      this.places.set(family, place);
      this.showGroup(place, group, series, period);
      unseen -= place.keys.length;
    }
    for (const { panel } of before.values()) panel.close();
    arrange(
      this.panels,
      [...this.places.values()].map(({ panel }) => panel.element),
    );

    setText(this.empty, excuse);
    this.empty.hidden = series.length > 0;
    setText(this.more, `Show more (${unseen.toLocaleString("en")})`);
    this.more.hidden = unseen <= 0 || this.top >= MOST_SHOWN;
    this.fewer.hidden = chart.top === undefined;
  }

  close(): void {
    for (const { panel } of this.places.values()) panel.close();
  }

  private get top(): number {
    return this.chart.top ?? USUAL_TOP;
  }

  private showGroup(place: Place, { series }: Group, all: Series[], period: Period): void {
    const { paths, flipped = [] } = this.chart;
    const front = series.filter((each) => !isBackdrop(each, paths));
    const back = series.filter((each) => isBackdrop(each, paths));
    // A backdrop is listed only on request, and then switched off, unless it is all there is.
    const isBackListed = front.length === 0 || this.chart.top !== undefined;
    const off = new Set(front.length > 0 ? back.map(keyOf) : []);
    const shown = [...ranked(front, this.top).slice(0, this.top), ...(isBackListed ? back : [])];

    const placeOf = (each: Series) => place.keys.indexOf(keyOf(each)) >>> 0;
    if (place.panel.isInUse) shown.sort((a, b) => placeOf(a) - placeOf(b));
    place.keys = shown.map(keyOf);
    place.panel.show(tracesOf(shown, all), (key) => off.has(key) === flipped.includes(key), period);
  }

  private panelFor({ unit: { ladder } }: Group): Panel {
    const onZoom = (period: Period) => this.actions.zoom(period);
    return new Panel({ shape: "line", isStacked: false, along: "time", ladder, onZoom }, (key) => {
      const { flipped = [] } = this.chart;
      const others = flipped.filter((each) => each !== key);
      this.actions.change({ flipped: flipped.includes(key) ? others : [...others, key] });
    });
  }

  private showMore(): void {
    this.actions.change({ top: Math.min(4 * this.top, MOST_SHOWN) });
  }

  private showFewer(): void {
    this.actions.change({ top: undefined });
  }
}
