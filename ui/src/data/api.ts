// The provider that asks a running tacho. Addresses are relative, so a proxy may add a prefix.

import { Busy, type Provider, Refusal, Unreachable } from "./provider";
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

const INFO_TIMEOUT_MS = 10_000;

type Parameters = Record<string, number | string[] | undefined>;

function addressOf(route: string, parameters: Parameters): string {
  const pairs = Object.entries(parameters).flatMap(([name, value = []]) =>
    (Array.isArray(value) ? value : [Math.round(value)]).map(
      (item) => `${name}=${encodeURIComponent(item)}`,
    ),
  );
  return `api/v1/${route}${pairs.length > 0 ? "?" : ""}${pairs.join("&")}`;
}

async function failureOf(response: Response): Promise<Error> {
  const body = (await response.json().catch(() => null)) as { error?: Problem } | null;
  if (body?.error) return new (response.status === 503 ? Busy : Refusal)(body.error);
  // A proxy says so when there is nothing behind it.
  if ([502, 503, 504].includes(response.status)) return new Unreachable();
  return new Refusal({ message: `the server answered ${response.status} ${response.statusText}` });
}

function unreachable(): never {
  throw new Unreachable();
}

function eventOf(block: string): LiveEvent | null {
  const kind = /^event: ?(.*)$/m.exec(block)?.[1];
  // Not `.`, which stops at separators that JSON allows in a string.
  const data = /^data: ?([^\n]*)/m.exec(block)?.[1];
  return kind && data ? ({ kind, data: JSON.parse(data) as unknown } as LiveEvent) : null;
}

export class Api implements Provider {
  constructor(private readonly token: string | null) {}

  info(): Promise<Info> {
    return this.json("info", {}, { signal: AbortSignal.timeout(INFO_TIMEOUT_MS) });
  }

  tree(): Promise<Tree> {
    return this.json("tree");
  }

  series({ paths, ...rest }: SeriesRequest, signal?: AbortSignal): Promise<SeriesAnswer> {
    return this.json("series", { path: paths, ...rest }, { signal });
  }

  query(text: string, period: Partial<Period>, signal: AbortSignal): Promise<QueryAnswer> {
    return this.json("query", period, { method: "POST", body: text, signal });
  }

  status(): Promise<Status> {
    return this.json("status");
  }

  // EventSource could neither send the token in a header, nor tell why it was refused.
  async live(paths: string[], listener: (event: LiveEvent) => void, signal: AbortSignal) {
    const { body } = await this.ask("live", { path: paths }, { signal });
    const reader = (body ?? unreachable()).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (;;) {
      const { value } = await reader.read().catch(unreachable);
      if (value === undefined) return unreachable();
      const blocks = (unfinished + value).split("\n\n");
      unfinished = blocks.pop() ?? "";
      for (const event of blocks.map(eventOf)) if (event) listener(event);
    }
  }

  private async json<T>(route: string, parameters: Parameters = {}, init: RequestInit = {}) {
    const response = await this.ask(route, parameters, init);
    return JSON.parse(await response.text().catch(unreachable)) as T;
  }

  private async ask(route: string, parameters: Parameters, init: RequestInit): Promise<Response> {
    const headers = this.token === null ? undefined : { Authorization: `Bearer ${this.token}` };
    const options: RequestInit = { ...init, headers, cache: "no-store" };
    const response = await fetch(addressOf(route, parameters), options).catch(unreachable);
    if (!response.ok) throw await failureOf(response);
    return response;
  }
}
