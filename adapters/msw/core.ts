import type { RequestHandler } from 'msw';
import * as v from 'valibot';
import type { TrafficHandler } from '../../src/control/traffic-handler.js';
import { assertOption } from '../../src/storage/settings/resolve.js';
import { MockwrightError } from '../../src/support/errors.js';
import { createStrictObjectSchema, rejectArrays } from '../../src/support/validation.js';
import { getBackendProvider } from '../../src/testing/mock-backend.js';
import type { MockBackendProvider } from '../../src/testing/mock-backend.js';
import { getMswOrigins } from '../../src/transports/clients/mock-origins.js';
import {
  createMatchingHandler,
  createOriginHandler,
} from '../../src/transports/msw/msw-handler.js';
import type { MswHttp } from '../../src/transports/msw/msw-handler.js';
import {
  originsSchema,
  parseOriginPatterns,
} from '../../src/transports/intercept/origin-pattern.js';
import type { MswOptions } from './options.js';

const optionsSchema = rejectArrays(createStrictObjectSchema({ origin: v.optional(originsSchema) }));

export function createMswHandlers(
  http: MswHttp,
  mock: unknown,
  options: MswOptions,
): RequestHandler[] {
  const backendProvider = getBackendProvider(mock);
  if (!backendProvider) {
    throw new MockwrightError(
      'toMswHandlers() takes a mock from setupMock(), or from await startMock() or await createMock().',
    );
  }
  assertOption('', optionsSchema, options);
  // `origin: undefined`, as from an unset environment variable, would let unmatched requests reach
  // the network.
  if ('origin' in options) assertOption('origin', originsSchema, options.origin);
  if (options.origin === undefined)
    return [createMatchingHandler(http, () => getRunningHandler(backendProvider))];
  const patterns = parseOriginPatterns(options.origin);
  for (const pattern of patterns)
    getMswOrigins().set(pattern.text, {
      pattern,
      getHandler: () => getRunningHandler(backendProvider),
    });
  // Before the mock has started, `getBackend` throws an error that MSW shows.
  const getHandler = (): TrafficHandler => backendProvider.getBackend().trafficHandler;
  return [
    createOriginHandler(
      http,
      patterns.map((pattern) => ({ pattern, getHandler })),
    ),
  ];
}

/** Returns `undefined` before a fixture's mock has started and after it has stopped. */
function getRunningHandler(backendProvider: MockBackendProvider): TrafficHandler | undefined {
  try {
    const { trafficHandler } = backendProvider.getBackend();
    return trafficHandler.isStopped ? undefined : trafficHandler;
  } catch {
    return undefined;
  }
}
