// One Chromium for all tests, and the programs that a test starts, which end with it.
// The program under test is $TACHO_PROGRAM, or else build/dev/tacho.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, URL, URLSearchParams } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PROGRAM = resolve(process.env.TACHO_PROGRAM ?? join(ROOT, "build/dev/tacho"));
export const TCP_HOG = join(PROGRAM, "../examples/tcp-hog");

/** Long enough for a loaded machine. Only a failing test waits it out. */
const TIMEOUT_MS = 30_000;

export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
    .find(existsSync);
  assert.ok(executablePath, "chromium is not on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Repeats the action until it does not throw, and returns its result. */
export async function eventually(action) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(30);
    }
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Program {
  stdout = "";
  stderr = "";

  constructor(command, args, cwd) {
    this.child = spawn(command, args, { cwd });
    this.ended = once(this.child, "close");
    for (const name of ["stdout", "stderr"])
      this.child[name].on("data", (data) => (this[name] += data));
  }

  /** The address that `tacho view` prints. */
  address() {
    return eventually(() => /^http\S+(?=\n)/m.exec(this.stdout)?.[0] ?? assert.fail(this.stderr));
  }

  async stop() {
    this.child.kill();
    const [status] = await this.ended;
    return status;
  }
}

export class Rig {
  folder = mkdtempSync(join(tmpdir(), "tacho-page-"));
  /** The address of every request that a page has made. */
  requests = [];
  /** Exceptions in a page, and what its policy has blocked. */
  complaints = [];
  #programs = [];
  #contexts = [];

  constructor(browser) {
    this.browser = browser;
  }

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return name;
  }

  spawn(command, ...args) {
    this.#programs.push(new Program(command, args, this.folder));
    return this.#programs.at(-1);
  }

  start(...args) {
    return this.spawn(PROGRAM, ...args);
  }

  run(...args) {
    return execFileSync(PROGRAM, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts `tacho run`, and waits until it serves. */
  async startAgent(port, ...args) {
    const agent = this.start("run", "--listen", `127.0.0.1:${port}`, ...args);
    await eventually(() => globalThis.fetch(`http://127.0.0.1:${port}/healthz`));
    return agent;
  }

  /** Opens an address, with `state` as its fragment. The options are those of a browser context. */
  async open(address, state = {}, options = {}) {
    const viewport = { width: 1400, height: 860 };
    const context = await this.browser.newContext({ viewport, timezoneId: "UTC", ...options });
    this.#contexts.push(context);
    context.setDefaultTimeout(TIMEOUT_MS);
    const page = await context.newPage();
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.complaints.push(error.stack));
    page.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) this.complaints.push(message.text());
    });
    await page.goto(`${address}#${new URLSearchParams(state)}`);
    return page;
  }

  async view(args, state, options) {
    return this.open(await this.start("view", ...args).address(), state, options);
  }

  openFile(name, state, options) {
    return this.open(`file://${join(this.folder, name)}`, state, options);
  }

  /** The text of the file that a click downloads. */
  async download(button) {
    const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
    return readFileSync(await download.path(), "utf8").replace(/^\ufeff/, "");
  }

  async close() {
    await Promise.all(this.#contexts.map((context) => context.close()));
    await Promise.all(this.#programs.map((program) => program.stop()));
    rmSync(this.folder, { recursive: true });
  }
}
