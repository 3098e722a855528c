import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { toDisplayPath } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import {
  createStrictObjectSchema,
  findFieldError,
  formatPath,
  rejectArrays,
} from '../../support/validation.js';
import { readProperties } from '../properties.js';
import { SETTINGS } from './definitions.js';
import type { RunMode, Setting, SettingName, Settings } from './definitions.js';

interface PropertiesFile {
  label: string;
  values: Record<string, string>;
}

const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];
const NO_PROPERTIES: PropertiesFile = { label: '', values: {} };

/** Returns the schema of the options whose names start with `prefix`. */
function createGroupSchema(prefix: string): v.GenericSchema {
  const entries: Record<string, v.GenericSchema> = {};
  for (const name of SETTING_NAMES.filter((candidate) => candidate.startsWith(prefix))) {
    const [key, nestedKey] = name.slice(prefix.length).split('.') as [string, string?];
    entries[key] ??= v.optional(nestedKey ? createGroupSchema(`${key}.`) : SETTINGS[name].schema);
  }
  return rejectArrays(createStrictObjectSchema(entries));
}

const optionsSchema = createGroupSchema('');

/** Validates `value` as the option called `name`, or as the options object if `name` is empty. */
export function assertOption(name: string, schema: v.GenericSchema, value: unknown): void {
  const error = findFieldError(schema, value, name ? [name] : [], 'option');
  if (!error) return;
  const subject = error.path.length > 0 ? `The option "${formatPath(error.path)}"` : 'The options';
  throw new MockwrightError(`${subject} ${error.message}`);
}

export function assertOptions(options: unknown): void {
  assertOption('', optionsSchema, options);
}

export function getVariableName(name: SettingName): string {
  return `MOCKWRIGHT_${name.replace(/\.|(?=[A-Z])/g, '_').toUpperCase()}`;
}

export function parseSettingText(
  { schema, parseText: parse }: Setting<unknown>,
  text: string | undefined,
  source: string,
): unknown {
  if (!parse || !text?.trim()) return undefined;
  const value = parse(text.trim());
  const error = findFieldError(schema, value);
  if (error) throw new MockwrightError(`${source} ${error.message}`);
  return value;
}

function resolveSetting(
  name: SettingName,
  options: object,
  runMode: RunMode,
  properties: PropertiesFile,
): unknown {
  const setting: Setting<unknown> = SETTINGS[name];
  const option = name
    .split('.')
    .reduce<unknown>((group, key) => group && Reflect.get(group, key), options);
  if (runMode === 'test' && setting.isOptionOnlyInTests) return option ?? setting.defaultValue;
  const variable = getVariableName(name);
  const property = `trafficparrot.${setting.property}`;
  return (
    option ??
    parseSettingText(setting, process.env[variable], `The environment variable ${variable}`) ??
    parseSettingText(
      setting,
      setting.property && properties.values[property],
      `${properties.label}: ${property}`,
    ) ??
    (runMode === 'standalone' ? setting.standaloneDefault : undefined) ??
    setting.defaultValue
  );
}

function readRootProperties(root: string): PropertiesFile {
  const label = `${toDisplayPath(resolve(root))}/trafficparrot.properties`;
  return { label, values: readProperties(join(root, 'trafficparrot.properties'), label) };
}

/**
 * Resolves each setting from its option, else its environment variable, else
 * `trafficparrot.properties` in the root, else its default.
 */
export function resolveSettings(options: object, runMode: RunMode): Settings {
  assertOptions(options);
  const root = resolveSetting('root', options, runMode, NO_PROPERTIES) as string | undefined;
  const properties = root === undefined ? NO_PROPERTIES : readRootProperties(root);
  const values = SETTING_NAMES.map((name) => [
    name,
    resolveSetting(name, options, runMode, properties),
  ]);
  return { ...Object.fromEntries(values), runMode } as Settings;
}
