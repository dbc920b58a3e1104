// Times in the browser's zone, written the same in every locale.

import type { Period } from "../data/types";

const pad = (number: number, width = 2) => String(number).padStart(width, "0");

function formatDate(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
}

function formatClock(time: number): string {
  const date = new Date(time);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`;
}

export function formatMoment(time: number): string {
  return `${formatDate(time)} ${formatClock(time)}`;
}

/** With the milliseconds, if it has any. */
export function formatExactMoment(time: number): string {
  const milliseconds = new Date(time).getMilliseconds();
  return formatMoment(time) + (milliseconds ? `.${pad(milliseconds, 3)}` : "");
}

function formatZone(time: number): string {
  const minutes = -Math.round(new Date(time).getTimezoneOffset());
  const size = Math.abs(minutes);
  if (size === 0) return "UTC";
  return `UTC${minutes < 0 ? "−" : "+"}${Math.floor(size / 60)}${size % 60 ? `:${pad(size % 60)}` : ""}`;
}

export function formatPeriod({ from, to }: Period): string {
  const end = formatDate(from) === formatDate(to) ? formatClock(to) : formatMoment(to);
  return `${formatMoment(from)} – ${end} ${formatZone(to)}`;
}

/** The label of a tick on an axis whose ticks are `stepMs` apart. */
export function formatTick(time: number, stepMs: number): string {
  const clock = formatClock(time);
  if (stepMs < 1000) return `${clock}.${pad(new Date(time).getMilliseconds(), 3)}`;
  if (stepMs < 60_000) return clock;
  if (stepMs < 86_400_000 && clock !== "00:00:00") return clock.slice(0, 5);
  return formatDate(time);
}
