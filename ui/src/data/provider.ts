// Where the page's data comes from: a running tacho, or the report that the page is part of.

import type {
  Info,
  LiveEvent,
  Period,
  Problem,
  QueryAnswer,
  SeriesAnswer,
  SeriesRequest,
  Status,
  Tree,
} from "./types";

export interface Provider {
  info(): Promise<Info>;
  tree(): Promise<Tree>;
  series(request: SeriesRequest, signal?: AbortSignal): Promise<SeriesAnswer>;
  query(text: string, period: Partial<Period>, signal: AbortSignal): Promise<QueryAnswer>;
  /** The text of the only query that it can answer, if that is so. */
  readonly fixedQuery?: string;
  /** Never resolves: a stream that ends is a failure. */
  live?(paths: string[], listener: (event: LiveEvent) => void, signal: AbortSignal): Promise<never>;
  status?(): Promise<Status>;
}

/** tacho answered, and said no. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** It said no for now. */
export class Busy extends Refusal {}

export const RETRY_MS = 2000;

/** Nothing answered. */
export class Unreachable extends Error {
  constructor() {
    super("tacho does not answer");
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
