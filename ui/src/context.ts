// What every view works with: the session, the user's choices with their defaults, and the data.

import { USUAL_TOP } from "./chart/card";
import { Feed } from "./data/feed";
import type { Session } from "./data/session";
import type { Period } from "./data/types";
import { overviewOf } from "./overview";
import { type Chart, chartKey, type Range, SPANS, Store, type View } from "./state";

/** More series are fetched than shown, since the ranking changes as rounds come in. */
const FETCHED_PER_SHOWN = 4;
const EMPTY_TREE_MS = 2000;

export interface Screen {
  readonly element: HTMLElement;
  /** Called whenever it is shown and something may have changed. */
  update(): void;
}

/** Sends the event "change" when the state, the data or the session has changed. */
export class Context extends EventTarget {
  readonly store = new Store();
  readonly feed: Feed;
  private overview: Chart[] = [];
  private timer?: number;

  constructor(readonly session: Session) {
    super();
    const announce = () => this.dispatchEvent(new Event("change"));
    const refresh = () => this.refresh();
    this.feed = new Feed(session, announce);
    this.store.addEventListener("change", refresh);
    session.addEventListener("lost", announce);
    session.addEventListener("back", refresh);
    document.addEventListener("visibilitychange", refresh);
    refresh();
  }

  /** Those that this session has a use for. */
  get views(): View[] {
    const { info, provider } = this.session;
    if (provider.fixedQuery !== undefined) return ["query"];
    if (info.mode === "report") return ["charts", "statistics"];
    return info.live ? ["charts", "query", "status"] : ["charts", "statistics", "query"];
  }

  get view(): View {
    return this.views.find((view) => view === this.store.state.view) ?? this.views[0] ?? "charts";
  }

  get span(): string {
    return this.store.state.span ?? (this.session.info.live ? "5m" : "all");
  }

  get range(): Range {
    return this.store.state.period ?? { last: SPANS.get(this.span) ?? Infinity };
  }

  get period(): Period {
    return this.feed.periodOf(this.range);
  }

  get charts(): Chart[] {
    return this.store.state.charts ?? this.overview;
  }

  chartOf(paths: string[]): Chart | undefined {
    return this.charts.find((chart) => chartKey(chart.paths) === chartKey(paths));
  }

  changeChart(paths: string[], changes: Partial<Chart>): void {
    const old = this.chartOf(paths);
    const charts = this.charts.map((chart) => (chart === old ? { ...chart, ...changes } : chart));
    this.store.change({ charts });
  }

  removeChart(paths: string[]): void {
    this.store.change({ charts: this.chartsBut(paths) });
  }

  /** A new chart comes first, where it is seen. */
  addChart(path: string): void {
    this.store.change({ view: undefined, charts: [{ paths: [path] }, ...this.chartsBut([path])] });
  }

  private chartsBut(paths: string[]): Chart[] {
    return this.charts.filter((chart) => chartKey(chart.paths) !== chartKey(paths));
  }

  private refresh(): void {
    const { session } = this;
    this.overview = overviewOf(session.tree, session.info.live);
    this.orderData();
    this.dispatchEvent(new Event("change"));

    // An agent's tree is empty until its first round.
    clearTimeout(this.timer);
    if (session.info.live && session.tree.objects.length === 0 && !document.hidden)
      this.timer = setTimeout(() => void this.lookAgain(), EMPTY_TREE_MS);
  }

  private async lookAgain(): Promise<void> {
    await this.session.refreshTree();
    this.refresh();
  }

  private orderData(): void {
    const { charts, range } = this;
    this.feed.want({
      paths: charts.flatMap(({ paths }) => paths),
      range,
      top: FETCHED_PER_SHOWN * Math.max(USUAL_TOP, ...charts.map(({ top = 0 }) => top)),
      isSeen: this.view === "charts" && !document.hidden,
    });
  }
}
