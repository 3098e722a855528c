import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { getHostRules } from '../../src/interfaces/app-server/fallback-mocks.js';
import { listPlaceholderOrigins } from '../../src/interfaces/app-server/placeholder-origins.js';
import { RunDirectory } from '../../src/interfaces/app-server/run-directory.js';
import {
  formatRouteHeader,
  ORIGIN_HEADER,
  ROUTE_HEADER,
} from '../../src/interfaces/app-server/test-route.js';
import type { HostRules } from '../../src/interfaces/app-server/test-route.js';
import { createRandomId } from '../../src/support/ids.js';
import { BrowserMock, listPageMocks } from '../../src/testing/browser-mock.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { startBrowserProxy } from '../../src/transports/browser-proxy/browser-proxy.js';
import type { BrowserProxy } from '../../src/transports/browser-proxy/browser-proxy.js';
import type { PageRequestTracker } from '../../src/transports/browser-proxy/page-request-tracker.js';
import { BrowserRouter } from '../../src/transports/browser-proxy/route-browser-request.js';
import { getNetwork } from '../../src/transports/intercept/network.js';
import { serveTunnel } from '../../src/transports/proxy/serve-tunnel.js';

/** The test that app servers may send calls for. */
interface OpenRoute {
  attemptId: string;
  header: string;
  tunnels: Set<Socket>;
}

/** The mocks of one Playwright worker, which runs one test at a time, and their proxy. */
export class WorkerMocks {
  readonly mocksByName: ReadonlyMap<string, BrowserMock>;
  readonly router: BrowserRouter = new BrowserRouter(() =>
    listPageMocks(this.mocksByName.values()),
  );
  requestTracker: PageRequestTracker | undefined;
  readonly #hostRules: HostRules;
  readonly #runDirectory = RunDirectory.findInEnvironment();
  #proxy: BrowserProxy | undefined;
  #route: OpenRoute | undefined;

  constructor(optionsByName: MockOptionsByName) {
    const onDeferred = (requestLine: string): void =>
      this.requestTracker?.markDeferred(requestLine);
    this.mocksByName = new Map(
      Object.entries(optionsByName).map(([name, options]) => [
        name,
        new BrowserMock(options, onDeferred, listPlaceholderOrigins(name, options)),
      ]),
    );
    this.#hostRules = getHostRules(optionsByName);
  }

  get proxyUrl(): string {
    return (this.#proxy as BrowserProxy).url;
  }

  async start(): Promise<void> {
    for (const mock of this.mocksByName.values()) await mock.start();
    this.#proxy = await startBrowserProxy({
      router: this.router,
      listAddedHeaders: (url) =>
        this.#route && this.#runDirectory?.isRegisteredUrl(url)
          ? [ROUTE_HEADER, this.#route.header]
          : [],
      claimTunnel: (incoming, socket) => this.#claimTunnel(incoming, socket),
    });
  }

  async closeProxy(): Promise<void> {
    await this.#proxy?.close();
  }

  /** From now on, the calls that app servers make for this worker's browser reach its mocks. */
  openRoute(): void {
    if (!this.#runDirectory) return;
    const attemptId = createRandomId();
    const route = { ...this.#hostRules, attemptId, proxyPort: (this.#proxy as BrowserProxy).port };
    const header = formatRouteHeader(route, this.#runDirectory.token);
    this.#route = { attemptId, header, tunnels: new Set() };
  }

  /** Keeps late calls from the next test, and reports the calls that app servers have blocked. */
  closeRoute(): void {
    if (!this.#route) return;
    const { attemptId, tunnels } = this.#route;
    this.#route = undefined;
    for (const tunnel of tunnels) tunnel.destroy();
    const [pageMock] = listPageMocks(this.mocksByName.values());
    for (const message of this.#runDirectory?.takeFailures(attemptId) ?? [])
      pageMock?.handler.reportFailure('error', `In the app server: ${message}`);
  }

  #claimTunnel({ headers }: IncomingMessage, socket: Socket): boolean {
    if (headers[ROUTE_HEADER] === undefined) return false;
    const origin = URL.parse(String(headers[ORIGIN_HEADER]));
    const member = origin && getNetwork().findOriginMember(origin, undefined);
    if (member && headers[ROUTE_HEADER] === this.#route?.header) {
      this.#route.tunnels.add(socket);
      serveTunnel(socket, { member, origin }, undefined);
    } else socket.end('HTTP/1.1 410 Gone\r\n\r\n');
    return true;
  }
}
