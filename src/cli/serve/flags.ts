import { parseArgs } from 'node:util';
import { SETTINGS } from '../../storage/settings/definitions.js';
import type { SettingName } from '../../storage/settings/definitions.js';
import { parseSettingText } from '../../storage/settings/resolve.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';

export type RequestLogLevel = 'off' | 'summary' | 'verbose';

export interface ServeConfig {
  options: Record<string, unknown>;
  requestLogLevel: RequestLogLevel;
  isWatchEnabled: boolean;
  allowPartialJournal: boolean;
  setupFile?: string;
  /** The unparsed values of `--shares` and `--share-hosts`. */
  sharing?: { providers?: string; hosts?: string };
}

interface FlagDefinition {
  /** The placeholder for the value in the help. A boolean flag has none. */
  valueName?: string;
  /** If omitted, the flag is hidden from the help. */
  help?: string;
  helpGroup?: string;
  apply(config: ServeConfig, text: string, flag: string): void;
}

/** The flags on the command line, by name. A boolean flag has the value `true`. */
export type ServeFlags = Record<string, string | boolean | undefined>;

/**
 * The setter parses `fixedValue`, or else the flag's value, like the setting's environment
 * variable.
 */
function createSettingSetter(name: SettingName, fixedValue?: string): FlagDefinition['apply'] {
  return ({ options }, text, flag) => {
    const [key, nestedKey] = name.split('.') as [string, string?];
    const value = parseSettingText(SETTINGS[name], fixedValue ?? text, flag);
    options[key] = nestedKey ? { ...(options[key] as object), [nestedKey]: value } : value;
  };
}

function createLogLevelSetter(level: RequestLogLevel): FlagDefinition['apply'] {
  return (config) => (config.requestLogLevel = level);
}

function defineUnsupportedFlag(hint: string, valueName?: string): FlagDefinition {
  const apply: FlagDefinition['apply'] = (_config, _text, flag) => {
    throw new MockwrightError(`WireMock's ${flag} is not supported. ${hint}`, 'unsupported');
  };
  return { apply, ...(valueName && { valueName }) };
}

function defineIgnoredFlags(names: string, valueName?: string): Record<string, FlagDefinition> {
  const flag: FlagDefinition = { apply() {}, ...(valueName && { valueName }) };
  return Object.fromEntries(names.split(' ').map((name) => [name, flag]));
}

const WIREMOCK_GROUP = "WireMock's flags:";

