// Colours come from the style sheet, so that they follow the theme.

const COLOURS = 7;
const DASHES = [[], [6, 3], [2, 2]];

export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export const colourNameOf = (ink: number) => `ink-${ink % COLOURS}`;

/** Once the colours are used up, they come again with another pattern. */
export const patternOf = (ink: number) => Math.floor(ink / COLOURS) % DASHES.length;

export const dashOf = (ink: number) => DASHES[patternOf(ink)] ?? [];

/** Gives each key the ink that it had, or else the first that is free. */
export function assignInks(keys: string[], before: Map<string, number>): Map<string, number> {
  const inks = new Map([...before].filter(([key]) => keys.includes(key)));
  const taken = new Set(inks.values());
  let free = 0;
  for (const key of keys.filter((each) => !inks.has(each))) {
    while (taken.has(free)) free++;
    inks.set(key, free++);
  }
  return inks;
}
