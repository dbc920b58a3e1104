// Searching the tree. Every word must be found in a counter's object, name, help or instance.

import type { Tree, TreeCounter, TreeObject } from "./types";

export interface Hit {
  counter: TreeCounter;
  /** The instances that the words name, or null if they name the counter itself. */
  instances: string[] | null;
}

export interface Hits {
  object: TreeObject;
  hits: Hit[];
}

function unfound(words: string[], text: string): string[] {
  const lower = text.toLowerCase();
  return words.filter((word) => !lower.includes(word));
}

function hitsIn(object: TreeObject, words: string[], isHelpRead: boolean): Hit[] {
  return object.counters.flatMap((counter): Hit[] => {
    const rest = unfound(words, `${object.name} ${counter.name} ${isHelpRead ? counter.help : ""}`);
    if (rest.length === 0) return [{ counter, instances: null }];
    const instances = object.instances.filter((name) => unfound(rest, name).length === 0);
    return instances.length > 0 ? [{ counter, instances }] : [];
  });
}

/** The help is searched only when no name fits, since it mentions so much. */
export function search({ objects }: Tree, text: string): Hits[] {
  const words = text.toLowerCase().split(/[\s\\()*]+/);
  const find = (isHelpRead: boolean) =>
    objects
      .map((object) => ({ object, hits: hitsIn(object, words, isHelpRead) }))
      .filter(({ hits }) => hits.length > 0);
  const byName = find(false);
  return byName.length > 0 ? byName : find(true);
}
