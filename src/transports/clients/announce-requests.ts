import type { ClientRequest } from 'node:http';
import type { PendingRequest, TrafficHandler } from '../../control/traffic-handler.js';
import { createHttp2Subscribers } from '../http2/announce-streams.js';
import { getCurrentTestId, getNetwork } from '../intercept/network.js';
import { matchesUrl } from '../intercept/origin-pattern.js';
import { getClientRequestUrl, subscribeToChannels } from './client-channels.js';
import type { UndiciRequest } from './client-channels.js';
import { getMswOrigins, matchesListenerUrl, listMockUrls } from './mock-origins.js';

/**
 * Announces to `handler` each request to it that `fetch`, undici or `node:http` starts in this
 * process. Their diagnostics channels publish synchronously, so a request is known even if nothing
 * awaits it. Returns a disposer.
 */
export function announceClientRequests(handler: TrafficHandler): () => void {
  const isHandledUrl = createUrlPredicate(handler);
  const announcements = new WeakMap<object, PendingRequest>();
  const settle = ({ request }: { request: object }): void => announcements.get(request)?.settle();
  const announce = ({ request }: { request: UndiciRequest | ClientRequest }): void => {
    // A request to a proxy has an absolute URL as its path.
    const proxiedUrl = /^https?:/.test(request.path) ? URL.parse(request.path) : null;
    const url = proxiedUrl ?? getClientRequestUrl(request);
    const announcement = url && isHandledUrl(url) && handler.announceRequest(announce);
    if (!announcement) return;
    announcement.requestLine = `${request.method} ${proxiedUrl ? url.pathname + url.search : request.path}`;
    announcements.set(request, announcement);
    if ('once' in request) request.once('close', () => announcement.settle());
  };
  return subscribeToChannels({
    'undici:request:create': announce,
    'undici:request:headers': settle,
    'undici:request:error': settle,
    'http.client.request.created': announce,
    'http.client.response.finish': settle,
    ...createHttp2Subscribers(handler, isHandledUrl),
  });
}

/** Returns a predicate for whether a request to `url` reaches `handler`. */
function createUrlPredicate(handler: TrafficHandler): (url: URL) => boolean {
  const mockUrls = listMockUrls(handler.addresses);
  return (url) =>
    matchesListenerUrl(mockUrls, url) ||
    getNetwork().findMember(url, getCurrentTestId())?.host === handler ||
    getMswOrigins()
      .values()
      .some((origin) => matchesUrl(origin.pattern, url) && origin.getHandler() === handler);
}
