import * as v from 'valibot';
import type { MockOptions } from '../../src/storage/settings/options.js';
import { assertOption } from '../../src/storage/settings/resolve.js';
import { MockwrightError } from '../../src/support/errors.js';
import { isRecord, mapValues, toArray } from '../../src/support/objects.js';
import { createMustBeMessage } from '../../src/support/validation.js';
import type { PresetOptions } from '../../src/testing/preset-options.js';
import type { DevOptions, PluginOptions } from './plugin-options.js';

const devMessage = createMustBeMessage("a path prefix such as '/api', a list of them, or true");
const prefixSchema = v.pipe(v.string(devMessage), v.regex(/^\/[^?#*\s]*$/, devMessage));
const devSchema = v.optional(
  v.union([v.boolean(), prefixSchema, v.array(prefixSchema)], devMessage),
);
const setupSchema = v.optional(v.pipe(v.string(), v.nonEmpty('must not be empty.')));

export interface DevSettings {
  /** Each has no trailing slash, so the empty string matches every path. */
  pathPrefixes: string[];
  setupFile: string | undefined;
}

function omitDevOptions<Options extends MockOptions & DevOptions>({
  dev: _dev,
  setup: _setup,
  ...mockOptions
}: Options): Omit<Options, keyof DevOptions> {
  return mockOptions;
}

function parseDevOptions({ dev, setup }: DevOptions): DevSettings | undefined {
  assertOption('dev', devSchema, dev);
  assertOption('setup', setupSchema, setup);
  if (dev === undefined && setup !== undefined) {
    throw new MockwrightError(
      'The option "setup" applies only under "vite dev", so it needs the option "dev", as in dev: \'/api\'.',
    );
  }
  if (!dev) return undefined;
  const pathPrefixes = dev === true ? [] : toArray(dev).map((path) => path.replace(/\/+$/, ''));
  return { pathPrefixes, setupFile: setup };
}

/** Separates the options for `vite dev`, by mock name, from those that tests use too. */
export function splitPluginOptions(options: PluginOptions): {
  presetOptions: PresetOptions;
  devSettingsByName: Map<string, DevSettings>;
} {
  const { mocks } = options;
  // `resolvePresetOptions` reports an invalid `mocks`.
  const hasMocks = isRecord(mocks) && Object.values(mocks).every(isRecord);
  if (hasMocks && (options.dev !== undefined || options.setup !== undefined)) {
    throw new MockwrightError(
      'With the option "mocks", set "dev" and "setup" in each mock, as in mocks: { payments: { dev: \'/payments\' } }.',
    );
  }
  const devSettingsByName = new Map<string, DevSettings>();
  for (const [name, mockOptions] of Object.entries(hasMocks ? mocks : { '': options })) {
    const settings = parseDevOptions(mockOptions);
    if (settings) devSettingsByName.set(name, settings);
  }
  const presetOptions = {
    ...omitDevOptions(options),
    ...(hasMocks && { mocks: mapValues(mocks, omitDevOptions) }),
  };
  return { presetOptions, devSettingsByName };
}
