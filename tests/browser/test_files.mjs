// `tacho view FILE`: what the charts show, and how one gets about in them.

import assert from "node:assert/strict";
import { join } from "node:path";

import { eventually } from "./rig.mjs";
import {
  becomes,
  card,
  drag,
  inkOf,
  labelsOf,
  NEEDS_SHARED,
  pageTest,
  pointAt,
  press,
  rowsOf,
  SHARED,
  START,
  stateOf,
  textLog,
} from "./support.mjs";

const CPU = "\\Processor(_Total)\\% Processor Time";
const SMALL = textLog(101, 1000, {
  [`\\\\web01${CPU}`]: (row) => row,
  "\\\\web01\\Memory\\Available Bytes": (row) => (row + 100) * 2 ** 20,
  "\\\\web01\\Memory\\Page Faults/sec": () => 2500,
  "\\\\web01\\PhysicalDisk(sda)\\Avg. Disk sec/Read": (row) =>
    row < 30 || row > 60 ? 0.0025 : null,
});

async function periodOf(page) {
  const state = await stateOf(page);
  return ["from", "to"].map((end) => Date.parse(state.get(end)));
}

pageTest(
  "dragging zooms a .blg, and Back undoes it",
  async (rig) => {
    const file = join(SHARED, "blg/BasicPerfCounters.blg");
    const page = await rig.view([file]);
    const processor = card(page, "Processor: % Processor Time");
    await becomes(() => labelsOf(processor), ["_Total", "0", "1", "2", "3"]);
    const whole = await rowsOf(processor);

    await drag(processor, 0.25, 0.5);
    const [from, to] = await periodOf(page);
    assert.ok(Math.abs(from - Date.parse("2013-02-20T02:52:48Z")) < 4000, page.url());
    assert.ok(Math.abs(to - from - 150_000) < 4000, page.url());

    const [since, until] = [from, to + 1].map((time) => new Date(time).toISOString());
    const values = rig
      .run("watch", CPU, "--from", file, "--since", since, "--until", until, "--format", "json")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).value);
    const average = values.reduce((sum, value) => sum + value) / values.length;
    await page.mouse.move(0, 0);
    await eventually(async () => {
      const [[, last, mean, , max]] = await rowsOf(processor);
      const expected = [values.at(-1), average, Math.max(...values)];
      for (const [at, text] of [last, mean, max].entries())
        assert.ok(
          Math.abs(parseFloat(text) - expected[at]) <= 0.051,
          `${text} for ${expected[at]}`,
        );
    });
    assert.notDeepEqual(await rowsOf(processor), whole);

    await page.goBack();
    await becomes(() => rowsOf(processor), whole);
  },
  NEEDS_SHARED,
);

pageTest("each unit has its own plot, and all share the cursor", async (rig) => {
  const state = [
    ["chart", "\\Memory\\*"],
    ["and", "\\PhysicalDisk(*)\\*"],
    ["chart", CPU],
  ];
  const page = await rig.view([rig.write("small.csv", SMALL)], state);
  const [mixed, processor] = [card(page, "Memory"), card(page, "Processor")];
  await becomes(
    () => rowsOf(mixed),
    [
      ["Memory · Page Faults/sec", "2.50k/s", "2.50k/s", "2.50k/s", "2.50k/s"],
      ["Memory · Available Bytes", "200 MiB", "150 MiB", "100 MiB", "200 MiB"],
      ["PhysicalDisk · sda · Avg. Disk sec/Read", "2.50 ms", "2.50 ms", "2.50 ms", "2.50 ms"],
    ],
  );
  await becomes(() => mixed.locator("canvas").count(), 3);

  await pointAt(processor, 0.4);
  const values = async () => (await rowsOf(page)).map(([, value]) => value);
  await becomes(values, ["2.50k/s", "140 MiB", "–", "40%"]);
});

pageTest("a gap is not drawn over", async (rig) => {
  // Each series has values in the other's gap, and neither has any from 30 to 60.
  const log = textLog(101, 1000, {
    "\\\\web01\\Queue(a)\\Length": (row) => (row <= 10 || row >= 60 ? 1 : null),
    "\\\\web01\\Queue(b)\\Length": (row) => (row <= 30 || row >= 90 ? 2 : null),
  });
  const { across } = await inkOf(await rig.view([rig.write("gaps.csv", log)]));
  assert.ok(Math.abs(across - 0.7) < 0.02, `${across}`);
});

