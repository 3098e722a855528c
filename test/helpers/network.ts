import dns from 'node:dns';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach } from 'vitest';

/**
 * Replaces the resolver for this file, so that a request that escapes reaches nothing. Names under
 * `.local.test` resolve to loopback, and all others fail. Returns the names that a test looked up.
 */
export function useFailingResolver() {
  const names: string[] = [];
  const { lookup } = dns;
  beforeAll(() => {
    dns.lookup = ((name: string, ...args: any[]) => {
      if (isIP(name) || name === 'localhost') return (lookup as any)(name, ...args);
      names.push(name);
      if (name.endsWith('.local.test')) return (lookup as any)('127.0.0.1', ...args);
      const error = Object.assign(new Error(`The test resolver has no ${name}`), {
        code: 'ENODATA',
      });
      process.nextTick(args.at(-1), error);
    }) as never;
  });
  beforeEach(() => void (names.length = 0));
  afterAll(() => void (dns.lookup = lookup));
  return names;
}

/** Sends a request with `node:http` or `node:https`, and returns the body. */
export async function requestText(url: string, options: https.RequestOptions = {}, body?: string) {
  const request = (url.startsWith('https') ? https : http).request(url, options);
  const [response] = await once(request.end(body), 'response');
  return text(response);
}

export const getRejection = (promise: Promise<unknown>) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, but got ${String(value)}`)),
    (error) => error,
  );
