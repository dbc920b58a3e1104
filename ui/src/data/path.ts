// Counter paths, [\\host]\Object[(instance)]\Counter, by the rules of src/model. A running tacho
// says itself which series a path selects; in a report the page has to.

import type { Name } from "./types";

/** A part that the path leaves out is empty. */
export interface Path {
  host: string;
  object: string;
  instance: string;
  counter: string;
}

const FORM = /^(?:\\\\([^\\]+))?\\([^\\(]+)(?:\((.*)\))?\\([^\\]+)$/s;
const CONTROLS = /\p{Cc}/gu;
const MAX_BYTES = 2048;

export function parsePath(text: string): Path | null {
  if (new Blob([text]).size > MAX_BYTES || text.search(CONTROLS) >= 0) return null;
  const [, host = "", object, instance = "", counter] = FORM.exec(text) ?? [];
  return object && counter ? { host, object, instance, counter } : null;
}

/** A path cannot hold a control character, so `*` stands in for one. */
export function pathOf(object: string, instance: string | null, counter: string, host = "") {
  const text = `${host && "\\\\"}${host}\\${object}${instance ? `(${instance})` : ""}\\${counter}`;
  return text.replace(CONTROLS, "*");
}

/** Those of a request's paths that select a series of its answer. */
export function pathsOf({ matches = [] }: Name, requested: string[]): string[] {
  return matches.flatMap((position) => requested[position] ?? []);
}

export function keyOf(name: Name): string {
  return `\\\\${name.host}${name.path}`;
}

type Test = (text: string) => boolean;

function wildcard(pattern: string): Test {
  const [first = "", ...middle] = pattern.toLowerCase().split("*");
  const last = middle.pop();
  return (original) => {
    const text = original.toLowerCase();
    if (last === undefined) return text === first;
    let position = first.length;
    for (const part of middle) {
      const found = text.indexOf(part, position);
      if (found < 0) return false;
      position = found + part.length;
    }
    return text.startsWith(first) && text.slice(position).endsWith(last);
  };
}

function instanceTest(pattern: string): Test {
  if (["", "*", "*/*#*"].includes(pattern)) return () => true;
  const whole = wildcard(pattern);
  const plain = wildcard(pattern.slice(0, -2));
  const isNumberFree = (name: string) =>
    pattern.endsWith("#*") || (pattern.endsWith("#0") && !name.includes("#"));
  return (name) => name !== "" && (whole(name) || (isNumberFree(name) && plain(name)));
}

/** In these objects, an application's name selects all its series. */
function applicationOf({ object, instance }: Name): string {
  const hasParts = /^\.NET (Allocations$|Counters:|Meter:)/.test(object);
  return (hasParts ? instance?.split("/")[0] : instance) ?? "";
}

/** Text that is no path selects nothing. */
export function selectorOf(text: string): (name: Name) => boolean {
  const path = parsePath(text);
  if (!path) return () => false;
  const [host, object] = [wildcard(path.host || "*"), wildcard(path.object)];
  const [instance, counter] = [instanceTest(path.instance), wildcard(path.counter)];
  return (name) =>
    object(name.object) &&
    counter(name.counter) &&
    (instance(name.instance ?? "") || instance(applicationOf(name))) &&
    host(name.host);
}