pageTest("one sample's peak shows in a long range", async (rig) => {
  const log = textLog(20_000, 1000, { [`\\\\web01${CPU}`]: (row) => (row === 12_345 ? 100 : 10) });
  const page = await rig.view([rig.write("long.csv", log)]);
  await becomes(() => rowsOf(page), [["_Total", "10%", "10.0%", "10%", "100%"]]);
  await eventually(async () => assert.ok((await inkOf(page)).top > 0.97));
  const marks = () =>
    page.evaluate(() => globalThis.performance.getEntriesByName("first-charts").length);
  await becomes(marks, 1);
});

pageTest("a wildcard shows the busiest, and more on request", async (rig) => {
  const names = ["a", "b", "c", "d", "e", "f", "g", "Idle", "_Total"];
  const columns = names.map((name, at) => [
    `\\\\web01\\Process(${name})\\% Processor Time`,
    () => at,
  ]);
  const page = await rig.view([
    rig.write("many.csv", textLog(5, 1000, Object.fromEntries(columns))),
  ]);
  await becomes(() => labelsOf(page), ["g", "f", "e", "d", "c"]);
  await press(page, "Show more (4)");
  await becomes(() => labelsOf(page), names);
  assert.deepEqual(await page.locator(".legend [aria-pressed=false]").allTextContents(), [
    "Idle",
    "_Total",
  ]);
});

pageTest("the address holds the whole view", async (rig) => {
  const page = await rig.view([rig.write("small.csv", SMALL)]);
  await press(card(page, "PhysicalDisk"), "Remove this chart");
  await press(card(page, "Memory"), "Add counters to this chart");
  await page.getByRole("textbox").fill("faults");
  await press(page, "Add \\Memory\\Page Faults/sec");
  await press(card(page, "Processor"), "_Total");
  await press(page, "Zoom in");
  await press(page, "Light or dark");

  const other = await rig.open(page.url().split("#")[0], await stateOf(page));
  await becomes(
    () => rowsOf(other),
    [
      ["_Total", "75%", "50%", "25%", "75%"],
      ["Page Faults/sec", "2.50k/s", "2.50k/s", "2.50k/s", "2.50k/s"],
      ["Available Bytes", "175 MiB", "150 MiB", "125 MiB", "175 MiB"],
    ],
  );
  assert.equal((await inkOf(card(other, "Processor"))).area, 0);
  assert.equal(await other.locator("html").getAttribute("data-theme"), "dark");
});

pageTest("a mangled address shows what it can", async (rig) => {
  const state = [
    ["view", "nope"],
    ["from", "x"],
    ["chart", "Memory"],
    ["top", "-1"],
    ["chart", CPU],
  ];
  const page = await rig.view([rig.write("small.csv", SMALL)], state);
  await page.getByText("Memory is no counter path.").waitFor();
  await becomes(() => labelsOf(page), ["_Total"]);
});

pageTest("the keyboard is enough", async (rig) => {
  const page = await rig.view([rig.write("small.csv", SMALL)], { chart: "" });
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByText("No charts").waitFor();
  await type("/", ..."faults", "ArrowDown", "ArrowDown", "Enter", "Escape");
  await becomes(() => labelsOf(page), ["Page Faults/sec"]);

  await type("+", "]");
  assert.deepEqual(await periodOf(page), [START + 50_000, START + 100_000]);
  await type("0", "/");
  await page.keyboard.type(CPU);
  await type("Enter", "Escape");
  await becomes(() => rowsOf(card(page, "Processor")), [["_Total", "100%", "50%", "0%", "100%"]]);

  await type("2");
  await page.getByText("4 series").waitFor();
});

pageTest("a chart downloads as exact numbers", async (rig) => {
  const page = await rig.view([rig.write("small.csv", SMALL)], { chart: "\\Memory\\Available*" });
  await becomes(() => labelsOf(page), ["Available Bytes"]);
  const lines = (await rig.download(page.getByLabel("Download as CSV"))).split("\r\n");
  assert.deepEqual(
    [lines[0], lines[1], lines[101], lines.length],
    [
      '"time","\\\\web01\\Memory\\Available Bytes"',
      '"2026-01-05T10:00:00.000Z",104857600',
      '"2026-01-05T10:01:40.000Z",209715200',
      103,
    ],
  );
});

pageTest("a phone's window needs no scrolling sideways", async (rig) => {
  const viewport = { width: 360, height: 640 };
  const page = await rig.view([rig.write("small.csv", SMALL)], {}, { viewport });
  await page.locator("canvas").first().waitFor();
  const widths = await page
    .locator("html, main")
    .evaluateAll((all) => all.map((each) => each.scrollWidth));
  assert.deepEqual(widths, [360, 360]);
});
