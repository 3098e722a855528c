export { RunnerManagedMock } from './runner-managed-mock.js';
export { CONCURRENT_TESTS_MESSAGE_PREFIX, createTestError } from './test-errors.js';
export { continueAsTest, runAsTest } from './test-registry.js';
export { mockMatchers } from './matchers.js';
export { resolvePresetOptions } from './resolve-preset-options.js';
export { getOrCreateMock, getPresetMocks, startPresetMocks } from './preset-mocks.js';
export { resolveTestFileOptions } from './resolve-option-paths.js';
export { listUnmodifiedInputFiles } from '../storage/mock-inputs.js';
