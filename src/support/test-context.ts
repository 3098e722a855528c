import { AsyncLocalStorage } from 'node:async_hooks';
import { getGlobalState } from './global-state.js';

/**
 * The test that started the running asynchronous work. A queue or timer that one test created may
 * do the work of a later test, so the context must never cause a request to be rejected.
 */
export interface TestContext {
  /** The same as `TestInfo.id`. A later test has a greater ID. */
  readonly id: number;
  readonly name: string;
}

function getStorage(): AsyncLocalStorage<TestContext> {
  return getGlobalState('testContext', createStorage);
}

function createStorage(): AsyncLocalStorage<TestContext> {
  return new AsyncLocalStorage();
}

function getIdCounter(): { lastId: number } {
  return getGlobalState('testIds', () => ({ lastId: 0 }));
}

export function createTestId(): number {
  return ++getIdCounter().lastId;
}

export function getLastTestId(): number {
  return getIdCounter().lastId;
}

export function runInTestContext<Result>(context: TestContext, callback: () => Result): Result {
  return getStorage().run(context, callback);
}

/** Applies `context` to the rest of the caller's synchronous execution, and to the work it starts. */
export function enterTestContext(context: TestContext): void {
  getStorage().enterWith(context);
}

export function getTestContext(): TestContext | undefined {
  return getStorage().getStore();
}
