// Reports, opened from disk; and names that would be something else than text.

import assert from "node:assert/strict";
import { join } from "node:path";

import {
  becomes,
  card,
  drag,
  inkOf,
  labelsOf,
  NEEDS_SHARED,
  pageTest,
  press,
  rowsOf,
  SHARED,
  textLog,
} from "./support.mjs";

const NAMES = ["<!--<script>", "</script><i id=made>", "=1+1"];
const MARKUP = textLog(
  3,
  1000,
  Object.fromEntries(
    NAMES.map((name) => [`\\\\<u id=made>\\<b id=made>(${name})\\<a id=made>`, () => 1]),
  ),
);

pageTest(
  "a report works from disk, and asks for nothing",
  async (rig) => {
    rig.run("report", join(SHARED, "blg/PAL_SampleLog.blg"), "-o", "report.html");
    const page = await rig.openFile("report.html");
    const memory = card(page, "Memory");
    assert.equal((await inkOf(memory)).across, 1);
    const whole = await rowsOf(memory);
    await drag(memory, 0.25, 0.75);
    await page.mouse.move(0, 0);
    await press(page, "Reset zoom");
    await becomes(() => rowsOf(memory), whole);

    await press(page, "Statistics");
    await page.getByText("1,784 series").waitFor();
    await page.getByRole("searchbox").fill("\\Process(*)\\Working Set");
    await press(page, "Max");
    const [total, largest] = await rowsOf(page);
    assert.equal(total[1], "_Total");
    const query =
      "counters | where counter == 'Working Set' and instance != '_Total' | top 1 by value";
    const expected = JSON.parse(
      rig.run("query", query, "--from", join(SHARED, "blg/PAL_SampleLog.blg"), "--format", "json"),
    );
    assert.deepEqual(
      [largest[1], largest[6]],
      [expected.instance, `${(expected.value / 2 ** 20).toPrecision(3)} MiB`],
    );

    await page.getByRole("button", { name: "Working Set" }).nth(1).click();
    await becomes(() => labelsOf(card(page, `Process(${expected.instance})`)), [expected.instance]);
    assert.deepEqual(rig.requests, [`file://${rig.folder}/report.html`]);
  },
  NEEDS_SHARED,
);

pageTest("a query's chart is a file too", async (rig) => {
  const log = textLog(4, 1000, { "\\\\web01\\System\\Threads": (row) => 10 * row });
  const query = "counters | project timestamp, value | render areachart";
  rig.run("query", query, "--from", rig.write("log.csv", log), "-o", "chart.html");
  const page = await rig.openFile("chart.html");
  await becomes(() => rowsOf(card(page, "chart")), [["value", "30", "15", "0", "30"]]);
  assert.ok(Math.abs((await inkOf(page)).area - 0.5) < 0.03);
  assert.equal(await page.getByRole("textbox").inputValue(), query);
});

pageTest("a report selects what the program selects", async (rig) => {
  const objects = ["Process", ".NET Allocations"];
  const instances = ["shop", "shop#1", "shop/a(b)", "Workshop"];
  const paths = objects.flatMap((object) => instances.map((name) => `\\${object}(${name})\\Size`));
  const log = textLog(
    2,
    1000,
    Object.fromEntries(paths.map((path) => [`\\\\web01${path}`, () => 1])),
  );
  rig.run("report", rig.write("log.csv", log), "-o", "report.html");

  const wanted = [
    "\\*(SHOP)\\size",
    "\\Process(shop#*)\\*",
    "\\\\web*\\Process(*s*p#0)\\S*e",
    "\\.NET*\\*",
  ];
  const page = await rig.openFile(
    "report.html",
    wanted.map((path) => ["chart", path]),
  );
  for (const [index, path] of wanted.entries()) {
    const expected = rig.run("list", path, "--from", "log.csv").trim().split("\n");
    const legend = page.locator(".card").nth(index).locator(".legend button");
    const shown = () => legend.evaluateAll((all) => all.map(({ title }) => title).sort());
    await becomes(shown, expected.map((each) => `\\\\web01${each}`).sort());
  }
});

async function checkNames(rig, page) {
  const made = page.locator("#made");
  await becomes(async () => (await labelsOf(page)).sort(), NAMES);
  await press(page, "Add counters");
  await page.getByRole("textbox").fill("1+1");
  await page.getByRole("button", { name: "Add \\<b id=made>(=1+1)\\<a id=made>" }).waitFor();
  assert.equal(await made.count(), 0);

  await press(page, "Statistics");
  await page.getByRole("cell", { name: NAMES[1] }).waitFor();
  assert.equal(await made.count(), 0);
  assert.match(await rig.download(page.getByRole("button", { name: "CSV" })), /,"'=1\+1",/);
}

pageTest("names stay text in a report", async (rig) => {
  rig.run("report", rig.write("<s id=made>.csv", MARKUP), "-o", "report.html");
  await checkNames(rig, await rig.openFile("report.html"));
});

pageTest("names stay text in the page and its queries", async (rig) => {
  const page = await rig.view([rig.write("<s id=made>.csv", MARKUP)]);
  await checkNames(rig, page);

  await press(page, "Query");
  await page
    .getByRole("textbox", { name: "Query" })
    .fill(
      "counters | summarize count() by host, instance | render barchart with (title='<q id=made>')",
    );
  await press(page, "Run");
  await page.getByRole("heading", { name: "<q id=made>" }).waitFor();
  assert.deepEqual((await labelsOf(card(page, "chart"))).sort(), NAMES);
  assert.equal(await page.locator("#made").count(), 0);
  assert.match(await rig.download(page.getByRole("button", { name: "CSV" })), /,"'=1\+1",3/);
});
