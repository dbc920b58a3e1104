// A table that sorts by any column. It draws a page of rows at a time, however many it has.

import { button, collator, fill, h, plural, setText } from "./dom";

const PAGE_ROWS = 200;

export interface TableColumn<Row> {
  heading: string;
  isNumeric?: boolean;
  /** What it sorts by. Nulls come last, in either direction. */
  value: (row: Row) => string | number | null;
  /** What it shows, if not the value. */
  cell?: (row: Row) => Node | string;
}

export class Table<Row> {
  readonly element: HTMLElement;
  private rows: Row[] = [];
  private shown = PAGE_ROWS;
  private order?: { column: TableColumn<Row>; sign: number };
  private readonly headings: HTMLElement[];
  private readonly body = h("tbody");
  private readonly more = button({ class: "link" }, () => this.showMore());

  constructor(
    label: string,
    private readonly columns: TableColumn<Row>[],
  ) {
    this.headings = columns.map((column) =>
      h(
        "th",
        { scope: "col", class: column.isNumeric && "number" },
        button({}, () => this.sortBy(column), column.heading),
      ),
    );
    const head = h("thead", {}, h("tr", {}, ...this.headings));
    const table = h("table", { "aria-label": label }, head, this.body);
    this.element = h("div", { class: "table" }, table, this.more);
  }

  show(rows: Row[]): void {
    this.rows = this.sorted(rows);
    const cellOf = (row: Row, { isNumeric, cell, value }: TableColumn<Row>) =>
      h("td", { class: isNumeric && "number" }, cell?.(row) ?? String(value(row) ?? ""));
    const lineOf = (row: Row) => h("tr", {}, ...this.columns.map((column) => cellOf(row, column)));
    fill(this.body, ...this.rows.slice(0, this.shown).map(lineOf));
    this.more.hidden = rows.length <= this.shown;
    setText(this.more, `Show more of the other ${plural(rows.length - this.shown, "row")}`);
  }

  private sorted(rows: Row[]): Row[] {
    if (!this.order) return rows;
    const { column, sign } = this.order;
    return rows
      .map((row) => ({ row, value: column.value(row) }))
      .sort(({ value: a }, { value: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        if (typeof a === "number" && typeof b === "number") return sign * (a - b);
        return sign * collator.compare(String(a), String(b));
      })
      .map(({ row }) => row);
  }

  private sortBy(column: TableColumn<Row>): void {
    const sign = this.order?.column === column ? -this.order.sign : column.isNumeric ? -1 : 1;
    this.order = { column, sign };
    for (const [index, heading] of this.headings.entries()) {
      const direction = sign > 0 ? "ascending" : "descending";
      heading.ariaSort = this.columns[index] === column ? direction : null;
    }
    this.show(this.rows);
  }

  private showMore(): void {
    this.shown *= 2;
    this.show(this.rows);
  }
}
