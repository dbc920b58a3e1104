// Choosing the time: spans, pause, zoom and moving along. To pause is to fix the period.

import type { Context, Screen } from "../context";
import { formatPeriod } from "../format/time";
import { SPANS } from "../state";
import { button, fill, h, setText } from "../widgets/dom";
import { icon, iconButton } from "../widgets/icons";

const SHORTEST_MS = 100;

export class Toolbar implements Screen {
  readonly element: HTMLElement;
  readonly keys = new Map<string, () => void>();
  private readonly spans = new Map<string, HTMLElement>();
  private readonly add: HTMLElement;
  private readonly period = h("span", { class: "period" });
  private readonly pause = button({ class: "pause" }, () => this.togglePause());

  constructor(
    private readonly context: Context,
    addCounters: () => void,
  ) {
    const { store } = context;
    this.add = button(
      { class: "primary", title: "Add counters (/)" },
      addCounters,
      icon("add"),
      "Add counters",
    );
    for (const span of SPANS.keys()) {
      const choose = () => store.change({ span, period: undefined });
      this.spans.set(span, button({}, choose, span === "all" ? "All" : span));
    }
    const moves = [
      ["earlier", "Earlier", "[", () => this.move(-0.5, 1)],
      ["later", "Later", "]", () => this.move(0.5, 1)],
      ["zoomOut", "Zoom out", "-", () => this.move(0, 2)],
      ["zoomIn", "Zoom in", "+", () => this.move(0, 0.5)],
    ] as const;
    this.element = h(
      "div",
      { class: "toolbar" },
      this.add,
      this.period,
      h(
        "div",
        { class: "moves" },
        ...moves.map(([name, label, key, move]) => iconButton(name, label, move, key)),
      ),
      h(
        "div",
        { class: "spans", role: "group", "aria-label": "Time range" },
        ...this.spans.values(),
      ),
      this.pause,
    );

    if (context.session.provider.fixedQuery !== undefined) return;
    for (const [, , key, move] of moves) this.keys.set(key, move);
    this.keys.set("/", addCounters);
    this.keys.set("0", () => store.change({ period: undefined }));
    if (context.session.info.live) this.keys.set("p", () => this.togglePause());
  }

  update(): void {
    const { session, store, feed, view, span, period } = this.context;
    const { live } = session.info;
    const isFixed = store.state.period !== undefined;
    this.element.hidden = view === "status" || session.provider.fixedQuery !== undefined;
    this.add.hidden = view !== "charts";
    setText(this.period, formatPeriod(period));

    const all = feed.periodOf({ last: Infinity });
    for (const [name, element] of this.spans) {
      element.ariaPressed = String(name === span && !isFixed);
      element.hidden = !live && name !== "all" && (SPANS.get(name) ?? 0) >= all.to - all.from;
    }
    const label = live ? (isFixed ? "Resume" : "Pause") : "Reset zoom";
    this.pause.hidden = !live && !isFixed;
    this.pause.title = `${label} (${live ? "P" : "0"})`;
    if (this.pause.textContent !== label)
      fill(this.pause, live && icon(isFixed ? "play" : "pause"), label);
  }

  private togglePause(): void {
    const { store, period } = this.context;
    store.change({ period: store.state.period ? undefined : period });
  }

  /** Shifts the period by a share of its length, and scales it, within what there is. */
  private move(shift: number, scale: number): void {
    const { store, feed, period } = this.context;
    const all = feed.periodOf({ last: Infinity });
    const before = period.to - period.from;
    const length = Math.round(Math.min(Math.max(before * scale, SHORTEST_MS), all.to - all.from));
    const wanted = Math.round(period.from + before * (0.5 + shift) - length / 2);
    const from = Math.min(Math.max(wanted, all.from), all.to - length);
    store.change({ period: { from, to: from + length } });
  }
}
