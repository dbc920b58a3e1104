// The one live stream of the page, and the latest rounds that it has brought.

import { keyOf, pathsOf } from "./path";
import { countBelow } from "./points";
import { Busy, RETRY_MS, Unreachable } from "./provider";
import type { Session } from "./session";
import type { LiveEvent, Name, Points, Value } from "./types";

const KEPT_ROUNDS = 3600;
const TRIMMED_EVERY = 100;
const SILENCE_MS = 10_000;

interface Member {
  key: string;
  name: Name;
  /** The paths that select it. */
  paths: string[];
}

export type Track = Member & Points;

export class Stream {
  readonly tracks = new Map<string, Track>();
  /** The first round since it was last opened. */
  since: number | null = null;
  notice: string | null = null;
  private paths: string[] = [];
  private rounds: number[] = [];
  private byId = new Map<number, Member>();
  private request?: AbortController;
  private timer?: number;

  constructor(
    private readonly session: Session,
    private readonly onChange: () => void,
  ) {
    session.addEventListener("lost", () => this.close());
    session.addEventListener("back", () => this.open());
  }

  get latest(): number | undefined {
    return this.rounds.at(-1);
  }

  /** No paths, no stream. */
  follow(paths: string[]): void {
    if (paths.join("\n") === this.paths.join("\n")) return;
    this.paths = paths;
    this.open();
  }

  private open(): void {
    this.close();
    this.notice = null;
    if (this.paths.length === 0 || this.session.outage !== null) return;
    const { signal } = (this.request = new AbortController());
    this.session.provider
      .live?.(this.paths, (event) => this.take(event), signal)
      .catch((error: unknown) => {
        if (signal.aborted) return;
        this.close();
        const message = this.session.failed(error);
        // A tacho that is well also ends the stream of a reader that lags.
        if (!(error instanceof Unreachable)) this.notice = message;
        if (error instanceof Unreachable || error instanceof Busy)
          this.timer = setTimeout(() => this.open(), RETRY_MS);
        this.onChange();
      });
  }

  private close(): void {
    clearTimeout(this.timer);
    this.request?.abort();
    this.byId = new Map();
    this.since = null;
  }

  private take(event: LiveEvent): void {
    if (event.kind === "series") {
      for (const name of event.data)
        this.byId.set(name.id, { key: keyOf(name), name, paths: pathsOf(name, this.paths) });
      return;
    }
    if (event.kind === "notice") this.notice = event.data.message;
    else this.takeRound(event.data.t, event.data.v);
    this.onChange();
  }

  private takeRound(time: number, pairs: Value[]): void {
    const interval = this.session.info.interval ?? 0;
    if (this.since === null && time - (this.latest ?? time) > 2.5 * interval) this.markGap();
    this.since ??= time;
    this.rounds.push(time);
    for (let index = 0; index < pairs.length; index += 2) {
      const member = this.byId.get(pairs[index] ?? NaN);
      if (member) this.append(member, time, pairs[index + 1] ?? null);
    }
    if (this.rounds.length >= KEPT_ROUNDS + TRIMMED_EVERY) this.trim();

    // A machine that has lost its power closes no connection.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.session.check(), SILENCE_MS + 2 * interval);
  }

  private append(member: Member, time: number, value: Value): void {
    const track = this.tracks.get(member.key) ?? { ...member, t: [], avg: [] };
    track.paths = member.paths;
    this.tracks.set(member.key, track);
    // A series has ended, and another has taken its name in the same round.
    if (value !== null && track.t.at(-1) === time && track.avg.at(-1) === null)
      track.t.splice(-1, 1, time - 1);
    if (time <= (track.t.at(-1) ?? -Infinity)) return;
    track.t.push(time);
    track.avg.push(value);
  }

  private markGap(): void {
    for (const track of this.tracks.values()) {
      if (track.avg.at(-1) !== null) this.append(track, (track.t.at(-1) ?? 0) + 1, null);
    }
  }

  private trim(): void {
    this.rounds = this.rounds.slice(-KEPT_ROUNDS);
    for (const [key, track] of this.tracks) {
      const old = countBelow(track.t, this.rounds[0] ?? 0);
      track.t.splice(0, old);
      track.avg.splice(0, old);
      if (track.t.length === 0) this.tracks.delete(key);
    }
  }
}
