// The side panel for adding counters, from the tree or by a typed path.

import type { Context, Screen } from "../context";
import { parsePath } from "../data/path";
import { search } from "../data/search";
import { fill, h, printable, setText } from "../widgets/dom";
import { iconButton } from "../widgets/icons";
import { treeOf } from "./tree";

const PATH_FORM = "\\Object(instance)\\Counter";

export class Picker implements Screen {
  readonly element: HTMLElement;
  /** The paths of the chart that gets the counters. Without one, each gets a chart of its own. */
  private target?: string[];
  private opener: Element | null = null;
  private readonly heading = h("h2");
  private readonly hint = h("p", { class: "hint", role: "status" });
  private readonly list = h("div", { class: "tree" });
  private readonly input = h("input", {
    type: "text",
    "aria-label": "Search, or type a path",
    placeholder: `Search, or ${PATH_FORM}`,
    spellcheck: "false",
    autocomplete: "off",
  });

  constructor(private readonly context: Context) {
    const close = iconButton("close", "Close", () => this.close(), "Esc");
    const top = [h("header", {}, this.heading, close), this.input, this.hint];
    const attributes = { class: "picker", "aria-label": "Counters", hidden: true };
    this.element = h("aside", attributes, ...top, this.list);
    this.input.addEventListener("input", () => this.showTree());
    this.element.addEventListener("keydown", (event) => this.takeKey(event));
  }

  open(target?: string[]): void {
    this.context.store.change({ view: undefined });
    this.target = target;
    if (!this.element.contains(document.activeElement)) this.opener = document.activeElement;
    setText(this.heading, target === undefined ? "Add counters" : "Add to this chart");
    this.element.hidden = false;
    this.input.focus();
    this.input.select();
    this.showTree();
    void this.refreshTree();
  }

  close(): void {
    if (this.element.hidden) return;
    this.element.hidden = true;
    if (this.opener instanceof HTMLElement) this.opener.focus();
  }

  update(): void {
    if (this.context.view !== "charts") this.close();
  }

  private async refreshTree(): Promise<void> {
    const { session } = this.context;
    if (!session.info.live) return;
    await session.refreshTree();
    const isInUse = this.list.matches(":focus-within, :hover");
    if (!isInUse) this.showTree();
  }

  private showTree(): void {
    const text = this.input.value.trim();
    const found = search(this.context.session.tree, text);
    fill(this.list, ...treeOf(found, text !== "", (path) => this.add(path)));
    if (parsePath(text)) setText(this.hint, "Enter adds this path.");
    else if (text.startsWith("\\")) setText(this.hint, `A path is ${PATH_FORM}, with * anywhere.`);
    else
      setText(
        this.hint,
        found.length > 0 ? "Click a counter to add it." : "No counter fits these words.",
      );
  }

  private add(path: string): void {
    const { context, target } = this;
    if (target && context.chartOf(target)) {
      this.target = [...new Set([...target, path])];
      context.changeChart(target, { paths: this.target });
    } else {
      context.addChart(path);
    }
    setText(this.hint, `Added ${printable(path)}`);
  }

  private takeKey(event: KeyboardEvent): void {
    const text = this.input.value.trim();
    if (event.key === "Enter" && event.target === this.input && parsePath(text)) this.add(text);
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const stops = [...this.element.querySelectorAll<HTMLElement>("input, summary, .leaf")].filter(
      (stop) => stop.checkVisibility(),
    );
    const here = stops.findIndex((stop) => stop === event.target);
    stops[here + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  }
}
