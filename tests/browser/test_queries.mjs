// The query box, and the charts that `render` names.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { eventually } from "./rig.mjs";
import {
  becomes,
  card,
  inkOf,
  NEEDS_SHARED,
  pageTest,
  press,
  rowsOf,
  SHARED,
  textLog,
} from "./support.mjs";

const APPLICATION = textLog(30, 60_000, {
  "\\\\SERVER_NAME\\.NET CPU(shop)\\User % Used": () => 30,
  "\\\\SERVER_NAME\\.NET CPU(shop)\\Privileged % Used": () => 10,
  "\\\\SERVER_NAME\\.NET GC(shop)\\Gen 0 Heap Size": (row) => 4000 - 100 * row,
  "\\\\SERVER_NAME\\.NET GC(shop)\\Gen 2 Heap Size": (row) => 1000 + 200 * row,
});

const chartOf = (page) => card(page, "The query's chart");
const legendOf = async (page) => (await rowsOf(chartOf(page))).sort();
const published = (name) => readFileSync(join(SHARED, `queries/${name}.kql`), "utf8");

async function ask(page, text) {
  await page.getByRole("textbox", { name: "Query" }).fill(text);
  await page.keyboard.press("Control+Enter");
}

function hasInk(page, expected) {
  return eventually(async () => {
    const ink = await inkOf(chartOf(page));
    for (const [name, share] of Object.entries(expected))
      assert.ok(Math.abs(ink[name] - share) < 0.04, `${name} is ${ink[name]}, not ${share}`);
  });
}

pageTest(
  "three published queries draw the charts that they name",
  async (rig) => {
    const page = await rig.view([rig.write("shop.csv", APPLICATION)], { view: "query" });

    await ask(page, published("cpu-by-mode"));
    await becomes(
      () => legendOf(page),
      [
        ["Privileged % Used", "10", "10", "10", "10"],
        ["User % Used", "30", "30", "30", "30"],
      ],
    );
    await hasInk(page, { area: 1 }); // Stacked to 40, where the axis ends.

    await ask(page, published("heap-size"));
    await becomes(
      () => legendOf(page),
      [
        ["Gen 0 Heap Size", "1300", "2550", "1300", "3800"],
        ["Gen 2 Heap Size", "6400", "3900", "1400", "6400"],
      ],
    );
    await hasInk(page, { area: 6450 / 8000, top: 7700 / 8000 });

    await ask(page, published("heap-size-changes"));
    await becomes(
      () => legendOf(page),
      [
        ["Gen 0 Heap Size · SERVER_NAME", "-100", "-96.7", "-100", "-80"],
        ["Gen 2 Heap Size · SERVER_NAME", "200", "193", "160", "200"],
      ],
    );
    await hasInk(page, { across: 1 }); // The bars lie, from -100 to 200.
  },
  NEEDS_SHARED,
);

pageTest(
  "the published query without a chart gives a table, and bars on request",
  async (rig) => {
    const trace = join(SHARED, "nettrace/eventpipe-dotnetcore3.0-win-x64-objver4.nettrace");
    const page = await rig.view([trace], {
      view: "query",
      query: published("allocations-by-type"),
    });
    const firstRow = async () => (await rowsOf(page.getByRole("table", { name: "Result" })))[0];
    await becomes(firstRow, ["System.Char[]", "2828290272"]);
    assert.equal(await chartOf(page).count(), 0);

    await press(page, "Draw as a chart");
    await hasInk(page, { across: 2.828 / 3 });
  },
  NEEDS_SHARED,
);

pageTest("columns stand side by side or on each other, and lines do not fill", async (rig) => {
  const page = await rig.view([rig.write("shop.csv", APPLICATION)], { view: "query" });
  const cpu = "counters | where object == '.NET CPU' | summarize avg(value) by";

  await ask(page, `${cpu} host, counter | render columnchart with (title='Modes')`);
  await page.getByRole("heading", { name: "Modes" }).waitFor();
  await hasInk(page, { top: 1, across: 112 / 1280 });
  await ask(page, `${cpu} host, counter | render columnchart kind=stacked`);
  await hasInk(page, { top: 1, across: 56 / 1280 });
  await ask(page, `${cpu} counter, bin(timestamp, 1m) | render timechart`);
  await hasInk(page, { across: 1, area: 0 });
});

pageTest("a mistake is pointed at", async (rig) => {
  const page = await rig.view([rig.write("shop.csv", APPLICATION)], { view: "query" });
  await ask(page, "counters\n| where host != 'é😀' and valeu > 1");
  await page.getByText(/^Line 2, column 26: .*valeu/).waitFor();
  assert.equal(await page.locator("mark").textContent(), "valeu");
});
