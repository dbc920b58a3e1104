// The agent's sources and outputs, asked for only while someone looks.

import type { Context, Screen } from "../context";
import type { LastError, OutputStatus, SourceStatus, Status } from "../data/types";
import { formatMoment } from "../format/time";
import { formatValue, unitNamed } from "../format/units";
import { fill, h } from "../widgets/dom";
import { Table, type TableColumn } from "../widgets/table";

const REFRESH_MS = 2000;

function countColumn<Row>(heading: string, value: (row: Row) => number): TableColumn<Row> {
  return { heading, isNumeric: true, value, cell: (row) => value(row).toLocaleString("en") };
}

const LAST_ERROR: TableColumn<{ last_error: LastError }> = {
  heading: "Last error",
  value: ({ last_error }) => last_error?.time ?? null,
  cell: ({ last_error: error }) =>
    error
      ? h("div", { class: "prose" }, h("time", {}, formatMoment(error.time)), error.message)
      : "–",
};

const SOURCES: TableColumn<SourceStatus>[] = [
  { heading: "Source", value: ({ name }) => name },
  {
    heading: "State",
    value: ({ up }) => Number(up),
    cell: ({ up }) =>
      h("span", { class: "mode", "data-mode": up ? "up" : "down" }, up ? "up" : "down"),
  },
  {
    ...countColumn("Read time", ({ read_ms }) => read_ms),
    cell: ({ read_ms }) => formatValue(read_ms / 1000, unitNamed("s").ladder),
  },
  countColumn("Events lost", ({ events_lost }) => events_lost),
  countColumn("Errors", ({ errors }) => errors),
  LAST_ERROR,
];

const OUTPUTS: TableColumn<OutputStatus>[] = [
  { heading: "Output", value: ({ name }) => name },
  countColumn("Sent", ({ sent }) => sent),
  countColumn("Queued", ({ queued }) => queued),
  countColumn("Dropped", ({ dropped }) => dropped),
  countColumn("Errors", ({ errors }) => errors),
  LAST_ERROR,
];

export class StatusView implements Screen {
  readonly element: HTMLElement;
  private isWatching = false;
  private readonly figures = h("dl", { class: "figures" });
  private readonly failure = h("p", { class: "error", hidden: true });
  private readonly sources = new Table("Sources", SOURCES);
  private readonly outputs = new Table("Outputs", OUTPUTS);

  constructor(private readonly context: Context) {
    const tables = [this.sources.element, this.outputs.element];
    for (const table of tables) table.hidden = true;
    this.element = h("div", { class: "stack status" }, this.failure, this.figures, ...tables);
  }

  update(): void {
    if (!this.isWatching) void this.watch();
  }

  private async watch(): Promise<void> {
    const { session } = this.context;
    this.isWatching = true;
    while (this.context.view === "status" && !document.hidden && session.outage === null) {
      try {
        const status = await session.provider.status?.();
        if (status) this.show(status);
        this.failure.hidden = true;
      } catch (error) {
        fill(this.failure, session.failed(error));
        this.failure.hidden = false;
      }
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
    this.isWatching = false;
  }

  private show({ rounds, late_rounds, series, sources, outputs }: Status): void {
    const { version, started } = this.context.session.info;
    const figures = {
      Version: version,
      Started: formatMoment(started),
      Rounds: rounds.toLocaleString("en"),
      "Late rounds": late_rounds.toLocaleString("en"),
      Series: series.toLocaleString("en"),
    };
    const figureOf = ([name, value]: [string, string]) =>
      h("div", {}, h("dt", {}, name), h("dd", {}, value));
    fill(this.figures, ...Object.entries(figures).map(figureOf));
    this.sources.show(sources);
    this.outputs.show(outputs);
    this.sources.element.hidden = sources.length === 0;
    this.outputs.element.hidden = outputs.length === 0;
  }
}
