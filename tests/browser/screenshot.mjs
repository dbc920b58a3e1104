// Usage: node screenshot.mjs FILE.png
//
// Photographs the live page while tcp-hog changes its pace. scripts/screenshot runs it.

import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

import { launchChromium, Rig, TCP_HOG } from "./rig.mjs";

const STEP_MS = 8000;
const STEPS = [
  "count 100",
  "sources 2",
  "count 300",
  "sources 3",
  "count 600",
  "count 150",
  "size 32KB",
  "count 60",
];

const rig = new Rig(await launchChromium());
try {
  const options = { viewport: { width: 1400, height: 726 }, deviceScaleFactor: 1.5 };
  const page = await rig.view(["--host", "web01"], { range: "1m" }, options);
  const hog = rig.spawn(TCP_HOG, "--sources", "1", "--size", "16KB", "--pause", "100ms");
  for (const step of STEPS) {
    hog.child.stdin.write(`${step}\n`);
    await sleep(STEP_MS);
  }
  await page.screenshot({ path: process.argv[2] });
} finally {
  await rig.close();
  await rig.browser.close();
}
