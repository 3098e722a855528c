import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { after, afterEach, before, beforeEach, getTestContext } from 'node:test';
import type { TestContext } from 'node:test';
import { startUnrefListener } from '../../src/testing/preset-listeners.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import { deferRootBeforeHooks } from './root-before-hooks.js';
import { TestTracker } from './test-tracker.js';

const runningTrackers = new Set<TestTracker>();

// The channel publishes just before the function of a test or a `describe` runs, in its scope.
subscribe('tracing:node.test:start', (message) => {
  if ((message as { type: string }).type === 'suite') return registerSuiteHooks();
  for (const tracker of runningTrackers) tracker.beginTestBody(getTestContext() as TestContext);
});

/** Runs `callback` after every other `after` hook of the suite that is being defined. */
function registerLastAfterHook(callback: () => Promise<void>): void {
  const runInSuiteScope = AsyncLocalStorage.snapshot();
  after(() => runInSuiteScope(() => after(callback)));
}

/** `node:test` has no hook that runs around every `describe`, so each one gets its own. */
function registerSuiteHooks(): void {
  let trackers: TestTracker[] = [];
  before(async () => {
    trackers = [...runningTrackers];
    await Promise.all(trackers.map((tracker) => tracker.enterSuite()));
  });
  registerLastAfterHook(async () => {
    await Promise.all(trackers.map((tracker) => tracker.leaveSuite()));
  });
}

/** Registers the hooks of `mock` in the file or `describe` that is being defined. */
export function registerHooks(mock: RunnerManagedMock): void {
  const scope = getTestContext();
  const tracker = new TestTracker(mock);
  mock.isScopedToDescribe = scope !== undefined;
  before(async () => {
    // A throwing `after` hook skips the later ones, so the ports must not keep the process alive.
    const startPromise = mock.start(startUnrefListener);
    if (!scope) deferRootBeforeHooks(startPromise);
    await startPromise;
    runningTrackers.add(tracker);
  });
  beforeEach((context) => tracker.beginTest(context as TestContext));
  afterEach((context) => tracker.endTestBody(context as TestContext));
  registerLastAfterHook(async () => {
    runningTrackers.delete(tracker);
    await mock.verifyAndStop();
  });
}
