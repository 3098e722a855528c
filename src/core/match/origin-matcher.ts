import { URL } from 'node:url';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import { compileHostPattern } from '../../support/host-pattern.js';
import { escapeRegex } from '../../support/text.js';
import { getPort } from '../../support/urls.js';
import { DIFFERENCE_COST } from './difference.js';
import type { FieldExtractor, RequestMatcher } from './request-matcher.js';

const ORIGIN_EXTRACTOR: FieldExtractor = { id: 'origin', read: ({ origin }) => [origin] };

function compileWildcardOrigin(origin: string): RequestMatcher['test'] {
  const { scheme, port } = toOriginPattern(origin);
  const hostPattern = compileHostPattern(new URL(origin).hostname);
  return (request) =>
    request.scheme === scheme && request.port === port && hostPattern.test(request.hostname);
}

/** `origin` is the normalized origin of a route. */
export function createOriginMatcher(origin: string): RequestMatcher {
  const hasWildcard = origin.includes('*');
  const cost = DIFFERENCE_COST.method;
  return {
    isRoute: true,
    test: hasWildcard ? compileWildcardOrigin(origin) : (request) => request.origin === origin,
    getMismatchCost: () => cost,
    explainMismatch: (request) => [
      { field: 'origin', expected: origin, received: request.origin, cost },
    ],
    getIndexKeys: () => (hasWildcard ? [] : [{ extractor: ORIGIN_EXTRACTOR, value: origin }]),
  };
}

/** Returns the fields of a WireMock pattern that match the same requests as `origin`. */
export function toOriginPattern(origin: string): RequestPattern {
  const url = new URL(origin);
  const { hostname } = url;
  return {
    scheme: url.protocol === 'https:' ? 'https' : 'http',
    host: hostname.includes('*')
      ? { matches: hostname.split('*').map(escapeRegex).join('.+') }
      : { equalTo: hostname },
    port: getPort(url),
  };
}
