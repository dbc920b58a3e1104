// The series of all charts: the history up to a seam, and the live stream from there on.

import type { Range } from "../state";
import { keyOf, parsePath, pathsOf } from "./path";
import { countBelow, extend, slice, statsOf, within } from "./points";
import { Busy, RETRY_MS } from "./provider";
import type { Session } from "./session";
import { Stream } from "./stream";
import type { Period, Series, SeriesRequest } from "./types";

/** A history is written every 5 s. */
const HISTORY_LAG_MS = 6000;
/** After so many rounds the history is asked again, before the stream forgets the first. */
const ROUNDS_PER_LOAD = 3000;
const SHORTEST_LIVE_MS = 60_000;
const POINTS = 600;
/** A period longer than this is first asked for coarsely, which needs only summaries. */
const LONG_MS = 3_600_000;
const COARSE_POINTS = 24;
const MOST = 100_000;

export interface Wish {
  paths: string[];
  range: Range;
  /** How many series of each path are wanted. */
  top: number;
  isSeen: boolean;
}

interface Past {
  from: number;
  seam: number;
  series: Series[];
  paths: string[];
  /** How many series each path has besides. */
  more: number[];
}

const NO_PAST: Past = { from: -Infinity, seam: -Infinity, series: [], paths: [], more: [] };

export class Feed {
  isLoading = false;
  private failure: string | null = null;
  private wish: Wish = { paths: [], range: { last: Infinity }, top: 0, isSeen: false };
  private past = NO_PAST;
  private request?: AbortController;
  private timer?: number;
  private readonly stream: Stream;

  constructor(
    private readonly session: Session,
    private readonly onChange: () => void,
  ) {
    this.stream = new Stream(session, () => {
      if (this.wish.isSeen && (this.isFollowing || this.stream.notice !== null)) onChange();
    });
    session.addEventListener("back", () => void this.load(false));
  }

  get problem(): string | null {
    return this.failure ?? this.stream.notice;
  }

  private get isFollowing(): boolean {
    return this.session.info.live && "last" in this.wish.range;
  }

  want(wish: Wish): void {
    wish = { ...wish, paths: [...new Set(wish.paths)].filter(parsePath) };
    if (JSON.stringify(wish) === JSON.stringify(this.wish)) return;
    this.wish = wish;
    // While nobody watches, the stream is kept only if what it brings would otherwise be lost.
    const { info, hasHistory } = this.session;
    const isNeeded = (wish.isSeen && this.isFollowing) || info.can_collect || !hasHistory;
    this.stream.follow(info.live && isNeeded ? wish.paths : []);
    void this.load(true);
  }

  /** What a range comes to now. It reaches back no further than the data. */
  periodOf(range: Range): Period {
    if (!("last" in range)) return range;
    const { live, history, now, interval } = this.session.info;
    if (!live) {
      const { first, last } = history ?? { first: now, last: now };
      return { from: Math.min(Math.max(first, last - range.last), last - 1), to: last };
    }
    const present = this.session.now();
    const { latest = -Infinity } = this.stream;
    // While tacho is gone, time stands still, so that its last values stay in sight.
    const isHeld = this.session.outage !== null && latest > -Infinity;
    const to = isHeld || present - latest < 2 * (interval ?? 0) ? latest : present;
    const first = Math.min(history?.first ?? this.session.openedAt, to - SHORTEST_LIVE_MS);
    return { from: Math.max(first, to - range.last), to };
  }

  /** The series that the paths select, and how many more there are. */
  read(paths: string[], period: Period, past = this.past): { series: Series[]; more: number } {
    const isWanted = (selecting: string[]) => selecting.some((path) => paths.includes(path));
    const found = new Map<string, Series>();
    const isWhole = period.from <= past.from && past.seam <= period.to;
    for (const series of past.series) {
      if (isWanted(pathsOf(series, past.paths)))
        found.set(keyOf(series), isWhole ? series : within(series, period));
    }
    const known = found.size;

    for (const [key, track] of this.stream.tracks) {
      if (!isWanted(track.paths)) continue;
      const early = found.get(key);
      // A reduced point covers more than its own moment.
      const covered = early?.min ? past.seam : (early?.t.at(-1) ?? -Infinity);
      const start = countBelow(track.t, Math.max(period.from, covered + 1));
      const points = slice(track, start, countBelow(track.t, period.to + 1));
      if (early) found.set(key, extend(early, points, HISTORY_LAG_MS));
      else found.set(key, { ...track.name, ...points, stats: statsOf(points) });
    }
    const leftOut = paths.reduce(
      (sum, path) => sum + (past.more[past.paths.indexOf(path)] ?? 0),
      0,
    );
    const series = [...found.values()].filter(({ stats }) => stats.count > 0);
    return { series, more: Math.max(leftOut - (series.length - known), 0) };
  }

  /** Every series of the paths, as little reduced as the API allows. */
  async readAll(paths: string[], period: Period): Promise<Series[]> {
    const past = await this.fetch({
      ...period,
      paths: paths.filter(parsePath),
      points: MOST,
      top: MOST,
    });
    return this.read(paths, period, past).series;
  }

  private async fetch(request: SeriesRequest, signal?: AbortSignal): Promise<Past> {
    const { info, hasHistory, provider } = this.session;
    if (!hasHistory || request.paths.length === 0) return NO_PAST;
    const { since } = this.stream;
    const streamed = info.live && since !== null ? since - 1 : Infinity;
    const seam = Math.min(request.to, Math.max(streamed, this.session.now() - HISTORY_LAG_MS));
    if (seam < request.from) return NO_PAST;
    const { series, more } = await provider.series({ ...request, to: seam }, signal);
    return { from: request.from, seam, series, paths: request.paths, more };
  }

  private async load(isAwaited: boolean): Promise<void> {
    clearTimeout(this.timer);
    this.request?.abort();
    const { paths, range, top, isSeen } = this.wish;
    if (!isSeen) return;
    const { signal } = (this.request = new AbortController());
    const period = this.periodOf(range);
    const startedAt = this.session.now();
    const isLong = isAwaited && period.to - period.from > LONG_MS;

    this.isLoading = isAwaited;
    try {
      for (const points of isLong ? [COARSE_POINTS, POINTS] : [POINTS]) {
        const past = await this.fetch({ ...period, paths, points, top }, signal);
        if (signal.aborted) return;
        this.settle(past, null);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.settle(this.past, this.session.failed(error));
      if (error instanceof Busy) this.timer = setTimeout(() => void this.load(false), RETRY_MS);
      return;
    }
    this.loadLater(startedAt);
  }

  private settle(past: Past, failure: string | null): void {
    this.past = past;
    this.failure = failure;
    this.isLoading = false;
    this.onChange();
  }

  private loadLater(startedAt: number): void {
    const { info, hasHistory } = this.session;
    if (!info.live || !hasHistory) return;
    // The history had not yet got the last moments before the seam.
    const isSeamOpen = this.past.seam > startedAt - HISTORY_LAG_MS + 100;
    if (!isSeamOpen && !this.isFollowing) return;
    const interval = info.interval ?? 1000;
    const pause = isSeamOpen ? HISTORY_LAG_MS + interval : ROUNDS_PER_LOAD * interval;
    this.timer = setTimeout(() => void this.load(false), pause);
  }
}