export const SERVE_FLAGS: Record<string, FlagDefinition> = {
  root: { valueName: 'directory', apply: createSettingSetter('root') },
  port: {
    valueName: 'port',
    help: "the mock's port (default: 8081, or the next free one)",
    apply: createSettingSetter('port'),
  },
  'management-port': {
    valueName: 'port',
    help: 'the port of /mcp (default: 8080, or the next free one)',
    apply: createSettingSetter('managementPort'),
  },
  host: {
    valueName: 'address',
    help: 'the address to bind (default: 127.0.0.1)',
    apply: createSettingSetter('host'),
  },
  scenario: {
    valueName: 'name',
    help: 'the scenario to start in',
    apply: createSettingSetter('scenario'),
  },
  setup: {
    valueName: 'file',
    help: 'a module whose default export receives the mock, to add stubs in code',
    apply: (config, file) => (config.setupFile = file),
  },
  tools: {
    valueName: 'toolsets',
    help: 'comma-separated MCP toolsets: mappings, authoring, shares, websockets (default: the first two)',
    apply: createSettingSetter('tools'),
  },
  shares: {
    valueName: 'providers',
    help: 'let agents share an app, through these: local, quick, tailscale, ngrok, opentunnel',
    apply: (config, providers) => (config.sharing = { ...config.sharing, providers }),
  },
  'share-hosts': {
    valueName: 'hosts',
    help: 'comma-separated remote hosts whose apps may be shared',
    apply: (config, hosts) => (config.sharing = { ...config.sharing, hosts }),
  },
  openapi: {
    valueName: 'file',
    help: 'the specification to check exchanges against (default: those in <root>/openapi)',
    apply: ({ options }, file) => (options['openapi'] = file),
  },
  https: { help: "serve the mock's port over TLS", apply: createSettingSetter('https', 'true') },
  'token-file': {
    valueName: 'file',
    help: 'require the bearer token in this file for /mcp and /__admin',
    apply(...args) {
      createSettingSetter('mcp.tokenFile')(...args);
      createSettingSetter('mcp.authenticator', 'BEARER_TOKEN')(...args);
    },
  },
  'allowed-origins': {
    valueName: 'origins',
    help: 'comma-separated origins that may call /mcp and /__admin',
    apply: createSettingSetter('mcp.allowedOrigins'),
  },
  'journal-limit': {
    valueName: 'count',
    help: 'the maximum number of requests in the journal (default: 10000)',
    apply: createSettingSetter('journalLimit'),
  },
  'no-persist': {
    help: 'keep the changes of MCP tools and the admin API in memory',
    apply: createSettingSetter('persist', 'false'),
  },
  'no-watch': {
    help: 'do not reload the files that change',
    apply: (config) => (config.isWatchEnabled = false),
  },
  verbose: {
    help: 'log every request with its headers and body',
    apply: createLogLevelSetter('verbose'),
  },
  quiet: { help: 'log no requests', apply: createLogLevelSetter('off') },

  'root-dir': {
    helpGroup: WIREMOCK_GROUP,
    valueName: 'directory',
    help: 'the same as --root',
    apply: createSettingSetter('root'),
  },
  'bind-address': {
    helpGroup: WIREMOCK_GROUP,
    valueName: 'address',
    help: 'the same as --host',
    apply: createSettingSetter('host'),
  },
  'global-response-templating': {
    helpGroup: WIREMOCK_GROUP,
    help: 'make every mapping a template',
    apply: createSettingSetter('templating', 'all'),
  },
  'permitted-system-keys': {
    helpGroup: WIREMOCK_GROUP,
    valueName: 'patterns',
    help: 'comma-separated variables that a template may read (default: wiremock.*)',
    apply: createSettingSetter('permittedSystemKeys'),
  },
  'enable-stub-cors': {
    helpGroup: WIREMOCK_GROUP,
    help: 'let a page of any origin read the responses',
    apply: createSettingSetter('cors', 'all'),
  },
  'max-request-journal-entries': {
    helpGroup: WIREMOCK_GROUP,
    valueName: 'count',
    help: 'keep the latest requests, and count only those',
    apply(config, ...args) {
      createSettingSetter('journalLimit')(config, ...args);
      config.allowPartialJournal = true;
    },
  },
  'no-request-journal': {
    helpGroup: WIREMOCK_GROUP,
    help: 'keep no requests',
    apply: createSettingSetter('journalLimit', '0'),
  },
  'disable-request-logging': {
    helpGroup: WIREMOCK_GROUP,
    help: 'the same as --quiet',
    apply: createLogLevelSetter('off'),
  },
  'proxy-all': {
    helpGroup: WIREMOCK_GROUP,
    valueName: 'url',
    help: 'forward unmatched requests to this URL',
    apply({ options }, proxyBaseUrl, flag) {
      if (!/^https?:\/\/./i.test(proxyBaseUrl))
        throw new MockwrightError(`${flag} must be a URL that starts with http:// or https://.`);
      options['mappings'] = [{ priority: 10, request: {}, response: { proxyBaseUrl } }];
    },
  },
  'disable-http2-plain': {
    helpGroup: WIREMOCK_GROUP,
    help: 'serve only HTTP/1.1, unless --https is set',
    apply: ({ options }) => options['https'] === true || (options['http2'] = false),
  },
  'disable-http2-tls': {
    helpGroup: WIREMOCK_GROUP,
    help: 'serve only HTTP/1.1 under --https',
    apply: ({ options }) => options['https'] === true && (options['http2'] = false),
  },

  // These flags tune the JVM, or request behavior that is already the default.
  ...defineIgnoredFlags(
    'disable-banner disable-gzip disable-extensions-scanning local-response-templating',
  ),
  ...defineIgnoredFlags(
    'async-response-enabled async-response-threads container-threads jetty-accept-queue-size jetty-acceptor-threads max-template-cache-entries webhook-threadpool-size',
    'value',
  ),
  extensions: defineUnsupportedFlag(
    'Java extensions cannot run here; "mockwright check" lists the mappings that need one.',
    'classes',
  ),
  'record-mappings': defineUnsupportedFlag('Use "mockwright record".'),
  'https-port': defineUnsupportedFlag('Use --https with --port.', 'port'),
  'admin-api-basic-auth': defineUnsupportedFlag('Use --token-file, or a login file.', 'login'),
  'enable-browser-proxying': defineUnsupportedFlag(
    'Point the app at the mock, or use --proxy-all.',
  ),
};

export function parseServeFlags(args: string[]): ServeFlags {
  const optionEntries = Object.entries(SERVE_FLAGS).map(
    ([name, { valueName }]) => [name, { type: valueName ? 'string' : 'boolean' }] as const,
  );
  try {
    return parseArgs({ args, options: Object.fromEntries(optionEntries) }).values;
  } catch (error) {
    throw new MockwrightError(getErrorMessage(error));
  }
}

/** Returns `undefined` if `args` ask for help or contain a usage error. */
export function tryParseServeFlags(args: string[]): ServeFlags | undefined {
  try {
    return parseServeFlags(args);
  } catch {
    return undefined;
  }
}

/**
 * Applies `flags` in the order of `SERVE_FLAGS`, so their order on the command line has no effect.
 */
export function toServeConfig(flags: ServeFlags): ServeConfig {
  const config: ServeConfig = {
    options: {},
    requestLogLevel: 'summary',
    isWatchEnabled: true,
    allowPartialJournal: false,
  };
  for (const [name, flag] of Object.entries(SERVE_FLAGS)) {
    const flagValue = flags[name];
    if (flagValue === undefined) continue;
    if (String(flagValue).trim() === '') throw new MockwrightError(`--${name} needs a value.`);
    flag.apply(config, String(flagValue), `--${name}`);
  }
  return config;
}
