import { http } from 'msw';
import type { RequestHandler } from 'msw';
import type { Mock } from '../../src/testing/mock.js';
import { createMswHandlers } from './core.js';
import type { MswOptions } from './options.js';

export type { MswOptions } from './options.js';

/** Returns handlers for `setupServer(...)` that respond from the current state of `mock`. */
export function toMswHandlers<Paths>(
  mock: Mock<Paths>,
  options: MswOptions = {},
): RequestHandler[] {
  return createMswHandlers(http, mock, options);
}
