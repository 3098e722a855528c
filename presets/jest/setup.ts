import { expect } from '@jest/globals';
import { registerHooks } from '../../adapters/jest/hooks.js';
import { getPresetMocks, mockMatchers } from '../../src/testing/runner-api.js';

expect.extend(mockMatchers);
for (const mock of getPresetMocks().values()) registerHooks(mock);
