// The provider that answers from the data inside a report.

import { selectorOf } from "./path";
import { within } from "./points";
import type { Provider } from "./provider";
import type { Info, QueryAnswer, Report, Series, SeriesAnswer, SeriesRequest, Tree } from "./types";

export class Embedded implements Provider {
  readonly fixedQuery?: string;

  constructor(private readonly report: Report) {
    this.fixedQuery = report.query?.text;
  }

  info(): Promise<Info> {
    return Promise.resolve(this.report.info);
  }

  tree(): Promise<Tree> {
    return Promise.resolve(this.report.tree ?? { objects: [] });
  }

  /** It is all in memory already, so nothing is left out. */
  series(request: SeriesRequest): Promise<SeriesAnswer> {
    const selectors = request.paths.map(selectorOf);
    const series = (this.report.series?.series ?? []).flatMap((each): Series[] => {
      const matches = selectors.flatMap((selects, position) => (selects(each) ? [position] : []));
      return matches.length > 0 ? [{ ...within(each, request), matches }] : [];
    });
    return Promise.resolve({ more: [], series });
  }

  query(): Promise<QueryAnswer> {
    const { query } = this.report;
    return query ? Promise.resolve(query) : Promise.reject(new Error("a report runs no queries"));
  }
}
