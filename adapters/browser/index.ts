import { aroundEach, expect } from 'vitest';
import type { MatcherState } from 'vitest';
import type { MockOptions } from '../../src/storage/settings/options.js';
import { MockwrightError } from '../../src/support/errors.js';
import type { Mock } from '../../src/testing/mock.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import { registerHooks } from '../vitest/hooks.js';
import type { MockFixtures } from '../vitest/index.js';
import { isConcurrent } from '../vitest/tasks.js';
import { startFixtureMock } from '../vitest/test-hooks.js';
import { client, isolateCookies } from './connection.js';
import { callMethod, RemoteMock, waitForResult } from './remote-mock.js';
import type { SessionDescription } from './session-protocol.js';

// The plugin serves this module as `mockwright/vitest` in browser mode.

const { matcherNames, mockMethodNames, presetMockNames } = await waitForResult<SessionDescription>(
  callMethod(client.root, 'describeSession'),
);

const createMock = (method: string, ...args: unknown[]): RemoteMock =>
  new RemoteMock(callMethod(client.root, method, ...args), mockMethodNames);
const asManagedMock = (mock: RemoteMock): RunnerManagedMock => mock as unknown as RunnerManagedMock;
const presetMocks = new Map(
  presetMockNames.map((name) => [name, createMock('createPresetMock', name)]),
);

function createMatcher(name: string) {
  return async function (this: MatcherState, ...args: unknown[]) {
    const { pass, message } = await waitForResult<{ pass: boolean; message: string }>(
      callMethod(client.root, 'runMatcher', name, this.isNot === true, args),
    );
    return { pass, message: () => message };
  };
}

expect.extend(Object.fromEntries(matcherNames.map((name) => [name, createMatcher(name)])));

/** The plugin's setup file calls it before the imports of each test file. */
export async function startTestFile(): Promise<void> {
  await waitForResult(callMethod(client.root, 'stopMocks'));
  await isolateCookies('fileStart');
  aroundEach(async (runTest, { task, onTestFinished }) => {
    if (isConcurrent(task)) return runTest();
    await isolateCookies('testStart');
    onTestFinished(() => isolateCookies('testEnd'));
    await runTest();
  });
  for (const mock of presetMocks.values()) {
    mock.isRequestedByTestFile = false;
    await mock.start();
    registerHooks(asManagedMock(mock));
  }
}

function findPresetMock(name: string | undefined): RemoteMock {
  const mock = presetMocks.get(
    name ?? (presetMocks.size === 1 ? (presetMockNames[0] as string) : ''),
  );
  if (mock) return mock;
  throw new MockwrightError(
    `setupMock() needs options, or the name of a mock in the plugin's option "mocks": ${JSON.stringify(presetMockNames.filter(Boolean))}.`,
    'not-found',
  );
}

export function setupMock(options?: MockOptions | string): Mock {
  const hasOptions = options !== undefined && typeof options !== 'string';
  const mock = hasOptions
    ? createMock('createMock', options, expect.getState().testPath)
    : findPresetMock(options);
  mock.isRequestedByTestFile = true;
  if (hasOptions) registerHooks(asManagedMock(mock));
  return mock.mockObject;
}

export function mockFixtures(options: MockOptions = {}): MockFixtures {
  return {
    mock: async ({ task, onTestFinished }, use) => {
      const mock = createMock('createMock', options, task.file.filepath);
      await startFixtureMock(asManagedMock(mock), task, onTestFinished);
      await use(mock.mockObject);
    },
  };
}
