// Light or dark: as the user chose, or else as the system is.

import type { State } from "./state";

export const systemTheme = matchMedia("(prefers-color-scheme: dark)");

export function themeOf(chosen?: State["theme"]): "light" | "dark" {
  return chosen ?? (systemTheme.matches ? "dark" : "light");
}

export function applyTheme(chosen?: State["theme"]): void {
  const { dataset } = document.documentElement;
  if (dataset.theme !== themeOf(chosen)) dataset.theme = themeOf(chosen);
}
