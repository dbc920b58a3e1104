// What the page knows of the tacho behind it, and whether that is still there.

import { messageOf, type Provider, Unreachable } from "./provider";
import type { Info, Tree } from "./types";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

/** Sends the events "lost" and "back". */
export class Session extends EventTarget {
  /** Why nothing can be asked now, or null. */
  outage: string | null = null;
  readonly openedAt: number;
  private clockOffsetMs: number;
  private isChecking = false;

  private constructor(
    readonly provider: Provider,
    public info: Info,
    public tree: Tree,
  ) {
    super();
    this.openedAt = info.now;
    this.clockOffsetMs = info.now - Date.now();
  }

  static async open(provider: Provider): Promise<Session> {
    return new Session(provider, ...(await Promise.all([provider.info(), provider.tree()])));
  }

  /** By tacho's clock, which the browser's need not agree with. */
  now(): number {
    return Date.now() + this.clockOffsetMs;
  }

  get hasHistory(): boolean {
    return this.info.mode !== "run" || this.info.history !== null;
  }

  /** Keeps the old one if that fails. */
  async refreshTree(): Promise<void> {
    try {
      this.tree = await this.provider.tree();
    } catch (error) {
      this.failed(error);
    }
  }

  /** Takes note of a request's failure, and returns what to tell the user. */
  failed(error: unknown): string {
    if (error instanceof Unreachable) void this.check();
    return messageOf(error);
  }

  /** Asks until tacho answers. */
  async check(): Promise<void> {
    if (this.isChecking) return;
    this.isChecking = true;
    for (let pause = FIRST_RETRY_MS; ; pause = Math.min(2 * pause, LAST_RETRY_MS)) {
      try {
        this.info = await this.provider.info();
        if (this.outage !== null) this.tree = await this.provider.tree();
        break;
      } catch (error) {
        this.outage = messageOf(error);
        this.dispatchEvent(new Event("lost"));
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
      await untilVisible();
    }
    this.clockOffsetMs = this.info.now - Date.now();
    this.isChecking = false;
    if (this.outage === null) return;
    this.outage = null;
    this.dispatchEvent(new Event("back"));
  }
}

async function untilVisible(): Promise<void> {
  while (document.hidden) {
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { once: true });
    });
  }
}
