import type { Handle } from '../../src/interfaces/remote/client.js';
import { getErrorMessage, MockwrightError } from '../../src/support/errors.js';
import type { Mock } from '../../src/testing/mock.js';
import {
  createDescribeBodyError,
  createNotStartedError,
  createTestError,
} from '../../src/testing/test-errors.js';
import type { TestLifecycle } from '../../src/testing/test-lifecycle.js';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';
import { client, waitForPageRequests } from './connection.js';
import type { StartedMockDescription } from './session-protocol.js';

const ADDRESS_PROPERTIES = ['url', 'managementUrl', 'mcpUrl', 'ca'];

export function callMethod(target: Handle, method: string, ...args: unknown[]): Handle {
  return target[method]?.(...args) as Handle;
}

export function waitForResult<Result>(handle: Handle): Promise<Result> {
  return Promise.resolve(handle as unknown as Result);
}

/** Vitest's task stays in the browser, and an object in the session represents it. */
function toRemoteTestInfo(test: RunnerTestInfo): RunnerTestInfo {
  const { id } = test.runnerTestObject as { id: string };
  return { ...test, runnerTestObject: callMethod(client.root, 'getTestObject', id) };
}

/** Vitest exposes this object as `import.meta.env`. */
function setEnvironmentVariables(environment: StartedMockDescription['environment']): void {
  const { metaEnv } = Reflect.get(globalThis, '__vitest_worker__') as { metaEnv: object };
  const { env = {} } = (Reflect.get(globalThis, 'process') ?? {}) as { env?: object };
  for (const target of [metaEnv, env]) Object.assign(target, environment);
}

/** The browser's counterpart of a `RunnerManagedMock` in the session, for the Vitest hooks. */
export class RemoteMock {
  readonly mockObject: Mock;
  readonly lifecycle: Omit<TestLifecycle, 'hasUnreportedFailures' | 'assertNoFailuresOutsideTests'>;
  /** The requests of concurrent tests that never call `setupMock()` are verified after the file. */
  readonly controller = {
    journal: { getJournalStatus: () => ({ entryCount: 0, evictedCount: 0 }) },
  };
  isRequestedByTestFile: boolean = false;
  isInDescribeBody: () => boolean = () => false;
  ownerTest: RunnerTestInfo | undefined;
  readonly #sessionMock: Handle;
  #description: StartedMockDescription | undefined;

  constructor(sessionMock: Handle, methodNames: readonly string[]) {
    this.#sessionMock = sessionMock;
    this.mockObject = this.#createMockObject(methodNames);
    const callLifecycle = (method: string, ...args: unknown[]): Handle =>
      callMethod(sessionMock, 'callLifecycle', method, args);
    const callAfterRequests = async (method: string, ...args: unknown[]): Promise<void> => {
      await waitForPageRequests();
      await waitForResult(callLifecycle(method, ...args));
    };
    this.lifecycle = {
      enterSuite: () => waitForResult(callLifecycle('enterSuite')),
      leaveSuite: () => callAfterRequests('leaveSuite'),
      beginTest: (test) => waitForResult(callLifecycle('beginTest', toRemoteTestInfo(test))),
      beginTestBody: () => void callLifecycle('beginTestBody'),
      endTestBody: () => callAfterRequests('endTestBody'),
      discardTest: async (test, options) => {
        await callAfterRequests('discardTest', toRemoteTestInfo(test), options);
        client.takeUnobservedErrors();
      },
      endTest: (test, testErrors) =>
        this.#finishWithCallErrors((callErrors) =>
          callLifecycle('endTest', toRemoteTestInfo(test), [...testErrors, ...callErrors]),
        ),
    };
  }

  async start(): Promise<void> {
    this.#description = await waitForResult<StartedMockDescription>(
      callMethod(this.#sessionMock, 'start', this.ownerTest && toRemoteTestInfo(this.ownerTest)),
    );
    setEnvironmentVariables(this.#description.environment);
  }

  stop(): Promise<void> {
    return waitForResult(callMethod(this.#sessionMock, 'stop'));
  }

  verifyAndStop(): Promise<void> {
    return this.#finishWithCallErrors(() => callMethod(this.#sessionMock, 'verifyAndStop'));
  }

  /** Throws the errors of the calls that nothing has awaited, together with that of `finish`. */
  async #finishWithCallErrors(finish: (callErrors: string[]) => Handle): Promise<void> {
    await waitForPageRequests();
    await client.waitForSynchronousCalls();
    const messages = client.takeUnobservedErrors().map(getErrorMessage);
    try {
      await waitForResult(finish(messages));
    } catch (error) {
      messages.push(getErrorMessage(error));
    }
    if (messages.length > 0) throw createTestError(messages.join('\n\n'));
  }

  #getDescription(): StartedMockDescription {
    if (this.#description) return this.#description;
    throw createNotStartedError();
  }

  #getScenarioUrl(name: string): string {
    const url = this.#getDescription().scenarioUrls.get(name);
    if (url !== undefined) return url;
    throw new MockwrightError(
      `The scenario "${name}" has no dedicated port. Set http.port in its scenario.properties.`,
      'not-found',
    );
  }

  #createMockObject(methodNames: readonly string[]): Mock {
    const target = callMethod(this.#sessionMock, 'getMockObject');
    const createMethod =
      (name: string) =>
      (...args: unknown[]): Handle => {
        if (this.isInDescribeBody()) throw createDescribeBodyError();
        return callMethod(target, name, ...args);
      };
    const mockObject = {
      ...Object.fromEntries(methodNames.map((name) => [name, createMethod(name)])),
      scenarioUrl: (name: string) => this.#getScenarioUrl(name),
      async fetch(input: string | URL | Request, init?: RequestInit): Promise<unknown> {
        const request = new Request(input, init);
        const { url, method, headers, redirect, signal } = request;
        const body = /^(GET|HEAD)$/.test(method) ? null : await request.bytes();
        const remoteInit = { method, headers: [...headers], redirect, signal, body };
        return waitForResult(callMethod(target, 'fetch', url, remoteInit));
      },
    };
    for (const name of ADDRESS_PROPERTIES) {
      Object.defineProperty(mockObject, name, {
        get: () => {
          const property = this.#getDescription().properties[name];
          if (property && 'error' in property) throw property.error;
          return property?.value;
        },
      });
    }
    client.addAlias(mockObject, target);
    return mockObject as unknown as Mock;
  }
}
