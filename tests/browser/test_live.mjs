// The page of a running machine, under `tacho view` and under `tacho run`.

import assert from "node:assert/strict";

import { eventually, freePort, TCP_HOG } from "./rig.mjs";
import { becomes, card, inkOf, labelsOf, pageTest, press, rowsOf, stateOf } from "./support.mjs";

const UP_TIME = "\\System\\System Up Time";
const ROUNDS = "\\Tacho\\Rounds";
const FAST = ["-i", "100ms"];

const lastOf = async (place) => Number((await rowsOf(place))[0]?.[1]);
const isStream = (request) => request.url().includes("/live?");
const streamsOf = (rig) => rig.requests.filter((address) => address.includes("/live?"));

async function seeGrow(place) {
  const first = await eventually(async () => (await lastOf(place)) || assert.fail("no value"));
  await eventually(async () => assert.ok((await lastOf(place)) > first));
}

pageTest("it opens on the machine, and an added counter moves", async (rig) => {
  const page = await rig.view(FAST);
  for (const name of ["Processor:", "Memory:", "Network Interface:", "Process: Working Set"])
    await card(page, name).locator("canvas").waitFor();
  assert.equal(streamsOf(rig).length, 1);

  await press(page, "Add counters");
  await page.getByRole("textbox").fill("tacho rounds");
  await press(page, `Add ${ROUNDS}`);
  const rounds = card(page, "Tacho: Rounds");
  await seeGrow(rounds);
  const { across } = await inkOf(rounds);
  await eventually(async () => assert.ok((await inkOf(rounds)).across > across));
});

pageTest("tcp-hog's addresses join the chart as they appear", async (rig) => {
  const page = await rig.view(FAST, { chart: "\\TCP Peer(127.0.9.*)\\Bytes Received/sec" });
  await page.getByText("No values yet").waitFor();
  const hog = rig.spawn(
    TCP_HOG,
    "--first",
    "127.0.9.2",
    "--sources",
    "2",
    "--count",
    "5",
    "--pause",
    "100ms",
  );
  await becomes(() => labelsOf(page), ["127.0.9.2", "127.0.9.3"]);
  hog.child.stdin.write("sources 3\n");
  await becomes(() => labelsOf(page), ["127.0.9.2", "127.0.9.3", "127.0.9.4"]);
  assert.match((await rowsOf(page))[0][4], /^[\d.]+ [KM]iB\/s$/);
});

pageTest("it says when the agent is gone, and picks up again", async (rig) => {
  const port = await freePort();
  const agent = await rig.startAgent(port, "-c", ROUNDS, ...FAST);
  const page = await rig.open(`http://127.0.0.1:${port}/`);
  await seeGrow(page);

  assert.equal(await agent.stop(), 0);
  const notice = page.getByText("tacho does not answer");
  await notice.waitFor();
  assert.deepEqual(await labelsOf(page), ["Rounds"]);

  await rig.startAgent(port, "-c", ROUNDS, ...FAST);
  await notice.waitFor({ state: "detached" });
  await seeGrow(page);
});

pageTest("a paused or hidden page drops a stream that history makes up for", async (rig) => {
  const port = await freePort();
  await rig.startAgent(port, "-c", ROUNDS, "--history", "h.tacho", ...FAST);
  const page = await rig.open(`http://127.0.0.1:${port}/`);
  await seeGrow(page);

  const dropped = page.waitForEvent("requestfailed", isStream);
  await press(page, "Pause");
  await dropped;
  await page.getByText("paused").waitFor();
  assert.ok((await stateOf(page)).has("to"));
  const held = await lastOf(page);
  const witness = await rig.open(`http://127.0.0.1:${port}/`);
  await eventually(async () => assert.ok((await lastOf(witness)) > held + 3));
  assert.equal(await lastOf(page), held);

  // The first rounds, which no stream brought, come from the history.
  await press(page, "Resume");
  await eventually(async () => assert.ok((await lastOf(page)) > held));
  await eventually(async () => assert.ok(Number((await rowsOf(page))[0][3]) <= 1));

  // A headless browser hides no tab, so this stands in for that.
  const droppedAgain = page.waitForEvent("requestfailed", isStream);
  await page.locator("html").evaluate(({ ownerDocument: document }) => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new globalThis.Event("visibilitychange"));
  });
  await droppedAgain;
});

pageTest("a page that opens before the first value gets its charts later", async (rig) => {
  const port = await freePort();
  await rig.startAgent(port, "-c", "\\Process(tcp-hog)\\Working Set", ...FAST);
  const page = await rig.open(`http://127.0.0.1:${port}/`);
  await page.getByText("No charts").waitFor();
  rig.spawn(TCP_HOG, "--count", "1", "--pause", "1s");
  await becomes(() => labelsOf(page), ["tcp-hog"]);
});

pageTest("the status shows an output's last error", async (rig) => {
  const [port, nobody] = [await freePort(), await freePort()];
  await rig.startAgent(port, "-c", UP_TIME, "--to", `graphite://127.0.0.1:${nobody}`, ...FAST);
  const page = await rig.open(`http://127.0.0.1:${port}/`, { view: "status" });
  await page.getByRole("row", { name: new RegExp(`graphite.*${nobody}.*refused`) }).waitFor();
  const sources = await rowsOf(page.getByRole("table", { name: "Sources" }));
  assert.ok(
    sources.some(([name, state]) => /system/i.test(name) && state === "up"),
    `${sources}`,
  );
});
