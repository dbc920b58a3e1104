// The grid of charts.

import { Card } from "../chart/card";
import { titleOf } from "../chart/counters";
import type { Context, Screen } from "../context";
import { download, rowsOf } from "../format/csv";
import { chartKey } from "../state";
import { arrange, button, h, setText } from "../widgets/dom";

export class Charts implements Screen {
  readonly element: HTMLElement;
  /** By paths. Of charts with the same paths, only the first is shown. */
  private cards = new Map<string, Card>();
  private hasDrawn = false;
  private readonly grid = h("div", { class: "grid" });
  private readonly failure = h("p", { class: "error", role: "alert", hidden: true });
  private readonly none = h("div", { class: "empty whole" });
  private readonly reset: HTMLElement;

  constructor(
    private readonly context: Context,
    private readonly pick: (target?: string[]) => void,
  ) {
    const add = button({}, () => pick(), "Add counters");
    this.none.append(h("h2", {}, "No charts"), h("p", {}, "Choose what you want to see."), add);
    const reset = () => context.store.change({ charts: undefined });
    this.reset = button({ class: "link reset" }, reset, "Back to the overview");
    this.element = h("div", {}, this.failure, this.grid, this.none, this.reset);
  }

  update(): void {
    const { charts, period, feed, store } = this.context;
    const before = this.cards;
    this.cards = new Map();
    for (const chart of charts) {
      const key = chartKey(chart.paths);
      if (this.cards.has(key)) continue;
      const card = before.get(key) ?? this.cardFor(chart.paths);
      const { series, more } = feed.read(chart.paths, period);
      before.delete(key);
      this.cards.set(key, card);
      card.show({ chart, period, series, more, excuse: this.excuse() });
      if (series.length > 0) this.markFirstCharts();
    }
    for (const card of before.values()) card.close();
    arrange(
      this.grid,
      [...this.cards.values()].map(({ element }) => element),
    );
    this.grid.ariaBusy = String(feed.isLoading);
    this.none.hidden = charts.length > 0;
    this.reset.hidden = store.state.charts === undefined;
  }

  /** For the benchmark. New plots learn their size later in this frame, and draw then. */
  private markFirstCharts(): void {
    if (!this.hasDrawn) setTimeout(() => performance.mark("first-charts"));
    this.hasDrawn = true;
  }

  private excuse(): string {
    const { feed, session, store } = this.context;
    if (feed.isLoading) return "Loading…";
    if (!session.info.live || store.state.period) return "No values in this period.";
    return session.info.can_collect
      ? "No values yet. Instances join as they appear."
      : "No values yet. This agent shows only what it is set to collect.";
  }

  private cardFor(paths: string[]): Card {
    const { context } = this;
    return new Card(paths, {
      change: (changes) => context.changeChart(paths, changes),
      remove: () => context.removeChart(paths),
      extend: () => this.pick(paths),
      download: () => void this.download(paths),
      zoom: (period) => context.store.change({ period }),
    });
  }

  private async download(paths: string[]): Promise<void> {
    const { feed, period, session } = this.context;
    this.failure.hidden = true;
    try {
      download(titleOf(paths).join(" "), rowsOf(await feed.readAll(paths, period)));
    } catch (error) {
      setText(this.failure, `The download failed: ${session.failed(error)}`);
      this.failure.hidden = false;
    }
  }
}
