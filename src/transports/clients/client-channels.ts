import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';

/** The request in a message of undici's diagnostics channels, which `fetch` also publishes to. */
export interface UndiciRequest {
  origin: string | URL;
  method: string;
  path: string;
  /** Alternating names and values. */
  headers: string[];
  addHeader(name: string, value: string): void;
}

/** Subscribes to Node's diagnostics channels, by name. Returns a disposer. */
export function subscribeToChannels(
  subscribersByChannel: Record<string, (message: never) => void>,
): () => void {
  const entries = Object.entries(subscribersByChannel) as [string, (message: unknown) => void][];
  for (const [channelName, subscriber] of entries) subscribe(channelName, subscriber);
  return () => {
    for (const [channelName, subscriber] of entries) unsubscribe(channelName, subscriber);
  };
}

/** Returns the URL that `request` is sent to. For a proxy's absolute target, it has no path. */
export function getClientRequestUrl(request: UndiciRequest | ClientRequest): URL | null {
  const path = request.path.startsWith('/') ? request.path : '';
  if ('origin' in request) return URL.parse(String(request.origin).replace(/\/$/, '') + path);
  // Only the `Host` header has the port, but the caller may have set it to another host.
  const hostname = request.host.includes(':') ? `[${request.host}]` : request.host;
  const hostHeader = String(request.getHeader('host'));
  const host = hostHeader.startsWith(`${hostname}:`) ? hostHeader : hostname;
  return URL.parse(`${request.protocol}//${host}${path}`);
}
