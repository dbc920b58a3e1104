// Counter paths, [\\host]\Object[(instance)]\Counter, by the rules of src/model/path.c.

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

/** Text that is no path selects nothing. */
export function selectorOf(text: string): (name: Name) => boolean {
  const path = parsePath(text);
  if (!path) return () => false;
  const [host, object] = [wildcard(path.host || "*"), wildcard(path.object)];
  const [instance, counter] = [instanceTest(path.instance), wildcard(path.counter)];
  return (name) =>
    object(name.object) &&
    counter(name.counter) &&
    instance(name.instance ?? "") &&
    host(name.host);
}
