import * as v from 'valibot';
import { LIMITS } from '../../support/limits.js';
import { isRecord } from '../../support/objects.js';
import { createMustBeMessage, createStrictObjectSchema } from '../../support/validation.js';
import type { CoverageOption } from './coverage-option.js';
import type { InterceptOption } from './intercept-option.js';
import type { OpenapiOption } from './openapi-option.js';
import type { MockOptions, PortChoice, Toolset } from './options.js';
import type { RecordOption } from './record-option.js';

export interface Setting<Value> {
  schema: v.GenericSchema;
  defaultValue: Value;
  /** The default under `mockwright serve`, if it differs from `defaultValue`. */
  standaloneDefault?: Value;
  /** Parses an environment variable or a property. Without it, only an option can set the value. */
  parseText?: (text: string) => unknown;
  /** Its name in `trafficparrot.properties`, after `trafficparrot.`. */
  property?: string;
  /**
   * In run mode `test`, ignores the environment and the properties file, which parallel workers
   * share.
   */
  isOptionOnlyInTests?: boolean;
}

const nonEmptyString = v.pipe(v.string(), v.nonEmpty('must not be empty.'));
const nonNegativeInteger = v.pipe(v.number(), v.integer(), v.minValue(0));
const portNumber = v.pipe(
  nonNegativeInteger,
  v.maxValue(65_535, createMustBeMessage('a port from 0 to 65535')),
);
const rangeEnd = v.pipe(
  portNumber,
  v.minValue(1024, createMustBeMessage('a port from 1024 to 65535')),
);
const portRange = v.pipe(
  createStrictObjectSchema({ from: rangeEnd, to: rangeEnd }),
  v.check(({ from, to }) => from <= to, 'must have a "from" that is not above its "to".'),
);
const portChoice = v.lazy((input) => {
  if (typeof input !== 'object' || input === null) return portNumber;
  return 'preferred' in input ? createStrictObjectSchema({ preferred: portNumber }) : portRange;
});
const origin = v.pipe(
  v.string(),
  v.regex(
    /^[a-z][\w+.-]*:\/\/[^/?#\s*]+$/i,
    createMustBeMessage('an origin such as http://localhost:3000, with no path'),
  ),
);

const toNumber = (text: string): unknown => (/^\d+$/.test(text) ? Number(text) : text);
const toList = (text: string): string[] => text.split(/\s*,\s*/).filter(Boolean);
const toBoolean = (text: string): unknown =>
  /^(true|false)$/i.test(text) ? /^t/i.test(text) : text;

function defineTextSetting<Default extends string | undefined>(
  defaultValue: Default,
): Setting<string | Default> {
  return { schema: nonEmptyString, defaultValue, parseText: String };
}

function defineChoiceSetting<const Value extends string>(
  defaultValue: Value,
  ...others: Value[]
): Setting<Value> {
  return { schema: v.picklist([defaultValue, ...others]), defaultValue, parseText: String };
}

function defineListSetting<Item extends string = string>(
  itemSchema: v.GenericSchema,
  defaultValue: Item[] = [],
): Setting<readonly Item[]> {
  return { schema: v.array(itemSchema), defaultValue, parseText: toList };
}

function definePortSetting(preferred: number, property: string): Setting<PortChoice> {
  return {
    schema: portChoice,
    defaultValue: 0,
    standaloneDefault: { preferred },
    parseText: toNumber,
    property,
    isOptionOnlyInTests: true,
  };
}

/** The feature validates its option, so that a mock without the option loads none of its code. */
function defineFeatureSetting<Value>(): Setting<Value | undefined> {
  return { schema: v.unknown(), defaultValue: undefined };
}

const booleanSetting: Setting<boolean> = {
  schema: v.boolean(),
  defaultValue: false,
  parseText: toBoolean,
};
const urlPath = v.pipe(
  v.string(),
  v.regex(/^(\/|$)/, createMustBeMessage('a path such as "/v1", or "" for none')),
);
const env: Setting<NonNullable<MockOptions['env']>> = {
  schema: v.lazy((input) => {
    if (Array.isArray(input)) return v.array(nonEmptyString);
    return isRecord(input) ? v.record(nonEmptyString, urlPath) : nonEmptyString;
  }),
  defaultValue: [],
};
const hostPattern = v.pipe(
  v.string(),
  v.regex(
    /^[^\s/@?#,]+$/,
    createMustBeMessage('a host such as "search", "search:9200" or "*.internal", with no scheme'),
  ),
);
const allowedHosts: Setting<readonly string[] | undefined> = {
  schema: v.array(hostPattern),
  defaultValue: undefined,
};
const mappings: Setting<readonly unknown[]> = { schema: v.array(v.unknown()), defaultValue: [] };
const journalLimit: Setting<number> = {
  schema: nonNegativeInteger,
  defaultValue: LIMITS.journalEntries,
  parseText: toNumber,
};
const tools: Setting<readonly Toolset[]> = {
  ...defineListSetting<Toolset>(v.picklist(['mappings', 'authoring', 'shares', 'websockets']), [
    'mappings',
  ]),
  standaloneDefault: ['mappings', 'authoring'],
};

/**
 * Every setting, by its option path. The environment variable is derived from the path: `mcp.token`
 * has `MOCKWRIGHT_MCP_TOKEN`.
 */
export const SETTINGS = {
  root: { ...defineTextSetting(undefined), standaloneDefault: 'mocks' },
  mappings,
  scenario: defineTextSetting('default'),
  env,
  port: definePortSetting(8081, 'virtualservice.http.port'),
  managementPort: definePortSetting(8080, 'gui.http.port'),
  host: defineTextSetting('127.0.0.1'),
  templating: defineChoiceSetting('mapping', 'all'),
  permittedSystemKeys: defineListSetting(nonEmptyString, ['wiremock.*']),
  onUnmatched: defineChoiceSetting('fail', 'allow'),
  cors: defineChoiceSetting('loopback', 'all', 'off'),
  journalLimit,
  openapi: defineFeatureSetting<OpenapiOption>(),
  coverage: defineFeatureSetting<CoverageOption>(),
  intercept: defineFeatureSetting<InterceptOption>(),
  allowedHosts,
  record: defineFeatureSetting<RecordOption>(),
  https: booleanSetting,
  http2: { ...booleanSetting, defaultValue: true },
  persist: { ...booleanSetting, standaloneDefault: true },
  tools,
  'mcp.authenticator': {
    ...defineChoiceSetting('LOCAL_ONLY', 'BEARER_TOKEN'),
    property: 'mcp.authenticator',
  },
  'mcp.token': {
    ...defineTextSetting(undefined),
    schema: v.string('must be a string.'),
    property: 'mcp.token',
  },
  'mcp.tokenFile': defineTextSetting(undefined),
  'mcp.allowedOrigins': { ...defineListSetting(origin), property: 'mcp.allowedOrigins' },
  'login.mode': {
    ...defineChoiceSetting('NONE', 'LOGIN_PROPERTIES'),
    property: 'gui.security.mode',
  },
  'login.file': defineTextSetting(undefined),
  'importFromUrl.enabled': { ...booleanSetting, property: 'http.importfromurl.enabled' },
  'importFromUrl.allowedHosts': {
    ...defineListSetting(nonEmptyString),
    property: 'http.importfromurl.allowedHosts',
  },
} satisfies Record<string, Setting<unknown>>;

export type SettingName = keyof typeof SETTINGS;

/** `standalone` is the CLI; `test` is `startMock`, `createMock` and the fixtures. */
export type RunMode = 'test' | 'standalone';

export type Settings = {
  readonly [Name in SettingName]: (typeof SETTINGS)[Name]['defaultValue'];
} & {
  readonly runMode: RunMode;
};
