// The charts that the page opens on, chosen by what the tree holds.

import { pathOf } from "./data/path";
import type { Tree, TreeObject } from "./data/types";
import { unitOf } from "./format/units";
import type { Chart } from "./state";

/** An object, and then choices of counters. The first choice of which any is there makes a chart. */
const USUAL: [string, ...string[][]][] = [
  ["Processor", ["% Processor Time"]],
  ["Memory", ["Available Bytes", "Committed Bytes"]],
  ["PhysicalDisk", ["Disk Read Bytes/sec", "Disk Write Bytes/sec"], ["Disk Bytes/sec"]],
  ["Network Interface", ["Bytes Received/sec", "Bytes Sent/sec"], ["Bytes Total/sec"]],
  ["Process", ["% Processor Time"]],
  ["Process", ["Working Set"], ["Private Bytes"]],
  ["TCP Peer", ["Bytes Received/sec", "Bytes Sent/sec"]],
  [".NET CPU", ["Total % Used"]],
  [".NET GC", ["Total Memory"]],
  [".NET Allocations", ["Allocated Memory"]],
];

/** A file shows more, since someone chose to record it. */
const USUAL_IN_FILES: typeof USUAL = [
  ...USUAL,
  ["PhysicalDisk", ["Avg. Disk sec/Read", "Avg. Disk sec/Write"]],
  ["LogicalDisk", ["% Free Space"]],
  ["System", ["Processor Queue Length"]],
  ["TCPv4", ["Connections Established"]],
];

/** Counters that will do for one of those above. */
const STAND_INS = new Map([["Available Bytes", ["Available MBytes", "Available KBytes"]]]);

const MOST_CHARTS = 16;
const CHARTS_PER_OBJECT = 3;
const COUNTERS_PER_CHART = 4;

const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

function chartOf(object: TreeObject, counters: string[]): Chart {
  const instance = object.has_instances ? "*" : null;
  return { paths: counters.map((counter) => pathOf(object.name, instance, counter)) };
}

function present(object: TreeObject, wanted: string[]): string[] {
  return wanted.flatMap((name) =>
    [name, ...(STAND_INS.get(name) ?? [])]
      .flatMap((choice) => object.counters.filter((counter) => isSame(counter.name, choice)))
      .slice(0, 1)
      .map((counter) => counter.name),
  );
}

function usualCharts(object: TreeObject, isLive: boolean): Chart[] {
  return (isLive ? USUAL : USUAL_IN_FILES)
    .filter(([name]) => isSame(name, object.name))
    .flatMap(([, ...choices]) => {
      const counters = choices
        .map((each) => present(object, each))
        .find(({ length }) => length > 0);
      return counters ? [chartOf(object, counters)] : [];
    });
}

/** For an object that we know nothing about: a chart for each of its first units. */
function chartsByUnit(object: TreeObject): Chart[] {
  const groups = new Map<string, string[]>();
  for (const { name, unit } of object.counters) {
    const { family } = unitOf({ unit, counter: name });
    groups.set(family, [...(groups.get(family) ?? []), name]);
  }
  return [...groups.values()]
    .slice(0, CHARTS_PER_OBJECT)
    .map((names) => chartOf(object, names.slice(0, COUNTERS_PER_CHART)));
}

function placeOf(object: TreeObject): number {
  const place = USUAL.findIndex(([name]) => isSame(name, object.name));
  return place < 0 ? USUAL.length : place;
}

export function overviewOf(tree: Tree, isLive: boolean): Chart[] {
  const objects = tree.objects
    .filter((object) => !object.has_instances || object.instances.length > 0)
    .sort((a, b) => placeOf(a) - placeOf(b));
  const hasUsual = objects.some((object) => usualCharts(object, isLive).length > 0);
  const isOfInterest = ({ kind }: TreeObject) =>
    kind === "application" || kind === "events" || !hasUsual || (!isLive && kind === "system");

  return objects
    .flatMap((object) => {
      const usual = usualCharts(object, isLive);
      return usual.length === 0 && isOfInterest(object) ? chartsByUnit(object) : usual;
    })
    .slice(0, MOST_CHARTS);
}
