import type { RequestListener } from 'node:http';
import { startMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { setupServer } from 'msw/node';
import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { startServer } from '../helpers/server.js';

export const UPSTREAM_BODY = 'the network';

/**
 * Starts a local server that represents a real API, so that a leaked request reaches no other host.
 */
export async function startUpstreamApi(
  listener: RequestListener = (_request, response) => response.end(UPSTREAM_BODY),
) {
  const paths: string[] = [];
  const { url, stop } = await startServer((request, response) => {
    paths.push(request.url!);
    listener(request, response);
  });
  return { origin: url, paths, [Symbol.dispose]: () => void stop() };
}

/** Starts an MSW server on which an unhandled request is an error. */
export function startMswServer(...handlers: Parameters<typeof setupServer>) {
  const server = setupServer(...handlers);
  server.listen({ onUnhandledFrame: 'error' });
  return Object.assign(server, { [Symbol.dispose]: () => server.close() });
}

export interface TransportFixture {
  mock: Mock;
  sendRequest(path: string, init?: RequestInit): Promise<Response>;
}

/** Runs the same tests with `fetch` on a socket, `fetch` under MSW, and `mock.fetch`. */
export function describeEachTransport(defineTests: (transport: TransportFixture) => void) {
  describe.each(['socket', 'MSW', 'mock.fetch'])('%s', (name) => {
    const transport = {} as TransportFixture;
    const disposables: Disposable[] = [];
    beforeAll(async () => {
      const mock = await startMock();
      let origin = mock.url;
      if (name !== 'socket') {
        const api = await startUpstreamApi();
        origin = api.origin;
        disposables.push(api);
      }
      if (name === 'MSW') disposables.push(startMswServer(...toMswHandlers(mock, { origin })));
      transport.mock = mock;
      transport.sendRequest = (path, init) =>
        (name === 'mock.fetch' ? mock.fetch : fetch)(origin + path, init);
    });
    beforeEach(() => transport.mock.reset());
    afterAll(async () => {
      for (const disposable of disposables) disposable[Symbol.dispose]();
      await transport.mock.stop();
    });
    defineTests(transport);
  });
}

/** Returns a function that reads the next chunk of the body as text, or `undefined` at the end. */
export function createChunkReader(response: Response) {
  const reader = response.body!.getReader();
  return async () => {
    const { value } = await reader.read();
    return value && Buffer.from(value).toString();
  };
}
