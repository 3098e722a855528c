import { assertOptions } from '../storage/settings/resolve.js';
import { MockwrightError } from '../support/errors.js';
import { isRecord, mapValues } from '../support/objects.js';
import { formatPath } from '../support/validation.js';
import type { FieldPath } from '../support/validation.js';
import type { MockOptionsByName, PresetOptions } from './preset-options.js';
import { resolveOptionPaths } from './resolve-option-paths.js';

/** Validates a preset's options, and resolves each path against one of `baseDirectories`. */
export function resolvePresetOptions(
  { mocks, ...sharedOptions }: PresetOptions,
  baseDirectories: readonly string[],
): MockOptionsByName {
  if (mocks !== undefined && (!isRecord(mocks) || Object.keys(mocks).length === 0)) {
    throw new MockwrightError(
      'The option "mocks" must name each mock, as in { payments: { root: "mocks/payments" } }.',
    );
  }
  return mapValues(mocks ?? { '': {} }, (mockOptions) => {
    assertOptions(mockOptions);
    const options = { ...sharedOptions, ...mockOptions };
    assertOptions(options);
    assertJsonSerializable(options, []);
    return resolveOptionPaths(options, baseDirectories);
  });
}

/** A preset sends its options to the runner's workers as JSON. */
function assertJsonSerializable(value: unknown, path: FieldPath): void {
  const isPlainObject =
    isRecord(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
  if (Array.isArray(value) || isPlainObject) {
    for (const [key, childValue] of Object.entries(value))
      assertJsonSerializable(childValue, [...path, Array.isArray(value) ? Number(key) : key]);
  } else if (typeof value === 'function' || isRecord(value)) {
    throw new MockwrightError(
      `The option "${formatPath(path)}" is not plain data, so a preset cannot send it to the test workers. Pass it to setupMock(options) in the test file.`,
    );
  }
}
