import type { MockOptions } from '../../src/storage/settings/options.js';
import { listVariablePaths } from '../../src/interfaces/startup/environment.js';
import { BrowserMock, listPageMocks } from '../../src/testing/browser-mock.js';
import type { Mock } from '../../src/testing/mock.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import {
  mockMatchers,
  resolveTestFileOptions,
  RunnerManagedMock,
} from '../../src/testing/runner-api.js';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';
import type { PageMock } from '../../src/transports/browser-proxy/route-browser-request.js';
import type { SessionDescription, StartedMockDescription } from './session-protocol.js';

type Matcher = (...args: unknown[]) => { pass: boolean; message(): string };

/** Represents one test. As an instance of a class, it is passed by reference. */
class TestObject {}

function readGetters(object: object): StartedMockDescription['properties'] {
  const entries = Object.entries(Object.getOwnPropertyDescriptors(object))
    .filter(([, descriptor]) => 'get' in descriptor)
    .map(([name]) => {
      try {
        return [name, { value: Reflect.get(object, name) as unknown }];
      } catch (error) {
        return [name, { error }];
      }
    });
  return Object.fromEntries(entries) as StartedMockDescription['properties'];
}

/** What a `RemoteMock` in the page calls. */
class SessionMock {
  readonly #mock: BrowserMock;
  readonly #options: MockOptions;

  constructor(mock: BrowserMock, options: MockOptions) {
    this.#mock = mock;
    this.#options = options;
  }

  getMockObject(): Mock {
    return this.#mock.mockObject;
  }

  callLifecycle(method: 'beginTest', args: [never]): unknown {
    return this.#mock.lifecycle[method](...args);
  }

  async start(ownerTest: RunnerTestInfo | undefined): Promise<StartedMockDescription> {
    const mock = Object.assign(this.#mock, { ownerTest });
    await mock.start();
    const variableNames = listVariablePaths(this.#options.env).map(([name]) => name);
    return {
      properties: readGetters(mock.mockObject),
      scenarioUrls: mock.controller.lifecycle.getStatus().addresses?.scenarioUrls ?? new Map(),
      environment: Object.fromEntries(variableNames.map((name) => [name, process.env[name]])),
    };
  }

  stop(): Promise<void> {
    return this.#mock.stop();
  }

  verifyAndStop(): Promise<void> {
    return this.#mock.verifyAndStop();
  }
}

/** The mocks of one browser session. It is the root object of the session's `RemoteServer`. */
export class SessionMocks {
  readonly #presetOptions: MockOptionsByName;
  readonly #onDeferred: (requestLine: string) => void;
  readonly #mocks = new Set<BrowserMock>();
  readonly #testObjects = new Map<string, TestObject>();

  constructor(presetOptions: MockOptionsByName, onDeferred: (requestLine: string) => void) {
    this.#presetOptions = presetOptions;
    this.#onDeferred = onDeferred;
  }

  listRunningMocks(): PageMock[] {
    return listPageMocks(this.#mocks);
  }

  describeSession(): SessionDescription {
    return {
      matcherNames: Object.keys(mockMatchers),
      mockMethodNames: Object.keys(new RunnerManagedMock({}).mockObject),
      presetMockNames: Object.keys(this.#presetOptions),
    };
  }

  createPresetMock(name: string): SessionMock {
    return this.createMock(this.#presetOptions[name] as MockOptions, undefined);
  }

  createMock(options: MockOptions, testFile: string | undefined): SessionMock {
    const mock = new BrowserMock(resolveTestFileOptions(options, testFile), this.#onDeferred);
    this.#mocks.add(mock);
    return new SessionMock(mock, options);
  }

  getTestObject(testId: string): TestObject {
    return this.#testObjects.getOrInsertComputed(testId, () => new TestObject());
  }

  /** Computes the message only if the assertion fails. */
  runMatcher(
    name: string,
    isNegated: boolean,
    args: unknown[],
  ): { pass: boolean; message: string } {
    const result = (Reflect.get(mockMatchers, name) as Matcher)(...args);
    return { pass: result.pass, message: result.pass === isNegated ? result.message() : '' };
  }

  /** No hook stops the mocks of a test file that failed to load or had only skipped tests. */
  async stopMocks(): Promise<void> {
    this.#testObjects.clear();
    for (const mock of this.#mocks) await mock.stop();
  }

  /** Releases the mocks of a page that has closed. */
  async releaseMocks(): Promise<void> {
    const mocks = [...this.#mocks];
    this.#mocks.clear();
    for (const mock of mocks) await mock.stop();
  }
}
