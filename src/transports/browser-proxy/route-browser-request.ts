import type { IncomingMessage } from 'node:http';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { isMockUrl } from '../clients/mock-origins.js';
import { blockRequest } from '../intercept/blocked-request.js';
import { getNetwork } from '../intercept/network.js';
import type { NetworkMember } from '../intercept/network.js';
import { getSpecificity, matchesUrl, parseOriginPatterns } from '../intercept/origin-pattern.js';
import { classifyRequest, isToolRequest } from './classify-request.js';
import type { RequestKind } from './classify-request.js';

/** A running mock, with the `page` entries of its option `intercept`. */
export interface PageMock {
  handler: TrafficHandler;
  pageEntries: readonly string[];
}

export type BrowserRoute =
  | { type: 'mock'; member: NetworkMember }
  /** `member` is defined if the URL is that of a mock's own port. */
  | { type: 'forward'; member: NetworkMember | undefined }
  | { type: 'not-found' | 'reject' };

/** Decides what happens to each request of one browser. */
export class BrowserRouter {
  readonly #listMocks: () => readonly PageMock[];
  #baseUrl: URL | undefined;
  #lastNavigationUrl: URL | undefined;

  constructor(listMocks: () => readonly PageMock[]) {
    this.#listMocks = listMocks;
  }

  /** `page` stands for the origin of `baseUrl`, or else for that of the last navigation. */
  setBaseUrl(baseUrl: string | undefined): void {
    this.#baseUrl = URL.parse(baseUrl ?? '') ?? undefined;
    this.#lastNavigationUrl = undefined;
  }

  get pageUrl(): URL | undefined {
    return this.#baseUrl ?? this.#lastNavigationUrl;
  }

  /** Reports a failure to the test if it blocks the request. */
  routeRequest(incoming: IncomingMessage, url: URL): BrowserRoute {
    const network = getNetwork();
    const kind = classifyRequest(incoming, url);
    if (kind === 'browser') return { type: 'reject' };
    if (kind === 'navigation' && !incoming.headers['sec-fetch-dest']?.endsWith('frame'))
      this.#lastNavigationUrl = url;
    const member = this.#findPageMember(incoming, url, kind) ?? network.findMember(url, undefined);
    const portMember = network.members.find(({ host }) => isMockUrl(host.addresses, url));
    // A browser requests the icon by itself, for each page that a mock serves.
    if ((member ?? portMember) && kind === 'asset' && url.pathname === '/favicon.ico')
      return { type: 'not-found' };
    if (member) return { type: 'mock', member };
    const isAllowed =
      kind !== 'call' || url.origin === this.#baseUrl?.origin || !network.isBlocked(url, undefined);
    if (isAllowed) return { type: 'forward', member: portMember };
    blockRequest(network, incoming.method as string, url, undefined);
    return { type: 'reject' };
  }

  /** Returns the mock with the longest matching prefix, and the newest among equals. */
  #findPageMember(
    incoming: IncomingMessage,
    url: URL,
    kind: RequestKind,
  ): NetworkMember | undefined {
    const { pageUrl } = this;
    if (url.origin !== pageUrl?.origin || isToolRequest(incoming, url.pathname)) return undefined;
    const bestMatch = this.#listMocks()
      .flatMap(({ handler, pageEntries }) =>
        parseOriginPatterns(pageEntries, pageUrl).map((pattern) => ({ handler, pattern })),
      )
      .filter(({ pattern }) => matchesUrl(pattern, url) && (pattern.pathPrefix ?? kind === 'call'))
      .toSorted((left, right) => getSpecificity(left.pattern) - getSpecificity(right.pattern))
      .at(-1);
    return bestMatch && getNetwork().members.find(({ host }) => host === bestMatch.handler);
  }
}
