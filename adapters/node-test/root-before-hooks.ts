import { executionAsyncResource } from 'node:async_hooks';

type HookFunction = (context: unknown, done?: (error?: unknown) => void) => unknown;

/** The part of Node's internal `Test` that `before()` calls. */
interface RootTest {
  createHook(name: string, hook: HookFunction, options: unknown): void;
}

/**
 * Node calls a top-level `before` hook as soon as it is registered, without waiting for the previous
 * one. This makes each later one wait for `startPromise`. Call it synchronously from such a hook.
 */
export function deferRootBeforeHooks(startPromise: Promise<void>): void {
  const { parentTest: rootTest } = executionAsyncResource() as { parentTest?: RootTest };
  if (!rootTest) return;
  const createHook = rootTest.createHook.bind(rootTest);
  const deferHook = (hook: HookFunction): HookFunction =>
    // Node passes `done` only to a function that declares two parameters.
    hook.length === 2
      ? (context, done) => void startPromise.then(() => hook(context, done)).catch(done)
      : (context) => startPromise.then(() => hook(context));
  rootTest.createHook = (name, hook, options) =>
    createHook(name, name === 'before' && hook ? deferHook(hook) : hook, options);
}
