// The query box, and under it the result or the mistake.

import type { Context, Screen } from "../context";
import { Refusal } from "../data/provider";
import type { Period, Problem } from "../data/types";
import { button, fill, h } from "../widgets/dom";
import { Result } from "./result";

const EXAMPLES = new Map([
  [
    "counters",
    'counters\n| where counter == "% Processor Time" and object == "Processor"\n' +
      "| summarize avg(value) by instance, bin(timestamp, 10s)\n| render timechart",
  ],
  [
    "tcp",
    "tcp\n| summarize bytes = sum(size) by remote_addr\n| top 10 by bytes\n| render barchart",
  ],
  ["events", "events\n| summarize count() by provider, name\n| top 20 by count_"],
]);

/** Where in the text a mistake starts and ends, if it has a place. */
function placeOf({ line, column = 1, length = 1 }: Problem, text: string): [number, number] | null {
  if (line === undefined) return null;
  const lines = text.split("\n");
  const before = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  const characters = Array.from(lines[line - 1] ?? "");
  const offsetOf = (count: number) => before + characters.slice(0, count).join("").length;
  return [offsetOf(column - 1), offsetOf(column - 1 + length)];
}

/** The line with the mistake, which is marked. */
function excerptOf(text: string, [start, end]: [number, number]): HTMLElement {
  const [before, after] = [text.slice(0, start).split("\n"), text.slice(end).split("\n")];
  return h("pre", {}, before.at(-1), h("mark", {}, text.slice(start, end) || " "), after[0]);
}

export class Query implements Screen {
  readonly element: HTMLElement;
  private asked?: { text: string; range: string };
  private request?: AbortController;
  private result?: Result;
  private readonly output = h("div", { class: "stack" });
  private readonly input = h("textarea", { "aria-label": "Query", spellcheck: "false" });

  constructor(private readonly context: Context) {
    const { tables } = context.session.info;
    const isFixed = context.session.provider.fixedQuery !== undefined;
    const run = button({ class: "primary" }, () => this.submit(this.input.value), "Run");
    const hint = h("span", {}, `Ctrl+Enter runs it. Tables: ${tables.join(", ") || "none"}`);
    const bar = h("div", { class: "bar", hidden: isFixed }, run, hint);
    this.element = h("div", { class: "stack" }, this.input, bar, this.output);

    this.input.readOnly = isFixed;
    this.input.addEventListener("input", () => this.fit());
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      this.submit(this.input.value);
    });
  }

  private get text(): string {
    const { session, store } = this.context;
    return session.provider.fixedQuery ?? store.state.query ?? "";
  }

  update(): void {
    const [text, range] = [this.text, JSON.stringify(this.context.range)];
    if (text === this.asked?.text && range === this.asked.range) {
      this.result?.draw();
      return;
    }
    if (text !== this.asked?.text) this.input.value = text;
    this.asked = { text, range };
    this.fit();
    void this.run();
  }

  private fit(): void {
    const { value, readOnly } = this.input;
    this.input.rows = Math.min(Math.max(value.split("\n").length, readOnly ? 2 : 4), 20);
  }

  private submit(text: string): void {
    this.input.value = text;
    if (text === this.text) void this.run();
    else this.context.store.change({ query: text });
  }

  /** The whole range has no bounds, and neither has the present. */
  private bounds(): Partial<Period> {
    const { range, period } = this.context;
    if (!("last" in range)) return range;
    return range.last === Infinity ? {} : { from: period.to - range.last };
  }

  private async run(): Promise<void> {
    const { text } = this;
    const { session } = this.context;
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    if (text.trim() === "") {
      this.show(this.introduction());
      return;
    }
    this.show(h("p", { class: "empty" }, "Running…"));
    try {
      const answer = await session.provider.query(text, this.bounds(), signal);
      const drawAs = (kind: string) => this.submit(`${text.trimEnd()}\n| render ${kind}`);
      const result = new Result(answer, this.input.readOnly ? undefined : drawAs);
      this.show(result.element, result);
    } catch (error) {
      if (signal.aborted) return;
      const message = session.failed(error);
      this.showProblem(error instanceof Refusal ? error.problem : { message }, text);
    }
  }

  private showProblem(problem: Problem, text: string): void {
    const place = placeOf(problem, text);
    const where = place && `Line ${problem.line ?? 1}, column ${problem.column ?? 1}: `;
    const excerpt = place && excerptOf(text, place);
    this.show(h("div", { class: "error", role: "alert" }, where, problem.message, excerpt));
    if (!place || this.input.value !== text) return;
    this.input.focus();
    this.input.setSelectionRange(place[0], place[0]);
  }

  private show(element: HTMLElement, result?: Result): void {
    this.result?.close();
    this.result = result;
    fill(this.output, element);
    result?.draw();
  }

  private introduction(): HTMLElement {
    const { tables } = this.context.session.info;
    const examples = [...EXAMPLES]
      .filter(([table]) => tables.includes(table))
      .map(([, text]) => button({ class: "example" }, () => this.submit(text), text));
    const words =
      tables.length > 0
        ? "Queries are in KQL. Try one:"
        : "Queries need a history. Start the agent with --history FILE.";
    return h("div", { class: "stack" }, h("p", { class: "hint" }, words), ...examples);
  }
}
