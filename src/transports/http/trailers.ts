import type { MockResponse } from '../../core/respond/response.js';
import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';

/** Moves each field that the `Trailer` header of `response` names from its headers to its trailers. */
export function separateTrailers(response: MockResponse): MockResponse {
  const declarations = getHeaderValues(response.headers, 'trailer');
  if (declarations.length === 0) return response;
  const names = new Set(
    declarations.flatMap((value) => value.split(',')).map((name) => name.trim().toLowerCase()),
  );
  const { header = [], trailer = [] } = Object.groupBy(toHeaderPairs(response.headers), ([name]) =>
    names.has(name.toLowerCase()) ? 'trailer' : 'header',
  );
  const trailers: RawHeaders = trailer.flat();
  return { ...response, headers: header.flat(), getTrailers: () => trailers };
}
