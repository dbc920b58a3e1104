// How a test is declared, the logs that tests look at, and how they read the page.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { URLSearchParams } from "node:url";

import { eventually, launchChromium, Rig, ROOT } from "./rig.mjs";

export const SHARED = join(ROOT, "../shared/data");
export const NEEDS_SHARED = { skip: !existsSync(SHARED) && "../shared/data is missing" };
export const START = Date.parse("2026-01-05T10:00:00Z");

let browser;
let unfinished = 0;

/** The body gets a Rig. Whatever the page complains of fails the test. */
export function pageTest(name, body, options = {}) {
  if (!options.skip) unfinished++;
  test(name, options, async () => {
    const rig = new Rig(await (browser ??= launchChromium()));
    try {
      await body(rig);
      assert.deepEqual(rig.complaints, []);
    } finally {
      await rig.close();
      if (--unfinished === 0) await rig.browser.close();
    }
  });
}

/** PerfMon's CSV from START on. `columns` maps a path to a function of the row's number. */
export function textLog(rows, stepMs, columns) {
  const line = (fields) => fields.map((field) => `"${`${field}`.replaceAll('"', '""')}"`).join(",");
  const stamp = (row) =>
    new Date(START + row * stepMs).toISOString().replace(/(\d+)-(\d+)-(\d+)T(.*)Z/, "$2/$3/$1 $4");
  const values = (row) => Object.values(columns).map((column) => column(row) ?? " ");
  return [
    line(["(PDH-CSV 4.0) (Coordinated Universal Time)(0)", ...Object.keys(columns)]),
    ...Array.from({ length: rows }, (_, row) => line([stamp(row), ...values(row)])),
    "",
  ].join("\r\n");
}

export const card = (page, name) => page.getByRole("region", { name });
export const press = (place, name) => place.getByRole("button", { name, exact: true }).click();

/** Asks the page, since page.url() may lag. */
export async function stateOf(page) {
  return new URLSearchParams(await page.evaluate(() => globalThis.location.hash.slice(1)));
}

/** The text of each cell, by row. */
export function rowsOf(place) {
  return place
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)));
}

export const labelsOf = async (place) => (await rowsOf(place)).map(([label]) => label);

export function becomes(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

/** Where the first plot has coloured pixels, in shares of its plotting area. Axes are grey. */
export function inkOf(place) {
  return place
    .locator(".u-wrap")
    .first()
    .evaluate((wrap) => {
      const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = wrap.querySelector(".u-over");
      const { data, width, height } = wrap
        .querySelector("canvas")
        .getContext("2d")
        .getImageData(offsetLeft, offsetTop, offsetWidth, offsetHeight);
      const isInked = Array(width).fill(false);
      let [top, pixels] = [0, 0];
      for (let at = 0; at < width * height; at++) {
        const [red, green, blue, alpha] = data.subarray(4 * at, 4 * at + 4);
        if (alpha < 30 || Math.max(red, green, blue) - Math.min(red, green, blue) < 60) continue;
        isInked[at % width] = true;
        top = Math.max(top, 1 - Math.floor(at / width) / height);
        pixels++;
      }
      return { top, area: pixels / width / height, across: isInked.filter(Boolean).length / width };
    });
}

/** Moves the mouse to a share of the first plot's width. */
export async function pointAt(place, share) {
  const { x, y, width, height } = await place.locator(".u-over").first().boundingBox();
  await place.page().mouse.move(x + share * width, y + height / 2, { steps: 3 });
}

export async function drag(place, from, to) {
  await pointAt(place, from);
  await place.page().mouse.down();
  await pointAt(place, to);
  await place.page().mouse.up();
}
