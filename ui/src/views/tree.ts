// Objects, their counters and their instances. A branch is built when it is first opened.

import { pathOf } from "../data/path";
import type { Hit, Hits } from "../data/search";
import type { TreeObject } from "../data/types";
import { button, collator, h, plural, printable } from "../widgets/dom";
import { icon } from "../widgets/icons";

const MOST_INSTANCES = 200;
/** A search that finds no more than this many counters shows them opened. */
const FEW_COUNTERS = 60;

type Add = (path: string) => void;

function branch(summary: (Node | string)[], isOpen: boolean, grow: () => Node[]): HTMLElement {
  const element = h("details", { open: isOpen }, h("summary", {}, ...summary));
  const onOpen = () => element.append(...grow());
  if (isOpen) onOpen();
  else element.addEventListener("toggle", onOpen, { once: true });
  return element;
}

function leaf(path: string, add: Add, ...content: (Node | string)[]): HTMLElement {
  const attributes = { class: "leaf", title: path, "aria-label": `Add ${path}` };
  return button(attributes, () => add(path), icon("add"), ...content);
}

function instanceLeaves(object: TreeObject, counter: string, names: string[], add: Add): Node[] {
  const leaves = [...names]
    .sort((a, b) => collator.compare(a, b))
    .slice(0, MOST_INSTANCES)
    .map((name) => leaf(pathOf(object.name, name, counter), add, printable(name)));
  const unlisted = names.length - leaves.length + object.more_instances;
  const note = `${plural(unlisted, "more instance")}: search, or type a path.`;
  return unlisted > 0 ? [...leaves, h("p", {}, note)] : leaves;
}

function counterItem(object: TreeObject, hit: Hit, isOpen: boolean, add: Add): HTMLElement {
  const { name, unit, help } = hit.counter;
  const names = (hit.instances ?? object.instances).filter((instance) => instance !== "*");
  const path = pathOf(object.name, object.has_instances ? "*" : null, name);
  const label = [h("b", {}, printable(name)), h("small", {}, unit), h("span", {}, help)];
  const instances =
    names.length > 0 &&
    branch([plural(names.length, "instance")], isOpen && hit.instances !== null, () =>
      instanceLeaves(object, name, names, add),
    );
  return h("div", { class: "counter" }, leaf(path, add, ...label), instances);
}

export function treeOf(found: Hits[], isSearch: boolean, add: Add): HTMLElement[] {
  const counters = found.reduce((sum, { hits }) => sum + hits.length, 0);
  const isOpen = isSearch && counters <= FEW_COUNTERS;
  return [...found]
    .sort((a, b) => collator.compare(a.object.name, b.object.name))
    .map(({ object, hits }) =>
      branch([printable(object.name), h("small", {}, String(hits.length))], isOpen, () => [
        h("p", {}, object.help),
        ...hits
          .sort((a, b) => collator.compare(a.counter.name, b.counter.name))
          .map((hit) => counterItem(object, hit, isOpen, add)),
      ]),
    );
}
