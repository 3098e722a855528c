import * as v from 'valibot';
import { MockwrightError } from '../../support/errors.js';
import { compileHostPattern } from '../../support/host-pattern.js';
import { toArray } from '../../support/objects.js';

/** One entry of the option `intercept`. */
export interface OriginPattern {
  /** The normalized origin, which may contain wildcards. */
  readonly text: string;
  /** Whether it is the origin of the document. */
  readonly isPage: boolean;
  /** If defined, requests for other paths on the origin are not intercepted. */
  readonly pathPrefix: string | undefined;
  matchesOrigin(url: URL): boolean;
}

export const PAGE_PATTERN = /^page(?::(\/[^?#]*))?$/;

function getOriginErrorMessage(text: string): string | undefined {
  if (PAGE_PATTERN.test(text)) return undefined;
  const url = /^(http|ws)s?:\/\//i.test(text) ? URL.parse(text) : null;
  if (!url)
    return 'must be an origin with its scheme, as in "https://api.example.com" or "https://*.example.com", or "page" or "page:/api".';
  return url.href === `${url.origin}/`
    ? undefined
    : `must be an origin alone, as in "${url.origin}". A path belongs in the mappings.`;
}

const originSchema = v.pipe(
  v.string(),
  v.rawCheck(({ dataset, addIssue }) => {
    const message = dataset.typed ? getOriginErrorMessage(dataset.value) : undefined;
    if (message) addIssue({ message });
  }),
);

export const originsSchema: v.GenericSchema = v.lazy((value) =>
  Array.isArray(value)
    ? v.pipe(v.array(originSchema), v.nonEmpty('must name an origin.'))
    : originSchema,
);

/** Returns the URL of the document in a DOM environment, such as jsdom. */
export function getDocumentUrl(): URL | undefined {
  const { document } = globalThis as { document?: { URL?: string } };
  const url = URL.parse(document?.URL ?? '');
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** `origins` must satisfy `originsSchema`. `pageUrl` is what `page` stands for. */
export function parseOriginPatterns(
  origins: string | readonly string[],
  pageUrl: URL | undefined = getDocumentUrl(),
): OriginPattern[] {
  return toArray(origins).map((text) => {
    const pageMatch = PAGE_PATTERN.exec(text);
    // A WebSocket's handshake is an HTTP request to the same host and port.
    const url = pageMatch ? pageUrl : new URL(text.replace(/^ws/i, 'http'));
    if (!url) {
      throw new MockwrightError(
        `intercept: '${text}' stands for the origin of the document, and this test has no document with an HTTP URL. Run it under jsdom or happy-dom, or name the origin.`,
      );
    }
    const hostPattern = compileHostPattern(url.hostname);
    return {
      text: url.origin,
      isPage: pageMatch !== null,
      pathPrefix: pageMatch?.[1]?.replace(/\/+$/, '') || undefined,
      matchesOrigin: ({ protocol, port, hostname }) =>
        protocol === url.protocol && port === url.port && hostPattern.test(hostname),
    };
  });
}

export function matchesUrl(pattern: OriginPattern, url: URL): boolean {
  const { pathPrefix } = pattern;
  return (
    pattern.matchesOrigin(url) &&
    (pathPrefix === undefined || `${url.pathname}/`.startsWith(`${pathPrefix}/`))
  );
}

/** An exact origin outranks every wildcard, and a longer pattern or prefix outranks a shorter one. */
export function getSpecificity({ text, pathPrefix = '' }: OriginPattern): number {
  return (text.includes('*') ? text.length : 1000) + pathPrefix.length;
}
