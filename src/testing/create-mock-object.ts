import * as v from 'valibot';
import type { MockController } from '../control/controller.js';
import type { Addresses } from '../control/traffic-handler.js';
import { describeFailures } from '../core/journal/verification-failures.js';
import { millisecondsSchema } from '../core/mapping/pattern-schema.js';
import type { RequestMatch } from '../core/mapping/request-match.js';
import type { ResourceHandle, ResourceOptions } from '../features/resources/types.js';
import type { StubMapping } from '../formats/wiremock/types.js';
import { assertOption } from '../storage/settings/resolve.js';
import { captureCallSite } from '../support/call-site.js';
import { MockwrightError } from '../support/errors.js';
import { formatQuotedList } from '../support/text.js';
import { loadInProcessTransports } from '../transports/lazy-modules.js';
import { createStubGrpc } from './create-stub-grpc.js';
import { BACKEND_PROVIDER_KEY } from './mock-backend.js';
import type { MockBackendProvider } from './mock-backend.js';
import type { Mock } from './mock.js';
import { RouteStubBuilder } from './route-stub-builder.js';
import type { StubBuilder } from './stub-builder.js';
import { createWebSocketMethods } from './websocket/entry-points.js';

/**
 * Less than the default test timeout of Vitest and Jest, so that a test fails with the
 * `waitForRequest` error, which lists the nearest requests.
 */
const DEFAULT_WAIT_TIMEOUT_MILLISECONDS = 2000;

function getAddresses(backendProvider: MockBackendProvider): Addresses {
  const { addresses } = backendProvider.getBackend().controller.lifecycle.getStatus();
  if (addresses) return addresses;
  throw new MockwrightError(
    'A mock from createMock() has no socket and no URL. Use mock.fetch, or startMock().',
  );
}

/** The getters can throw, so they are not enumerable: a runner that prints a mock skips them. */
function createAddressProperties(backendProvider: MockBackendProvider): PropertyDescriptorMap {
  const getCertificateAuthority = (): string => {
    const { ca } = getAddresses(backendProvider);
    if (ca === undefined) throw new MockwrightError('mock.ca needs the option https: true.');
    return ca;
  };
  return {
    url: { get: () => getAddresses(backendProvider).url },
    managementUrl: { get: () => getAddresses(backendProvider).managementUrl },
    mcpUrl: { get: () => `${getAddresses(backendProvider).managementUrl}/mcp` },
    ca: { get: getCertificateAuthority },
  };
}

function getScenarioUrl({ scenarioUrls }: Addresses, scenarioName: string): string {
  const url = scenarioUrls.get(scenarioName);
  if (url !== undefined) return url;
  throw new MockwrightError(
    `The scenario "${scenarioName}" has no dedicated port. Set http.port in its scenario.properties. The scenarios with a port are: ${formatQuotedList(scenarioUrls.keys())}.`,
    'not-found',
  );
}

function createSetupMethods(
  backendProvider: MockBackendProvider,
): Pick<
  Mock,
  'stub' | 'stubGrpc' | 'stubResource' | 'selectScenario' | 'setState' | 'generate' | 'reset'
> {
  const getControllerForMutation = (): MockController => {
    backendProvider.assertMutationAllowed?.();
    return backendProvider.getBackend().controller;
  };
  function addStub(route: string | StubMapping, match?: RequestMatch): StubBuilder {
    const controller = getControllerForMutation();
    const callSite = captureCallSite(addStub);
    return new RouteStubBuilder(controller, { route, match, callSite });
  }
  function addResource(path: string, options: ResourceOptions = {}): ResourceHandle {
    const { resources } = getControllerForMutation();
    const resourceId = resources.addResource(path, options, captureCallSite(addResource));
    return { listItems: (parameters) => resources.listTestItems(resourceId, parameters) };
  }
  return {
    stub: addStub as Mock['stub'],
    stubResource: addResource as Mock['stubResource'],
    stubGrpc: createStubGrpc(getControllerForMutation),
    selectScenario: (name) => getControllerForMutation().scenarios.selectScenario(name),
    setState: (machine, state) => getControllerForMutation().scenarios.setState(machine, state),
    reset: () => getControllerForMutation().lifecycle.reset(),
    generate: async (file, options) =>
      getControllerForMutation().openapi.generateInMemory(file, options),
  };
}

function createAssertionMethods(
  backendProvider: MockBackendProvider,
): Pick<
  Mock,
  'requests' | 'unmatched' | 'waitForRequest' | 'getTranscript' | 'coverage' | 'verify'
> {
  const getController = (): MockController => backendProvider.getBackend().controller;
  return {
    requests(route, match) {
      const hasQuery = route !== undefined || match !== undefined;
      return getController().assertions.listRequests(
        hasQuery ? { route: route ?? 'ANY /**', match } : undefined,
      );
    },
    unmatched: () => getController().assertions.listUnmatchedRequests(),
    async waitForRequest(
      route,
      {
        timeout = DEFAULT_WAIT_TIMEOUT_MILLISECONDS,
        times = 1,
        ...match
      }: RequestMatch & { timeout?: number; times?: number } = {},
    ) {
      assertOption('timeout', millisecondsSchema, timeout);
      assertOption('times', v.pipe(v.number(), v.integer(), v.minValue(1)), times);
      return await getController().assertions.waitForRequest({ route, match }, timeout, times);
    },
    getTranscript: () => getController().assertions.getTranscript(),
    verify() {
      const { verification } = getController();
      const failures = verification.listFailures();
      if (failures.length === 0) return;
      verification.markFailuresReported(failures.map(({ id }) => id));
      throw new MockwrightError(describeFailures(failures));
    },
    coverage: async () => getController().coverage.getCoverageReport(),
  };
}

/** No method uses `this`, so each can be destructured or passed as a callback. */
export function createMockObject<Paths>(backendProvider: MockBackendProvider): Mock<Paths> {
  let mockFetch: typeof fetch | undefined;
  const stopMock = (): Promise<void> => backendProvider.getBackend().controller.lifecycle.stop();
  const methods: Omit<Mock, 'url' | 'managementUrl' | 'mcpUrl' | 'ca'> = {
    ...createSetupMethods(backendProvider),
    ...createAssertionMethods(backendProvider),
    ...createWebSocketMethods(backendProvider, DEFAULT_WAIT_TIMEOUT_MILLISECONDS),
    scenarioUrl: (name) => getScenarioUrl(getAddresses(backendProvider), name),
    getProxyEnv: async () =>
      loadInProcessTransports().getProxyEnvironment(backendProvider.getBackend().trafficHandler),
    fetch(input, init) {
      mockFetch ??= loadInProcessTransports().createFetch(
        () => backendProvider.getBackend().trafficHandler,
      );
      return mockFetch(input, init);
    },
    stop: stopMock,
    [Symbol.asyncDispose]: stopMock,
  };
  return Object.defineProperties(methods, {
    ...createAddressProperties(backendProvider),
    [BACKEND_PROVIDER_KEY]: { value: backendProvider },
  }) as unknown as Mock<Paths>;
}
