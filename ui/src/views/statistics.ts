// Every series of a file, with its statistics over the chosen period.

import type { Context, Screen } from "../context";
import { keyOf, pathOf, selectorOf } from "../data/path";
import type { Period, Series } from "../data/types";
import { download } from "../format/csv";
import { formatValue, unitOf } from "../format/units";
import { button, h, plural, printable, setText } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { Table, type TableColumn } from "../widgets/table";

const EVERYTHING = { paths: ["\\*\\*"], points: 1, top: 100_000 };
const FIGURES = { last: "Last", avg: "Average", min: "Min", max: "Max" } as const;

function figureColumn(figure: keyof typeof FIGURES): TableColumn<Series> {
  const value = (series: Series) => {
    const number = series.stats[figure];
    return number && number * unitOf(series).factor;
  };
  const cell = (series: Series) => formatValue(value(series), unitOf(series).ladder);
  return { heading: FIGURES[figure], isNumeric: true, value, cell };
}

function filterOf(text: string): (series: Series) => boolean {
  const selects = selectorOf(text.trim());
  const words = text.toLowerCase().split(/\s+/);
  return (series) => {
    const key = keyOf(series).toLowerCase();
    return selects(series) || words.every((word) => key.includes(word));
  };
}

export class Statistics implements Screen {
  readonly element: HTMLElement;
  private all: Series[] = [];
  private loaded = "";
  private request?: AbortController;
  private readonly table: Table<Series>;
  private readonly count = h("span", { role: "status" });
  private readonly filter = h("input", {
    type: "search",
    "aria-label": "Filter",
    placeholder: "Filter by words, or by a path",
    spellcheck: "false",
  });

  constructor(private readonly context: Context) {
    this.table = new Table("Statistics", this.columns());
    const save = button({}, () => this.download(), icon("download"), "CSV");
    const bar = h("div", { class: "bar" }, this.filter, this.count, save);
    this.element = h("div", { class: "stack" }, bar, this.table.element);
    this.filter.addEventListener("input", () => this.show());
  }

  update(): void {
    const { period, session } = this.context;
    const wanted = JSON.stringify([period, session.outage]);
    if (wanted !== this.loaded) void this.load(period);
    this.loaded = wanted;
  }

  private columns(): TableColumn<Series>[] {
    const hasHosts = this.context.session.info.hosts.length > 1;
    const text = (heading: string, part: "host" | "object" | "instance") => ({
      heading,
      value: (series: Series) => printable(series[part] ?? ""),
    });
    const link = ({ object, instance, counter, host }: Series) => {
      const chart = () =>
        this.context.addChart(pathOf(object, instance, counter, hasHosts ? host : ""));
      return button({ class: "link", title: "Show as a chart" }, chart, printable(counter));
    };
    return [
      ...(hasHosts ? [text("Host", "host")] : []),
      text("Object", "object"),
      text("Instance", "instance"),
      { heading: "Counter", value: ({ counter }) => counter, cell: link },
      ...(["last", "avg", "min", "max"] as const).map(figureColumn),
      { heading: "Samples", isNumeric: true, value: ({ stats }) => Math.round(stats.count) },
    ];
  }

  private async load({ from, to }: Period): Promise<void> {
    const { session } = this.context;
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    setText(this.count, "Loading…");
    try {
      this.all = (await session.provider.series({ ...EVERYTHING, from, to }, signal)).series;
      this.show();
    } catch (error) {
      if (!signal.aborted) setText(this.count, session.failed(error));
    }
  }

  private get chosen(): Series[] {
    return this.all.filter(filterOf(this.filter.value));
  }

  private show(): void {
    const { chosen, all } = this;
    const share = chosen.length < all.length ? `${chosen.length.toLocaleString("en")} of ` : "";
    setText(this.count, share + plural(all.length, "series", "series"));
    this.table.show(chosen);
  }

  private download(): void {
    const headings = "host object instance counter unit last average min max samples".split(" ");
    const rows = this.chosen.map(({ host, object, instance, counter, unit, stats }) => {
      const { last, avg, min, max, count } = stats;
      return [host, object, instance, counter, unit, last, avg, min, max, Math.round(count)];
    });
    download(`${this.context.session.info.title} statistics`, [headings, ...rows]);
  }
}
