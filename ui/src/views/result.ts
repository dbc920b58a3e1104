// A query's result: its chart, if it asks for one, and its rows.

import { isNumeric, Rendering, suggestChart } from "../chart/render";
import type { Cell, QueryAnswer } from "../data/types";
import { exportCell, formatCell, valueOf } from "../format/cells";
import { download } from "../format/csv";
import { button, h, plural, printable } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { Table } from "../widgets/table";

function tableOf({ columns, rows }: QueryAnswer): HTMLElement {
  const table = new Table<Cell[]>(
    "Result",
    columns.map((column, index) => ({
      heading: printable(column.name),
      isNumeric: isNumeric(column),
      value: (row) => valueOf(row[index] ?? null),
      cell: (row) => formatCell(row[index] ?? null, column),
    })),
  );
  table.show(rows);
  return table.element;
}

function save({ columns, rows }: QueryAnswer): void {
  const fieldsOf = (row: Cell[]) =>
    columns.map((column, at) => exportCell(row[at] ?? null, column));
  download("query", [columns.map(({ name }) => name), ...rows.map(fieldsOf)]);
}

export class Result {
  readonly element: HTMLElement;
  private readonly rendering?: Rendering;

  constructor(answer: QueryAnswer, drawAs?: (kind: string) => void) {
    const { chart, rows, truncated, warnings } = answer;
    if (Rendering.isWanted(chart) && rows.length > 0) this.rendering = new Rendering(answer, chart);
    const kind = chart === null && suggestChart(answer);
    const count = `${truncated ? "Only the first " : ""}${plural(rows.length, "row")}`;
    this.element = h(
      "div",
      { class: "stack" },
      ...warnings.map((warning) => h("p", { class: "warning" }, warning)),
      this.rendering?.element,
      h(
        "div",
        { class: "bar" },
        h("span", { role: "status" }, count),
        drawAs && kind && button({}, () => drawAs(kind), "Draw as a chart"),
        button({}, () => save(answer), icon("download"), "CSV"),
      ),
      tableOf(answer),
    );
  }

  draw(): void {
    this.rendering?.draw();
  }

  close(): void {
    this.rendering?.close();
  }
}
