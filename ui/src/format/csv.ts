// CSV files, with exact numbers and times in UTC.

import { keyOf } from "../data/path";
import type { Series, Value } from "../data/types";

export type Field = string | Value;

function quote(field: Field): string {
  if (typeof field !== "string") return field === null ? "" : String(field);
  // A spreadsheet would run such text as a formula.
  const text = /^(\s*[=+\-@]|[\t\r])/.test(field) ? `'${field}` : field;
  return `"${text.replaceAll('"', '""')}"`;
}

function csvOf(rows: Field[][]): string {
  return rows.map((row) => `${row.map(quote).join(",")}\r\n`).join("");
}

/** A column for each series, and two more for one that was reduced. */
export function rowsOf(series: Series[]): Field[][] {
  const columns = series.flatMap((each) => {
    const parts = { "": each.avg, " (min)": each.min, " (max)": each.max };
    return Object.entries(parts).flatMap(([suffix, values]) => {
      if (!values) return [];
      const byTime = new Map(each.t.map((time, index) => [time, values[index]]));
      return [{ heading: keyOf(each) + suffix, byTime }];
    });
  });
  const times = new Set(series.flatMap(({ t, avg }) => t.filter((_, at) => avg[at] !== null)));
  const rows = [...times]
    .sort((a, b) => a - b)
    .map((time) => [
      new Date(time).toISOString(),
      ...columns.map(({ byTime }) => byTime.get(time) ?? null),
    ]);
  return [["time", ...columns.map(({ heading }) => heading)], ...rows];
}

export function download(name: string, rows: Field[][]): void {
  const link = document.createElement("a");
  // Without the byte order mark, Excel does not take it for UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", csvOf(rows)], { type: "text/csv" }));
  link.download = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "tacho"}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
