import type { MockOptions } from '../storage/settings/options.js';
import { assertOptions } from '../storage/settings/resolve.js';
import { splitPageEntries } from '../transports/browser-proxy/page-entries.js';
import type { PageMock } from '../transports/browser-proxy/route-browser-request.js';
import { getBackendProvider } from './mock-backend.js';
import type { MockBackendProvider } from './mock-backend.js';
import { RunnerManagedMock } from './runner-managed-mock.js';

/** A mock that a browser reaches through a `BrowserProxy`. */
export class BrowserMock extends RunnerManagedMock {
  /** The entries of the option `intercept`, without those for the page. */
  readonly origins: readonly string[];
  /** Defined once the mock has started. */
  pageMock: PageMock | undefined;
  readonly #pageEntries: readonly string[];
  readonly #onDeferred: (requestLine: string) => void;

  /** `onDeferred` gets each request whose response is delayed, as in `GET /a?b`. */
  constructor(
    options: MockOptions,
    onDeferred: (requestLine: string) => void,
    extraOrigins: readonly string[] = [],
  ) {
    assertOptions(options);
    const { options: mockOptions, pageEntries, origins } = splitPageEntries(options, extraOrigins);
    super(mockOptions);
    this.origins = origins;
    this.#pageEntries = pageEntries;
    this.#onDeferred = onDeferred;
  }

  override async start(): Promise<void> {
    if (this.pageMock?.handler.isStopped === false) return;
    await super.start();
    const { trafficHandler } = (
      getBackendProvider(this.mockObject) as MockBackendProvider
    ).getBackend();
    this.pageMock = { handler: trafficHandler, pageEntries: this.#pageEntries };
    this.controller.subscribe('defer', ({ requestLine }) => this.#onDeferred(requestLine));
  }
}

export function listPageMocks(mocks: Iterable<BrowserMock>): PageMock[] {
  return [...mocks].flatMap(({ pageMock }) =>
    pageMock?.handler.isStopped === false ? [pageMock] : [],
  );
}
