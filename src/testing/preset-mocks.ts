import type { MockOptions } from '../storage/settings/options.js';
import { MockwrightError } from '../support/errors.js';
import { getGlobalState } from '../support/global-state.js';
import { formatQuotedList, suggestNearestName } from '../support/text.js';
import type { Mock } from './mock.js';
import { createPersistentListenFunction, startUnrefListener } from './preset-listeners.js';
import type { MockOptionsByName } from './preset-options.js';
import { resolveTestFileOptions } from './resolve-option-paths.js';
import { RunnerManagedMock } from './runner-managed-mock.js';

/** Returns the mocks that a preset has started for the current test file, by name. */
export function getPresetMocks(): Map<string, RunnerManagedMock> {
  return getGlobalState('presetMocks', () => new Map<string, RunnerManagedMock>());
}

/**
 * If `isModuleCacheShared` between test files, each mock keeps its `Mock` object and its URL,
 * because cached modules still reference them.
 */
export async function startPresetMocks(
  optionsByName: MockOptionsByName,
  isModuleCacheShared: boolean = false,
): Promise<void> {
  const mocks = getPresetMocks();
  // No hook stops the mocks of a test file that failed to load or had only skipped tests.
  for (const mock of mocks.values()) await mock.stop();
  if (!isModuleCacheShared) mocks.clear();
  for (const [name, options] of Object.entries(optionsByName)) {
    const mock = mocks.getOrInsertComputed(name, () => new RunnerManagedMock(options));
    mock.isRequestedByTestFile = false;
    await mock.start(
      isModuleCacheShared ? createPersistentListenFunction(name) : startUnrefListener,
    );
  }
}

function findPresetMock(name: string | undefined): RunnerManagedMock | undefined {
  const mocks = getPresetMocks();
  const names = [...mocks.keys()].filter(Boolean);
  if (name === undefined) {
    if (mocks.size <= 1) return mocks.values().next().value;
    throw new MockwrightError(
      `The preset has several mocks: ${formatQuotedList(names)}. Name one, as in setupMock('${names[0]}').`,
    );
  }
  if (mocks.has(name)) return mocks.get(name);
  const availableNamesHint =
    names.length > 0
      ? `The preset's mocks are: ${formatQuotedList(names)}.`
      : 'Names come from the option "mocks" of the Vitest plugin or the Jest preset.';
  throw new MockwrightError(
    `There is no mock named "${name}".${suggestNearestName(name, names)} ${availableNamesHint}`,
    'not-found',
  );
}

/**
 * Returns the preset's mock if `optionsOrName` is a name, or is `undefined` and a preset is
 * configured. Otherwise creates a mock for `testFile`, and passes it and its options to
 * `registerHooks`.
 */
export function getOrCreateMock<Paths>(
  optionsOrName: MockOptions | string | undefined,
  testFile: string | undefined,
  registerHooks: (mock: RunnerManagedMock, options: MockOptions) => void,
): Mock<Paths> {
  const existingMock =
    optionsOrName === undefined || typeof optionsOrName === 'string'
      ? findPresetMock(optionsOrName)
      : undefined;
  if (existingMock) {
    existingMock.isRequestedByTestFile = true;
    return existingMock.mockObject;
  }
  const options = resolveTestFileOptions((optionsOrName ?? {}) as MockOptions, testFile);
  const mock = new RunnerManagedMock(options);
  mock.isRequestedByTestFile = true;
  registerHooks(mock, options);
  return mock.mockObject;
}
