// Lines across the page for what the user should know: tacho is gone, or has a warning.

import type { Context, Screen } from "../context";
import { fill, h } from "../widgets/dom";
import { iconButton } from "../widgets/icons";

export class Notices implements Screen {
  readonly element = h("div", { class: "notices", role: "alert" });
  private shown = "";
  private readonly dismissed = new Set<string>();

  constructor(private readonly context: Context) {}

  update(): void {
    const { session, feed } = this.context;
    const problem = session.outage === null ? feed.problem : `${session.outage}. Trying again…`;
    const warnings = session.info.warnings.filter((warning) => !this.dismissed.has(warning));
    const shown = JSON.stringify([problem, warnings]);
    if (shown === this.shown) return;
    this.shown = shown;
    fill(
      this.element,
      problem && h("p", { class: "error" }, problem),
      ...warnings.map((warning) => this.lineOf(warning)),
    );
  }

  private lineOf(warning: string): HTMLElement {
    const dismiss = iconButton("close", "Dismiss", () => {
      this.dismissed.add(warning);
      this.update();
    });
    return h("p", { class: "warning" }, h("span", {}, warning), dismiss);
  }
}
