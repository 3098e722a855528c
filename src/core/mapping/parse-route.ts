import { URL } from 'node:url';
import { MockwrightError } from '../../support/errors.js';

export interface ParsedRoute {
  /** In upper case. `ANY` matches every method. */
  method: string;
  /**
   * Normalized as `URL#origin` is. A host label `*` matches one or more labels. `undefined` matches
   * every origin.
   */
  origin: string | undefined;
  /** A path template: `{name}` matches one segment, and a final `**` matches the remainder. */
  path: string;
  /** The query string without its `?`, or `''` if the route has none. */
  search: string;
}

const ROUTE_PATTERN = /^([A-Za-z-]+|\*) +(?=[/h])(https?:\/\/[^/?]+)?(\/[^?]*)?(?:\?(.*))?$/is;

/**
 * Parses `'METHOD /path/{param}'` or `'METHOD https://host/path'`. Throws a `MockwrightError` for a
 * route that can never match.
 */
export function parseRoute(route: unknown): ParsedRoute {
  const [, method, originText, path = '/', search = ''] =
    ROUTE_PATTERN.exec(typeof route === 'string' ? route.trim() : '') ?? [];
  if (!method) throw createInvalidRouteError(route, suggestRouteCorrection(String(route)));
  const origin = originText && normalizeOrigin(originText);
  if (originText && !origin) {
    throw createInvalidRouteError(
      route,
      "An origin is a scheme, a host and an optional port, and * replaces a complete host label, as in 'https://*.s3.test'.",
    );
  }
  const normalizedMethod = method === '*' ? 'ANY' : method.toUpperCase();
  if (/\/:\w/.test(path)) {
    throw createInvalidRouteError(
      route,
      `Write parameters in braces: '${normalizedMethod} ${origin ?? ''}${path.replace(/\/:(\w+)/g, '/{$1}')}'.`,
    );
  }
  if (path.endsWith('/*')) {
    throw createInvalidRouteError(
      route,
      'Use {name} for one segment, or a final /** for the rest of the path.',
    );
  }
  return { method: normalizedMethod, origin, path, search };
}

/** Returns `undefined` unless `text` is an origin in which each `*` is a complete host label. */
export function normalizeOrigin(text: string): string | undefined {
  const url = URL.parse(text);
  const isValid =
    url?.href === `${url?.origin}/` && /^(\[.+\]|((\*|[\w-]+)(\.|$))+)$/.test(url.hostname);
  return isValid ? url.origin : undefined;
}

function suggestRouteCorrection(route: string): string {
  const [, method = 'GET', origin = '', path] =
    /^(?:(\w+) +)?(https?:\/\/[^/]*)?\/?(.*)$/s.exec(route) ?? [];
  return `A route is a method and a path or URL, as in '${method} ${origin}/${path}'. ANY matches every method.`;
}

function createInvalidRouteError(route: unknown, suggestion: string): MockwrightError {
  return new MockwrightError(`${JSON.stringify(route)} is not a route. ${suggestion}`);
}
