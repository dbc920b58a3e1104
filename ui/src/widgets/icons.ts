// Line drawings on a grid of 16 by 16.

import { button } from "./dom";

const ICONS = {
  logo: "M3 13a6.5 6.5 0 1 1 10 0M8 9.5l3-3.5",
  add: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  earlier: "M10 3.5L5.5 8l4.5 4.5",
  later: "M6 3.5L10.5 8L6 12.5",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5L14 14M5 7h4M7 5v4",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5L14 14M5 7h4",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5l-8 5z",
  theme: "M8 2a6 6 0 1 0 .01 0M8 2v12M10 2.5v11M12 3.5v9",
};

export type Icon = keyof typeof ICONS;

export function icon(name: Icon): Element {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(space, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

export function iconButton(name: Icon, label: string, onClick: () => void, key?: string) {
  const title = key ? `${label} (${key})` : label;
  return button({ class: "icon", "aria-label": label, title }, onClick, icon(name));
}
