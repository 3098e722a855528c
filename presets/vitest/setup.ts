import { expect, inject } from 'vitest';
import { registerHooks } from '../../adapters/vitest/hooks.js';
import { getPresetMocks, mockMatchers, startPresetMocks } from '../../src/testing/runner-api.js';

expect.extend(mockMatchers);
await startPresetMocks(
  inject('mockwright' as never),
  inject('mockwrightIsModuleCacheShared' as never),
);
for (const mock of getPresetMocks().values()) registerHooks(mock);
