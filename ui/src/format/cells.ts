// The cells of a query's result, for people and for files.

import type { Cell, Column } from "../data/types";
import { printable } from "../widgets/dom";
import type { Field } from "./csv";
import { formatExactMoment } from "./time";
import { formatValue, unitNamed } from "./units";

const REAL = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, useGrouping: false });

/** What a cell sorts by. */
export function valueOf(cell: Cell): Field {
  return cell === null || typeof cell === "string" || typeof cell === "number"
    ? cell
    : JSON.stringify(cell);
}

export function formatCell(cell: Cell, { type }: Column): string {
  if (typeof cell !== "number") return printable(String(valueOf(cell) ?? ""));
  if (type === "datetime") return formatExactMoment(cell);
  if (type === "timespan") return formatValue(cell / 1000, unitNamed("s").ladder);
  return Math.abs(cell) >= 100_000 ? String(Math.round(cell)) : REAL.format(cell);
}

export function exportCell(cell: Cell, { type }: Column): Field {
  const isTime = type === "datetime" && typeof cell === "number";
  return isTime ? new Date(cell).toISOString() : valueOf(cell);
}
