import { dirname } from 'node:path';
import type { Fixtures, PlaywrightTestArgs, PlaywrightTestOptions } from '@playwright/test';
import { getPresetState } from '../../presets/playwright/preset-state.js';
import { MockwrightError } from '../../src/support/errors.js';
import { formatQuotedList } from '../../src/support/text.js';
import type { Mock } from '../../src/testing/mock.js';
import type { PresetOptions } from '../../src/testing/preset-options.js';
import { resolvePresetOptions } from '../../src/testing/runner-api.js';
import { PageRequestTracker } from '../../src/transports/browser-proxy/page-request-tracker.js';
import { beginTest, endTest, stopWorker } from './test-hooks.js';
import { WorkerMocks } from './worker-mocks.js';

export interface MockFixtures<Paths = unknown> {
  /** The test's mock, if there is only one. */
  mock: Mock<Paths>;
  /** The test's mocks, by their names in the option `mocks`. */
  mocks: Record<string, Mock>;
}

type InternalFixtures = Fixtures<
  MockFixtures,
  { mockwrightWorker: WorkerMocks },
  PlaywrightTestArgs & PlaywrightTestOptions
>;

/** Playwright silently skips the teardown of a fixture that has used up its time. */
const NO_TIMEOUT = 0;
const PROXY_OPTION_MESSAGE =
  'The option "proxy" replaces the proxy through which the browser reaches the mocks. Remove it; allowed hosts are reached through the proxy in HTTPS_PROXY.';

/** For `test.extend`. With no `options`, the mocks are those of `withMockwright`. */
export function mockFixtures<Paths = unknown>(
  options?: PresetOptions,
): Fixtures<MockFixtures<Paths>> {
  const fixtures: InternalFixtures = {
    mockwrightWorker: [
      // oxlint-disable-next-line no-empty-pattern -- Playwright parses this pattern for fixture names.
      async ({}, use, { config: { configFile } }) => {
        const worker = new WorkerMocks(
          (options ? undefined : getPresetState().gate?.workerOptions) ??
            resolvePresetOptions(options ?? {}, [dirname(configFile ?? ''), process.cwd()]),
        );
        try {
          await worker.start();
          await use(worker);
        } finally {
          await stopWorker(worker);
        }
      },
      { scope: 'worker', box: true, timeout: NO_TIMEOUT },
    ],
    // `beforeAll` hooks use this fixture too, so their contexts also go through the proxy.
    proxy: ({ mockwrightWorker, baseURL, proxy }, use) => {
      if (proxy && proxy.server !== mockwrightWorker.proxyUrl)
        throw new MockwrightError(PROXY_OPTION_MESSAGE, 'conflict');
      mockwrightWorker.router.setBaseUrl(baseURL);
      return use({ server: mockwrightWorker.proxyUrl });
    },
    // The proxy issues its own certificates for the origins that it serves.
    // oxlint-disable-next-line no-empty-pattern -- As above.
    ignoreHTTPSErrors: ({}, use) => use(true),
    mocks: [
      async ({ mockwrightWorker: worker, proxy }, use, testInfo) => {
        if (proxy?.server !== worker.proxyUrl)
          throw new MockwrightError(PROXY_OPTION_MESSAGE, 'conflict');
        await beginTest(worker, testInfo);
        const entries = worker.mocksByName.entries().map(([name, mock]) => [name, mock.mockObject]);
        await use(Object.fromEntries(entries) as Record<string, Mock>);
        await endTest(worker, testInfo);
      },
      { auto: true, timeout: NO_TIMEOUT },
    ],
    mock: ({ mocks }, use) => {
      const [mock, ...otherMocks] = Object.values(mocks);
      if (mock && otherMocks.length === 0) return use(mock);
      throw new MockwrightError(
        `There are several mocks: ${formatQuotedList(Object.keys(mocks))}. Use the fixture "mocks" instead of "mock".`,
      );
    },
    // The context closes before the mocks are verified, which would cancel its pending requests.
    context: async ({ context, mockwrightWorker }, use) => {
      const tracker = (mockwrightWorker.requestTracker = new PageRequestTracker(context));
      await use(context);
      await tracker.waitUntilIdle();
    },
  };
  return fixtures as never;
}
