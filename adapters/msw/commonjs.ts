import { loadMsw } from '../../src/transports/msw/load-msw.js';
import { createMswHandlers } from './core.js';
import type * as esm from './index.js';

// In Jest, a static import would fail with a syntax error inside MSW. `loadMsw` explains the fix.
const { http } = loadMsw();

export const toMswHandlers: typeof esm.toMswHandlers = (mock, options = {}) =>
  createMswHandlers(http, mock, options);
