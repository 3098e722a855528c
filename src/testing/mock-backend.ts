import type { MockController } from '../control/controller.js';
import type { TrafficHandler } from '../control/traffic-handler.js';
import { isRecord } from '../support/objects.js';

/** The internals of a started mock, to which the `Mock` object delegates. */
export interface MockBackend {
  readonly controller: MockController;
  /** Used by `mock.fetch` and the MSW handlers. */
  readonly trafficHandler: TrafficHandler;
}

/**
 * A fixture returns its `Mock` object before the mock starts, so each member calls `getBackend()`.
 */
export interface MockBackendProvider {
  getBackend(): MockBackend;
  /** Throws if a mutation at this moment would affect other tests. */
  assertMutationAllowed?(): void;
}

export const BACKEND_PROVIDER_KEY: unique symbol = Symbol.for('mockwright.backendProvider');

/** Returns `undefined` if `value` is not a `Mock` object. */
export function getBackendProvider(value: unknown): MockBackendProvider | undefined {
  return isRecord(value)
    ? (Reflect.get(value, BACKEND_PROVIDER_KEY) as MockBackendProvider | undefined)
    : undefined;
}
