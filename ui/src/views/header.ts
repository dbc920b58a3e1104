// The top line: what is shown, the views, and the theme.

import type { Context, Screen } from "../context";
import type { View } from "../state";
import { themeOf } from "../theme";
import { button, h, printable, setText } from "../widgets/dom";
import { icon, iconButton } from "../widgets/icons";

const LABELS = { charts: "Charts", statistics: "Statistics", query: "Query", status: "Status" };

export class Header implements Screen {
  readonly element: HTMLElement;
  readonly keys = new Map<string, () => void>();
  private readonly tabs = new Map<View, HTMLElement>();
  private readonly title = h("h1");
  private readonly mode = h("span", { class: "mode" });

  constructor(private readonly context: Context) {
    const { store } = context;
    for (const [index, view] of context.views.entries()) {
      const show = () => store.change({ view: index === 0 ? undefined : view });
      this.tabs.set(view, button({ title: `${LABELS[view]} (${index + 1})` }, show, LABELS[view]));
      this.keys.set(String(index + 1), show);
    }
    const switchTheme = () =>
      store.change({ theme: themeOf(store.state.theme) === "dark" ? "light" : "dark" });
    this.keys.set("t", switchTheme);
    const version = `tacho ${context.session.info.version}`;
    this.element = h(
      "header",
      { class: "top" },
      h("span", { class: "brand", title: version }, icon("logo"), h("span", {}, "tacho")),
      this.title,
      this.mode,
      h("nav", { "aria-label": "Views", hidden: this.tabs.size < 2 }, ...this.tabs.values()),
      iconButton("theme", "Light or dark", switchTheme, "T"),
    );
  }

  update(): void {
    const { session, store, view } = this.context;
    const { title, live, mode } = session.info;
    setText(this.title, printable(title));
    if (document.title !== `${printable(title)} – tacho`)
      document.title = `${printable(title)} – tacho`;
    const whileThere = live ? (store.state.period ? "paused" : "live") : mode;
    this.mode.dataset.mode = session.outage === null ? whileThere : "gone";
    setText(this.mode, this.mode.dataset.mode);
    for (const [each, tab] of this.tabs) tab.ariaCurrent = each === view ? "page" : null;
  }
}
